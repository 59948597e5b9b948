//! The types that Trawline's crates share, and the traits that its back ends implement.

mod address;
mod body;
mod cache;
mod error;
mod fragment;
mod frontier;
mod hash;
pub mod index;
mod key_values;
mod language;
mod lease;
mod links;
#[cfg(not(target_family = "wasm"))]
mod offsets;
mod options;
#[cfg(not(target_family = "wasm"))]
pub mod packed;
mod page;
pub mod query_parameters;
mod scorer;
mod section;
mod site;
mod status;
mod store;
mod vectors;

pub use address::{HostKey, LOCAL_SCHEME, UrlKey, is_local};
pub use body::{
    Anchor, Block, BlockKind, Body, CellPlace, Extent, Marker, SearchHints, Span, Style,
};
pub use cache::{Cache, HeapSize};
pub use error::StoreError;
pub use fragment::{is_page_anchor, is_route, split_section, with_fragment};
pub use frontier::{
    Capture, Claim, ContentId, ContentKey, ContentStore, CrawlCounts, CrawlRecord, CrawlWriter,
    DepthChange, Frontier, FrontierEntry, Validators,
};
pub use hash::stable_hash;
pub use key_values::KeyValueStore;
pub use language::{BadLanguage, language_code};
pub use lease::{HeartbeatRequest, HeartbeatResponse, HostDelay, Lease, LeaseSession};
pub use links::{Link, Links};
pub use options::{Boost, CrawlOptions, Generator, Pin, SearchApi, Strategy};
pub use page::{Mark, MarkKind, PackedPage, Page, PageMetadata};
pub use scorer::{LinkScore, LinkScorer, PageScores};
pub use section::{Section, SectionKind};
pub use site::{BadLine, CrawlGaps, CrawlNotes, IncompleteReason, Site, SiteSpec, is_web_address};
pub use status::{FetchStatus, Status, StatusClass};
pub use store::{
    AnalysedRecord, CrawlId, EachFrontierEntry, Entry, Generation, PageRecord, Publication,
    Published, SiteUpdate, Staged, Store, StoreWriter, UrlState,
};
pub use vectors::{ModelId, TextKey, VectorStore};

/// A count or offset as the 32 bits that it is stored in. Stated limits keep them all in range.
#[must_use]
#[inline]
pub fn narrow(value: usize) -> u32 {
    u32::try_from(value).unwrap_or(u32::MAX)
}
