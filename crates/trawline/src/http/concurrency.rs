//! A limit on how much slow work runs at once, and on how much waits.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::problem::Problem;

const RETRY_AFTER: Duration = Duration::from_secs(2);

pub(super) struct ConcurrencyLimit {
    /// For all that run or wait.
    places: Arc<Semaphore>,
    turns: Arc<Semaphore>,
}

/// The right to run, until it is dropped.
pub(super) struct Permit {
    _permits: [OwnedSemaphorePermit; 2],
}

impl ConcurrencyLimit {
    pub fn new(running: usize, waiting: usize) -> Self {
        let semaphore = |permits| Arc::new(Semaphore::new(permits));
        Self { places: semaphore(running + waiting), turns: semaphore(running) }
    }

    /// Waits for a turn, unless too many wait already.
    pub async fn acquire(&self) -> Result<Permit, Problem> {
        let place = Arc::clone(&self.places).try_acquire_owned().map_err(|_| {
            let detail = "the server is busy with other slow requests; try again shortly";
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail).retry_after(RETRY_AFTER)
        })?;
        let permit = Arc::clone(&self.turns).acquire_owned().await.map_err(Problem::internal)?;
        Ok(Permit { _permits: [place, permit] })
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Poll, Waker};

    use axum::response::IntoResponse;

    use super::*;

    #[test]
    fn work_runs_then_waits_then_is_refused_with_a_time_to_retry() {
        let (concurrency, mut context) =
            (ConcurrencyLimit::new(1, 1), Context::from_waker(Waker::noop()));
        let Poll::Ready(Ok(running)) = pin!(concurrency.acquire()).poll(&mut context) else {
            panic!()
        };
        let mut waiting = pin!(concurrency.acquire());
        assert!(waiting.as_mut().poll(&mut context).is_pending());
        let Poll::Ready(Err(refusal)) = pin!(concurrency.acquire()).poll(&mut context) else {
            panic!()
        };
        let refusal = refusal.into_response();
        assert_eq!(refusal.status(), 503);
        assert_eq!(refusal.headers()["retry-after"], "2");
        drop(running);
        assert!(matches!(waiting.poll(&mut context), Poll::Ready(Ok(_))));
    }
}
