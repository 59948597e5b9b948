//! Counting the live documents of a generation into its catalog.
//!
//! Deleted documents count for nothing, so scores are the same however the index came about.

use foldhash::HashMap;
use tantivy::TantivyError;
use trawline_model::index::{PageFacts, PageKey, PerField};
use trawline_retrieval::{Catalog, DocId, FieldLengths, NO_PAGE};

use crate::embedded::schema::{OPENS_NAME, POPULARITY_NAME};
use crate::embedded::segments::Segment;

/// The catalog of `segments`, but for its lexicon. `places` gives each page's place in `pages`.
pub(super) fn take(
    segments: impl Iterator<Item = tantivy::Result<Segment>>,
    pages: &[PageFacts<'_>],
    places: &HashMap<PageKey, u32>,
) -> tantivy::Result<Catalog> {
    let mut catalog = Catalog::listing(pages);
    let mut lengths = FieldLengths::default();
    for segment in segments {
        let segment = segment?;
        let columns = segment.reader.fast_fields();
        let (opens, popularity) = (columns.u64(OPENS_NAME)?, columns.u64(POPULARITY_NAME)?);
        let mut page = NO_PAGE;
        for (local, doc) in (0..).zip(segment.docs.clone()) {
            let opened = opens.first(local);
            if let Some(key) = opened {
                let is_live = !segment.reader.is_deleted(local);
                page = places.get(&PageKey(key)).copied().filter(|_| is_live).unwrap_or(NO_PAGE);
            }
            let popularity = popularity.first(local).and_then(|value| u8::try_from(value).ok());
            catalog.page_of.push(page);
            catalog.popularity.push(popularity.unwrap_or_default());
            let Some(row) = catalog.pages.get_mut(page as usize) else { continue };
            match opened {
                Some(_) => row.doc = doc,
                None => row.section_count += 1,
            }
            row.length += lengths.add(&PerField::from_fn(|field| segment.length(field, doc)));
        }
    }
    if catalog.pages.iter().any(|row| row.doc == DocId::MAX) {
        return Err(TantivyError::InternalError("a page is missing from the index".into()));
    }
    catalog.total_up(&lengths);
    Ok(catalog)
}
