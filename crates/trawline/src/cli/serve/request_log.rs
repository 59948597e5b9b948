//! The options of the request log.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use crate::cli::Failure;
use crate::http::RequestLog;

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct LogArgs {
    /// Add a JSON line for each request to this file, or with - to standard error
    #[arg(long, value_name = "FILE")]
    request_log: Option<PathBuf>,
    /// Also log each request's client address, path and query
    #[arg(long, requires = "request_log")]
    log_details: bool,
}

impl LogArgs {
    /// The log, if one is asked for, and the thread that writes it.
    pub fn start(&self) -> Result<Option<(RequestLog, JoinHandle<()>)>, Failure> {
        let Some(path) = &self.request_log else { return Ok(None) };
        let log = open(path).and_then(|out| RequestLog::start(out, self.log_details));
        log.map(Some).map_err(|cause| Failure::File { path: path.clone(), cause })
    }
}

fn open(path: &Path) -> io::Result<Box<dyn Write + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stderr()));
    }
    let mut options = File::options();
    // It may hold visitors' addresses and queries.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    Ok(Box::new(options.append(true).create(true).open(path)?))
}
