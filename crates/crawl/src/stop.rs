//! Ending a crawl when its stop flag is set.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::time::sleep;

use crate::error::CrawlError;
use crate::progress::RunOutcome;

/// How often the stop flag is checked, and how long a crawl waits for a result before it commits.
pub(crate) const TICK: Duration = Duration::from_millis(50);

/// Blocks on `run` until it ends or `stop` is set. A run awaits only between pages, so cancelling
/// it leaves the frontier consistent.
pub(crate) fn until_stopped(
    stop: &AtomicBool,
    run: impl Future<Output = Result<RunOutcome, CrawlError>>,
) -> Result<RunOutcome, CrawlError> {
    trawline_runtime::block_on(async {
        tokio::select! {
            biased;
            () = stopped(stop) => Ok(RunOutcome::Stopped),
            ending = run => ending,
        }
    })
}

pub(crate) async fn stopped(stop: &AtomicBool) {
    while !stop.load(Ordering::Relaxed) {
        sleep(TICK).await;
    }
}
