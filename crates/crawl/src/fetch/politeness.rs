//! Politeness: when the next request may go to a host.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until};
use trawline_model::{FetchStatus, HostDelay};

use super::connections::LeaseGuard;
use crate::limits;

/// How many response times are kept. The least of them is taken as the server's, because a busy
/// crawler makes responses seem slow, but nothing makes them seem fast.
const SAMPLES: usize = 8;
/// A server that answers within this time is not under load, and gets no delay.
const FAST_RESPONSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// After this many URLs in a row have failed, retrying each only prolongs the crawl.
const FAILURES_TO_STOP_RETRYING: u32 = 4;
/// A host is down after either many failures in a row, or a few that took a long time.
const DOWN_AFTER: [(u32, Duration); 2] = [(200, Duration::ZERO), (10, Duration::from_mins(2))];
const DOWN_FOR: Duration = Duration::from_mins(10);

/// The politeness state of one host.
pub(crate) struct Politeness {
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
    down: Option<(Instant, FetchStatus)>,
    /// Until when the host has asked to be left alone. Unlike `down`, this binds other workers too.
    suspended: Option<(Instant, FetchStatus)>,
}

impl Politeness {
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

    /// Waits until a request may start, and returns its connection's permits.
    pub async fn admit<'a>(
        &'a self,
        lease_guard: Option<&'a LeaseGuard>,
    ) -> Result<[Option<SemaphorePermit<'a>>; 2], FetchStatus> {
        let permit = self.connections.acquire().await.ok();
        let _turn = self.turn.lock().await;
        // A response that arrives during either wait can delay the start further.
        loop {
            if let Some(start) = self.later_start()? {
                sleep_until(start).await;
                continue;
            }
            let Some(lease_guard) = lease_guard else { break Ok([permit, None]) };
            let shared = lease_guard.connect().await?;
            if self.later_start()?.is_none() {
                break Ok([permit, shared]);
            }
        }
        .inspect(|_| self.state().last_start = Some(Instant::now()))
    }

    /// When to try again, unless a request may start now.
    fn later_start(&self) -> Result<Option<Instant>, FetchStatus> {
        let (state, now) = (self.state(), Instant::now());
        let mut bans = state.suspended.iter().chain(&state.down);
        if let Some((_, fetch_status)) = bans.find(|(until, _)| now < *until) {
            return Err(fetch_status.clone());
        }
        let paced = state.last_start.map(|last| last + self.gap(&state));
        Ok(paced.max(state.held_until).filter(|&start| start > now))
    }

    fn gap(&self, state: &State) -> Duration {
        let response_time = state.response_times.iter().min().copied().unwrap_or_default();
        let gap = self.fixed_delay.unwrap_or_else(|| gap_for(response_time, self.connection_count));
        gap.max(state.crawl_delay)
    }

    pub fn host_delay(&self) -> HostDelay {
        let (state, now) = (self.state(), Instant::now());
        let suspended = state.suspended.clone().filter(|(until, _)| now < *until);
        HostDelay {
            interval: self.gap(&state),
            pause: state.held_until.map_or(Duration::ZERO, |until| until - now),
            suspended: suspended.map(|(until, fetch_status)| (until - now, fetch_status)),
        }
    }

    /// Takes over the state of another worker, whose last request was `idle` ago.
    pub fn inherit_politeness(&self, idle: Option<Duration>, delay: &HostDelay) {
        let (mut state, now) = (self.state(), Instant::now());
        state.last_start = state.last_start.max(idle.and_then(|idle| now.checked_sub(idle)));
        // The gap may come from a Crawl-delay that this worker has not read yet.
        let paced = idle.map_or(Duration::ZERO, |idle| delay.interval.saturating_sub(idle));
        state.held_until = state.held_until.max(Some(now + paced.max(delay.pause)));
        state.suspended =
            delay.suspended.clone().map(|(time, fetch_status)| (now + time, fetch_status));
    }

    /// Notes that the thread was blocked for `time`, so the last request may have been sent that
    /// much later.
    pub fn defer(&self, time: Duration) {
        let last_start = &mut self.state().last_start;
        *last_start = last_start.map(|start| start + time);
    }

    pub fn set_crawl_delay(&self, delay: Duration) {
        self.state().crawl_delay = delay.min(limits::CRAWL_DELAY);
    }

    /// Notes an answer that has just come.
    pub fn record_response_time(&self, time: Duration) {
        let mut state = self.state();
        // A configured delay must hold as the server sees it. A slow response may mean that the
        // request arrived late, as on a new connection, so the delay counts from the latest time at
        // which it can have arrived.
        if self.fixed_delay.is_some() || !state.crawl_delay.is_zero() {
            let fastest = state.response_times.iter().min().copied().unwrap_or_default();
            state.last_start = state.last_start.max(Instant::now().checked_sub(fastest));
        }
        state.response_times.truncate(SAMPLES - 1);
        state.response_times.push_front(time);
    }

    /// Holds every request back for `wait`, as the response with this status asked.
    pub fn hold(&self, wait: Duration, fetch_status: &FetchStatus) {
        let (mut state, now) = (self.state(), Instant::now());
        if wait > limits::RETRY_AFTER {
            let why = format!("it asked for a pause of {} s", wait.as_secs());
            state.suspended = Some((now + wait.min(DOWN_FOR), host_suspended(fetch_status, &why)));
        } else {
            state.held_until = state.held_until.max(Some(now + wait));
        }
    }

    pub fn may_retry(&self) -> bool {
        self.state().failures < FAILURES_TO_STOP_RETRYING
    }

    pub fn record_success(&self) {
        let mut state = self.state();
        (state.failures, state.failing_since) = (0, None);
    }

    /// Notes a URL that failed for good. A fault of one page never shows that the host is down.
    pub fn record_failure(&self, fetch_status: &FetchStatus, is_fault_of_host: bool) {
        let (mut state, now) = (self.state(), Instant::now());
        state.failures += 1;
        let lasted = now - *state.failing_since.get_or_insert(now);
        let is_down =
            DOWN_AFTER.iter().any(|&(count, time)| state.failures >= count && lasted >= time);
        if is_down && is_fault_of_host {
            let why = format!("{} URLs failed in a row", state.failures);
            state.down = Some((now + DOWN_FOR, host_suspended(fetch_status, &why)));
        }
    }
}

/// The time between starts that leaves each connection idle for half as long as a response takes.
fn gap_for(response_time: Duration, connections: u32) -> Duration {
    if response_time <= FAST_RESPONSE {
        return Duration::ZERO;
    }
    (response_time * 3 / 2 / connections).min(LONGEST_PAUSE)
}

fn host_suspended(last: &FetchStatus, why: &str) -> FetchStatus {
    FetchStatus::new(last.status, format!("{}; the host was left alone because {why}", last.detail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gap_follows_the_response_time_between_nothing_and_a_cap() {
        let gap = |millis| gap_for(Duration::from_millis(millis), 4).as_millis();
        assert_eq!([gap(3), gap(80), gap(800), gap(60_000)], [0, 30, 300, 5000]);
    }

    #[test]
    fn a_delay_counts_from_when_a_slow_request_may_have_arrived() {
        let (delay, fastest) = (Duration::from_hours(1), Duration::from_millis(50));
        let politeness = Politeness::new(1, Some(delay));
        politeness.record_response_time(fastest);
        politeness.state().last_start = None;
        let answered = Instant::now();
        politeness.record_response_time(20 * fastest);
        assert!(politeness.later_start().unwrap() >= Some(answered + delay - fastest));
    }
}
