//! Copying what one store holds into another, such as a data folder's into a cluster's.
//!
//! Each site is written as a crawl would write it, and all are then published together. So the
//! destination builds its own index, and shows every copied site or none.

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use trawline_corpus::SiteEntries;
use trawline_model::{
    ContentId, ContentKey, CrawlId, CrawlRecord, CrawlWriter, KeyValueStore, ModelId, Published,
    Site, SiteSpec, Store, StoreError, StoreWriter, VectorStore,
};

use crate::commit::{CrawlExtent, ReconciledSite, publish_sites};
use crate::stage::unfinished;
use crate::{IngestError, ReadPath};

/// The pages that are read at a time.
const PAGES_AT_ONCE: usize = 100;
/// The pages, URLs or vectors that are committed at a time.
const ROWS_AT_ONCE: usize = 5000;

/// What a copy reports while it runs.
#[derive(Clone, Copy, Debug)]
pub enum CopyEvent<'a> {
    /// The site of this name is being copied.
    Site(&'a str),
    /// The pages are being ranked and indexed.
    Publishing,
}

/// What was copied.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct CopySummary {
    /// The sites.
    pub sites: usize,
    /// Their pages.
    pub pages: u64,
    /// The sentence vectors.
    pub vectors: u64,
}

/// Copies all that is published in `from` to `destination`, whose other sites stay. One with the
/// name of a copied site is replaced if `overwrites`, and otherwise nothing is copied.
pub fn copy(
    from: &dyn Store,
    destination: &dyn ReadPath,
    overwrites: bool,
    observe: &mut dyn FnMut(CopyEvent<'_>),
) -> Result<CopySummary, IngestError> {
    let (source, backend) = (from.read()?, destination.backend());
    let (sites, to) = (source.sites()?, backend.store()?);
    let mut writer = to.write()?;
    // A wrong --index is to be found before the copy, not after it.
    backend.index()?;
    let staged = writer.staged()?.into_iter().map(|staged| staged.spec.name);
    let taken: HashSet<_> =
        staged.chain(writer.sites()?.into_iter().map(|it| it.spec.name)).collect();
    let names: Vec<String> = sites.iter().map(|site| site.spec.name.clone()).collect();
    if !overwrites && names.iter().any(|name| taken.contains(name)) {
        return Err(IngestError::WouldOverwrite(
            names.into_iter().filter(|it| taken.contains(it)).collect(),
        ));
    }

    let pages = sites.iter().map(|site| site.pages).sum();
    let mut begun = Vec::new();
    let mut copy = || {
        let mut crawled = Vec::new();
        for site in &sites {
            observe(CopyEvent::Site(&site.spec.name));
            backend.cancel_crawl(&site.spec.name)?;
            // It is staged as standard input, so that half a copy is never resumed as a crawl.
            let crawl = writer.stage(&SiteSpec { source: "-".into(), ..site.spec.clone() })?;
            begun.push(crawl);
            let site = copy_site(&*source, site, &mut *writer, crawl)?;
            crawled.push(ReconciledSite { site, extent: CrawlExtent::Whole, edits: None });
        }
        let vectors = copy_vectors(from.vectors(), to.vectors())?;
        observe(CopyEvent::Publishing);
        publish_sites(&mut *writer, backend, crawled).map(|()| vectors)
    };
    let vectors = copy().inspect_err(|_| {
        // The error that ended the copy is the one to report.
        let _ = begun.iter().try_for_each(|&crawl| writer.discard(crawl));
    })?;

    let models = from.vectors().models()?;
    for name in &names {
        if models.contains_key(name) || taken.contains(name) {
            to.vectors().set_model(name, models.get(name).map(String::as_str))?;
            destination.delete_analyses(name)?;
        }
    }
    copy_key_values(from.key_values(), to.key_values())?;
    Ok(CopySummary { sites: names.len(), pages, vectors })
}

/// Writes a site's content, and the record of its last crawl, into the staged `crawl`.
fn copy_site(
    source: &dyn Published,
    site: &Site,
    writer: &mut dyn StoreWriter,
    crawl: CrawlId,
) -> Result<SiteEntries, StoreError> {
    let mut entries = source.entries(&site.spec.name)?;
    entries.sort_unstable_by(|a, b| a.url.cmp(&b.url));
    let content = |url: &str, record: &CrawlRecord| {
        let capture = record.capture.as_ref()?;
        Some((capture.content, ContentKey::new(url, &capture.validators)))
    };
    let mut contents: Vec<_> =
        entries.iter().filter_map(|it| content(&it.url, &it.record)).collect();
    source.records(site.crawl, &mut |it| contents.extend(content(&it.url, &it.record)))?;
    contents.sort_unstable_by_key(|(content, _)| content.0);
    contents.dedup_by_key(|(content, _)| *content);

    let mut frontier = writer.open_crawl(crawl)?;
    let copies = copy_contents(source, &contents, &mut *frontier)?;
    let relink = |record: &mut CrawlRecord| {
        if let Some(capture) = &mut record.capture {
            capture.content = copies[&capture.content];
        }
    };
    let mut written = 0_usize;
    source.frontier_entries(site.crawl, &mut |mut frontier_entry, record| {
        // A URL that is offered as refused never waits in the queue.
        frontier_entry.refusal = record.as_ref().map(|record| record.fetch_status.clone());
        frontier.offer(&frontier_entry)?;
        if let Some(mut record) = record.filter(|record| record.capture.is_some()) {
            relink(&mut record);
            frontier.settle(&frontier_entry.url, &record)?;
        }
        written += 1;
        if written.is_multiple_of(ROWS_AT_ONCE) { frontier.commit() } else { Ok(()) }
    })?;
    frontier.set_notes(&site.notes)?;
    frontier.commit()?;
    for entry in &mut entries {
        relink(&mut entry.record);
    }
    Ok(SiteEntries { site: Site { crawl, ..site.clone() }, entries })
}

/// Returns the id that each has in the destination.
fn copy_contents(
    source: &dyn Published,
    contents: &[(ContentId, ContentKey)],
    frontier: &mut dyn CrawlWriter,
) -> Result<HashMap<ContentId, ContentId>, StoreError> {
    let mut copies = HashMap::default();
    for committed in contents.chunks(ROWS_AT_ONCE) {
        for batch in committed.chunks(PAGES_AT_ONCE) {
            let ids: Vec<_> = batch.iter().map(|&(content, _)| content).collect();
            for (&(content, key), page) in batch.iter().zip(source.contents(&ids)?) {
                copies.insert(content, frontier.put(&page, key)?);
            }
        }
        frontier.commit()?;
    }
    Ok(copies)
}

/// Returns the number of vectors.
fn copy_vectors(from: &dyn VectorStore, to: &dyn VectorStore) -> Result<u64, StoreError> {
    let mut count = 0;
    for (name, fingerprint) in from.makers()? {
        let model = ModelId { name: &name, fingerprint };
        let (mut batch, mut outcome) = (Vec::new(), Ok(()));
        from.each(model, &mut |text, vector| {
            count += 1;
            batch.push((text, vector.to_vec()));
            if batch.len() == ROWS_AT_ONCE {
                if outcome.is_ok() {
                    outcome = to.put(model, &batch);
                }
                batch.clear();
            }
        })?;
        outcome.and_then(|()| to.put(model, &batch))?;
    }
    Ok(count)
}

/// A counter is raised to what it is in `from`, so that copying again counts nothing twice.
fn copy_key_values(from: &dyn KeyValueStore, to: &dyn KeyValueStore) -> Result<(), StoreError> {
    for kind in from.kinds()?.into_iter().filter(|kind| !unfinished::KINDS.contains(&&**kind)) {
        for name in from.list(&kind)? {
            from.get(&kind, &name)?.map_or(Ok(()), |bytes| to.put(&kind, &name, &bytes))?;
        }
        let before: HashMap<String, u64> = to.top(&kind, u32::MAX)?.into_iter().collect();
        let counters = from.top(&kind, u32::MAX)?;
        let shortfalls = counters.iter().map(|(name, count)| {
            let short = count.saturating_sub(before.get(name).copied().unwrap_or(0));
            (name.as_str(), u32::try_from(short).unwrap_or(u32::MAX))
        });
        to.add(&kind, &shortfalls.collect::<Vec<_>>())?;
    }
    Ok(())
}
