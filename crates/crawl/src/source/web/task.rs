//! A URL that has been claimed from the frontier.

use trawline_model::{CrawlRecord, FrontierEntry, PackedPage};

use crate::frontier::discovery_path::DiscoveryPath;

/// A claimed URL, with all that is needed to read it away from the store.
pub(crate) struct Task {
    pub entry: FrontierEntry,
    pub discovery_path: DiscoveryPath,
    pub known: Option<CrawlRecord>,
    /// The part of the last stored copy that is needed if the page has not changed.
    pub copy: Option<KnownCopy>,
    /// Whether it is the start URL, or where that redirects to.
    pub is_start: bool,
}

/// The packed copy of a page that may not have changed.
pub(crate) enum KnownCopy {
    PageMetadata(Vec<u8>),
    /// A focused crawl judges links by the text around them.
    Whole(PackedPage),
}
