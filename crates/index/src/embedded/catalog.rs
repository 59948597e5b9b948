//! The catalog: the side table of a generation, which is held in memory.
//!
//! It has what changes with every publish, such as PageRank, so that no page is indexed again for
//! that; and what a search reads for every match, such as the page of each document.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use trawline_model::index::{PageKey, PerField};
use trawline_model::{Extent, StoreError};
use trawline_text::{ANALYSER_VERSION, Lexicon};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::error::stale;
use super::segments::Doc;

pub(super) const FILE: &str = "catalog";

/// Changes with the schema, the cards or the catalog. An index of another layout is rebuilt.
const LAYOUT_VERSION: u32 = 1;
/// The seed of the checksum, so that one check finds damage and old layouts alike.
const VERSIONS: u64 = (LAYOUT_VERSION as u64) << 32 | ANALYSER_VERSION as u64;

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
            Some((packed, sum)) if *sum == xxh3_64_with_seed(packed, VERSIONS).to_le_bytes() => {
                postcard::from_bytes(packed).map_err(stale)
            }
            _ => Err(stale("it is damaged, or was made by another release")),
        }
    }

    pub(super) fn save(&self, folder: &Path) -> Result<(), StoreError> {
        let path = folder.join(FILE);
        let write = || {
            let summed = Summed {
                file: File::create(&path)?,
                sum: Xxh3::with_seed(VERSIONS),
                failure: None,
            };
            let mut out = BufWriter::with_capacity(1 << 16, summed);
            let packed = postcard::to_io(self, &mut out).map(drop);
            // Postcard does not say why a write failed, and a full disk must be told from the rest.
            packed.map_err(|error| {
                out.get_mut().failure.take().unwrap_or_else(|| io::Error::other(error))
            })?;
            let Summed { mut file, sum, .. } = out.into_inner()?;
            file.write_all(&sum.digest().to_le_bytes())?;
            file.sync_data()
        };
        write().map_err(|cause| StoreError::io(&path, cause))
    }
}

/// A file that keeps the checksum of what is written to it.
struct Summed {
    file: File,
    sum: Xxh3,
    failure: Option<io::Error>,
}

impl Write for Summed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sum.update(bytes);
        self.file.write_all(bytes).inspect_err(|error| self.failure = Some(error.kind().into()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
