//! The log on standard error: which `tracing` events it shows, and how each is written.

use std::fmt;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, ThreadId};
use std::time::SystemTime;

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{Writer, debug_fn};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use crate::terminal::{Plain, QUIET, TROUBLE};

/// The prefix of the targets of all our crates.
const OURS: &str = "trawline";

/// When this many lines wait for standard error, further ones are dropped.
const BACKLOG: usize = 4096;

/// The one thread that still writes its own lines, and the queue that all others use.
static QUEUE: OnceLock<(ThreadId, SyncSender<Vec<u8>>)> = OnceLock::new();

/// Installs the log. `verbosity` is the number of `-v` flags, and `RUST_LOG` overrides it.
pub fn init(verbosity: u8) {
    let level = [Level::INFO, Level::DEBUG].get(usize::from(verbosity)).unwrap_or(&Level::TRACE);
    let usual = Targets::new().with_target(OURS, *level);
    let variable = std::env::var("RUST_LOG").ok().filter(|it| !it.is_empty());
    let (filter, error) = match variable.map(|it| it.parse::<Targets>()) {
        Some(Ok(asked)) if asked.default_level().is_some() => (asked, None),
        // Directives for other programs' targets must not silence our warnings.
        Some(Ok(asked)) => (usual.with_targets(asked), None),
        Some(Err(error)) => (usual, Some(error)),
        None => (usual, None),
    };
    // A value may be text from a page or a client.
    let fields = debug_fn(|writer, field, value| match field.name() {
        "message" => write!(writer, "{}", Plain(format_args!("{value:?}"))),
        name => write!(writer, "{name}={}", Plain(format_args!("{value:?}"))),
    });
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(|| Stderr)
        .log_internal_errors(false)
        .fmt_fields(fields.delimited(" "))
        .event_format(Format);
    tracing_subscriber::registry().with(filter).with(layer).init();
    if let Some(error) = error {
        tracing::warn!("RUST_LOG is ignored ({error}); write it like trawline=debug");
    }
}

/// From now on, only this thread waits for standard error. A server then goes on answering although
/// nothing reads its log.
pub fn spare_other_threads() -> io::Result<()> {
    let (lines, waiting) = sync_channel::<Vec<u8>>(BACKLOG);
    thread::Builder::new().spawn(move || {
        for line in waiting {
            let _ = anstream::stderr().write_all(&line);
        }
    })?;
    QUEUE.get_or_init(|| (thread::current().id(), lines));
    Ok(())
}

/// Takes each event's line in one call.
struct Stderr;

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        match QUEUE.get().filter(|(main, _)| *main != thread::current().id()) {
            Some((_, lines)) => drop(lines.try_send(line.to_vec())),
            None => anstream::stderr().write_all(line)?,
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Messages for users have only a label. Those for debugging also have a time and a target.
struct Format;

impl<S, N> FormatEvent<S, N> for Format
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let (level, target) = (*event.metadata().level(), event.metadata().target());
        match Some(level).filter(|_| target.starts_with(OURS)) {
            Some(Level::ERROR) => write!(writer, "{TROUBLE}error:{TROUBLE:#} ")?,
            Some(Level::WARN) => write!(writer, "warning: ")?,
            Some(Level::INFO) => {}
            _ => {
                let time = humantime::format_rfc3339_millis(SystemTime::now());
                write!(writer, "{QUIET}{time} {level} {target}:{QUIET:#} ")?;
            }
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
