//! When a site's first crawl publishes what it has so far, so that it can be searched early.

use std::ops::Range;
use std::time::{Duration, Instant};

const FIRST: Duration = Duration::from_secs(15);
/// Each publish waits until the crawl has run this many times as long as at the last one.
const FACTOR: u32 = 4;
/// The cost of a smaller publish is mostly fixed, so says little of what a page costs.
const MIN_SAMPLE_PAGES: u64 = 1000;

/// The schedule of one crawl's early publishes.
///
/// Links that are found later change the indexed form of most pages, so an early publish is work
/// done twice. One that would take over half as long as the crawl has run is therefore put off.
pub(super) struct EarlyPublishSchedule {
    began: Instant,
    not_before: Duration,
    seconds_per_page: f64,
}

impl Default for EarlyPublishSchedule {
    fn default() -> Self {
        Self { began: Instant::now(), not_before: FIRST, seconds_per_page: 0.0 }
    }
}

#[expect(clippy::cast_precision_loss, reason = "a forecast")]
impl EarlyPublishSchedule {
    /// How long the crawl has run.
    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Whether to publish now, when the crawl has `run` so long and read so many `pages`.
    pub fn is_due(&self, run: Duration, pages: u64) -> bool {
        run >= self.not_before && self.seconds_per_page * pages as f64 <= run.as_secs_f64() / 2.0
    }

    /// Records a publish of so many `pages`, which took this stretch of the crawl's time.
    pub fn record(&mut self, took: Range<Duration>, pages: u64) {
        let seconds = took.end.saturating_sub(took.start).as_secs_f64();
        self.seconds_per_page = seconds / pages.max(MIN_SAMPLE_PAGES) as f64;
        self.not_before = took.end * FACTOR;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds at which an hour's crawl publishes, given its pace and that of indexing.
    fn publishes(read_a_second: u64, indexed_a_second: u64) -> Vec<u64> {
        let (mut schedule, mut moments) = (EarlyPublishSchedule::default(), Vec::new());
        for second in 0..3600 {
            let (run, pages) = (Duration::from_secs(second), second * read_a_second);
            if schedule.is_due(run, pages) {
                schedule
                    .record(run..run + Duration::from_secs(2 + pages / indexed_a_second), pages);
                moments.push(second);
            }
        }
        moments
    }

    #[test]
    fn a_slow_crawl_publishes_at_growing_intervals() {
        assert_eq!(publishes(10, 1000), [15, 68, 280, 1136]);
    }

    #[test]
    fn a_crawl_that_outruns_indexing_publishes_early_once() {
        assert_eq!(publishes(4000, 1000), [15]);
    }
}
