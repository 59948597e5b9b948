//! `trawline copy`.

use std::io::{self, Write};
use std::path::Path;

use trawline_engine::{CopyEvent, CopySummary, Engine};

use super::output::Report;
use super::{Failure, Output};
use crate::terminal::{Plain, counted, note};

#[derive(clap::Args)]
pub struct Args {
    /// Where to copy to. The other is copied from, and stays as it is
    #[arg(value_enum)]
    direction: Direction,
    /// Replace the sites there that have the names of copied ones
    #[arg(long)]
    overwrite: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Direction {
    /// From the data folder to --store and --index
    ToCluster,
    /// From --store and --index to the data folder
    ToFolder,
}

impl Args {
    pub fn run(self, cluster: &Engine, folder: &Path, output: &mut Output) -> Result<(), Failure> {
        if !cluster.is_cluster() {
            return Err(Failure::Usage(
                "copy needs a cluster; name it with --store and --index".into(),
            ));
        }
        output.check()?;
        let folder = &Engine::new(folder);
        let (source, destination) = match self.direction {
            Direction::ToCluster => (folder, cluster),
            Direction::ToFolder => (cluster, folder),
        };
        let is_for_people = output.is_for_people();
        let summary = source.copy_to(destination, self.overwrite, &mut |event| match event {
            _ if !is_for_people => {}
            CopyEvent::Site(name) => note(format_args!("Copying {}.", Plain(name))),
            CopyEvent::Publishing => note("Ranking and indexing."),
        })?;
        output.emit(&summary)
    }
}

impl Report for CopySummary {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let (sites, pages) = (counted(self.sites, "site"), counted(self.pages, "page"));
        match self.vectors {
            0 => writeln!(out, "Copied {sites} with {pages}."),
            vectors => {
                writeln!(out, "Copied {sites} with {pages} and {}.", counted(vectors, "vector"))
            }
        }
    }
}
