//! Indexing: writing the pages whose indexed form has changed, as their fingerprints tell.

mod batches;
pub(crate) mod context;
mod edits;
mod published;

use std::ops::ControlFlow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use trawline_corpus::{pipeline, strip_boilerplate};
use trawline_model::index::{IndexBuilder, IndexedPage, PageKey, StoredPage, is_same_version};
use trawline_model::{ContentId, PackedPage, Published, StoreError, stable_hash};
use trawline_search::document::lay_out;

pub use batches::index_batch;
use context::IndexContext;
pub(crate) use edits::{Edit, index_edits};
use published::PublishedPage;
pub(crate) use published::retire_gone;

use crate::IndexQueue;
use crate::link_analysis::{AnalysedSite, anchor_text};

const HUGE_PAGE_BYTES: u32 = 500_000;

/// All that is needed to index a page, beside its stored content and its site's boilerplate.
#[derive(Clone, Serialize, Deserialize)]
struct IndexTask<'a> {
    key: PageKey,
    fingerprint: u64,
    content: ContentId,
    /// The position of its site among all sites.
    site: usize,
    stored: StoredPage,
    #[serde(borrow)]
    context: IndexContext<'a>,
}

/// Sets the fingerprint of every page, and puts those that `builder` does not hold with it.
pub(crate) fn index_changed_pages(
    store: &dyn Published,
    queue: Option<&dyn IndexQueue>,
    builder: &dyn IndexBuilder,
    sites: &mut [AnalysedSite<'_>],
) -> Result<(), StoreError> {
    sites.iter_mut().for_each(set_fingerprints);
    sites.iter().for_each(warn_of_idle_options);
    put_changed(store, queue, builder, sites)
}

fn put_changed(
    store: &dyn Published,
    queue: Option<&dyn IndexQueue>,
    builder: &dyn IndexBuilder,
    sites: &[AnalysedSite<'_>],
) -> Result<(), StoreError> {
    let mut changed = Vec::new();
    for (at, site) in sites.iter().enumerate() {
        let is_changed =
            |&page: &usize| !builder.holds(site.key(page), site.pages[page].fingerprint);
        changed.extend((0..site.pages.len()).filter(is_changed).map(|page| (at, page)));
    }
    tracing::debug!(pages = changed.len(), "indexing");
    if builder.wants_retired() > 0 && changed.len() <= builder.wants_retired() {
        retire_changed(store, builder, sites, &changed)?;
    }
    // A huge page that came last would leave one core working alone.
    changed.sort_by_key(|&(site, page)| {
        let copy = sites[site].pages[page].entry.page();
        copy.is_none_or(|copy| copy.validators.text_len < HUGE_PAGE_BYTES)
    });

    let task = |&(at, page): &(usize, usize)| {
        let site = &sites[at];
        IndexTask {
            key: site.key(page),
            fingerprint: site.pages[page].fingerprint,
            content: site.pages[page].content,
            site: at,
            stored: site.stored_fields(page),
            context: IndexContext::of(site, page),
        }
    };
    let boilerplate = |site: usize| sites[site].boilerplate.as_slice();
    match queue.zip(builder.build_id()) {
        Some((queue, build_id)) if changed.len() > batches::PAGES => {
            let encode =
                |pages: &[_]| batches::encode(pages.iter().map(task).collect(), boilerplate);
            let index_here = |batch: &[u8]| index_batch(store, builder, batch);
            queue.index_all(&build_id, &mut changed.chunks(batches::PAGES).map(encode), &index_here)
        }
        _ => {
            let content = |&(site, page): &(usize, usize)| sites[site].pages[page].content;
            lay_out_all(store, &changed, content, task, boilerplate, &|page| builder.put(page))
        }
    }
}

/// Shows `builder` the published form of the pages that are gone, and of the `changed` ones, each of
/// which is given by its site's position and its number.
fn retire_changed(
    store: &dyn Published,
    builder: &dyn IndexBuilder,
    sites: &[AnalysedSite<'_>],
    changed: &[(usize, usize)],
) -> Result<(), StoreError> {
    let before = store.sites()?;
    for (at, AnalysedSite { stored, pages, .. }) in sites.iter().enumerate() {
        let Some(site) = before.iter().find(|it| it.spec.name == stored.name()) else { continue };
        let of_site = changed.iter().filter(|it| it.0 == at);
        let urls: Vec<_> = of_site.map(|&(_, page)| pages[page].entry.url.as_str()).collect();
        let replaced = PublishedPage::load_all(store, stored.name(), urls.iter().copied())?;
        published::retire(store, builder, site, &replaced)?;
        let unchanged = pages.len() - urls.len();
        if ((unchanged + replaced.len()) as u64) < site.pages {
            let stays =
                |url: &str| pages.binary_search_by(|it| it.entry.url.as_str().cmp(url)).is_ok();
            retire_gone(store, builder, site, stays)?;
        }
    }
    Ok(())
}

fn warn_of_idle_options(AnalysedSite { stored, pages, fields, .. }: &AnalysedSite<'_>) {
    let (site, count, pages) = (&stored.site, pages.len(), pages.iter().enumerate());
    let pinned: Vec<&str> = pages.flat_map(|(at, page)| fields.pins(at, &page.entry.url)).collect();
    let mut versions = (0..count).flat_map(|at| {
        fields.variants(at).iter().map(|it| &*it.stored.version).chain([fields.version(at)])
    });
    if let Some(version) =
        site.spec.options.default_version.as_ref().filter(|_| !site.notes.is_partial)
        && !versions.any(|it| is_same_version(it, version))
    {
        tracing::warn!(
            "--default-version names {version:?}, which no page of {} has",
            site.spec.name
        );
    }
    let idle = site.spec.options.pins.iter().filter(|pin| !pinned.contains(&pin.query.as_str()));
    for pin in idle.filter(|_| !site.notes.is_partial) {
        tracing::warn!(
            "--pin names {:?}, which is no page of {}; `trawline pages` lists their ids",
            pin.page,
            site.spec.name
        );
    }
}

fn set_fingerprints(site: &mut AnalysedSite<'_>) {
    let boilerplate = stable_hash(site.boilerplate.as_slice());
    let fingerprint = |number: usize| {
        let (content, id) = (site.pages[number].content, site.fields.id(number));
        IndexContext::of(site, number).fingerprint(content, id, boilerplate)
    };
    let fingerprints: Vec<_> = (0..site.pages.len()).into_par_iter().map(fingerprint).collect();
    site.pages.iter_mut().zip(fingerprints).for_each(|(page, it)| page.fingerprint = it);
}

/// Passes on the indexed form of `pages`, on all cores. `boilerplate` gives the blocks that a site repeats.
fn lay_out_all<'a, P: Sync>(
    store: &dyn Published,
    pages: &[P],
    content: impl Fn(&P) -> ContentId,
    task: impl Fn(&P) -> IndexTask<'a> + Sync,
    boilerplate: impl Fn(usize) -> &'a [u64] + Sync,
    each: &(dyn Fn(&IndexedPage<'_>) -> Result<(), StoreError> + Sync),
) -> Result<(), StoreError> {
    let put = |item: &P, packed: PackedPage| {
        let IndexTask { key, fingerprint, site, stored, context, .. } = task(item);
        let IndexContext { is_secondary, inbound, pins, .. } = context;
        let mut page = packed.unpack()?;
        stored.language.clone_into(&mut page.metadata.language);
        strip_boilerplate(&mut page, boilerplate(site));
        let (texts, sections) = lay_out(&page, &anchor_text::decode(inbound), &pins);
        each(&IndexedPage { key, fingerprint, stored, is_secondary, texts, sections })
    };
    let read = |batch: &[P]| store.contents(&batch.iter().map(&content).collect::<Vec<_>>());
    pipeline(pages, read, put, ControlFlow::Continue)
}
