//! Which sites a reader without the token may see, and the views of the index that it searches.
//!
//! A filter only chooses pages. IDF, corrections and completions still use the terms of the whole
//! index, from which a visitor could work out a private site's words. A view is a reader whose
//! lexicon and statistics are counted over some sites alone.

use std::sync::{Arc, Mutex};

use trawline_model::index::{Filter, IndexReader};
use trawline_model::{Generation, Site, Store, StoreError};

use super::{Snapshot, lock};
use crate::cache::CacheExt;
use crate::{Engine, Error};

/// Readers who do not have the operator's token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Anyone. They see the sites named in [`Engine::with_public_sites`], other than those that were
    /// crawled with credentials; see [`Engine::with_credentialed_public_sites`].
    Public,
    /// Readers on this machine. They also see every site that was crawled without credentials.
    Local,
}

/// The sorted names of some sites.
type SiteNames = Arc<[String]>;

/// The published sites of each [`Audience`].
#[derive(Default)]
pub(crate) struct Audiences {
    /// `None` if only the operator uses the engine, so that no search needs a view.
    public: Option<Vec<String>>,
    /// The sites that are public even if they were crawled with credentials.
    credentialed: Vec<String>,
    /// In the order of [`Audience`], which is from the fewest sites to the most, and then all sites.
    loaded: Mutex<Option<(Generation, [SiteNames; 3])>>,
}

impl Audiences {
    /// Reads the sites from the store. A recrawl that changes no page can still change whether a
    /// site needs credentials, and makes no new generation.
    pub(super) fn reload(&self, store: &dyn Store) -> Result<[SiteNames; 3], StoreError> {
        let published = store.read()?;
        let (generation, mut sites) = (published.generation()?, published.sites()?);
        sites.sort_by(|a, b| a.spec.name.cmp(&b.spec.name));
        let is_public = |Site { spec, .. }: &Site| {
            let is_named = self.public.iter().flatten().any(|it| *it == spec.name);
            is_named && !spec.needs_credentials || self.credentialed.contains(&spec.name)
        };
        let names = |is_visible: &dyn Fn(&Site) -> bool| -> SiteNames {
            sites.iter().filter(|it| is_visible(it)).map(|it| it.spec.name.clone()).collect()
        };
        let names = [
            names(&is_public),
            names(&|it| is_public(it) || !it.spec.needs_credentials),
            names(&|_| true),
        ];
        *lock(&self.loaded) = Some((generation, names.clone()));
        Ok(names)
    }

    /// The sites as of `generation` or later.
    fn sites(
        &self,
        store: &dyn Store,
        generation: Generation,
    ) -> Result<[SiteNames; 3], StoreError> {
        let loaded = lock(&self.loaded).clone().filter(|(loaded, _)| *loaded >= generation);
        loaded.map_or_else(|| self.reload(store), |(_, names)| Ok(names))
    }
}

impl Engine {
    /// The same engine, for a server whose visitors may see these sites. A search that names only
    /// sites of one [`Audience`] then goes as if that audience's sites were the only ones stored.
    #[must_use]
    pub fn with_public_sites(mut self, names: Vec<String>) -> Self {
        self.audiences.public = Some(names);
        self
    }

    /// The same engine, whose visitors may also see these sites, even if they were crawled with
    /// credentials.
    #[must_use]
    pub fn with_credentialed_public_sites(mut self, names: Vec<String>) -> Self {
        self.audiences.public.get_or_insert_default();
        self.audiences.credentialed = names;
        self
    }

    /// The names of the published sites that `audience` may see, in order. This needs no index.
    pub fn visible_sites(&self, audience: Audience) -> Result<Arc<[String]>, Error> {
        Ok(Arc::clone(&self.sites_by_audience()?[audience as usize]))
    }

    /// Whether any published site is hidden from `audience`. This needs no index.
    pub fn hides_sites_from(&self, audience: Audience) -> Result<bool, Error> {
        let sites = self.sites_by_audience()?;
        Ok(sites[audience as usize].len() < sites[2].len())
    }

    fn sites_by_audience(&self) -> Result<[SiteNames; 3], Error> {
        match self.store() {
            Ok(store) => Ok(self.audiences.sites(store, store.generation()?)?),
            Err(Error::NothingStored(_)) => Ok(Default::default()),
            Err(error) => Err(error),
        }
    }

    /// Whether a search with this filter must first have the terms of a view counted, as one must
    /// between a publish and [`Engine::warm_up`].
    #[must_use]
    pub fn may_count_terms(&self, filter: &Filter) -> bool {
        let lacks_view = |snapshot: Arc<Snapshot>| {
            let sites = self.view_sites(&snapshot, filter).ok().flatten();
            sites.is_some_and(|sites| snapshot.views.get(&sites).is_none())
        };
        !filter.sites.is_empty() && self.snapshot().is_ok_and(lacks_view)
    }

    /// The reader for a search with this filter: an audience's view, or else the whole index.
    pub(crate) fn view(
        &self,
        snapshot: &Snapshot,
        filter: &Filter,
    ) -> Result<Arc<dyn IndexReader>, Error> {
        let Some(sites) = self.view_sites(snapshot, filter)? else {
            return Ok(Arc::clone(&snapshot.reader));
        };
        let view = snapshot.views.get_or_compute(&sites, || Ok(snapshot.reader.view(&sites)?))?;
        Ok(Arc::clone(&*view))
    }

    /// Makes each audience's view, so that no search waits for one.
    pub(super) fn prepare_views(&self, snapshot: &Snapshot) -> Result<(), Error> {
        for sites in self.audiences.sites(self.store()?, snapshot.generation)? {
            self.view(snapshot, &Filter { sites: sites.to_vec(), ..Filter::default() })?;
        }
        Ok(())
    }

    /// The sites of the smallest audience that may see all that `filter` selects. `None` if there
    /// is no such audience, or if it sees the whole index.
    fn view_sites(&self, snapshot: &Snapshot, filter: &Filter) -> Result<Option<SiteNames>, Error> {
        if self.audiences.public.is_none() || filter.sites.is_empty() {
            return Ok(None);
        }
        let indexed = snapshot.reader.sites();
        // A name that is not indexed, such as that of a site just removed, selects nothing.
        let covers = |visible: &SiteNames, names: &[String]| {
            names.iter().all(|it| visible.binary_search(it).is_ok() || !indexed.contains(it))
        };
        let audiences = self.audiences.sites(self.store()?, snapshot.generation)?;
        let smallest = audiences.into_iter().find(|visible| covers(visible, &filter.sites));
        Ok(smallest.filter(|visible| !covers(visible, indexed)))
    }
}
