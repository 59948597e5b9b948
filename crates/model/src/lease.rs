//! Lease sessions: one worker's part in a crawl that many share.

use std::time::{Duration, Instant};

use crate::{ContentStore, CrawlNotes, FetchStatus, Frontier, HostKey, StoreError};

/// A worker's leases on some hosts of one crawl. No other worker fetches from those hosts, for this
/// crawl or any other, until the session releases them, is dropped or expires.
///
/// It buffers its changes until the next heartbeat, and hands out the URLs that the last one claimed.
pub trait LeaseSession: Frontier + ContentStore {
    /// The crawl's notes as of the last heartbeat, or of the session's start.
    fn notes(&self) -> &CrawlNotes;

    /// Commits the buffered changes and `notes`, renews the leases and claims more URLs, all or
    /// nothing. Returns `None`, and commits nothing, if the crawl has ended or was cancelled.
    ///
    /// # Errors
    /// If the leases have expired or the store fails. The session is then over.
    fn heartbeat(
        &mut self,
        request: &HeartbeatRequest,
        notes: &CrawlNotes,
    ) -> Result<Option<HeartbeatResponse>, StoreError>;

    /// When the leases may pass to another worker, unless they are renewed before.
    fn expires_at(&self) -> Instant;
}

/// What a session reports and asks for in a heartbeat.
#[derive(Clone, Debug, Default)]
pub struct HeartbeatRequest {
    /// How many URLs of each host it wants to have in flight.
    pub window: usize,
    /// How many more hosts it can keep busy.
    pub new_hosts: usize,
    /// The hosts that it wants no more URLs of. Each is released once those in flight are read.
    pub releasing: Vec<HostKey>,
    /// The hosts whose delay has changed, for whichever worker has them next.
    pub delays: Vec<(HostKey, HostDelay)>,
    /// Which seeds it knows to be queued: 0 for the start URL, 1 for the sitemaps too, and 2 for
    /// llms.txt too.
    pub seed_phase: u8,
    /// Whether the crawl is finished if its queue is empty.
    pub is_last_phase: bool,
}

/// What a session learns from a heartbeat. The URLs that it has claimed are in its frontier.
#[derive(Clone, Debug, Default)]
pub struct HeartbeatResponse {
    /// The hosts that it has gained.
    pub leases: Vec<Lease>,
    /// The hosts that it no longer has.
    pub released: Vec<HostKey>,
    /// The merged notes, if another session has changed them.
    pub notes: Option<CrawlNotes>,
    /// The highest [`HeartbeatRequest::seed_phase`] of any session.
    pub seed_phase: u8,
    /// Whether no URL of the crawl is queued or in flight.
    pub is_drained: bool,
}

/// A leased host, as its last holder left it.
#[derive(Clone, Debug)]
pub struct Lease {
    /// One of its URLs.
    pub url: String,
    /// The least time since its last request, if it ever had one.
    pub idle: Option<Duration>,
    /// How long requests to it must wait.
    pub delay: HostDelay,
}

/// How long requests to a host must wait, whichever worker sends them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HostDelay {
    /// The time between two requests.
    pub interval: Duration,
    /// The time from now before the next request.
    pub pause: Duration,
    /// Set if the host asked for a pause too long to wait for: until then, its URLs fail with
    /// this status and no request is sent.
    pub suspended: Option<(Duration, FetchStatus)>,
}
