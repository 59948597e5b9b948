//! The second pass of a publish: indexing the pages whose indexed form has changed.

use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;

use rayon::prelude::*;
use trawline_extract::boilerplate;
use trawline_model::index::{IndexBuilder, IndexedPage, PageKey};
use trawline_model::{PackedPage, Published, StoreError};
use trawline_search::document::lay_out;
use xxhash_rust::xxh3::Xxh3Default;

use super::corpus::Corpus;
use super::inbound::InboundLinks;
use super::pipeline::pipeline;
use super::survey::Survey;

const HUGE_PAGE_BYTES: u32 = 500_000;

/// Puts the pages that `builder` does not hold as they are now. Returns each page's fingerprint.
pub(super) fn index_changes(
    store: &dyn Published,
    builder: &dyn IndexBuilder,
    corpus: &Corpus<'_>,
    survey: &Survey,
    inbound: &InboundLinks,
) -> Result<Vec<u64>, StoreError> {
    let key =
        |page: usize| PageKey::of(&corpus.site_of(page).spec.name, &corpus.pages[page].entry.url);
    let repeated = |page: usize| &survey.boilerplate[corpus.pages[page].site];
    let fingerprint = |page: usize| {
        let mut hasher = Xxh3Default::new();
        (
            corpus.pages[page].content,
            survey.id(page),
            survey.language(corpus, page),
            repeated(page),
            inbound.to(page),
        )
            .hash(&mut hasher);
        hasher.finish()
    };
    let fingerprints: Vec<u64> = (0..corpus.pages.len()).into_par_iter().map(fingerprint).collect();
    let mut changed: Vec<usize> = (0..corpus.pages.len())
        .filter(|&page| !builder.holds(key(page), fingerprints[page]))
        .collect();

    // A huge page that came last would leave one core working alone.
    let size = |page: usize| corpus.pages[page].entry.page().map_or(0, |page| page.stamp.text_len);
    changed.sort_by_key(|&page| size(page) < HUGE_PAGE_BYTES);

    let index = |&number: &usize, packed: PackedPage| {
        let mut page = packed.unpack()?;
        survey.language(corpus, number).clone_into(&mut page.outline.language);
        let dropped = boilerplate::dropped(&page.outline.marks, repeated(number));
        boilerplate::strip(&mut page, &dropped);
        let (texts, sections) = lay_out(&page, &inbound.to(number));
        let (card, fingerprint) = (survey.card(corpus, number), fingerprints[number]);
        let (language, version) = (&page.outline.language, &page.outline.version);
        builder.put(&IndexedPage {
            key: key(number),
            fingerprint,
            card,
            language,
            version,
            texts,
            sections,
        })
    };
    let read = |batch: &[usize]| {
        store.contents(&batch.iter().map(|&page| corpus.pages[page].content).collect::<Vec<_>>())
    };
    pipeline(&changed, read, index, ControlFlow::Continue)?;
    Ok(fingerprints)
}
