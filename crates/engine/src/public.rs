//! Keeping private sites out of what is found in public ones.
//!
//! A filter only chooses pages. Rarity, corrections and completions still go by the terms of the
//! whole index, so a visitor could work out from them which words a private site has, and how often.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use trawline_model::StoreError;
use trawline_model::index::{Filter, IndexReader};

use crate::Engine;

type Reader = Arc<dyn IndexReader>;

/// The sites that strangers may search, and their part of the index.
#[derive(Default)]
pub(crate) struct PublicSites {
    names: Vec<String>,
    /// A generation, and its part.
    latest: Mutex<Option<(Weak<dyn IndexReader>, Reader)>>,
    /// Held while a part is made, so that the searches that need it make it once.
    making: Mutex<()>,
}

impl Engine {
    /// The same engine, where a search that names none but these sites goes as if no others were
    /// stored.
    #[must_use]
    pub fn with_public_sites(mut self, names: Vec<String>) -> Self {
        self.public = PublicSites { names, ..PublicSites::default() };
        self
    }

    /// Whether a search with this filter must first have the terms of the public sites counted, as
    /// one must between a publish and [`Engine::warm_up`].
    #[must_use]
    pub fn may_count_terms(&self, filter: &Filter) -> bool {
        self.public.has_all(filter)
            && self.index_reader().is_ok_and(|index| self.public.known_part(&index).is_none())
    }
}

impl PublicSites {
    /// What a search of `index` with this filter is to read.
    pub fn reader(&self, index: &Reader, filter: &Filter) -> Result<Reader, StoreError> {
        if !self.has_all(filter) {
            return Ok(Arc::clone(index));
        } else if let Some(part) = self.known_part(index) {
            return Ok(part);
        }
        // Making one needs rayon's pool, so none of the pool's own threads may wait for that.
        let _turn = rayon::current_thread_index().is_none().then(|| lock(&self.making));
        if let Some(part) = self.known_part(index) {
            return Ok(part);
        }
        let part = index.part(&self.names)?;
        *lock(&self.latest) = Some((Arc::downgrade(index), Arc::clone(&part)));
        Ok(part)
    }

    /// Makes the part of `index` before a visitor has to wait for it.
    pub fn prepare(&self, index: &Reader) -> Result<(), StoreError> {
        // The part of a generation that is gone would keep its files and its memory.
        lock(&self.latest).take_if(|(whole, _)| whole.strong_count() == 0);
        let sites =
            index.sites().iter().filter(|site| self.names.contains(site)).cloned().collect();
        self.reader(index, &Filter { sites, ..Filter::default() }).map(drop)
    }

    fn has_all(&self, filter: &Filter) -> bool {
        !filter.sites.is_empty() && filter.sites.iter().all(|site| self.names.contains(site))
    }

    fn known_part(&self, index: &Reader) -> Option<Reader> {
        if index.sites().iter().all(|site| self.names.contains(site)) {
            return Some(Arc::clone(index));
        }
        let latest = lock(&self.latest);
        let (whole, part) = latest.as_ref()?;
        (whole.ptr_eq(&Arc::downgrade(index)) && !part.is_lost()).then(|| Arc::clone(part))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
