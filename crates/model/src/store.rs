//! The store: the one source of truth, from which the index can always be rebuilt.
#![expect(clippy::missing_errors_doc, reason = "every method fails only if its back end does")]

use std::ops::ControlFlow;

use crate::{
    Capture, ContentId, CrawlCounts, CrawlRecord, CrawlWriter, FetchStatus, FrontierEntry,
    PackedPage, Site, SiteSpec, Status, StoreError,
};

/// The number of a published state of the whole store. Zero stands for the empty store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Generation(pub u32);

impl Generation {
    /// The generation after this one.
    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

/// The id of one crawl of one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CrawlId(pub i64);

/// A crawl that was begun and not finished.
#[derive(Clone, Debug, PartialEq)]
pub struct Staged {
    /// Its id.
    pub crawl: CrawlId,
    /// What it crawls.
    pub spec: SiteSpec,
}

/// A URL of a site and its last good record: a page, a redirect, or something that gives links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The normalised URL.
    pub url: String,
    /// The links that the crawl followed to reach it.
    pub depth: u32,
    /// What was last read there.
    pub record: CrawlRecord,
    /// The page that it is merged into, if it is a duplicate.
    pub merged_into: Option<String>,
    /// When it was read, in seconds since 1970, if it is kept from an earlier crawl.
    pub read_at: Option<i64>,
}

impl Entry {
    /// Its copy, if it is a page or a duplicate of one.
    #[must_use]
    pub fn text(&self) -> Option<&Capture> {
        self.record.capture.as_ref().filter(|_| self.record.fetch_status.status == Status::Indexed)
    }

    /// Its copy, if it is a page in its own right.
    #[must_use]
    pub fn page(&self) -> Option<&Capture> {
        self.text().filter(|_| self.merged_into.is_none())
    }

    /// The URL that stands for it, if it is a redirect or a duplicate.
    #[must_use]
    pub fn leads_to(&self) -> Option<&str> {
        let fetch_status = &self.record.fetch_status;
        self.merged_into
            .as_deref()
            .or((fetch_status.status == Status::Redirect).then_some(&fetch_status.detail))
    }
}

/// What a site's last published crawl recorded about a URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UrlState {
    /// What became of it, or `None` if the crawl ended with it still queued.
    pub fetch_status: Option<FetchStatus>,
    /// The page that first linked to it.
    pub referrer: Option<String>,
}

/// A published page.
#[derive(Clone, Debug, PartialEq)]
pub struct PageRecord {
    /// The name of its site.
    pub site: String,
    /// Its own id, else its path below the site.
    pub id: String,
    /// The normalised URL that it is stored under.
    pub url: String,
    /// Its web address, if it has one.
    pub address: Option<String>,
    /// Its title.
    pub title: String,
    /// Its PageRank among all pages of the store.
    pub rank: f64,
    /// The number of pages that link to it.
    pub inlinks: u32,
    /// The fewest links that lead to it from the site's start page.
    pub depth: u32,
    /// Its content.
    pub content: ContentId,
}

/// A page as link analysis hands it to the store.
pub struct AnalysedRecord<'a> {
    /// The page, with its rank as a multiple of the mean of its site.
    pub page: PageRecord,
    /// A hash of the page and its context, but not of its rank. While this stays the same, the store
    /// writes only the rank.
    pub checksum: u64,
    /// Makes what [`Published::index_context`] is to give.
    pub index_context: Box<dyn Fn() -> Option<Vec<u8>> + 'a>,
}

/// The change that a publish makes to one site.
#[derive(Clone, Copy, Debug)]
pub enum SiteUpdate<'a> {
    /// Adds the site, or replaces the one of that name.
    Put {
        /// The site.
        site: &'a Site,
        /// All its entries.
        entries: &'a [Entry],
        /// False if its crawl goes on, and so stays staged.
        finished: bool,
    },
    /// Replaces some pages of a site, and their records in the crawl that it was published from.
    /// The site's staged crawl, which read them, ends.
    Amend {
        /// The site.
        site: &'a Site,
        /// The entries of those pages.
        entries: &'a [Entry],
    },
    /// Removes the site of this name.
    Remove(&'a str),
}

/// All that changes from one generation to the next.
pub struct Publication<'a> {
    /// The generation to publish.
    pub generation: Generation,
    /// The sites that change.
    pub updates: &'a [SiteUpdate<'a>],
    /// Every page of the sites that were analysed anew: site by site, highest rank first. The pages
    /// of other sites stay, with the content that their entries now have.
    pub pages: &'a mut dyn Iterator<Item = AnalysedRecord<'a>>,
    /// Waits for the generation's index, which is finished meanwhile. The store commits only if
    /// this succeeds.
    pub await_index: Box<dyn FnOnce() -> Result<(), StoreError> + 'a>,
}

/// Pages, frontiers and sites, in generations that are published atomically.
pub trait Store: Send + Sync {
    /// The published generation. Cheap enough to ask before every search.
    fn generation(&self) -> Result<Generation, StoreError>;

    /// A view of the published generation, which later publishes do not change.
    fn read(&self) -> Result<Box<dyn Published + '_>, StoreError>;

    /// Takes the write lock, or fails at once with [`StoreError::Locked`] or [`StoreError::Busy`].
    fn write(&self) -> Result<Box<dyn StoreWriter + '_>, StoreError>;

    /// Its sentence vectors.
    fn vectors(&self) -> &dyn crate::VectorStore;

    /// Its uploads, counters and whatever else belongs to no generation.
    fn key_values(&self) -> &dyn crate::KeyValueStore;
}

/// Takes a URL of a crawl, and what became of it unless it is still queued.
pub type EachFrontierEntry<'a> =
    dyn FnMut(FrontierEntry, Option<CrawlRecord>) -> Result<(), StoreError> + 'a;

/// One published generation.
pub trait Published {
    /// Its number.
    fn generation(&self) -> Result<Generation, StoreError>;

    /// Its sites, by name.
    fn sites(&self) -> Result<Vec<Site>, StoreError>;

    /// The crawls that can be resumed, at most one a site.
    fn staged(&self) -> Result<Vec<Staged>, StoreError>;

    /// Every entry of a site, in no particular order.
    fn entries(&self, site: &str) -> Result<Vec<Entry>, StoreError>;

    /// A site's entry for a URL.
    fn entry(&self, site: &str, url: &str) -> Result<Option<Entry>, StoreError>;

    /// Visits the pages of all sites, highest rank first.
    fn pages(&self, each: &mut dyn FnMut(PageRecord) -> ControlFlow<()>) -> Result<(), StoreError>;

    /// A site's page at a URL.
    fn page(&self, site: &str, url: &str) -> Result<Option<PageRecord>, StoreError>;

    /// All that it takes to index an edit of a page without reading the rest of its site, in the
    /// publisher's own encoding. `None` if the rest of the site depends on the page's text.
    fn index_context(&self, site: &str, url: &str) -> Result<Option<Vec<u8>>, StoreError>;

    /// Whether any content of a site, published or not, has this [`ContentKey::text`](crate::ContentKey).
    fn has_text(&self, site: &str, text: i64) -> Result<bool, StoreError>;

    /// What a crawl recorded about a URL.
    fn url_state(&self, crawl: CrawlId, url: &str) -> Result<Option<UrlState>, StoreError>;

    /// Visits every URL that a crawl has settled or refused, in the order that it met them.
    fn records(&self, crawl: CrawlId, each: &mut dyn FnMut(Entry)) -> Result<(), StoreError>;

    /// Visits every URL of a crawl, queued ones too, in the order that it met them.
    fn frontier_entries(
        &self,
        crawl: CrawlId,
        each: &mut EachFrontierEntry<'_>,
    ) -> Result<(), StoreError>;

    /// Counts a crawl's URLs.
    fn counts(&self, crawl: CrawlId) -> Result<CrawlCounts, StoreError>;

    /// The packed metadata of stored content.
    fn metadata(&self, content: ContentId) -> Result<Vec<u8>, StoreError>;

    /// Stored content.
    fn content(&self, content: ContentId) -> Result<PackedPage, StoreError>;

    /// [`Published::metadata`] of each, in one request if the store is a server.
    fn metadata_of_all(&self, contents: &[ContentId]) -> Result<Vec<Vec<u8>>, StoreError> {
        contents.iter().map(|&content| self.metadata(content)).collect()
    }

    /// [`Published::content`] of each, in one request if the store is a server.
    fn contents(&self, contents: &[ContentId]) -> Result<Vec<PackedPage>, StoreError> {
        contents.iter().map(|&content| self.content(content)).collect()
    }
}

/// The one writer of a store. It reads the published generation too.
pub trait StoreWriter: Published {
    /// Begins a crawl, in place of any that is staged for a site of that name.
    fn stage(&mut self, spec: &SiteSpec) -> Result<CrawlId, StoreError>;

    /// Opens a staged crawl for writing.
    fn open_crawl(&mut self, crawl: CrawlId) -> Result<Box<dyn CrawlWriter + '_>, StoreError>;

    /// Gives up a staged crawl.
    fn discard(&mut self, crawl: CrawlId) -> Result<(), StoreError>;

    /// Publishes a generation: readers see all of it or none.
    fn publish(&mut self, publication: Publication<'_>) -> Result<(), StoreError>;
}
