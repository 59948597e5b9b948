//! Fetching and caching the stored fields of hits.

use std::sync::Arc;

use itertools::Itertools;
use trawline_model::index::{Handle, StoredPage, StoredSection};
use trawline_model::{HeapSize, StoreError};

use super::{Reader, section_of};
use crate::opensearch::error::damaged;
use crate::opensearch::layout::ContentDocument;
use crate::opensearch::layout::page::PageDocs;
use crate::opensearch::layout::stored_fields::{CHUNK_SECTIONS, StoredChunk};

/// The most chunks that one prefetch asks for.
const MAX_PREFETCH: usize = 2000;

/// A page's ordinal, and the number of one of its chunks of stored fields.
type ChunkId = (u32, u32);

impl HeapSize for StoredChunk {
    fn heap_size(&self) -> usize {
        let section = |it: &StoredSection| size_of_val(it) + it.heading.len() + it.text.len();
        self.page.id.len()
            + self.page.title.len()
            + self.sections.iter().map(section).sum::<usize>()
    }
}

impl Reader {
    pub(super) fn stored_page(&self, page: Handle) -> Result<StoredPage, StoreError> {
        let ordinal = u32::try_from(page.0).unwrap_or(u32::MAX);
        let row = self.manifest.catalog.pages.get(ordinal as usize).ok_or_else(unknown)?;
        // Every chunk repeats the page's fields, so any that is cached will do.
        let mut chunks = 0..row.section_count.div_ceil(CHUNK_SECTIONS);
        let cached = chunks.find_map(|chunk| self.stored_fields.get((ordinal, chunk)));
        Ok(cached.map_or_else(|| self.chunk((ordinal, 0)), Ok)?.page.clone())
    }

    pub(super) fn stored_section(&self, section: Handle) -> Result<StoredSection, StoreError> {
        let at = (section_of(section).1 % CHUNK_SECTIONS) as usize;
        self.chunk(chunk_of(section))?.sections.get(at).cloned().ok_or_else(unknown)
    }

    /// Fetches, in one round trip, the stored fields of those `sections` that are not cached.
    pub(super) fn prefetch_sections(
        &self,
        sections: impl Iterator<Item = Handle>,
    ) -> Result<(), StoreError> {
        let chunks = sections.map(chunk_of).unique().take(MAX_PREFETCH);
        let missing = chunks.filter(|&it| self.stored_fields.get(it).is_none()).collect_vec();
        if missing.is_empty() { Ok(()) } else { self.fetch(&missing).map(drop) }
    }

    fn chunk(&self, id: ChunkId) -> Result<Arc<StoredChunk>, StoreError> {
        self.stored_fields.get(id).map_or_else(|| self.fetch(&[id])?.pop().ok_or_else(unknown), Ok)
    }

    fn fetch(&self, chunks: &[ChunkId]) -> Result<Vec<Arc<StoredChunk>>, StoreError> {
        let id = |&(ordinal, chunk): &ChunkId| {
            let row = self.manifest.catalog.pages.get(ordinal as usize).ok_or_else(unknown)?;
            let (since, sections) = (self.manifest.since[ordinal as usize], row.section_count);
            Ok(PageDocs { key: row.key, since, sections }.chunk_id(chunk))
        };
        let ids = chunks.iter().map(id).collect::<Result<Vec<_>, StoreError>>()?;
        let fetched: Vec<ContentDocument<StoredChunk>> =
            self.client.documents(&self.alias, &ids)?;
        let cache = |(&id, stored): (&ChunkId, ContentDocument<_>)| {
            self.stored_fields.insert(id, stored.content)
        };
        Ok(chunks.iter().zip(fetched).map(cache).collect())
    }
}

fn chunk_of(section: Handle) -> ChunkId {
    let (ordinal, number) = section_of(section);
    (ordinal, number / CHUNK_SECTIONS)
}

fn unknown() -> StoreError {
    damaged("a hit is not in it")
}
