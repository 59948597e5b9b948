//! How far a crawl has come, and why a run ended.

use trawline_model::FetchStatus;

/// How far a crawl has come, earlier runs of it included.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The pages read for the index.
    pub read: u64,
    /// The URLs that wait to be read. A folder's files are counted as the walk reaches them.
    pub queued: u64,
    /// The URLs that failed or are gone.
    pub failed: u64,
    /// The URL that has just failed, and why.
    pub problem: Option<(&'a str, &'a FetchStatus)>,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOutcome {
    /// Nothing is left to read.
    Finished,
    /// The caller asked for a pause. Another run carries on, once the frontier is opened again.
    Paused,
    /// The crawl was asked to stop.
    Stopped,
}
