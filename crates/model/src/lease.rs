//! One worker's part in a crawl that many share.

use std::time::{Duration, Instant};

use crate::{CrawlNotes, CrawlRecord, FetchStatus, Frontier, FrontierEntry, HostKey, StoreError};

/// A worker's leases on some hosts of one crawl. No other worker fetches from those hosts, for this
/// crawl or any other, until the shift gives them back, is dropped or lapses.
pub trait LeaseSession {
    /// The crawl's frontier, as this shift sees it.
    ///
    /// Its changes are made durable by the next exchange, and it hands out the claims of the last.
    /// Every lead that is not refused is taken to join the queue. A shorter path to a URL that has
    /// been read comes back, to whichever shift has its host, in [`HeartbeatResponse::shortened`].
    fn frontier(&self) -> Box<dyn Frontier + '_>;

    /// Commits the changes so far, renews the leases and takes more work, all or nothing. Returns
    /// `None`, and commits nothing, if the crawl has ended or been called off.
    ///
    /// # Errors
    /// If the leases have lapsed or the store fails. The shift is then over.
    fn heartbeat(
        &self,
        request: &HeartbeatRequest,
    ) -> Result<Option<HeartbeatResponse>, StoreError>;

    /// When the leases may have passed to another worker, unless they are renewed before.
    fn expires_at(&self) -> Instant;
}

/// What a shift tells and wants in an exchange.
#[derive(Clone, Debug, Default)]
pub struct HeartbeatRequest {
    /// How many URLs of each host it wants to have in hand.
    pub window: usize,
    /// How many more hosts it can keep busy.
    pub new_hosts: usize,
    /// The hosts that it wants no more URLs of. Each is given back once those in hand are read.
    pub releasing: Vec<HostKey>,
    /// What has changed about the rest that its hosts are owed.
    pub delays: Vec<(HostKey, HostDelay)>,
    /// How many sources of leads, such as sitemaps, it knows to have been drawn on.
    pub stage: u8,
    /// Whether the crawl is finished if its queue is empty.
    pub is_last_stage: bool,
}

/// What a shift gets in an exchange, beside the claims of its frontier.
#[derive(Clone, Debug, Default)]
pub struct HeartbeatResponse {
    /// The hosts that it has gained.
    pub leases: Vec<Lease>,
    /// The hosts that it no longer has.
    pub released: Vec<HostKey>,
    /// URLs that were read, and have come to lie less deep. Each is to be settled again.
    pub shortened: Vec<(FrontierEntry, CrawlRecord)>,
    /// The notes, if another shift has changed them.
    pub notes: Option<CrawlNotes>,
    /// The highest [`HeartbeatRequest::stage`] of any shift.
    pub stage: u8,
    /// Whether no URL of the crawl is queued, or in any shift's hands.
    pub is_drained: bool,
}

/// A host, as its last holder left it.
#[derive(Clone, Debug)]
pub struct Lease {
    /// One of its URLs.
    pub url: String,
    /// For how long it has surely had no request, if it ever had one.
    pub idle: Option<Duration>,
    /// What it is owed.
    pub delay: HostDelay,
}

/// The rest that a host is owed, whichever worker has it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HostDelay {
    /// The time between two requests.
    pub interval: Duration,
    /// For how long from now requests wait.
    pub pause: Duration,
    /// For how long from now its URLs fail unasked, and how, since it wanted too long a pause.
    pub suspended: Option<(Duration, FetchStatus)>,
}
