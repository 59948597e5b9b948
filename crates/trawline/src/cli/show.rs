//! `trawline show`.

use std::io::{self, Write};

use trawline_engine::{Document, Engine};

use super::output::Report;
use super::{Failure, Output};
use crate::terminal::Lines;

#[derive(clap::Args)]
pub struct Args {
    /// A page's URL or id. With #anchor, only that section
    url: String,
    /// The site, where several have that id
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
}

impl Args {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        let site = self.site.as_deref();
        output.emit(&engine.show(&engine.page_name(&self.url, site), site)?)
    }
}

impl Report for Document {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", Lines(self.content.markdown.trim_end()))
    }

    fn markdown(&self) -> Option<&str> {
        Some(&self.content.markdown)
    }
}
