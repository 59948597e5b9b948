//! Why a command failed, and the exit status that says so.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use trawline_engine::{Error, SearchError};

use crate::terminal::print_fatal;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The command was used wrongly, in a way that clap can't see.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Engine(#[from] Error),
    #[error("can't write the output: {0}; check the disk's free space")]
    Output(#[from] io::Error),
    #[error("can't write {}: {cause}; check its folder and permissions", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("can't listen on {address}: {cause}; choose another port with --listen")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error(
        "the audit found what --fail-on forbids: {0}; mend those, or leave out the old ones with --baseline"
    )]
    Audit(String),
    #[error("the MCP session failed: {0}; let an MCP client start this command")]
    Mcp(io::Error),
    /// A crawl was published, but most of its pages failed.
    #[error("{0}")]
    MostlyFailed(String),
    #[error("{0} of the sources failed, as reported above")]
    Sources(usize),
    #[error(
        "{measure} is {value:.4}, below the {least} that was asked for; see the worst queries above"
    )]
    BelowTarget { measure: &'static str, value: f64, least: f64 },
}

impl From<trawline_engine::IngestError> for Failure {
    fn from(error: trawline_engine::IngestError) -> Self {
        Self::Engine(error.into())
    }
}

impl Failure {
    /// Whether it is only that the reader of the output has had enough.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Prints the failure, and gives its exit status.
    pub fn report(&self) -> ExitCode {
        if self.is_closed_pipe() {
            return ExitCode::SUCCESS;
        }
        print_fatal(self);
        match self {
            Self::Usage(_) => ExitCode::from(2),
            // As in every other command, a site that is not stored is a failure and not wrong usage.
            Self::Engine(Error::Search(SearchError::UnknownSite { .. })) => ExitCode::FAILURE,
            Self::Engine(error) if error.is_bad_request() => ExitCode::from(2),
            _ => ExitCode::FAILURE,
        }
    }
}
