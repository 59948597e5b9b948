//! Meilisearch, from conda-forge.

use anyhow::Result;
use rustix::process::Signal;
use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{conda, request};

/// An empty Meilisearch.
pub struct Meilisearch {
    port: u16,
    _server: Server,
    _folder: TempDir,
}

impl Meilisearch {
    /// Starts it, and waits until it answers.
    pub fn start() -> Result<Self> {
        let program = conda::install("meilisearch", "1.5")?.join("bin/meilisearch");
        let folder = server::folder()?;
        let (port, server) = server::on_free_port(|port| {
            let (address, path) = (format!("127.0.0.1:{port}"), folder.path());
            let mut command = server::command(path, &program);
            command.args(["--no-analytics", "--http-addr", &address]);
            let mut server = Server::spawn(&mut command, path, Signal::KILL)?;
            server.await_ready(|| request("GET", &format!("http://{address}/health"), &[]).ok())?;
            Ok(server)
        })?;
        Ok(Self { port, _server: server, _folder: folder })
    }

    /// Its address.
    #[must_use]
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }
}
