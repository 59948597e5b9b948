//! Publishing: link analysis, indexing, and the commit of the next generation.
//!
//! The index is durable before the store's transaction names its generation. That transaction is
//! the only commit point, so a kill at any moment leaves the store and the index in step.

use foldhash::HashMap;
use trawline_corpus::SiteEntries;
use trawline_model::index::IndexBuilder;
use trawline_model::{
    Generation, Publication, Published, Site, SiteUpdate, StoreError, StoreWriter,
};

use crate::link_analysis::{self, AnalysedSite, RankedPage};
use crate::{Backend, indexing};

/// A site as it is about to be published.
pub(crate) struct ReconciledSite {
    pub site: SiteEntries,
    /// False if its crawl goes on.
    pub finished: bool,
    /// Whether it has the pages and links that are published, so that PageRank and the index
    /// need no update.
    pub is_unchanged: bool,
}

/// Adds or replaces any number of sites in one generation.
pub(crate) fn publish_sites(
    writer: &mut dyn StoreWriter,
    backend: &dyn Backend,
    sites: Vec<ReconciledSite>,
) -> Result<(), StoreError> {
    let generation = writer.generation()?;
    let keeps_index = sites.iter().all(|site| site.is_unchanged)
        && generation != Generation::default()
        && backend.index()?.is_current(generation);
    if !keeps_index {
        return publish(writer, backend, sites, None);
    }
    let updates =
        sites.iter().map(
            |ReconciledSite { site: SiteEntries { site, entries }, finished, .. }| {
                SiteUpdate::Put { site, entries, finished: *finished }
            },
        );
    let (updates, await_index) = (&updates.collect::<Vec<_>>(), Box::new(|| Ok(())));
    writer.publish(Publication { generation, updates, pages: None, await_index })?;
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
    builder.finish(link_analysis::by_rank(&sites).iter().map(RankedPage::facts).collect())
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
    let finished: HashMap<String, bool> =
        changed.iter().map(|it| (it.site.name().to_owned(), it.finished)).collect();
    let stays = |name: &str| !finished.contains_key(name) && Some(name) != removed;
    let mut sites = SiteEntries::load(writer, stays)?;
    sites.extend(changed.into_iter().map(|it| it.site));
    sites.sort_by(|a, b| a.name().cmp(b.name()));

    let mut sites = link_analysis::analyse(writer, &sites)?;
    let index = backend.index_to_build()?;
    // Starting a build deletes any other publisher's unfinished one. Reading the generation just
    // before fails if this process has lost the write lock during link analysis.
    let base = writer.generation()?;
    let builder = index.build(base)?;
    let queue = backend.shared_work().map(|shared| shared as _);
    indexing::index_changed_pages(writer, queue, &*builder, &mut sites)?;
    let pages = link_analysis::by_rank(&sites);

    let with_boilerplate = |it: &AnalysedSite<'_>| {
        let finished = *finished.get(it.stored.name())?;
        Some((Site { boilerplate: it.boilerplate.clone(), ..it.stored.site.clone() }, finished))
    };
    let changed: Vec<_> =
        sites.iter().filter_map(|it| Some((with_boilerplate(it)?, &it.stored.entries))).collect();
    let updates = (changed.iter()).map(|((site, finished), entries)| SiteUpdate::Put {
        site,
        entries,
        finished: *finished,
    });
    let updates: Vec<_> = updates.chain(removed.map(SiteUpdate::Remove)).collect();
    tracing::debug!(generation = base.next().0, pages = pages.len(), "committing");
    let mut records = pages.iter().map(|page| page.record(pages.len()));
    std::thread::scope(|scope| {
        let finishing =
            scope.spawn(|| builder.finish(pages.iter().map(RankedPage::facts).collect()));
        let await_index =
            Box::new(|| finishing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        writer.publish(Publication {
            generation: base.next(),
            updates: &updates,
            pages: Some(&mut records),
            await_index,
        })
    })
}
