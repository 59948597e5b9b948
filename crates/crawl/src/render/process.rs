//! The browser's processes and profile, neither of which outlives ours.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// Leaves the browser no way out but its pipes: no name or address resolves, all traffic
/// (that to loopback too) is bound for a proxy that therefore can't be found, and WebRTC may not
/// send UDP around it.
const NO_NETWORK: [&str; 6] = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
];
const QUIET: [&str; 17] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--window-size=1280,2000",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-features=MediaRouter,Translate,OptimizationHints,WebRtcHideLocalIpsWithMdns",
];
/// Waits until its input closes, which it does however Trawline ends, `kill -9` included. It then
/// ends the process group `$1` and removes the folder `$2`, which a dying process may yet write to.
const REAPER: &str = r#"read _; kill -s KILL -- "-$1"; rm -rf "$2" || { sleep 1; rm -rf "$2"; }"#;
const LOG: &str = "stderr.log";

pub(crate) struct Process {
    browser: Child,
    reaper: Child,
    profile: TempDir,
}

impl Process {
    /// Starts a browser, and returns the pipes to it and from it.
    #[cfg(unix)]
    pub fn start(program: &Path) -> io::Result<(Self, PipeWriter, PipeReader)> {
        use std::os::unix::fs::MetadataExt;
        use std::os::unix::process::CommandExt;

        use command_fds::{CommandFdExt, FdMapping};

        let profile = TempDir::with_prefix("trawline-")?;
        let ((its_input, commands), (replies, its_output)) = (io::pipe()?, io::pipe()?);
        let mut command = browser_command(program, profile.path())?;
        // Chromium refuses to start its sandbox as root. A new folder belongs to whoever we are.
        if profile.path().metadata()?.uid() == 0 {
            command.arg("--no-sandbox");
        }
        let pipes = [(its_input.into(), 3), (its_output.into(), 4)];
        let pipes = pipes.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        // In groups of their own, neither gets the Ctrl-C that is meant for us.
        command.fd_mappings(pipes.into()).map_err(io::Error::other)?.process_group(0);
        let browser = command.spawn()?;
        let reaper = Command::new("/bin/sh")
            .args(["-c", REAPER, "sh", &browser.id().to_string()])
            .arg(profile.path())
            .env("PATH", "/usr/bin:/bin")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok((Self { browser, reaper, profile }, commands, replies))
    }

    #[cfg(not(unix))]
    pub fn start(_: &Path) -> io::Result<(Self, PipeWriter, PipeReader)> {
        Err(io::Error::other("--render needs Linux or macOS"))
    }

    /// Ends the browser, and returns its exit status.
    pub fn end(&mut self) -> String {
        // Waiting closes the reaper's input. Until the browser is waited for, its id stays taken.
        let _ = self.reaper.wait();
        let _ = self.browser.kill();
        self.browser.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }

    /// The last line that the browser wrote to its standard error.
    pub fn last_error_line(&self) -> Option<String> {
        let log = fs::read(self.profile.path().join(LOG)).ok()?;
        let log = String::from_utf8_lossy(&log);
        let lines = || log.lines().map(str::trim).filter(|line| !line.is_empty());
        // Its own log, whose lines start with a bracket, is full of errors that do no harm.
        let line = lines().find(|line| line.contains(":FATAL:"));
        line.or_else(|| lines().rfind(|line| !line.starts_with('['))).map(str::to_owned)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

fn browser_command(program: &Path, profile: &Path) -> io::Result<Command> {
    let mut command = Command::new(program);
    let mut data_folder = std::ffi::OsString::from("--user-data-dir=");
    data_folder.push(profile.join("profile"));
    command.args(QUIET).args(NO_NETWORK).arg(data_folder);
    // It would keep crash reports, caches and locks outside its profile.
    command.envs(["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "TMPDIR"].map(|name| (name, profile)));
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"TRAWLINE_") {
            command.env_remove(name);
        }
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(profile.join(LOG))?);
    Ok(command)
}

/// The bytes of memory that a process holds, where the system tells.
pub(crate) fn resident_bytes(id: u64) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
}
