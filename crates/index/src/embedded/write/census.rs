//! Counting the live documents of a generation into its catalog.
//!
//! Deleted documents count for nothing, so scores are the same however the index came about.

use std::collections::BTreeMap;

use foldhash::HashMap;
use tantivy::TantivyError;
use trawline_model::index::{Field, FieldSet, PageFacts, PageKey, PerField};
use trawline_model::{Extent, narrow};

use crate::embedded::catalog::{Catalog, Labels, NO_PAGE, PageRow};
use crate::embedded::schema::{OPENS_NAME, POPULARITY_NAME};
use crate::embedded::segments::{Doc, Segment};

/// The catalog of `segments`, but for its lexicon. `places` gives each page's place in `pages`.
pub(super) fn take(
    segments: impl Iterator<Item = tantivy::Result<Segment>>,
    pages: &[PageFacts<'_>],
    places: &HashMap<PageKey, u32>,
) -> tantivy::Result<Catalog> {
    let mut catalog = list_pages(pages);
    let mut lengths = PerField::<Mean>::default();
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
            for field in Field::ALL {
                let length = segment.length(field, doc);
                lengths[field].add(length);
                if FieldSet::OWN_TEXT.contains(field) {
                    row.length += length;
                }
            }
        }
    }
    if catalog.pages.iter().any(|row| row.doc == Doc::MAX) {
        return Err(TantivyError::InternalError("a page is missing from the index".into()));
    }
    let mut page_length = Mean::default();
    for row in &catalog.pages {
        page_length.add(row.length);
        catalog.sections += row.section_count;
    }
    catalog.mean_page_length = page_length.value();
    catalog.mean_lengths = PerField::from_fn(|field| lengths[field].value());
    Ok(catalog)
}

fn list_pages(pages: &[PageFacts<'_>]) -> Catalog {
    let sites = Numbering::of(pages.iter().map(|page| page.site));
    let folders = Numbering::of(pages.iter().map(|page| top_folder(page.id)));
    let languages = Numbering::of(pages.iter().map(|page| page.language));
    let versions = Numbering::of(pages.iter().map(|page| page.version));
    let mut ids = String::new();
    let row = |page: &PageFacts<'_>| PageRow {
        key: page.key,
        fingerprint: page.fingerprint,
        doc: Doc::MAX,
        section_count: 0,
        id: Extent::append(&mut ids, page.id),
        labels: Labels {
            site: sites.0[page.site],
            folder: folders.0[top_folder(page.id)],
            language: languages.0[page.language],
            version: versions.0[page.version],
        },
        authority: page.authority,
        length: 0.0,
    };
    let pages = pages.iter().map(row).collect();
    let labels = Labels {
        site: sites.names(),
        folder: folders.names(),
        language: languages.names(),
        version: versions.names(),
    };
    Catalog { pages, ids, labels, ..Catalog::default() }
}

/// The start of an id up to its first slash; empty for a page at the top, or on another host.
fn top_folder(id: &str) -> &str {
    id.find(['/', '?', ':']).filter(|&at| id[at..].starts_with('/')).map_or("", |at| &id[..=at])
}

/// Distinct names, numbered in alphabetical order.
struct Numbering<'a>(BTreeMap<&'a str, u32>);

impl<'a> Numbering<'a> {
    fn of(names: impl Iterator<Item = &'a str>) -> Self {
        let mut numbers = BTreeMap::new();
        numbers.extend(names.map(|name| (name, 0)));
        for (place, number) in numbers.values_mut().enumerate() {
            *number = narrow(place);
        }
        Self(numbers)
    }

    fn names(&self) -> Vec<String> {
        self.0.keys().map(|&name| name.to_owned()).collect()
    }
}

/// The mean of the lengths that are not zero.
#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, length: f32) {
        self.sum += f64::from(length);
        self.count += u32::from(length > 0.0);
    }

    #[expect(clippy::cast_possible_truncation, reason = "scores are single precision")]
    fn value(self) -> f32 {
        (self.sum / f64::from(self.count.max(1))) as f32
    }
}
