//! Collection statistics: one pass over a generation's live documents, which fills in its catalog.
//!
//! Deleted documents are not counted, so scores are the same after a recrawl as after a fresh
//! build.

use foldhash::HashMap;
use tantivy::TantivyError;
use trawline_model::index::{PageKey, PerField};
use trawline_retrieval::{Catalog, DocId, FieldLengths, NO_PAGE};

use crate::embedded::schema::{PAGE_KEY_NAME, POPULARITY_NAME};
use crate::embedded::segments::Segment;

/// Completes a listing of the pages of `segments`, but for its lexicon.
pub(super) fn collect(
    segments: impl Iterator<Item = tantivy::Result<Segment>>,
    mut catalog: Catalog,
    ordinals: &HashMap<PageKey, u32>,
) -> tantivy::Result<Catalog> {
    let mut lengths = FieldLengths::default();
    for segment in segments {
        let segment = segment?;
        let fast_fields = segment.reader.fast_fields();
        let (page_keys, popularity) =
            (fast_fields.u64(PAGE_KEY_NAME)?, fast_fields.u64(POPULARITY_NAME)?);
        let mut page = NO_PAGE;
        for (local, doc) in (0..).zip(segment.docs.clone()) {
            let page_key = page_keys.first(local);
            if let Some(key) = page_key {
                let is_live = !segment.reader.is_deleted(local);
                page = ordinals.get(&PageKey(key)).copied().filter(|_| is_live).unwrap_or(NO_PAGE);
            }
            let popularity = popularity.first(local).and_then(|value| u8::try_from(value).ok());
            catalog.page_of.push(page);
            catalog.popularity.push(popularity.unwrap_or_default());
            let Some(row) = catalog.pages.get_mut(page as usize) else { continue };
            match page_key {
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
