//! `trawline mcp`.

use std::io::{self, IsTerminal};

use trawline_engine::Engine;

use super::options::SynonymsArg;
use super::{Failure, Output};
use crate::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    synonyms: SynonymsArg,
}

impl Args {
    pub fn run(self, engine: Engine, output: &Output) -> Result<(), Failure> {
        if output.path().is_some() {
            return Err(Failure::Usage("mcp answers on standard output; leave out -o".into()));
        }
        if io::stdin().is_terminal() {
            note(
                "This command is for an assistant to start. It waits for MCP messages; Ctrl-D ends it.",
            );
        }
        crate::mcp::serve_stdio(self.synonyms.apply(engine)?).map_err(Failure::Mcp)
    }
}
