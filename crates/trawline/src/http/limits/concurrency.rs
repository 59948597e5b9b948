//! A limit on how much slow work runs at once, and on how much waits.

use std::num::NonZero;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::http::problem::Problem;

pub(in crate::http) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

pub(in crate::http) struct ConcurrencyLimit {
    running_or_waiting: Arc<Semaphore>,
    running: Arc<Semaphore>,
}

/// The right to run, until it is dropped.
pub(in crate::http) struct Permit {
    _permits: [OwnedSemaphorePermit; 2],
}

impl ConcurrencyLimit {
    pub fn new(running: usize, waiting: usize) -> Self {
        let semaphore = |permits| Arc::new(Semaphore::new(permits));
        Self { running_or_waiting: semaphore(running + waiting), running: semaphore(running) }
    }

    /// Waits for a permit, unless too many wait already.
    pub async fn acquire(&self) -> Result<Permit, Problem> {
        let queued = Arc::clone(&self.running_or_waiting).try_acquire_owned().map_err(|_| {
            Problem::try_again("the server is busy with other slow requests; try again shortly")
        })?;
        let running = Arc::clone(&self.running).acquire_owned().await.map_err(Problem::internal)?;
        Ok(Permit { _permits: [queued, running] })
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
        let (limit, mut context) =
            (ConcurrencyLimit::new(1, 1), Context::from_waker(Waker::noop()));
        let Poll::Ready(Ok(running)) = pin!(limit.acquire()).poll(&mut context) else { panic!() };
        let mut waiting = pin!(limit.acquire());
        assert!(waiting.as_mut().poll(&mut context).is_pending());
        let Poll::Ready(Err(refusal)) = pin!(limit.acquire()).poll(&mut context) else { panic!() };
        let refusal = refusal.into_response();
        assert_eq!(refusal.status(), 503);
        assert_eq!(refusal.headers()["retry-after"], "2");
        drop(running);
        assert!(matches!(waiting.poll(&mut context), Poll::Ready(Ok(_))));
    }
}
