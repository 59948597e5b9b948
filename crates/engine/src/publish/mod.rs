//! Publishing: from the entries of every site to a new generation of store and index.
//!
//! A first pass reads the outlines alone, for the link graph, the texts of links and each site's
//! boilerplate. A second indexes the pages whose indexed form has changed. The store then commits,
//! which is the moment at which readers see any of it.

mod inbound;
mod indexing;
mod languages;
mod parcels;
mod survey;

use foldhash::HashMap;
use trawline_corpus::{Corpus, SiteEntries};
use trawline_model::index::{IndexBuilder, PageFacts};
use trawline_model::{PageRecord, Publication, Site, SiteUpdate, Store, StoreError, StoreWriter};

pub(crate) use parcels::index_parcel;

use crate::backends::Backends;
use survey::Survey;

/// What a publish changes.
pub(crate) enum Change<'a> {
    /// Adds or replaces sites.
    Put(Vec<Crawled>),
    /// Records recrawls that found the same pages and links, so ranks and index stand.
    Confirm(Vec<Crawled>),
    Remove(&'a str),
    /// Nothing: the index is brought in line with the store.
    Rebuild,
}

/// A site as a crawl leaves it.
pub(crate) struct Crawled {
    pub site: SiteEntries,
    /// False if the crawl goes on.
    pub finished: bool,
}

pub(crate) fn publish(
    store: &mut dyn StoreWriter,
    backends: &Backends,
    change: Change<'_>,
) -> Result<(), StoreError> {
    let generation = store.generation()?;
    let outcome = match change {
        Change::Confirm(crawled) => {
            let put =
                crawled.iter().map(|Crawled { site: SiteEntries { site, entries }, finished }| {
                    SiteUpdate::Put { site, entries, finished: *finished }
                });
            let (updates, await_index) = (&put.collect::<Vec<_>>(), Box::new(|| Ok(())));
            store.publish(Publication { generation, updates, pages: None, await_index })
        }
        Change::Put(crawled) => advance(store, backends, crawled, None),
        Change::Remove(name) => advance(store, backends, Vec::new(), Some(name)),
        Change::Rebuild => advance(store, backends, Vec::new(), None),
    };
    // This drops the generation before or, after a failure, the one that was half written.
    backends.index()?.retain(store.generation()?);
    outcome
}

/// Rebuilds the index from the store. Where the index can be replaced in place, this takes no
/// write lock, and so works during a crawl.
pub(crate) fn rebuild_index(store: &dyn Store, backends: &Backends) -> Result<(), StoreError> {
    let published = store.read()?;
    let fill = |builder: Box<dyn IndexBuilder>| {
        let sites = SiteEntries::load(&*published, |_| true)?;
        let corpus = Corpus::new(&sites);
        let (survey, inbound) = Survey::take(&*published, &corpus)?;
        let source = (&*published, None);
        let fingerprints = indexing::index_changes(source, &*builder, &corpus, &survey, &inbound)?;
        let facts = |&page: &usize| survey.facts(&corpus, page, fingerprints[page]);
        builder.finish(survey.order().iter().map(facts).collect())
    };
    if backends.index()?.rebuild_in_place(published.generation()?, &fill)? {
        return Ok(());
    }
    drop(published);
    publish(&mut *store.write()?, backends, Change::Rebuild)
}

/// Builds and commits the next generation, with the `crawled` sites and without the `removed` one.
fn advance(
    store: &mut dyn StoreWriter,
    backends: &Backends,
    crawled: Vec<Crawled>,
    removed: Option<&str>,
) -> Result<(), StoreError> {
    let finished: HashMap<String, bool> =
        crawled.iter().map(|it| (it.site.name().to_owned(), it.finished)).collect();
    let stays = |name: &str| !finished.contains_key(name) && Some(name) != removed;
    let mut sites = SiteEntries::load(store, stays)?;
    sites.extend(crawled.into_iter().map(|it| it.site));
    sites.sort_by(|a, b| a.name().cmp(b.name()));

    let corpus = Corpus::new(&sites);
    let (survey, inbound) = Survey::take(store, &corpus)?;
    let index = backends.index_to_build()?;
    // Asked last, to fail if the write lock was lost while ranking: a build undoes later ones.
    let base = store.generation()?;
    let builder = index.build(base)?;
    let source = (&*store as _, backends.outbox()?);
    let fingerprints = indexing::index_changes(source, &*builder, &corpus, &survey, &inbound)?;
    drop(inbound);

    let order = survey.order();
    let facts =
        |&page: &usize| -> PageFacts<'_> { survey.facts(&corpus, page, fingerprints[page]) };

    let surveyed = sites.iter().zip(&survey.boilerplate).filter_map(|(it, boilerplate)| {
        let finished = *finished.get(it.name())?;
        Some((Site { boilerplate: boilerplate.clone(), ..it.site.clone() }, &it.entries, finished))
    });
    let surveyed: Vec<_> = surveyed.collect();
    let put = (surveyed.iter()).map(|(site, entries, finished)| SiteUpdate::Put {
        site,
        entries,
        finished: *finished,
    });
    let updates: Vec<_> = put.chain(removed.map(SiteUpdate::Remove)).collect();
    let mut pages = order.iter().map(|&page| -> PageRecord { survey.record(&corpus, page) });
    std::thread::scope(|scope| {
        let finishing = scope.spawn(|| builder.finish(order.iter().map(facts).collect()));
        let await_index =
            Box::new(|| finishing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        store.publish(Publication {
            generation: base.next(),
            updates: &updates,
            pages: Some(&mut pages),
            await_index,
        })
    })
}
