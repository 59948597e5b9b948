//! The catalog of a bundle's pages.

use trawline_model::index::{IndexedVariant, PageFacts, PageKey};
use trawline_model::narrow;
use trawline_retrieval::Catalog;

use crate::format::{CITATION_STEPS, LENGTH_DIGITS, Manifest, PageDetails, dequantise};

/// The catalog, without its lexicon. Without `details`, a page's top folder stands for its id, and
/// pages that score alike come in the order of their ids.
#[expect(clippy::cast_precision_loss, reason = "the values are quantised already")]
pub(crate) fn build(manifest: &Manifest, details: Option<&PageDetails>) -> Catalog {
    let count = manifest.section_counts.len();
    let mut variants = vec![Vec::new(); count];
    for (page, stored, group, preference, is_current) in manifest.variants.iter().cloned() {
        variants[page as usize].push(IndexedVariant { stored, group, preference, is_current });
    }
    let number_of = |ordinal: usize| details.map_or(ordinal, |it| it.by_rank[ordinal] as usize);
    let facts = |number: usize| {
        let (labels, boost, is_secondary) = &manifest.kinds[manifest.kind_of[number] as usize];
        PageFacts {
            key: PageKey(0),
            fingerprint: 0,
            site: &labels[0],
            id: details.map_or(&labels[1], |it| &it.ids[number]),
            language: &labels[2],
            version: &labels[3],
            authority: 0.0,
            citations: manifest.citations[number] as f32 / CITATION_STEPS,
            boost: *boost,
            is_secondary: *is_secondary,
            variants: &variants[number],
        }
    };
    let mut catalog = Catalog::listing(&(0..count).map(number_of).map(facts).collect::<Vec<_>>());

    let mut ordinals = vec![0; count];
    (0..count).for_each(|ordinal| ordinals[number_of(ordinal)] = ordinal);
    for (number, ordinal) in ordinals.into_iter().enumerate() {
        let row = &mut catalog.pages[ordinal];
        row.doc = narrow(catalog.page_of.len());
        row.section_count = manifest.section_counts[number];
        row.length = dequantise(manifest.lengths[number], LENGTH_DIGITS) as f32;
        catalog.page_of.resize(row.sections().end, narrow(ordinal));
    }
    catalog.popularity.clone_from(&manifest.popularity);
    catalog.total_up(&manifest.field_lengths);
    catalog
}
