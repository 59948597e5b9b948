//! The catalog: the side table of a generation, which is held in memory.
//!
//! It has what changes with every publish, such as PageRank, so that no page is indexed again for
//! that; and what a search reads for every match, such as the page of each document. A page is one
//! document with the page's own fields, followed at once by one for each section.

mod filter;
mod lengths;
mod listing;
mod part;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use trawline_model::index::{PageKey, PerField};
use trawline_model::{Extent, StoreError};
use trawline_text::{ANALYSER_VERSION, Lexicon};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) use lengths::FieldLengths;
pub(crate) use listing::top_folder;

/// A document's number in its catalog.
pub(crate) type DocId = u32;

/// Changes with the schema, the cards or the catalog. An index of another layout is rebuilt.
const LAYOUT_VERSION: u32 = 2;
/// The seed of the checksum, so that one check finds damage and old layouts alike.
pub(crate) const VERSIONS: u64 = (LAYOUT_VERSION as u64) << 32 | ANALYSER_VERSION as u64;

/// In [`Catalog::page_of`], marks a deleted document.
pub(crate) const NO_PAGE: u32 = u32::MAX;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Catalog {
    /// Highest PageRank first.
    pub(crate) pages: Vec<PageRow>,
    /// The ids of the pages.
    pub(crate) ids: String,
    /// For each document that is at hand, its page's place in `pages`.
    pub(crate) page_of: Vec<u32>,
    /// For each document that is at hand.
    pub(crate) popularity: Vec<u8>,
    pub(crate) labels: Labels<Vec<String>>,
    pub(crate) sections: u32,
    pub(crate) mean_lengths: PerField<f32>,
    pub(crate) mean_page_length: f32,
    pub(crate) lexicon: Lexicon,
    /// In a [`Catalog::view`], how many of `pages` only keep their place.
    #[serde(skip)]
    pub(crate) hidden: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PageRow {
    pub(crate) key: PageKey,
    #[serde(with = "postcard::fixint::le")]
    pub(crate) fingerprint: u64,
    /// The page's own document. Its sections follow.
    pub(crate) doc: DocId,
    /// The number of its sections.
    pub(crate) section_count: u32,
    pub(crate) id: Extent,
    /// Places in [`Catalog::labels`].
    pub(crate) labels: Labels<u32>,
    pub(crate) authority: f32,
    pub(crate) citations: f32,
    pub(crate) length: f32,
}

impl PageRow {
    /// The documents of its sections.
    #[inline]
    pub(crate) fn sections(&self) -> std::ops::Range<usize> {
        let first = self.doc as usize + 1;
        first..first + self.section_count as usize
    }
}

/// One value for each of the things that pages are counted by.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Labels<T> {
    pub(crate) site: T,
    pub(crate) folder: T,
    pub(crate) language: T,
    pub(crate) version: T,
}

/// Reads postcard that is followed by its checksum, seeded with [`VERSIONS`].
pub(crate) fn unseal<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    let is_whole = |(packed, sum): &(&[u8], &[u8; 8])| {
        **sum == xxh3_64_with_seed(packed, VERSIONS).to_le_bytes()
    };
    (bytes.split_last_chunk().filter(is_whole))
        .and_then(|(packed, _)| postcard::from_bytes(packed).ok())
        .ok_or_else(|| {
            StoreError::StaleIndex("it is damaged, or was made by another release".into())
        })
}
