//! Publishing: link analysis, indexing, and the commit of the next generation.
//!
//! The index is durable before the store's transaction names its generation. That transaction is
//! the only commit point, so a kill at any moment leaves the store and the index in step.
//!
//! The work follows what changed. A site that was not crawled is not read, and edits that touch no
//! link, title or boilerplate are indexed by themselves. Any other change has its site analysed.

use foldhash::HashMap;
use trawline_corpus::SiteEntries;
use trawline_model::index::{IndexBuilder, KeptSites};
use trawline_model::{
    AnalysedRecord, Entry, Generation, Publication, Published, Site, SiteUpdate, StoreError,
    StoreWriter, stable_hash,
};

use crate::Backend;
use crate::indexing::{self, Edit};
use crate::link_analysis::{self, AnalysedSite};

/// Past this many edits, analysing their site costs little beside indexing them.
pub(crate) const MAX_EDITS: usize = 500;

/// A site as it is about to be published.
pub(crate) struct ReconciledSite {
    pub site: SiteEntries,
    pub extent: CrawlExtent,
    /// Its pages that have new content, if it differs in nothing else from what is published.
    pub edits: Option<Vec<Edit>>,
}

/// How much of its site a crawl stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CrawlExtent {
    /// What it has read so far.
    SoFar,
    Whole,
    /// Some of the pages that are published. The site comes with their entries alone.
    Amendment,
}

impl CrawlExtent {
    fn update<'a>(self, site: &'a Site, entries: &'a [Entry]) -> SiteUpdate<'a> {
        match self {
            Self::Amendment => SiteUpdate::Amend { site, entries },
            _ => SiteUpdate::Put { site, entries, finished: self == Self::Whole },
        }
    }
}

impl ReconciledSite {
    fn update(&self) -> SiteUpdate<'_> {
        self.extent.update(&self.site.site, &self.site.entries)
    }
}

/// Adds or replaces any number of sites in one generation.
pub(crate) fn publish_sites(
    writer: &mut dyn StoreWriter,
    backend: &dyn Backend,
    sites: Vec<ReconciledSite>,
) -> Result<(), StoreError> {
    let generation = writer.generation()?;
    let keeps_index = sites.iter().all(|site| site.edits.as_ref().is_some_and(Vec::is_empty))
        && generation != Generation::default()
        && backend.index()?.is_current(generation);
    if !keeps_index {
        return publish(writer, backend, sites, None);
    }
    let updates = &sites.iter().map(ReconciledSite::update).collect::<Vec<_>>();
    let (pages, await_index) = (&mut std::iter::empty(), Box::new(|| Ok(())));
    writer.publish(Publication { generation, updates, pages, await_index })?;
    backend.index()?.retain(generation);
    Ok(())
}

/// Rebuilds the index from the store. Where the index can be replaced in place, this takes no
/// write lock, and so works during a crawl.
pub fn rebuild_index(backend: &dyn Backend) -> Result<(), StoreError> {
    let store = backend.store()?;
    let published = store.read()?;
    let fill = |builder| fill_index(&*published, |_| true, builder);
    if backend.index()?.rebuild_in_place(published.generation()?, &fill)? {
        return Ok(());
    }
    drop(published);
    republish(&mut *store.write()?, backend)
}

/// Indexes the published sites whose names are `wanted`, as if there were no others.
pub fn fill_index(
    published: &dyn Published,
    wanted: impl Fn(&str) -> bool,
    builder: Box<dyn IndexBuilder>,
) -> Result<(), StoreError> {
    let sites = SiteEntries::load(published, wanted)?;
    let mut sites = link_analysis::analyse(published, &sites)?;
    indexing::index_changed_pages(published, None, &*builder, &mut sites)?;
    builder.finish(link_analysis::facts(&sites), &KeptSites::default())
}

/// Publishes the stored sites as a new generation, which brings the index in line with the store.
pub(crate) fn republish(
    writer: &mut dyn StoreWriter,
    backend: &dyn Backend,
) -> Result<(), StoreError> {
    publish(writer, backend, Vec::new(), None)
}

/// Publishes the next generation, with the `changed` sites and without the `removed` one.
pub(crate) fn publish(
    writer: &mut dyn StoreWriter,
    backend: &dyn Backend,
    changed: Vec<ReconciledSite>,
    removed: Option<&str>,
) -> Result<(), StoreError> {
    let outcome = build_and_commit(writer, backend, changed, removed);
    // This drops the previous generation or, after a failure, the one that was half written.
    backend.index()?.retain(writer.generation()?);
    outcome
}

fn build_and_commit(
    writer: &mut dyn StoreWriter,
    backend: &dyn Backend,
    changed: Vec<ReconciledSite>,
    removed: Option<&str>,
) -> Result<(), StoreError> {
    let index = backend.index_to_build()?;
    // Starting a build deletes any other publisher's unfinished one. Reading the generation just
    // before fails if this process has lost the write lock.
    let base = writer.generation()?;
    let builder = index.build(base)?;
    let PublishPlan { kept, edited, to_analyse, crawled } =
        PublishPlan::new(writer, &*builder, changed, removed)?;
    let mut sites = link_analysis::analyse(writer, &to_analyse)?;
    let queue = backend.shared_work().map(|shared| shared as _);
    indexing::index_changed_pages(writer, queue, &*builder, &mut sites)?;

    let analysed: Vec<Site> = sites.iter().map(AnalysedSite::site).collect();
    let updates = analysed.iter().zip(&to_analyse).filter_map(|(site, whole)| {
        let (extent, amended) = crawled.get(whole.name())?;
        Some(extent.update(site, amended.as_ref().unwrap_or(&whole.entries)))
    });
    let updates = updates.chain(edited.iter().map(ReconciledSite::update));
    let updates = &updates.chain(removed.map(SiteUpdate::Remove)).collect::<Vec<_>>();
    let generation = base.next();
    tracing::debug!(
        generation = generation.0,
        analysed = sites.len(),
        edited = kept.edited.len(),
        "committing"
    );
    std::thread::scope(|scope| {
        let finishing = scope.spawn(|| builder.finish(link_analysis::facts(&sites), &kept));
        let pages = sites.iter().flat_map(|it| it.by_rank().into_iter().map(move |at| (it, at)));
        let pages = &mut pages.map(|(site, page)| record(site, page));
        let await_index =
            Box::new(|| finishing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        writer.publish(Publication { generation, updates, pages, await_index })
    })
}

/// A page's row in the store.
fn record<'a>(site: &'a AnalysedSite<'_>, number: usize) -> AnalysedRecord<'a> {
    let page = site.record(number);
    // The fingerprint covers the id, the content and the context.
    let context = (site.pages[number].fingerprint, site.compared.contains(&number));
    AnalysedRecord {
        checksum: stable_hash(&(context, &page.address, &page.title, page.inlinks, page.depth)),
        page,
        index_context: Box::new(move || indexing::context::stored(site, number)),
    }
}

/// What a publish does with each site.
#[derive(Default)]
struct PublishPlan {
    /// The sites whose link analysis stands.
    kept: KeptSites,
    /// Those of them that were crawled. Their edits are indexed.
    edited: Vec<ReconciledSite>,
    /// The other sites.
    to_analyse: Vec<SiteEntries>,
    /// For those of them that were crawled, the extent, and the entries of an amendment.
    crawled: HashMap<String, (CrawlExtent, Option<Vec<Entry>>)>,
}

impl PublishPlan {
    fn new(
        store: &dyn Published,
        builder: &dyn IndexBuilder,
        changed: Vec<ReconciledSite>,
        removed: Option<&str>,
    ) -> Result<Self, StoreError> {
        let mut plan = Self::default();
        let stays =
            |name: &str| Some(name) != removed && changed.iter().all(|it| it.site.name() != name);
        if builder.has_base() {
            let sites = store.sites()?;
            if let Some(site) = sites.iter().find(|site| Some(&*site.spec.name) == removed)
                && site.pages <= builder.wants_retired() as u64
            {
                indexing::retire_gone(store, builder, site, |_| false)?;
            }
            let names = sites.into_iter().map(|site| site.spec.name);
            plan.kept.names = names.filter(|name| stays(name)).collect();
        } else {
            plan.to_analyse = SiteEntries::load(store, stays)?;
        }
        for mut it in changed {
            let name = it.site.name().to_owned();
            if let Some(edits) = it.edits.as_ref().filter(|_| builder.has_base())
                && let Some(pages) =
                    indexing::index_edits(store, builder, &mut it.site.site, edits)?
            {
                plan.kept.names.push(name);
                plan.kept.edited.extend(pages);
                plan.edited.push(it);
                continue;
            }
            let amended = (it.extent == CrawlExtent::Amendment).then(|| it.site.entries.clone());
            if amended.is_some() {
                // A stable sort leaves each new entry before the one that it replaces.
                it.site.entries.extend(store.entries(&name)?);
                it.site.entries.sort_by(|a, b| a.url.cmp(&b.url));
                it.site.entries.dedup_by(|a, b| a.url == b.url);
            }
            plan.crawled.insert(name, (it.extent, amended));
            plan.to_analyse.push(it.site);
        }
        Ok(plan)
    }
}
