//! `trawline extract`.

use std::io::{self, Write};

use trawline_engine::Extraction;

use super::options::{ReadOptions, one_origin_for_secrets};
use super::output::Report;
use super::{Failure, Output};
use crate::terminal::{Lines, log_error, warn};

#[derive(clap::Args)]
pub struct Args {
    /// URLs (that one page each), folders, files, or - for standard input
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<String>,
    #[command(flatten)]
    options: ReadOptions,
}

impl Args {
    pub fn run(self, output: &mut Output) -> Result<(), Failure> {
        let mut failed = 0;
        for request in one_origin_for_secrets(
            self.sources.iter().map(|source| self.options.request(source)).collect(),
        )? {
            let outcome = trawline_engine::extract(&request, |extraction| {
                extraction.map_err(warn).map_or(Ok(()), |read| output.emit(&read))
            });
            match outcome {
                Err(failure @ Failure::Engine(_)) if self.sources.len() > 1 => {
                    log_error(failure);
                    failed += 1;
                }
                other => other?,
            }
        }
        output.flush()?;
        if failed == 0 { Ok(()) } else { Err(Failure::Sources(failed)) }
    }
}

impl Report for Extraction {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n", Lines(self.content.markdown.trim_end()))
    }

    fn markdown(&self) -> Option<&str> {
        Some(&self.content.markdown)
    }
}
