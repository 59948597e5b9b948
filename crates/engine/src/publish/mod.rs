//! Publishing: from the entries of every site to a new generation of store and index.
//!
//! A first pass reads the outlines alone, for the link graph, the texts of links and each site's
//! boilerplate. A second indexes the pages whose indexed form has changed. The store then commits,
//! which is the moment at which readers see any of it.

mod corpus;
mod inbound;
mod indexing;
mod languages;
mod pipeline;
mod survey;

use trawline_model::index::{Index, PageFacts};
use trawline_model::{PageRecord, Publication, SiteUpdate, StoreError, StoreWriter};

pub(crate) use corpus::{Corpus, SiteEntries, Visit};

use survey::Survey;

/// What a publish changes.
pub(crate) enum Change<'a> {
    /// Adds or replaces a site.
    Put {
        site: SiteEntries,
        finished: bool,
    },
    /// Records a recrawl that found the same pages and links, so ranks and index stand.
    Confirm(SiteEntries),
    Remove(&'a str),
    /// Nothing: the index is brought in line with the store.
    None,
}

pub(crate) fn publish(
    store: &mut dyn StoreWriter,
    index: &dyn Index,
    change: Change<'_>,
) -> Result<(), StoreError> {
    let generation = store.generation()?;
    let outcome = match change {
        Change::Confirm(SiteEntries { site, entries }) => {
            let update = Some(SiteUpdate::Put { site: &site, entries: &entries, finished: true });
            store.publish(Publication {
                generation,
                update,
                pages: None,
                await_index: Box::new(|| Ok(())),
            })
        }
        Change::Put { site, finished } => {
            let name = site.site.spec.name.clone();
            let mut sites = SiteEntries::all_but(store, Some(&name))?;
            let place = sites.partition_point(|other| other.site.spec.name < name);
            sites.insert(place, site);
            advance(store, index, &sites, Update::Put { place, finished })
        }
        Change::Remove(name) => {
            let sites = SiteEntries::all_but(store, Some(name))?;
            advance(store, index, &sites, Update::Other(Some(SiteUpdate::Remove(name))))
        }
        Change::None => {
            let sites = SiteEntries::all_but(store, None)?;
            advance(store, index, &sites, Update::Other(None))
        }
    };
    // This drops the generation before or, after a failure, the one that was half written.
    index.retain(store.generation()?);
    outcome
}

#[derive(Clone, Copy)]
enum Update<'a> {
    /// The site at this place is stored, with the boilerplate that the survey finds.
    Put {
        place: usize,
        finished: bool,
    },
    Other(Option<SiteUpdate<'a>>),
}

/// Builds and commits the next generation, of exactly these sites.
fn advance(
    store: &mut dyn StoreWriter,
    index: &dyn Index,
    sites: &[SiteEntries],
    update: Update<'_>,
) -> Result<(), StoreError> {
    let base = store.generation()?;
    let corpus = Corpus::new(sites);
    let (survey, inbound) = Survey::take(store, &corpus)?;
    let builder = index.build(base)?;
    let fingerprints = indexing::index_changes(store, &*builder, &corpus, &survey, &inbound)?;
    drop(inbound);

    let order = survey.order();
    let facts =
        |&page: &usize| -> PageFacts<'_> { survey.facts(&corpus, page, fingerprints[page]) };

    let site;
    let update = match update {
        Update::Put { place, finished } => {
            let boilerplate = survey.boilerplate[place].clone();
            site = trawline_model::Site { boilerplate, ..sites[place].site.clone() };
            Some(SiteUpdate::Put { site: &site, entries: &sites[place].entries, finished })
        }
        Update::Other(update) => update,
    };
    let mut pages = order.iter().map(|&page| -> PageRecord { survey.record(&corpus, page) });
    std::thread::scope(|scope| {
        let finishing =
            scope.spawn(|| builder.finish(&order.iter().map(facts).collect::<Vec<_>>()));
        let await_index =
            Box::new(|| finishing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        store.publish(Publication {
            generation: base.next(),
            update,
            pages: Some(&mut pages),
            await_index,
        })
    })
}
