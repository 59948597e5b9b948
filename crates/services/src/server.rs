//! A server's process and its folder. Neither PostgreSQL nor OpenSearch will run as root.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

const NOBODY: u32 = 65534;
const PATIENCE: Duration = Duration::from_mins(5);
const QUOTED_LINES: usize = 30;

/// A temporary folder that a server can write to.
pub(crate) fn folder() -> Result<TempDir> {
    let folder = TempDir::with_prefix("trawline-service-")?;
    if geteuid().is_root() {
        std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY))?;
    }
    Ok(folder)
}

/// A command that runs in `folder` as its owner, and does not outlive this thread.
pub(crate) fn command(folder: &Path, program: impl AsRef<Path>) -> Command {
    let mut command = Command::new("setpriv");
    if geteuid().is_root() {
        command
            .args([format!("--reuid={NOBODY}"), format!("--regid={NOBODY}")])
            .arg("--clear-groups");
    }
    command.args(["--pdeathsig", "KILL"]).arg(program.as_ref()).current_dir(folder);
    command
}

/// Runs a command to its end, and returns its output. A failure quotes its standard error.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("can't run `{program}`: install it"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {}", complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Starts a server that can't choose its own port, again if something took the one that was free.
pub(crate) fn on_free_port<T>(mut start: impl FnMut(u16) -> Result<T>) -> Result<(u16, T)> {
    let mut attempt = || -> Result<_> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        Ok((port, start(port)?))
    };
    attempt().or_else(|_| attempt())
}

pub(crate) struct Server {
    child: Child,
    log: PathBuf,
    /// What ends it at once. Its data is thrown away, so it has nothing to finish.
    ending: Signal,
}

impl Server {
    pub(crate) fn spawn(command: &mut Command, folder: &Path, ending: Signal) -> Result<Self> {
        let log = folder.join("server.log");
        let file = File::create(&log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        // In a group of its own it misses the terminal's Ctrl-C, so can be stopped in its turn.
        let child =
            command.process_group(0).spawn().context("can't run `setpriv`: install util-linux")?;
        Ok(Self { child, log, ending })
    }

    /// Waits until `ready` gives something.
    pub(crate) fn await_ready<T>(&mut self, mut ready: impl FnMut() -> Option<T>) -> Result<T> {
        let start = Instant::now();
        while self.child.try_wait()?.is_none() && start.elapsed() < PATIENCE {
            if let Some(value) = ready() {
                return Ok(value);
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        let log = String::from_utf8_lossy(&fs::read(&self.log)?).into_owned();
        let lines: Vec<&str> = log.lines().collect();
        let last = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
        bail!("a server did not start; its log ends:\n{}", last.join("\n"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            // Neither call can fail in a way that leaves something to do.
            let _ = kill_process(Pid::from_child(&self.child), self.ending);
            let _ = self.child.wait();
        }
    }
}
