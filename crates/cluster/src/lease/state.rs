//! What a lease session holds between two heartbeats.

use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use trawline_model::{Claim, ContentId, CrawlNotes, DepthChange, HostDelay, HostKey, StoreError};
use trawline_store::sql::{Batch, key};

pub(super) struct State {
    pub id: i64,
    pub job: i64,
    pub lease_term: Duration,
    pub expires_at: Instant,
    pub limits_depth: bool,
    pub batch: Batch,
    pub hosts: HashSet<HostKey>,
    /// The claimed URLs. The store does not mark them, since the lease keeps other sessions away.
    pub in_flight: HashMap<i64, InFlight>,
    /// The claims that the frontier has yet to hand out, and the metadata of their published copies.
    pub claims: Vec<Claim>,
    pub prefetched_metadata: HashMap<ContentId, Vec<u8>>,
    pub depth_changes: Vec<DepthChange>,
    /// The notes as the store last had them, with their revision.
    pub stored_notes: (i64, CrawlNotes),
    pub delays: Vec<(HostKey, HostDelay)>,
    pub completed: Completed,
}

pub(super) struct InFlight {
    pub host: HostKey,
    pub depth: u32,
    /// Whether it was read, and so counted, before.
    pub is_depth_change: bool,
}

/// The counts of the URLs that have left the queue since the last heartbeat.
#[derive(Default)]
pub(super) struct Completed {
    pub urls: i64,
    pub read: i64,
    pub failed: i64,
}

/// When a worker must stop relying on a renewal that it asked for at `asked_at`. The server counts
/// from later than that, and the margin is for clocks that differ in rate and requests on their way.
pub(super) fn local_expiry(asked_at: Instant, lease_term: Duration) -> Instant {
    asked_at + lease_term.mul_f64(0.9)
}

pub(super) fn lease_expired() -> StoreError {
    StoreError::Unavailable(
        "a lease on hosts has lapsed, so their latest pages will be read again; if this recurs, \
         raise --lease"
            .to_owned(),
    )
}

impl State {
    pub fn check_lease(&self) -> Result<(), StoreError> {
        if Instant::now() < self.expires_at { Ok(()) } else { Err(lease_expired()) }
    }

    pub fn complete(&mut self, url: &str) -> Option<InFlight> {
        self.in_flight.remove(&key(url)).inspect(|_| self.completed.urls += 1)
    }
}
