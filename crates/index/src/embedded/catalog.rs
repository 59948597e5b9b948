//! The catalog: the side table of a generation, which is held in memory.
//!
//! It has what changes with every publish, such as PageRank, so that no page is indexed again for
//! that; and what a search reads for every match, such as the page of each document.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use trawline_model::index::{PageKey, PerField};
use trawline_model::{Extent, StoreError};
use trawline_text::{ANALYSER_VERSION, Lexicon};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::stale;
use super::segments::Doc;

pub(super) const FILE: &str = "catalog";

/// Changes with the schema, the cards or the catalog. An index of another layout is rebuilt.
const LAYOUT_VERSION: u32 = 1;

/// In [`Catalog::page_of`], marks a deleted document.
pub(super) const NO_PAGE: u32 = u32::MAX;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Catalog {
    /// Highest PageRank first.
    pub(super) pages: Vec<PageRow>,
    /// The ids of the pages.
    pub(super) ids: String,
    /// For each document, its page's place in `pages`.
    pub(super) page_of: Vec<u32>,
    /// For each document.
    pub(super) popularity: Vec<u8>,
    pub(super) labels: Labels<Vec<String>>,
    pub(super) sections: u32,
    pub(super) mean_lengths: PerField<f32>,
    pub(super) mean_page_length: f32,
    pub(super) lexicon: Lexicon,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct PageRow {
    pub(super) key: PageKey,
    #[serde(with = "postcard::fixint::le")]
    pub(super) fingerprint: u64,
    /// The page's own document. Its sections follow.
    pub(super) doc: Doc,
    /// The number of its sections.
    pub(super) section_count: u32,
    pub(super) id: Extent,
    /// Places in [`Catalog::labels`].
    pub(super) labels: Labels<u32>,
    pub(super) authority: f32,
    pub(super) length: f32,
}

impl PageRow {
    /// The documents of its sections.
    #[inline]
    pub(super) fn sections(&self) -> std::ops::Range<usize> {
        let first = self.doc as usize + 1;
        first..first + self.section_count as usize
    }
}

/// One value for each of the things that pages are counted by.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Labels<T> {
    pub(super) site: T,
    pub(super) folder: T,
    pub(super) language: T,
    pub(super) version: T,
}

impl Catalog {
    pub(super) fn load(folder: &Path) -> Result<Self, StoreError> {
        let bytes = fs::read(folder.join(FILE)).map_err(stale)?;
        match bytes.split_last_chunk() {
            Some((packed, sum)) if *sum == checksum(packed) => {
                postcard::from_bytes(packed).map_err(stale)
            }
            _ => Err(stale("it is damaged, or was made by another release")),
        }
    }

    pub(super) fn save(&self, folder: &Path) -> Result<(), StoreError> {
        let mut bytes = postcard::to_stdvec(self).map_err(StoreError::backend)?;
        bytes.extend(checksum(&bytes));
        let path = folder.join(FILE);
        File::create(&path)
            .and_then(|mut file| file.write_all(&bytes).and_then(|()| file.sync_data()))
            .map_err(|cause| StoreError::io(path, cause))
    }
}

/// Seeded with the versions, so that one check finds damage and old layouts alike.
fn checksum(packed: &[u8]) -> [u8; 8] {
    let versions = u64::from(LAYOUT_VERSION) << 32 | u64::from(ANALYSER_VERSION);
    xxh3_64_with_seed(packed, versions).to_le_bytes()
}
