//! The binary under test.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::http::{Service, free_address};
use crate::measure::Cost;
use crate::process::{CARGO, output};

/// The environment variable that stands for `--binary`.
pub const BINARY_VARIABLE: &str = "XTASK_BINARY";

/// The `--binary` option.
#[derive(clap::Args)]
pub struct Binary {
    /// The trawline binary to test [default: a fresh release build]
    #[arg(long = "binary", value_name = "PATH", env = BINARY_VARIABLE)]
    path: Option<PathBuf>,
}

impl Binary {
    /// The binary that was named, or else a fresh build.
    pub fn resolve(&self) -> Result<Trawline> {
        self.resolve_or(|| build_with(&[]))
    }

    /// The binary that was named, or else the one that `build` gives.
    pub fn resolve_or(&self, build: impl FnOnce() -> Result<PathBuf>) -> Result<Trawline> {
        let path = self.path.clone().map_or_else(build, Ok)?;
        let binary =
            path.canonicalize().with_context(|| format!("no binary at {}", path.display()))?;
        Ok(Trawline { binary })
    }
}

/// Makes a release build, with further options of Cargo.
pub fn build_with(options: &[&str]) -> Result<PathBuf> {
    let mut cargo = CARGO.command()?;
    cargo.args(["build", "--release", "--package", "trawline"]).args(options);
    cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let messages: Vec<Value> = json_lines(cargo.current_dir(env!("CARGO_MANIFEST_DIR")))?;
    let executable = messages.iter().find_map(|message| message["executable"].as_str());
    executable.map(PathBuf::from).context("cargo built no binary")
}

/// What `crawl --json` prints.
#[derive(Debug, Default, Deserialize)]
pub struct Summary {
    /// Pages that the site now has.
    pub pages: u32,
    /// Pages that are new.
    pub added: u32,
    /// Pages whose content changed.
    pub changed: u32,
    /// Pages that are gone.
    pub removed: u32,
}

/// A `trawline` binary.
pub struct Trawline {
    binary: PathBuf,
}

impl Trawline {
    /// Its absolute path.
    pub fn binary(&self) -> &Path {
        &self.binary
    }

    /// `trawline --data DATA SUBCOMMAND`, ready for further arguments.
    pub fn command(&self, data: &Path, subcommand: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg("--data").arg(data).arg(subcommand);
        command
    }

    /// Crawls `source` into the folder `data`.
    pub fn crawl(
        &self,
        data: &Path,
        source: impl AsRef<OsStr>,
        options: &[&str],
    ) -> Result<(Cost, Summary)> {
        let (cost, summary) =
            Cost::of(self.command(data, "crawl").arg(source).args(options).arg("--json"))?;
        Ok((cost, serde_json::from_str(&summary).context("can't read the crawl's summary")?))
    }

    /// Serves what is stored in `data`.
    pub fn serve(&self, data: &Path) -> Result<Service> {
        self.serve_with(data, &[])
    }

    /// As [`Trawline::serve`], with further options. The service's own requests are the operator's.
    pub fn serve_with(&self, data: &Path, options: &[&str]) -> Result<Service> {
        let address = free_address()?;
        let mut command = self.command(data, "serve");
        command.args(options).arg("--listen").arg(address.to_string());
        let mut server = Service::start(&mut command, address, "/api/health")?;
        // Release 0.1.0, which may be the binary under test, writes no such file.
        let token = std::fs::read_to_string(data.join("server.token")).ok();
        server.token = token.map(|token| token.trim().to_owned());
        Ok(server)
    }
}

/// Has a server of one site work out all that its screens derive from the site.
pub fn visit_screens(server: &Service) -> Result<()> {
    let paths = ["/insights?wait", "/audit", "/api/recommend?text=a"];
    paths.into_iter().try_for_each(|path| server.page(path).map(drop))
}

/// Runs a command that prints JSON Lines, and parses them.
pub fn json_lines<T: DeserializeOwned>(command: &mut Command) -> Result<Vec<T>> {
    let lines: Result<_, _> = output(command)?.lines().map(serde_json::from_str).collect();
    lines.with_context(|| format!("can't read the output of {command:?}"))
}
