//! Exponential backoff while a server is down, with a limit on how often the error is reported.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::IngestError;

const FIRST_DELAY: Duration = Duration::from_millis(50);
const MAX_DELAY: Duration = Duration::from_secs(2);
/// An error that lasts is reported again after this long.
const REPORT_INTERVAL: Duration = Duration::from_mins(1);

/// The state of one retry loop.
#[derive(Default)]
pub struct Backoff {
    delay: Duration,
    last_report: Option<(String, Instant)>,
}

impl Backoff {
    /// Whether to show `error` to the operator: it is not the line that was shown a moment ago.
    pub fn should_report(&mut self, error: &IngestError) -> bool {
        let line = error.to_string();
        let is_repeat =
            |(last, at): &(String, Instant)| *last == line && at.elapsed() < REPORT_INTERVAL;
        if self.last_report.as_ref().is_some_and(is_repeat) {
            return false;
        }
        self.last_report = Some((line, Instant::now()));
        true
    }

    /// Waits, twice as long as the last time. Returns false if told to stop meanwhile.
    pub fn wait(&mut self, stop: &AtomicBool) -> bool {
        self.delay = (2 * self.delay).clamp(FIRST_DELAY, MAX_DELAY);
        let began = Instant::now();
        while !stop.load(Ordering::Relaxed) && began.elapsed() < self.delay {
            std::thread::sleep(FIRST_DELAY);
        }
        !stop.load(Ordering::Relaxed)
    }

    /// Starts again from the shortest delay, after a success.
    pub fn reset(&mut self) {
        self.delay = Duration::ZERO;
    }
}
