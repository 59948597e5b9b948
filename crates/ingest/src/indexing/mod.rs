//! Indexing: writing the pages whose indexed form has changed, as their fingerprints tell.

mod batches;

use std::ops::ControlFlow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use trawline_corpus::{pipeline, strip_boilerplate};
use trawline_model::index::{IndexBuilder, IndexedPage, PageKey, PageWriter, StoredPage};
use trawline_model::{ContentId, PackedPage, Published, StoreError, stable_hash};
use trawline_search::document::{AnchorText, lay_out};

pub use batches::index_batch;

use crate::IndexQueue;
use crate::link_analysis::AnalysedSite;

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
    is_secondary: bool,
    #[serde(borrow)]
    inbound: Vec<AnchorText<'a>>,
    /// The queries that it is pinned for.
    #[serde(borrow)]
    pins: Vec<&'a str>,
}

/// Sets the fingerprint of every page, and puts those that `builder` does not hold with it.
pub(crate) fn index_changed_pages(
    store: &dyn Published,
    queue: Option<&dyn IndexQueue>,
    builder: &dyn IndexBuilder,
    sites: &mut [AnalysedSite<'_>],
) -> Result<(), StoreError> {
    sites.iter_mut().for_each(set_fingerprints);
    sites.iter().for_each(warn_of_idle_pins);
    put_changed(store, queue, builder, sites)?;
    // Finishing the index is the peak of memory, and needs no anchor text.
    for site in sites {
        drop(std::mem::take(&mut site.anchor_texts));
    }
    Ok(())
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
            is_secondary: site.fields.is_secondary(page),
            inbound: site.anchor_texts.to(page),
            pins: site.fields.pins(page, &site.pages[page].entry.url),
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
            put_all(store, builder, &changed, content, task, boilerplate)
        }
    }
}

fn warn_of_idle_pins(AnalysedSite { stored, pages, fields, .. }: &AnalysedSite<'_>) {
    let (site, pages) = (&stored.site, pages.iter().enumerate());
    let pinned: Vec<&str> = pages.flat_map(|(at, page)| fields.pins(at, &page.entry.url)).collect();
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
    let AnalysedSite { pages, fields, anchor_texts, boilerplate, .. } = site;
    let boilerplate = stable_hash(boilerplate.as_slice());
    pages.par_iter_mut().enumerate().for_each(|(number, page)| {
        let labels = (fields.language(number), fields.version(number), fields.is_secondary(number));
        let pins = fields.pins(number, &page.entry.url);
        page.fingerprint = stable_hash(&(
            pins,
            page.content,
            fields.id(number),
            labels,
            boilerplate,
            anchor_texts.to(number),
        ));
    });
}

/// Indexes `pages` on all cores. `boilerplate` gives the blocks that a site repeats.
fn put_all<'a, P: Sync>(
    store: &dyn Published,
    writer: &dyn PageWriter,
    pages: &[P],
    content: impl Fn(&P) -> ContentId,
    task: impl Fn(&P) -> IndexTask<'a> + Sync,
    boilerplate: impl Fn(usize) -> &'a [u64] + Sync,
) -> Result<(), StoreError> {
    let put = |item: &P, packed: PackedPage| {
        let IndexTask { key, fingerprint, site, stored, is_secondary, inbound, pins, .. } =
            task(item);
        let mut page = packed.unpack()?;
        stored.language.clone_into(&mut page.metadata.language);
        strip_boilerplate(&mut page, boilerplate(site));
        let (texts, sections) = lay_out(&page, &inbound, &pins);
        writer.put(&IndexedPage { key, fingerprint, stored, is_secondary, texts, sections })
    };
    let read = |batch: &[P]| store.contents(&batch.iter().map(&content).collect::<Vec<_>>());
    pipeline(pages, read, put, ControlFlow::Continue)
}
