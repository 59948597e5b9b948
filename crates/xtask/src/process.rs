//! Finding and running other programs.

use std::env;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};

/// A program that must already be installed.
#[derive(Clone, Copy)]
pub struct Tool {
    /// The name of its executable.
    pub name: &'static str,
    /// Where to get it, to follow the word "install".
    pub source: &'static str,
}

impl Tool {
    /// A command that runs the tool, or an error that says how to get it.
    pub fn command(self) -> Result<Command> {
        let path = env::var_os("PATH").unwrap_or_default();
        // Debian keeps nginx and ip off the path of ordinary users.
        let folders = env::split_paths(&path).chain([PathBuf::from("/usr/sbin")]);
        let program = folders.map(|folder| folder.join(self.name)).find(|file| file.is_file());
        program
            .map(Command::new)
            .with_context(|| format!("`{}` is missing: install {}", self.name, self.source))
    }
}

/// Cargo, which builds Trawline and one of its peers.
pub const CARGO: Tool = Tool { name: "cargo", source: "Rust" };

/// Runs a command to its end and returns its standard output. A failure quotes its standard error.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("can't run {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{command:?} failed ({}): {}",
        output.status,
        complaint.trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A process that runs beside this one, and is killed when dropped.
pub struct Background {
    child: Child,
    stderr: File,
}

impl Background {
    /// Starts the process, keeping its standard error.
    pub fn spawn(command: &mut Command) -> Result<Self> {
        let stderr = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr.try_clone()?);
        let child = command.spawn().with_context(|| format!("can't run {command:?}"))?;
        Ok(Self { child, stderr })
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits until `done` holds, or until the process ends, in which case its status is returned.
    pub fn watch(
        &mut self,
        patience: Duration,
        mut done: impl FnMut() -> bool,
    ) -> Result<Option<ExitStatus>> {
        let start = Instant::now();
        loop {
            let status = self.child.try_wait()?;
            if status.is_some() || done() {
                return Ok(status);
            }
            ensure!(start.elapsed() < patience, "gave up after {patience:?}: {}", self.stderr()?);
            // Precise for short waits, and cheap for long ones.
            sleep((start.elapsed() / 200).max(Duration::from_micros(200)));
        }
    }

    /// Sends a signal, and returns whether the process was still there to receive it.
    pub fn signal(&mut self, signal: Signal) -> Result<bool> {
        let running = self.child.try_wait()?.is_none();
        if running {
            kill_process(Pid::from_child(&self.child), signal)?;
        }
        Ok(running)
    }

    /// What the process has written to standard error.
    pub fn stderr(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        self.stderr.rewind()?;
        self.stderr.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // Neither call can fail in a way that leaves something to do.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_tool_says_how_to_get_it() {
        let error = Tool { name: "no-such-tool", source: "its package" }.command().unwrap_err();
        assert_eq!(error.to_string(), "`no-such-tool` is missing: install its package");
    }

    #[test]
    fn a_failure_quotes_standard_error() {
        let error = output(Command::new("sh").args(["-c", "echo $((6 * 7)) >&2; exit 3"]));
        assert!(error.unwrap_err().to_string().ends_with("(exit status: 3): 42"));
    }

    #[test]
    fn only_a_running_process_is_signalled() {
        let mut process = Background::spawn(Command::new("sleep").arg("600")).unwrap();
        assert!(process.signal(Signal::KILL).unwrap());
        assert!(!process.watch(Duration::MAX, || false).unwrap().unwrap().success());
        assert!(!process.signal(Signal::KILL).unwrap());
    }
}
