//! Fair queueing of visitors' requests, so that one address can't take the processor from others.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use tokio::sync::Semaphore;

use super::concurrency::{ConcurrencyLimit, cores};
use super::per_client::PerClient;
use super::rate::RateLimit;
use crate::http::problem::Problem;

/// A visitor may use this many seconds' allowance at once.
const BURST_SECONDS: u32 = 5;
/// An address that sends this many times its rate limit is flooding the server.
const FLOOD_FACTOR: u32 = 10;
const FLOOD_DELAY: Duration = Duration::from_millis(250);
/// The time that an address may use for each request of its rate limit. Beyond it, the address waits.
const MILLISECONDS_PER_REQUEST: u32 = 10;
const CLIENT_SLOTS: usize = 1 << 13;
const WAITING: usize = 1024;

pub(in crate::http) struct VisitorLimits {
    requests: RateLimit,
    /// Counts what is cheap and not rate-limited too: refusals, scripts and health checks.
    flood: RateLimit,
    /// Counts the milliseconds that requests have run for.
    running_time: Arc<RateLimit>,
    /// No address has more requests running than half the cores.
    running_by_client: PerClient<Arc<Semaphore>>,
    /// First come, first served. Each address has few permits, so addresses take turns.
    running: ConcurrencyLimit,
}

impl VisitorLimits {
    /// Each address may make `rate` requests a second.
    pub fn new(rate: u32) -> Self {
        let per_second = |rate: u32| {
            RateLimit::new(Duration::from_secs(1) / rate.max(1), rate.saturating_mul(BURST_SECONDS))
        };
        let share = (cores() / 2).max(1);
        Self {
            requests: per_second(rate),
            flood: per_second(rate.max(20).saturating_mul(FLOOD_FACTOR)),
            running_time: Arc::new(per_second(
                rate.max(20).saturating_mul(MILLISECONDS_PER_REQUEST),
            )),
            running_by_client: PerClient::new(CLIENT_SLOTS, || Arc::new(Semaphore::new(share))),
            running: ConcurrencyLimit::new(4 * cores(), WAITING),
        }
    }

    /// Delays a request of an address that is flooding the server. A connection carries one request
    /// at a time, and an address has few connections, so this bounds even the cost of refusing it.
    pub async fn slow_down_flood(&self, client: IpAddr) {
        if self.flood.take(client).is_err() {
            tokio::time::sleep(FLOOD_DELAY).await;
        }
    }

    /// Runs all the work of a visitor's request, within the rate limit, in the visitor's turn, and
    /// off the threads that serve connections.
    pub async fn run<T: Send + 'static>(
        &self,
        client: IpAddr,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Problem> {
        self.requests.take(client).map_err(|wait| {
            let detail = "too many requests came from this address; slow down";
            Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).retry_after(wait)
        })?;
        let own = Arc::clone(self.running_by_client.get(client)).acquire_owned().await;
        if let Err(wait) = self.running_time.check(client) {
            tokio::time::sleep(wait).await;
        }
        let running_time = Arc::clone(&self.running_time);
        let permits = (own.map_err(Problem::internal)?, self.running.acquire().await?);
        // The work goes on if the client hangs up, so the permits are held until it ends.
        let task = tokio::task::spawn_blocking(move || {
            let (_permits, began) = (permits, Instant::now());
            let outcome = trawline_runtime::handle().block_on(work);
            running_time.charge(client, began.elapsed().as_millis().try_into().unwrap_or(u64::MAX));
            outcome
        });
        task.await.map_err(Problem::internal)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn a_visitor_does_not_wait_for_the_slow_requests_of_another() {
        let limits = Arc::new(VisitorLimits::new(1000));
        let release = Arc::new(Semaphore::new(0));
        let (greedy, (started, has_started)) = (IpAddr::from([192, 0, 2, 1]), channel());
        for _ in 0..8 * cores() {
            let (limits, release) = (Arc::clone(&limits), Arc::clone(&release));
            let started = started.clone();
            let work = async move {
                let _ = started.send(());
                drop(release.acquire().await);
            };
            trawline_runtime::handle().spawn(async move { limits.run(greedy, work).await.is_ok() });
        }
        has_started.recv().unwrap();
        let queue = |client| Arc::as_ptr(limits.running_by_client.get(client));
        let mut others = (2..=255).map(|last| IpAddr::from([192, 0, 2, last]));
        let other = others.find(|&other| queue(other) != queue(greedy)).unwrap();
        assert_eq!(trawline_runtime::block_on(limits.run(other, async { 7 })).unwrap(), 7);
        assert!(has_started.try_iter().count() < cores());
        release.close();
    }
}
