//! The connection pooler `PgBouncer`, from the system's package.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};

use anyhow::Result;
use rustix::process::Signal;
use tempfile::TempDir;

use crate::Postgres;
use crate::server::{self, Server};

/// A pooler in front of a PostgreSQL server.
pub struct PgBouncer {
    _server: Server,
    _folder: TempDir,
    url: String,
}

impl PgBouncer {
    /// Starts one whose `pool_mode` is `mode`.
    pub fn start(postgres: &Postgres, mode: &str) -> Result<Self> {
        let (folder, password) = (server::folder()?, &postgres.password);
        fs::write(folder.path().join("users"), format!("\"trawline\" \"{password}\"\n"))?;
        let (port, server) = server::on_free_port(|port| {
            let settings = format!(
                "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
                 listen_port = {port}\nunix_socket_dir =\nauth_file = users\npool_mode = {mode}\n",
                postgres.port
            );
            fs::write(folder.path().join("pgbouncer.ini"), settings)?;
            let mut command = server::command(folder.path(), "/usr/sbin/pgbouncer");
            let mut server =
                Server::spawn(command.arg("pgbouncer.ini"), folder.path(), Signal::KILL)?;
            server.await_ready(|| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok())?;
            Ok(server)
        })?;
        let url = format!("postgres://trawline:{password}@127.0.0.1:{port}/postgres");
        Ok(Self { _server: server, _folder: folder, url })
    }

    /// Its address, with a password.
    #[must_use]
    pub fn url(&self) -> &str {
        &self.url
    }
}
