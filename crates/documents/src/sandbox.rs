//! Converts each document in a process of its own, with a cap on its memory and a deadline.
//!
//! A process starts in a few milliseconds, so none is reused, and no file can affect the next.
//! The parent writes the file's length and bytes, and holds the pipe open. The worker answers in
//! postcard, and ends as soon as the pipe closes, so it never outlives the parent.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitCode, Stdio};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use crate::format::convert_here;
use crate::{Converted, DocumentError, limits};

/// The sandbox is global, since which program can serve as a worker is the same for the whole
/// process.
static INSTALLED: OnceLock<Sandbox> = OnceLock::new();

/// The way to start a process that calls [`serve`].
#[derive(Clone, Copy, Debug)]
pub struct Sandbox {
    worker: fn() -> io::Result<Command>,
    time: Duration,
}

impl Sandbox {
    /// A sandbox whose processes `worker` describes.
    #[must_use]
    pub fn new(worker: fn() -> io::Result<Command>) -> Self {
        Self { worker, time: limits::TIME }
    }

    /// Allows this time in place of [`limits::TIME`].
    #[must_use]
    pub fn with_time(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Makes [`convert`](crate::convert) use this sandbox from now on. The first call wins.
    pub fn install(self) {
        INSTALLED.get_or_init(|| self);
    }

    pub(crate) fn installed() -> Option<&'static Self> {
        INSTALLED.get()
    }

    /// Converts a document in a new process, and waits for that to end.
    ///
    /// # Errors
    /// As [`convert`](crate::convert), or if the process fails.
    pub fn convert(&self, bytes: &[u8]) -> Result<Converted, DocumentError> {
        let time = self.time + limits::TIME_PER_MIB * u32::try_from(bytes.len() >> 20).unwrap_or(0);
        let mut child = self.spawn().map_err(DocumentError::failed)?;
        let (Some(input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(DocumentError::failed("it has no pipes"));
        };
        let answer = thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || sender.send(exchange(input, output, bytes)));
            let answer = receiver.recv_timeout(time);
            if answer.is_err() {
                // That closes its pipes too, which ends the exchange.
                drop(child.kill());
            }
            answer
        });
        let ending = child.wait_with_output().map_err(DocumentError::failed)?;
        let answer = answer.map_err(|_| DocumentError::TimedOut(time.as_secs()))?;
        answer.ok().and_then(|answer| postcard::from_bytes(&answer).ok()).unwrap_or_else(|| {
            Err(match String::from_utf8_lossy(&ending.stderr).trim() {
                // Rust's runtime has no other way to tell its two aborts apart.
                words if words.contains("memory allocation of") => DocumentError::OutOfMemory,
                words if words.contains("overflowed its stack") => DocumentError::TooDeep,
                "" => DocumentError::failed(ending.status),
                words => DocumentError::failed(words),
            })
        })
    }

    fn spawn(&self) -> io::Result<Child> {
        let mut command = (self.worker)()?;
        // Ctrl-C must not reach it, or a crawl that resumes would hold a failure that is not one.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    }
}

fn exchange(mut input: ChildStdin, mut output: ChildStdout, bytes: &[u8]) -> io::Result<Vec<u8>> {
    input.write_all(&(bytes.len() as u64).to_le_bytes())?;
    input.write_all(bytes)?;
    let mut answer = Vec::new();
    output.read_to_end(&mut answer)?;
    Ok(answer)
}

/// The main function of a worker, which converts the one document that a [`Sandbox`] sends it.
#[must_use]
pub fn serve() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{}", panic.payload_as_str().unwrap_or("a panic"));
        std::process::exit(1);
    }));
    match answer() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn answer() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    confine()?;
    let mut length = [0; 8];
    io::stdin().read_exact(&mut length)?;
    let mut bytes = vec![0; usize::try_from(u64::from_le_bytes(length)).map_err(io::Error::other)?];
    io::stdin().read_exact(&mut bytes)?;
    thread::spawn(|| {
        drop(io::stdin().read_exact(&mut [0]));
        std::process::exit(1)
    });
    let answer = postcard::to_stdvec(&convert_here(bytes)).map_err(io::Error::other)?;
    let mut output = io::stdout().lock();
    output.write_all(&answer)?;
    output.flush()
}

/// Caps this process's memory, and keeps an abort from leaving a core file.
#[cfg(target_os = "linux")]
fn confine() -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    for (resource, limit) in [(Resource::Data, limits::MEMORY_BYTES), (Resource::Core, 0)] {
        let limit = Some(getrlimit(resource).current.map_or(limit, |own| own.min(limit)));
        setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
    }
    Ok(())
}
