//! The frontier of a staged crawl, and the stores that a crawl writes beside it.
#![expect(clippy::missing_errors_doc, reason = "every method fails only if its back end does")]

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{CrawlNotes, FetchStatus, PackedPage, Status, StoreError, UrlKey, UrlState};

/// The id of a stored [`PackedPage`], which never changes once written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentId(pub i64);

/// What tells one version of a page from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validators {
    /// A hash of the extractor's version and options. A copy made another way is made again.
    pub extractor_fingerprint: u64,
    /// A hash of the bytes that were read.
    pub source_hash: u64,
    /// A hash of the main text. Pages of a site that share it are merged.
    pub text_hash: u64,
    /// The bytes of main text.
    pub text_len: u32,
    /// The `ETag` header, if it can be trusted to change with the page.
    pub etag: Option<String>,
    /// The `Last-Modified` header, if it can be trusted to change with the page.
    pub last_modified: Option<String>,
}

/// A stored copy of a page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capture {
    /// Where its content is stored.
    pub content: ContentId,
    /// Which version it is.
    pub validators: Validators,
}

/// What a crawl found at a URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CrawlRecord {
    /// What became of the URL.
    pub fetch_status: FetchStatus,
    /// The copy, if the URL was read as a page, even one that gives only its links.
    pub capture: Option<Capture>,
}

/// A URL that a crawl has come across.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrontierEntry {
    /// The normalised URL.
    pub url: String,
    /// The links followed to reach it.
    pub depth: u32,
    /// Entries with a higher priority are claimed first; equal ones in the order of arrival.
    pub priority: i64,
    /// The page that first linked to it.
    pub referrer: Option<String>,
    /// What the crawler knows about the path that led here, in its own encoding.
    pub discovery_path: Vec<u8>,
    /// Why it is not to be fetched, if it is not.
    pub refusal: Option<FetchStatus>,
}

/// A frontier entry that has been handed out to be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The entry.
    pub frontier_entry: FrontierEntry,
    /// What the published generation holds for its URL.
    pub known: Option<CrawlRecord>,
}

/// The number of a crawl's URLs, by status.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CrawlCounts {
    /// Those that are still to be read.
    pub queued: u64,
    /// Those that were settled or refused.
    pub by_status: BTreeMap<Status, u64>,
}

/// The URLs of one crawl: those that are queued, and what became of the others.
///
/// Claims are not durable. Those that were never settled are handed out again when a crawl resumes.
pub trait Frontier {
    /// Adds a URL, unless the crawl has it already. An entry without a refusal replaces one with.
    /// Returns false if the URL is known not to have joined the queue.
    fn offer(&mut self, entry: &FrontierEntry) -> Result<bool, StoreError>;

    /// Adds `gain` to the priority of a URL, and gives it `discovery_path` if there is one. A URL that is
    /// not in the queue stays as it is.
    fn raise_priority(
        &mut self,
        url: &str,
        gain: i64,
        discovery_path: Option<&[u8]>,
    ) -> Result<(), StoreError>;

    /// Lowers the depth of an accepted URL to `depth`, if it lies deeper.
    fn lower_depth(&mut self, url: &str, depth: u32) -> Result<(), StoreError>;

    /// Hands out up to `limit` queued URLs.
    fn claim(&mut self, limit: usize) -> Result<Vec<Claim>, StoreError>;

    /// Hands out the settled URLs whose depth has been lowered, so that their links lie less deep
    /// too. Each is to be settled again.
    fn claim_depth_changes(&mut self) -> Vec<DepthChange>;

    /// Records what was found at a claimed URL.
    fn settle(&mut self, url: &str, record: &CrawlRecord) -> Result<(), StoreError>;

    /// Removes a claimed or settled URL, as if it had never been offered.
    fn forget(&mut self, url: &str) -> Result<(), StoreError>;

    /// What the crawl has recorded about a URL so far.
    fn url_state(&mut self, url: &str) -> Result<Option<UrlState>, StoreError>;
}

/// A settled URL to which a shorter path has been found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DepthChange {
    /// The URL.
    pub url: String,
    /// Its new depth.
    pub depth: u32,
    /// What was found there.
    pub record: CrawlRecord,
}

/// What tells a store that content is a copy of some that it holds, as a page's versions often are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContentKey {
    /// The hash of the page's text.
    pub text: i64,
    /// The page's [`UrlKey`]. Its own earlier content is about to go, and so is never shared.
    pub url: i64,
}

impl ContentKey {
    /// The key of the content that was read at `url`.
    #[must_use]
    pub fn new(url: &str, validators: &Validators) -> Self {
        Self { text: validators.text_hash.cast_signed(), url: UrlKey::of(url).0 }
    }
}

/// The content of pages, as a crawl writes it and reads that of published copies.
pub trait ContentStore {
    /// Stores a page's content, for a [`CrawlRecord`] to refer to. If another page of the site
    /// has the same text, only their difference is stored.
    fn put(&mut self, page: &PackedPage, key: ContentKey) -> Result<ContentId, StoreError>;

    /// The packed metadata of stored content.
    fn metadata(&mut self, content: ContentId) -> Result<Vec<u8>, StoreError>;

    /// Stored content.
    fn content(&mut self, content: ContentId) -> Result<PackedPage, StoreError>;
}

/// Exclusive access to a staged crawl. Its changes become durable together at each commit, and
/// those since the last are lost when it is dropped. A [`LeaseSession`](crate::LeaseSession) is
/// the shared counterpart.
pub trait CrawlWriter: Frontier + ContentStore {
    /// What the crawl has learned about the site so far.
    fn notes(&mut self) -> Result<CrawlNotes, StoreError>;

    /// Replaces the notes.
    fn set_notes(&mut self, notes: &CrawlNotes) -> Result<(), StoreError>;

    /// Counts the crawl's URLs.
    fn counts(&mut self) -> Result<CrawlCounts, StoreError>;

    /// Makes every change so far durable.
    fn commit(&mut self) -> Result<(), StoreError>;
}
