//! The second pass of a publish: indexing the pages whose indexed form has changed.

use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use trawline_corpus::{Corpus, pipeline, strip_boilerplate};
use trawline_model::index::{IndexBuilder, IndexedPage, PageKey, PageWriter, StoredPage};
use trawline_model::{ContentId, PackedPage, Published, StoreError};
use trawline_search::document::{Inbound, lay_out};
use trawline_store::Outbox;
use xxhash_rust::xxh3::Xxh3Default;

use super::inbound::InboundLinks;
use super::parcels;
use super::survey::Survey;

const HUGE_PAGE_BYTES: u32 = 500_000;

/// What the survey adds to a page's content, to index it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Task<'a> {
    key: PageKey,
    fingerprint: u64,
    pub content: ContentId,
    /// Its site's place in the corpus.
    pub site: usize,
    card: StoredPage,
    language: &'a str,
    #[serde(borrow)]
    inbound: Vec<Inbound<'a>>,
}

/// Puts the pages that `builder` does not hold as they are now. Returns each page's fingerprint.
pub(super) fn index_changes(
    (store, outbox): (&dyn Published, Option<Outbox<'_>>),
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
    let size =
        |page: usize| corpus.pages[page].entry.page().map_or(0, |page| page.validators.text_len);
    changed.sort_by_key(|&page| size(page) < HUGE_PAGE_BYTES);

    let task = |page: usize| Task {
        key: key(page),
        fingerprint: fingerprints[page],
        content: corpus.pages[page].content,
        site: corpus.pages[page].site,
        card: survey.card(corpus, page),
        language: survey.language(corpus, page),
        inbound: inbound.to(page),
    };
    if let Some((outbox, ticket)) =
        outbox.zip(builder.build_id()).filter(|_| changed.len() > parcels::PAGES)
    {
        parcels::share((store, outbox), (builder, &ticket), &changed, task, &survey.boilerplate)?;
    } else {
        let content = |&page: &usize| corpus.pages[page].content;
        put_all(
            store,
            builder,
            &changed,
            content,
            |&page| task(page),
            |site| &survey.boilerplate[site],
        )?;
    }
    Ok(fingerprints)
}

/// Indexes some pages on all cores. `repeated` gives the blocks that a site repeats.
pub(super) fn put_all<'a, I: Sync>(
    store: &dyn Published,
    writer: &dyn PageWriter,
    pages: &[I],
    content: impl Fn(&I) -> ContentId,
    task: impl Fn(&I) -> Task<'a> + Sync,
    repeated: impl Fn(usize) -> &'a [u64] + Sync,
) -> Result<(), StoreError> {
    let put = |item: &I, packed: PackedPage| {
        let Task { key, fingerprint, site, card, language, inbound, .. } = task(item);
        let mut page = packed.unpack()?;
        language.clone_into(&mut page.metadata.language);
        strip_boilerplate(&mut page, repeated(site));
        let ((texts, sections), version) = (lay_out(&page, &inbound), &page.metadata.version);
        writer.put(&IndexedPage {
            key,
            fingerprint,
            stored: card,
            language,
            version,
            texts,
            sections,
        })
    };
    let read = |batch: &[I]| store.contents(&batch.iter().map(&content).collect::<Vec<_>>());
    pipeline(pages, read, put, ControlFlow::Continue)
}
