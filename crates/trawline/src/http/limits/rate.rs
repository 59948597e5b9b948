//! How often each client may ask, in a fixed amount of memory.

use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::per_client::PerClient;

const CLIENT_SLOTS: usize = 1 << 16;

/// The generic cell rate algorithm, which needs one number for each client: when its allowance
/// will be full again.
pub(in crate::http) struct RateLimit {
    /// In nanoseconds since `epoch`.
    full_at: PerClient<AtomicU64>,
    epoch: Instant,
    interval: u64,
    burst: u64,
}

impl RateLimit {
    /// Allows `burst` requests at once, and then one in each `interval`.
    pub fn new(interval: Duration, burst: u32) -> Self {
        Self {
            full_at: PerClient::new(CLIENT_SLOTS, AtomicU64::default),
            epoch: Instant::now(),
            interval: nanoseconds(interval),
            burst: burst.into(),
        }
    }

    /// Counts a request, or says how long the client must wait.
    pub fn take(&self, client: IpAddr) -> Result<(), Duration> {
        self.take_at(client, self.epoch.elapsed())
    }

    /// Says how long the client must wait, counting nothing.
    pub fn check(&self, client: IpAddr) -> Result<(), Duration> {
        let full_at = self.full_at.get(client).load(Ordering::Relaxed);
        self.advance(full_at, nanoseconds(self.epoch.elapsed())).map(drop)
    }

    /// Counts `cost` requests that have been served already, whether or not the allowance had them.
    /// No more than one burst is counted.
    pub fn charge(&self, client: IpAddr, cost: u64) {
        let (now, cost) = (nanoseconds(self.epoch.elapsed()), cost.min(self.burst) * self.interval);
        let add = |full_at: u64| Some(full_at.max(now) + cost);
        let _ = self.full_at.get(client).try_update(Ordering::Relaxed, Ordering::Relaxed, add);
    }

    fn take_at(&self, client: IpAddr, now: Duration) -> Result<(), Duration> {
        let advance = |full_at| self.advance(full_at, nanoseconds(now));
        let slot = self.full_at.get(client);
        let update = slot.try_update(Ordering::Relaxed, Ordering::Relaxed, |at| advance(at).ok());
        update.or_else(advance).map(drop)
    }

    fn advance(&self, full_at: u64, now: u64) -> Result<u64, Duration> {
        let next = full_at.max(now) + self.interval;
        match (next - now).saturating_sub(self.interval * self.burst) {
            0 => Ok(next),
            wait => Err(Duration::from_nanos(wait)),
        }
    }
}

fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_gets_its_burst_and_then_its_rate_from_whichever_of_its_addresses() {
        let limit = RateLimit::new(Duration::from_secs(2), 3);
        let take = |client: &str, second| {
            limit.take_at(client.parse().unwrap(), Duration::from_secs(second))
        };
        for client in ["2001:db8::1", "2001:db8::2", "2001:db8::3"] {
            assert_eq!(take(client, 10), Ok(()));
        }
        assert_eq!(take("2001:db8::4", 10), Err(Duration::from_secs(2)));
        assert_eq!(take("2001:db8::4", 11), Err(Duration::from_secs(1)));
        assert_eq!(take("2001:db8::4", 12), Ok(()));
        assert!(take("2001:db8::4", 12).is_err());
    }

    #[test]
    fn a_charge_beyond_the_allowance_is_paid_off_by_waiting() {
        let (limit, client) = (RateLimit::new(Duration::from_hours(1), 3), [192, 0, 2, 1].into());
        limit.charge(client, 2);
        assert_eq!(limit.check(client), Ok(()));
        limit.charge(client, 1000);
        assert_eq!(limit.check(client).unwrap_err().as_secs().div_ceil(3600), 3);
    }
}
