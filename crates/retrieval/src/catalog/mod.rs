//! The catalog: the per-page and per-document values of a generation, held in memory as Lucene
//! holds doc values.
//!
//! It has what changes with every publish, such as PageRank, so that no page is indexed again for
//! that; and what a search reads for every match, such as the page of each document. A page is one
//! document with the page's own fields, followed at once by one for each section. A page's
//! *ordinal* is its index in [`Catalog::pages`].

mod filter;
mod lengths;
mod listing;
mod page_variants;
mod site_groups;
mod view;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use trawline_model::Extent;
use trawline_model::index::{Handle, PageKey, PerField, SiteGroup, TermVariant};
use trawline_text::Lexicon;

pub use lengths::FieldLengths;
pub use listing::top_folder;
pub use page_variants::{Collapsed, VariantRow};

/// A document's number in its catalog.
pub type DocId = u32;

/// In [`Catalog::page_of`], marks a deleted document.
pub const NO_PAGE: u32 = u32::MAX;

/// The pages of a generation, its collection statistics and its lexicon.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    /// Highest PageRank first.
    pub pages: Vec<PageRow>,
    /// The versions and translations of pages, group by group.
    pub variants: Vec<VariantRow>,
    /// The most pages that any one group of variants has.
    pub largest_group: u32,
    /// The number of pages that IDF is measured against.
    pub page_count: u32,
    /// The ids of the pages, and the strings of their variants, end to end.
    pub ids: String,
    /// For each document, its page's ordinal.
    pub page_of: Vec<u32>,
    /// For each document, the popularity of its section.
    pub popularity: Vec<u8>,
    /// The values that each facet takes.
    pub labels: Labels<Vec<String>>,
    /// The number of sections that IDF is measured against.
    pub sections: u32,
    /// The mean length of each field, where it is not empty.
    pub mean_lengths: PerField<f32>,
    /// The mean length of a page.
    pub mean_page_length: f32,
    /// The terms of the pages.
    pub lexicon: Lexicon,
    /// In a [`Catalog::view`], how many of `pages` are hidden and only keep their ordinal.
    #[serde(skip)]
    pub hidden: usize,
    /// What [`Catalog::site_groups`] gives, once it has been asked.
    #[serde(skip)]
    pub site_groups: OnceLock<Vec<SiteGroup>>,
}

/// One page of a [`Catalog`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PageRow {
    /// Which page it is.
    pub key: PageKey,
    /// A hash of all that its documents are made from.
    #[serde(with = "postcard::fixint::le")]
    pub fingerprint: u64,
    /// The page's own document. Its sections follow.
    pub doc: DocId,
    /// The number of its sections.
    pub section_count: u32,
    /// Its id, in [`Catalog::ids`].
    pub id: Extent,
    /// Indexes into [`Catalog::labels`].
    pub labels: Labels<u32>,
    /// As in [`PageFacts::authority`](trawline_model::index::PageFacts::authority).
    pub authority: f32,
    /// As in [`PageFacts::citations`](trawline_model::index::PageFacts::citations).
    pub citations: f32,
    /// As in [`PageFacts::boost`](trawline_model::index::PageFacts::boost).
    pub boost: f32,
    /// The number of words in its own text.
    pub length: f32,
    /// The start and the end of its group in [`Catalog::variants`].
    pub group: (u32, u32),
    /// As in [`PageFacts::is_secondary`](trawline_model::index::PageFacts::is_secondary).
    pub is_secondary: bool,
    /// Whether only versions other than the current one have its text.
    pub is_outdated: bool,
}

impl PageRow {
    /// The documents of its sections.
    #[inline]
    #[must_use]
    pub fn sections(&self) -> std::ops::Range<usize> {
        let first = self.doc as usize + 1;
        first..first + self.section_count as usize
    }
}

/// One value for each facet.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Labels<T> {
    /// For the site.
    pub site: T,
    /// For the top folder.
    pub folder: T,
    /// For the language.
    pub language: T,
    /// For the version.
    pub version: T,
}

impl Catalog {
    /// The row of the page with this handle.
    #[must_use]
    pub fn row(&self, page: Handle) -> Option<&PageRow> {
        self.pages.get(usize::try_from(page.0).ok()?)
    }

    /// The number of postings of these variants.
    pub(crate) fn frequency(&self, variants: &[TermVariant<'_>]) -> u64 {
        let spellings = variants.iter().flat_map(|variant| self.lexicon.spellings(&variant.term));
        spellings.map(|spelling| u64::from(spelling.frequency)).sum()
    }
}
