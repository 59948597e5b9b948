//! The index: it finds candidates and counts, and leaves ranking and snippets to shared code.
#![expect(clippy::missing_errors_doc, reason = "every method fails only if its back end does")]

mod bm25;
mod candidate;
mod categories;
mod deadline;
mod document;
mod field;
mod retrieval;

use std::sync::Arc;

pub use bm25::{Bm25Params, length_norm};
pub use candidate::{Candidate, Candidates, Facets, Idf, Occurrence, PageCandidate, Statistics};
pub use categories::{CategoryFilter, PageCategories};
pub use deadline::Deadline;
pub use document::{
    IndexedPage, IndexedSection, IndexedVariant, PageFacts, PageKey, StoredPage, StoredSection,
};
pub use field::{Field, FieldSet, PerField};
pub use retrieval::{
    Clause, Filter, Matching, Order, Pair, Pattern, Retrieval, SiteGroup, SiteTerms, TermVariant,
    is_same_version,
};
use trawline_text::Lexicon;

use crate::{Generation, StoreError};

/// One index for each generation of the store. The store says which of them is published.
pub trait Index: Send + Sync {
    /// Opens a generation, or fails with [`StoreError::StaleIndex`] if it must be rebuilt.
    fn open(&self, generation: Generation) -> Result<Arc<dyn IndexReader>, StoreError>;

    /// Begins the generation after `base`, with the pages of `base` if that can be opened.
    fn build(&self, base: Generation) -> Result<Box<dyn IndexBuilder>, StoreError>;

    /// Replaces a published generation that can't be opened with the one that `fill` builds, while
    /// writers go on. Returns false if this back end can be rebuilt only by a publish.
    fn rebuild_in_place(
        &self,
        _generation: Generation,
        _fill: &dyn Fn(Box<dyn IndexBuilder>) -> Result<(), StoreError>,
    ) -> Result<bool, StoreError> {
        Ok(false)
    }

    /// Joins a build that another process began, by its [`IndexBuilder::build_id`].
    fn join(&self, _build_id: &str) -> Result<Box<dyn PageWriter>, StoreError> {
        Err(StoreError::BuildEnded)
    }

    /// Whether a generation is whole, and laid out as the next build would be.
    fn is_current(&self, generation: Generation) -> bool {
        self.open(generation).is_ok()
    }

    /// Gives up every generation but this one. Readers that are open go on working for a while.
    fn retain(&self, generation: Generation);
}

/// Writes pages into a build, from any number of threads.
///
/// Once the build is finished, or another has begun, both methods may fail with
/// [`StoreError::BuildEnded`], and nothing that they write is ever seen.
pub trait PageWriter: Send + Sync {
    /// Adds a page, or replaces the one with its key. Putting it again changes nothing.
    fn put(&self, page: &IndexedPage<'_>) -> Result<(), StoreError>;

    /// Returns once the pages put so far will be there when the build is finished, even if this
    /// process dies.
    fn flush(&self) -> Result<(), StoreError>;
}

/// A generation of the index that is being written.
pub trait IndexBuilder: PageWriter {
    /// Whether the page is there already, with this [`IndexedPage::fingerprint`].
    fn holds(&self, key: PageKey, fingerprint: u64) -> bool;

    /// What other processes [`Index::join`] this build with, if they can. They should put only
    /// pages that it does not hold.
    fn build_id(&self) -> Option<String> {
        None
    }

    /// Whether it began with the pages of the generation before, and so can keep whole sites.
    fn has_base(&self) -> bool {
        false
    }

    /// The most pages that it is worth calling [`IndexBuilder::retire`] for.
    fn wants_retired(&self) -> usize {
        0
    }

    /// Shows it a page that it holds, and that is to be replaced or removed. An index lists no page's
    /// terms, so unless it is shown every such page, it has to count all terms anew.
    fn retire(&self, _page: &IndexedPage<'_>) {}

    /// Makes the generation durable, holding exactly `pages`, which come highest rank first, and
    /// the `kept` sites.
    fn finish(
        self: Box<Self>,
        pages: Vec<PageFacts<'_>>,
        kept: &KeptSites,
    ) -> Result<(), StoreError>;
}

/// The sites whose pages have the [`PageFacts`] that they had in the generation before.
#[derive(Clone, Debug, Default)]
pub struct KeptSites {
    /// Their names.
    pub names: Vec<String>,
    /// Those of their pages that have been put again, each with its new fingerprint.
    pub edited: Vec<(PageKey, u64)>,
}

/// A handle on a page or section, valid for the reader that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Handle(pub u64);

/// The address of a section: its own handle, and its page's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SectionAddress {
    /// The page.
    pub page: Handle,
    /// The section.
    pub section: Handle,
}

/// One generation of the index, which never changes.
pub trait IndexReader: Send + Sync {
    /// Its terms.
    fn lexicon(&self) -> &Lexicon;

    /// The names of its sites.
    fn sites(&self) -> &[String];

    /// Its sites, by their main languages.
    fn site_groups(&self) -> &[SiteGroup];

    /// A reader of these sites alone: no other has a part in its terms, counts or scores. Handles
    /// are the same in both. It reads all the terms of the index, so it should be kept.
    fn view(&self, sites: &[String]) -> Result<Arc<dyn IndexReader>, StoreError>;

    /// Whether a page that passes `filter` holds `variant`.
    fn occurs(&self, variant: &TermVariant<'_>, filter: &Filter) -> Result<bool, StoreError>;

    /// The best pages by [`Bm25Params`] alone, each with its best sections.
    fn retrieve(&self, retrieval: &Retrieval<'_>) -> Result<Candidates, StoreError>;

    /// The first [`Retrieval::pages`] pages of `sections` that the filter, the exclusions and the
    /// required terms allow, each with that section first, whether or not any clause matches it.
    /// The counts and facets are of those among them that [`IndexReader::retrieve`] does not count.
    fn retrieve_among(
        &self,
        retrieval: &Retrieval<'_>,
        sections: &[SectionAddress],
    ) -> Result<Candidates, StoreError>;

    /// Every section of a site, page by page.
    fn sections(&self, site: &str) -> Result<Vec<SectionAddress>, StoreError>;

    /// The fingerprint that a page was indexed with, if the back end keeps it. While that stays the
    /// same, so do the page's stored fields and those of its sections.
    fn fingerprint(&self, _page: Handle) -> Option<u64> {
        None
    }

    /// Says that the stored fields of these sections are about to be read, so that a back end can fetch
    /// them together. There should be no more than a thousand or so.
    fn prefetch(
        &self,
        _sections: &mut dyn Iterator<Item = SectionAddress>,
    ) -> Result<(), StoreError> {
        Ok(())
    }

    /// Makes sure that it can still be read, at about the cost of one cheap search.
    fn check(&self) -> Result<(), StoreError>;

    /// Whether its generation has turned out to be deleted or damaged, so that it must be opened again.
    fn is_stale(&self) -> bool {
        false
    }

    /// Every variant of a page, the most preferred first, each with whether it has this page's
    /// text and passes `filter`. Empty if its site has no versions or translations of it.
    fn variants(&self, page: Handle, filter: &Filter) -> Vec<(StoredPage, bool)>;

    /// Spells the versions and languages of `filter` as pages are labelled. If it is [`Filter::from`]
    /// a page, this adds that page's version and language, unless the filter names some.
    fn resolve_variants(&self, filter: &mut Filter);

    /// The stored fields of a page.
    fn page(&self, page: Handle) -> Result<StoredPage, StoreError>;

    /// The stored fields of a section.
    fn section(&self, section: Handle) -> Result<StoredSection, StoreError>;
}
