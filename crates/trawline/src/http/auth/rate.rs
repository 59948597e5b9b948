//! How often each client may ask, in a fixed amount of memory.

use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// Clients whose addresses hash alike share an allowance. The hash is keyed, so none can arrange it.
const SLOTS: u16 = u16::MAX;

/// The generic cell rate algorithm, which needs one number for each client: when its allowance
/// will be whole again.
pub(super) struct RateLimit {
    /// In nanoseconds since `epoch`.
    whole_at: Box<[AtomicU64]>,
    hasher: RandomState,
    epoch: Instant,
    interval: u64,
    burst: u64,
}

impl RateLimit {
    /// Allows `burst` requests at once, and then one in each `interval`.
    pub fn new(interval: Duration, burst: u32) -> Self {
        Self {
            whole_at: (0..=SLOTS).map(|_| AtomicU64::new(0)).collect(),
            hasher: RandomState::new(),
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
        let whole_at = self.slot(client).load(Ordering::Relaxed);
        self.advance(whole_at, nanoseconds(self.epoch.elapsed())).map(drop)
    }

    fn take_at(&self, client: IpAddr, now: Duration) -> Result<(), Duration> {
        let advance = |whole_at| self.advance(whole_at, nanoseconds(now));
        let slot = self.slot(client);
        let update = slot.try_update(Ordering::Relaxed, Ordering::Relaxed, |at| advance(at).ok());
        update.or_else(advance).map(drop)
    }

    fn advance(&self, whole_at: u64, now: u64) -> Result<u64, Duration> {
        let next = whole_at.max(now) + self.interval;
        match (next - now).saturating_sub(self.interval * self.burst) {
            0 => Ok(next),
            wait => Err(Duration::from_nanos(wait)),
        }
    }

    fn slot(&self, client: IpAddr) -> &AtomicU64 {
        // One subscriber has a whole /64 to choose from.
        let client = match client.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from(address.to_bits() >> 64 << 64).into(),
            address @ IpAddr::V4(_) => address,
        };
        let [low, high, ..] = self.hasher.hash_one(client).to_le_bytes();
        &self.whole_at[usize::from(u16::from_le_bytes([low, high]))]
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
}
