//! The request log: JSON Lines, written by a thread of its own.

use std::io::{self, BufWriter, Write};
use std::net::IpAddr;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use serde::{Serialize, Serializer};

/// When this many lines wait, because the log is slow, further ones are dropped.
const BACKLOG: usize = 16_384;
/// Sleeping between batches spares each request the system call that would wake the writer.
const PAUSE: Duration = Duration::from_millis(20);

/// Where requests are logged.
pub struct RequestLog {
    lines: SyncSender<Option<Line>>,
    pub(super) has_details: bool,
}

#[derive(Serialize)]
pub(super) struct Line {
    #[serde(serialize_with = "rfc_3339")]
    pub time: SystemTime,
    pub method: &'static str,
    pub route: &'static str,
    pub status: u16,
    pub seconds: f64,
    #[serde(flatten)]
    pub details: Option<Details>,
}

/// What says who asked for what.
#[derive(Serialize)]
pub(super) struct Details {
    pub client: IpAddr,
    pub target: String,
}

impl RequestLog {
    /// Starts the writer, which ends after [`RequestLog::close`].
    pub fn start(
        out: Box<dyn Write + Send>,
        has_details: bool,
    ) -> io::Result<(Self, JoinHandle<()>)> {
        let (lines, waiting) = sync_channel(BACKLOG);
        let writer = std::thread::Builder::new().spawn(move || {
            if let Err(error) = write(&waiting, BufWriter::new(out)) {
                tracing::error!("the request log has stopped: {error}");
            }
        })?;
        Ok((Self { lines, has_details }, writer))
    }

    /// Returns whether there was room for the line.
    pub(super) fn add(&self, line: Line) -> bool {
        self.lines.try_send(Some(line)).is_ok()
    }

    pub(super) fn close(&self) {
        drop(self.lines.send(None));
    }
}

fn write(waiting: &Receiver<Option<Line>>, mut out: impl Write) -> io::Result<()> {
    while let Ok(first) = waiting.recv() {
        for line in [first].into_iter().chain(waiting.try_iter()) {
            let Some(line) = line else { return out.flush() };
            serde_json::to_writer(&mut out, &line)?;
            out.write_all(b"\n")?;
        }
        out.flush()?;
        std::thread::sleep(PAUSE);
    }
    Ok(())
}

fn rfc_3339<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&humantime::format_rfc3339_millis(*time))
}
