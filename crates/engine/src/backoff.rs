//! Waiting out a server that is down, without hammering it or flooding the log.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Error;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// A trouble that lasts is told of again after this long.
const REMINDER: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(crate) struct Backoff {
    pause: Duration,
    told: Option<(String, Instant)>,
}

impl Backoff {
    /// Whether the operator has yet to be told of `error`.
    pub fn is_news(&mut self, error: &Error) -> bool {
        let text = error.to_string();
        if self.told.as_ref().is_some_and(|(told, at)| *told == text && at.elapsed() < REMINDER) {
            return false;
        }
        self.told = Some((text, Instant::now()));
        true
    }

    /// Waits, twice as long as the last time. Returns false if told to stop meanwhile.
    pub fn wait(&mut self, stop: &AtomicBool) -> bool {
        self.pause = (2 * self.pause).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        let began = Instant::now();
        while !stop.load(Ordering::Relaxed) && began.elapsed() < self.pause {
            std::thread::sleep(FIRST_PAUSE);
        }
        !stop.load(Ordering::Relaxed)
    }

    /// Notes that all is well again.
    pub fn reset(&mut self) {
        self.pause = Duration::ZERO;
    }
}
