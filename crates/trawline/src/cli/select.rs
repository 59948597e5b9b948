//! `trawline select`.

use std::io::{self, Write};
use std::path::PathBuf;

use trawline_engine::topics::{DatabaseScore, select};

use super::output::Report;
use super::{Failure, Output};
use crate::terminal::{Plain, QUIET, STRONG};

#[derive(clap::Args)]
pub struct Args {
    /// The words to search for
    #[arg(required = true)]
    query: Vec<String>,
    /// The folder that `classify --summary` wrote into
    #[arg(long, value_name = "DIR")]
    summary: PathBuf,
    /// The query's language, for stems and stop words
    #[arg(long, value_name = "CODE", default_value = "en")]
    language: String,
}

impl Args {
    pub fn run(self, output: &mut Output) -> Result<(), Failure> {
        let prospects = select(&self.summary, &self.query.join(" "), &self.language)
            .map_err(trawline_engine::Error::from)?;
        if output.is_for_people() {
            writeln!(output, "likely matches  database")?;
        }
        prospects.iter().try_for_each(|prospect| output.emit(prospect))
    }
}

impl Report for DatabaseScore {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{:>14.2}  {STRONG}{}{STRONG:#}", self.score, Plain(&self.database))?;
        if !self.missing.is_empty() {
            write!(out, "  {QUIET}not seen: {}{QUIET:#}", Plain(self.missing.join(" ")))?;
        }
        writeln!(out)
    }
}
