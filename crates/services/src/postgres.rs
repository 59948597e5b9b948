//! PostgreSQL, from the system's package.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rustix::process::Signal;
use tempfile::TempDir;

use crate::server::{self, Server};

/// A PostgreSQL server, which can be stopped and started again with its data and its port.
pub struct Postgres {
    server: Option<Server>,
    pub(crate) port: u16,
    pub(crate) password: String,
    programs: PathBuf,
    settings: Vec<String>,
    folder: TempDir,
}

impl Postgres {
    /// Starts an empty server with some `settings`, such as `fsync=off`.
    pub fn start(settings: &[&str]) -> Result<Self> {
        let (programs, folder, password) = (programs()?, server::folder()?, crate::unique_name());
        fs::write(folder.path().join("password"), &password)?;
        let mut initdb = server::command(folder.path(), programs.join("initdb"));
        // SCRAM is slow by design, and slower still in a build for tests.
        initdb.args(["--pgdata=data", "--username=trawline", "--pwfile=password", "--auth=md5"]);
        server::run(initdb.args(["--encoding=UTF8", "--no-locale", "--no-sync"]))?;
        fs::remove_file(folder.path().join("password"))?;

        let settings = settings.iter().map(|&setting| setting.to_owned()).collect();
        let mut postgres = Self { server: None, port: 0, password, programs, settings, folder };
        let (port, server) = server::on_free_port(|port| postgres.launch(port))?;
        (postgres.port, postgres.server) = (port, Some(server));
        Ok(postgres)
    }

    /// Its address, with a password and no options.
    #[must_use]
    pub fn url(&self) -> String {
        format!("postgres://trawline:{}@127.0.0.1:{}/postgres", self.password, self.port)
    }

    /// The one value that a query gives.
    pub fn ask(&self, sql: &str) -> Result<String> {
        self.ask_at(&self.url(), sql)
    }

    /// The same, with `psql` connecting to `address`.
    pub fn ask_at(&self, address: &str, sql: &str) -> Result<String> {
        let mut psql = Command::new(self.programs.join("psql"));
        server::run(psql.args([
            "--no-psqlrc",
            "--no-password",
            "--tuples-only",
            "--command",
            sql,
            address,
        ]))
    }

    /// Stops it as a crash would.
    pub fn stop(&mut self) {
        self.server = None;
    }

    /// Stops it if it runs, starts it, and waits until it has recovered.
    pub fn restart(&mut self) -> Result<()> {
        self.stop();
        self.server = Some(self.launch(self.port)?);
        Ok(())
    }

    fn launch(&self, port: u16) -> Result<Server> {
        let (folder, port) = (self.folder.path(), port.to_string());
        let mut postgres = server::command(folder, self.programs.join("postgres"));
        postgres.args(["-D", "data", "-h", "127.0.0.1", "-p", &port, "-k", ""]);
        postgres.args(self.settings.iter().flat_map(|setting| ["-c", setting]));
        let mut server = Server::spawn(&mut postgres, folder, Signal::QUIT)?;
        let mut is_ready = Command::new(self.programs.join("pg_isready"));
        is_ready.args(["-h", "127.0.0.1", "-p", &port]);
        server.await_ready(|| server::run(&mut is_ready).ok())?;
        Ok(server)
    }
}

/// The folder of `initdb` and its kin, which Debian keeps off the path.
fn programs() -> Result<PathBuf> {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debian = versions.map(|version| version.path().join("bin"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let has_server = |folder: &Path| folder.join("initdb").is_file();
    (debian.filter(|folder| has_server(folder)).max())
        .or_else(|| std::env::split_paths(&path).find(|folder| has_server(folder)))
        .context("`initdb` is missing: install Debian's postgresql")
}
