//! When the next request may go to a host.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until};
use trawline_model::Verdict;

use crate::limits;

/// How many response times are kept. The least of them is taken as the server's, because a busy
/// crawler makes responses seem slow, but nothing makes them seem fast.
const SAMPLES: usize = 8;
/// A server that answers within this time is not labouring.
const EFFORTLESS: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// After this many URLs in a row have failed, retrying each only prolongs the crawl.
const FAILURES_TO_STOP_RETRYING: u32 = 4;
/// A host is down after either many failures in a row, or a few that took a long time.
const DOWN_AFTER: [(u32, Duration); 2] = [(200, Duration::ZERO), (10, Duration::from_mins(2))];
const DOWN_FOR: Duration = Duration::from_mins(10);

/// The pace of one host.
pub(super) struct Pace {
    connections: Semaphore,
    /// Held while waiting for the next start, so that requests go in the order they were made.
    turn: tokio::sync::Mutex<()>,
    connection_count: u32,
    /// The operator's delay, which replaces the one that follows the response time.
    fixed_delay: Option<Duration>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    crawl_delay: Duration,
    response_times: VecDeque<Duration>,
    last_start: Option<Instant>,
    held_until: Option<Instant>,
    failures: u32,
    failing_since: Option<Instant>,
    down: Option<(Instant, Verdict)>,
}

impl Pace {
    pub fn new(connections: usize, fixed_delay: Option<Duration>) -> Self {
        Self {
            connections: Semaphore::new(connections),
            turn: tokio::sync::Mutex::default(),
            connection_count: trawline_model::narrow(connections),
            fixed_delay,
            state: Mutex::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until a request may start, and returns its connection's permit.
    pub async fn admit(&self) -> Result<Option<SemaphorePermit<'_>>, Verdict> {
        let permit = self.connections.acquire().await.ok();
        let _turn = self.turn.lock().await;
        // A response that arrives during the wait can prolong it.
        while let Some(start) = self.try_start()? {
            sleep_until(start).await;
        }
        Ok(permit)
    }

    /// Starts a request, or says when to try again.
    fn try_start(&self) -> Result<Option<Instant>, Verdict> {
        let (mut state, now) = (self.state(), Instant::now());
        if let Some((_, verdict)) = state.down.as_ref().filter(|(until, _)| now < *until) {
            return Err(verdict.clone());
        }
        let response_time = state.response_times.iter().min().copied().unwrap_or_default();
        let gap = self.fixed_delay.unwrap_or_else(|| gap_for(response_time, self.connection_count));
        let paced = state.last_start.map(|last| last + gap.max(state.crawl_delay));
        let later = paced.max(state.held_until).filter(|&start| start > now);
        if later.is_none() {
            state.last_start = Some(now);
        }
        Ok(later)
    }

    pub fn set_crawl_delay(&self, delay: Duration) {
        self.state().crawl_delay = delay.min(limits::CRAWL_DELAY);
    }

    pub fn record_response_time(&self, time: Duration) {
        let times = &mut self.state().response_times;
        times.truncate(SAMPLES - 1);
        times.push_front(time);
    }

    /// Keeps every request back for `wait`, as the server asked in the answer behind `verdict`.
    pub fn hold(&self, wait: Duration, verdict: &Verdict) {
        let (mut state, now) = (self.state(), Instant::now());
        if wait > limits::RETRY_AFTER {
            let why = format!("it asked for a pause of {} s", wait.as_secs());
            state.down = Some((now + wait.min(DOWN_FOR), left_alone(verdict, &why)));
        } else {
            state.held_until = state.held_until.max(Some(now + wait));
        }
    }

    pub fn is_worth_retrying(&self) -> bool {
        self.state().failures < FAILURES_TO_STOP_RETRYING
    }

    pub fn record_success(&self) {
        let mut state = self.state();
        (state.failures, state.failing_since) = (0, None);
    }

    /// Notes a URL that failed for good. A fault of one page never shows that the host is down.
    pub fn record_failure(&self, verdict: &Verdict, is_fault_of_host: bool) {
        let (mut state, now) = (self.state(), Instant::now());
        state.failures += 1;
        let lasted = now - *state.failing_since.get_or_insert(now);
        let is_down =
            DOWN_AFTER.iter().any(|&(count, time)| state.failures >= count && lasted >= time);
        if is_down && is_fault_of_host {
            let why = format!("{} URLs failed in a row", state.failures);
            state.down = Some((now + DOWN_FOR, left_alone(verdict, &why)));
        }
    }
}

/// The time between starts that leaves each connection idle for half as long as a response takes.
fn gap_for(response_time: Duration, connections: u32) -> Duration {
    if response_time <= EFFORTLESS {
        return Duration::ZERO;
    }
    (response_time * 3 / 2 / connections).min(LONGEST_PAUSE)
}

fn left_alone(last: &Verdict, why: &str) -> Verdict {
    Verdict::new(last.status, format!("{}; the host was left alone because {why}", last.detail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gap_follows_the_response_time_between_nothing_and_a_cap() {
        let gap = |millis| gap_for(Duration::from_millis(millis), 4).as_millis();
        assert_eq!([gap(3), gap(80), gap(800), gap(60_000)], [0, 30, 300, 5000]);
    }
}
