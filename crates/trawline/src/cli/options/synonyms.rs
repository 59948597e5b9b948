//! `--synonyms`, for the commands that query.

use std::path::PathBuf;

use trawline_engine::{Engine, read_synonyms};

use crate::cli::{Failure, Output};

#[derive(clap::Args)]
pub struct SynonymsArg {
    /// A file of synonyms, with lines like "log in, sign in"
    #[arg(long, value_name = "FILE")]
    synonyms: Option<PathBuf>,
}

impl SynonymsArg {
    /// Refuses an output that would replace the file of synonyms.
    pub fn spare(&self, output: &Output) -> Result<(), Failure> {
        self.synonyms.iter().try_for_each(|path| output.spare(path))
    }

    pub fn apply(&self, engine: Engine) -> Result<Engine, Failure> {
        Ok(match &self.synonyms {
            Some(path) => engine.with_synonyms(read_synonyms(path)?),
            None => engine,
        })
    }
}
