//! What a frontier entry remembers about the path by which it was discovered.

use serde::{Deserialize, Serialize};
use trawline_model::FrontierEntry;

use super::focus::FocusScore;
use super::traps::TrapHistory;

/// The content of [`FrontierEntry::discovery_path`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DiscoveryPath {
    pub kind: UrlKind,
    /// The redirects in a row that led here.
    pub redirects: u8,
    pub history: TrapHistory,
    pub focus_score: FocusScore,
}

/// What a URL is expected to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum UrlKind {
    #[default]
    Page,
    /// A sitemap or feed that the site names, below this many sitemap indexes.
    Listing(u8),
    /// A usual place for a sitemap, such as `/sitemap.xml`. It is no failure if there is none.
    WellKnown,
}

impl DiscoveryPath {
    /// The discovery path of an entry. One that another release wrote is read as empty.
    pub fn of(entry: &FrontierEntry) -> Self {
        postcard::from_bytes(&entry.discovery_path).unwrap_or_default()
    }

    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }
}
