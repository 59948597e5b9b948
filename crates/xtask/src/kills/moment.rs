//! When to strike.

use std::time::Duration;

use fastrand::Rng;

/// A stretch of a run, which gets its share of the kills however short it is.
#[derive(Debug, Clone, Copy)]
pub enum Phase {
    /// From the start of the process to its last request.
    Crawl,
    /// From the last request, if there is any, to the end of the process.
    Publish,
}

/// A moment, counted from a request rather than from the start, so that it falls in the same part
/// of a run that is slower or faster than the one it was drawn from.
#[derive(Debug, PartialEq, Eq)]
pub struct Moment {
    /// How many requests come first.
    pub requests: usize,
    /// How long after the last of them.
    pub delay: Duration,
}

/// The course of an unbroken run, in times since its start.
pub struct Timeline {
    /// When each request came, in order.
    pub requests: Vec<Duration>,
    /// When the process ended.
    pub end: Duration,
}

impl Timeline {
    /// A moment of `phase`, with all of them equally likely.
    pub fn draw(&self, phase: Phase, rng: &mut Rng) -> Moment {
        let last = self.requests.last().copied().unwrap_or_default();
        self.moment_at(match phase {
            Phase::Crawl => last.mul_f64(rng.f64()),
            Phase::Publish => last + self.end.saturating_sub(last).mul_f64(rng.f64()),
        })
    }

    fn moment_at(&self, time: Duration) -> Moment {
        let requests = self.requests.partition_point(|&request| request <= time);
        let latest = self.requests[..requests].last().copied().unwrap_or_default();
        Moment { requests, delay: time.saturating_sub(latest) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    fn timeline() -> Timeline {
        Timeline { requests: vec![ms(10), ms(20), ms(30)], end: ms(100) }
    }

    #[test]
    fn a_moment_counts_from_the_latest_request() {
        assert_eq!(timeline().moment_at(ms(4)), Moment { requests: 0, delay: ms(4) });
        assert_eq!(timeline().moment_at(ms(27)), Moment { requests: 2, delay: ms(7) });
    }

    #[test]
    fn the_last_request_divides_the_phases() {
        let rng = &mut Rng::with_seed(1);
        for _ in 0..100 {
            assert!(timeline().draw(Phase::Crawl, rng).requests < 3);
            let Moment { requests, delay } = timeline().draw(Phase::Publish, rng);
            assert!(requests == 3 && delay <= ms(70));
        }
    }
}
