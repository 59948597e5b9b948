//! Fetching cards, and keeping the latest at hand.

use std::sync::{MutexGuard, PoisonError};

use foldhash::HashMap;
use itertools::Itertools;
use trawline_model::StoreError;
use trawline_model::index::{Handle, StoredPage, StoredSection};

use super::{Reader, section_of};
use crate::opensearch::error::damaged;
use crate::opensearch::layout::Stored;
use crate::opensearch::layout::cards::{CHUNK, Cards};
use crate::opensearch::layout::page::Edition;

/// The documents of cards that are kept: this many at least, and twice as many at most.
const KEPT: usize = 2000;

/// A page's place, and the number of one of its documents of cards.
type Chunk = (u32, u32);

/// The cards that were fetched last, then those before them.
#[derive(Default)]
pub(super) struct Shelves([Shelf; 2]);

#[derive(Default)]
struct Shelf {
    pages: HashMap<u32, StoredPage>,
    sections: HashMap<Chunk, Vec<StoredSection>>,
}

impl Reader {
    pub(super) fn page_card(&self, page: Handle) -> Result<StoredPage, StoreError> {
        let place = u32::try_from(page.0).unwrap_or(u32::MAX);
        let kept = self.shelves().0.iter().find_map(|shelf| shelf.pages.get(&place)).cloned();
        kept.map_or_else(|| Ok(self.fetch_one((place, 0))?.page), Ok)
    }

    pub(super) fn section_card(&self, section: Handle) -> Result<StoredSection, StoreError> {
        let (chunk, at) = (chunk_of(section), (section_of(section).1 % CHUNK) as usize);
        let kept = self.shelves().0.iter().find_map(|it| it.sections.get(&chunk)?.get(at)).cloned();
        match kept {
            Some(stored) => Ok(stored),
            None => self.fetch_one(chunk)?.sections.into_iter().nth(at).ok_or_else(unknown),
        }
    }

    /// Fetches, in one round trip, the cards of those `sections` that are not at hand.
    pub(super) fn stock(&self, sections: impl Iterator<Item = Handle>) -> Result<(), StoreError> {
        let mut chunks = sections.map(chunk_of).unique().take(KEPT).collect_vec();
        let shelves = self.shelves();
        chunks.retain(|chunk| shelves.0.iter().all(|shelf| !shelf.sections.contains_key(chunk)));
        drop(shelves);
        if chunks.is_empty() { Ok(()) } else { self.fetch(&chunks).map(drop) }
    }

    fn fetch_one(&self, chunk: Chunk) -> Result<Cards, StoreError> {
        self.fetch(&[chunk])?.pop().ok_or_else(unknown)
    }

    fn fetch(&self, chunks: &[Chunk]) -> Result<Vec<Cards>, StoreError> {
        let id = |&(place, chunk): &Chunk| {
            let row = self.contents.catalog.pages.get(place as usize).ok_or_else(unknown)?;
            let (since, sections) = (self.contents.since[place as usize], row.section_count);
            Ok(Edition { key: row.key, since, sections }.cards_id(chunk))
        };
        let ids = chunks.iter().map(id).collect::<Result<Vec<_>, StoreError>>()?;
        let fetched: Vec<Stored<Cards>> = self.client.documents(&self.alias, &ids)?;
        let mut shelves = self.shelves();
        let [latest, earlier] = &mut shelves.0;
        if latest.sections.len() >= KEPT {
            *earlier = std::mem::take(latest);
        }
        for (&chunk, Stored { content }) in chunks.iter().zip(&fetched) {
            latest.pages.insert(chunk.0, content.page.clone());
            latest.sections.insert(chunk, content.sections.clone());
        }
        Ok(fetched.into_iter().map(|stored| stored.content).collect())
    }

    fn shelves(&self) -> MutexGuard<'_, Shelves> {
        self.shelves.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn chunk_of(section: Handle) -> Chunk {
    let (place, number) = section_of(section);
    (place, number / CHUNK)
}

fn unknown() -> StoreError {
    damaged("a hit is not in it")
}
