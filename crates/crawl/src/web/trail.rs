//! What a lead remembers about the path that led to it.

use serde::{Deserialize, Serialize};
use trawline_model::FrontierEntry;

use super::guide::Scent;
use super::traps::History;

/// The content of [`FrontierEntry::trail`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trail {
    pub role: Role,
    /// The redirects in a row that led here.
    pub redirects: u8,
    pub history: History,
    pub scent: Scent,
}

/// What a URL is expected to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Role {
    #[default]
    Page,
    /// A sitemap or feed that the site names, below this many sitemap indexes.
    Listing(u8),
    /// A place where sites often keep a sitemap. That none is there is no fault.
    Guess,
}

impl Trail {
    /// The trail of a lead. One that another release wrote starts afresh.
    pub fn of(frontier_entry: &FrontierEntry) -> Self {
        postcard::from_bytes(&frontier_entry.trail).unwrap_or_default()
    }

    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }
}
