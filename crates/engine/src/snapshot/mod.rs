//! The snapshot that searches read: the published generation of the index, and its views.
//!
//! This module opens indexes and never builds them. No lock in it is held during a rebuild.

mod audience;
mod monitor;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use trawline_model::index::{Index, IndexReader};
use trawline_model::{Cache, Generation, Store, StoreError};

pub use audience::Audience;
pub(crate) use audience::Audiences;
pub use monitor::SearchStatus;

use crate::{Engine, Error};

/// One generation of the index, opened for searching.
pub(crate) struct Snapshot {
    generation: Generation,
    pub reader: Arc<dyn IndexReader>,
    /// The readers of an audience's sites alone, keyed by the names of those sites.
    views: Cache<Arc<dyn IndexReader>>,
}

/// Keeps the latest [`Snapshot`], and replaces it after a publish or when its files change.
#[derive(Default)]
pub(crate) struct SnapshotManager {
    /// Held only to read or replace its fields.
    state: Mutex<State>,
    /// Held while an index is opened, so that concurrent searches open it once.
    opening: Mutex<()>,
    /// Held during a rebuild. No search of a monitored engine takes it.
    rebuilding: Mutex<()>,
    /// Whether [`Engine::monitor_index`] rebuilds the index, so that searches must not.
    is_monitored: AtomicBool,
}

#[derive(Default)]
struct State {
    snapshot: Option<Arc<Snapshot>>,
    /// The generation whose index was last found to need a rebuild.
    stale: Option<Generation>,
    status: SearchStatus,
    /// When the monitor began a check that has not ended yet.
    checking_since: Option<Instant>,
}

impl SnapshotManager {
    /// The snapshot of the published generation, or `None` if nothing is published.
    fn acquire(
        &self,
        store: &dyn Store,
        index: &dyn Index,
    ) -> Result<Option<Arc<Snapshot>>, StoreError> {
        if let Some(snapshot) = self.current(store.generation()?)? {
            return Ok(Some(snapshot));
        }
        let _opening = lock(&self.opening);
        loop {
            let generation = store.generation()?;
            if generation == Generation::default() {
                return Ok(None);
            } else if let Some(snapshot) = self.current(generation)? {
                return Ok(Some(snapshot));
            }
            match self.open(index, generation) {
                // A publish has replaced this generation while it was being opened.
                Err(_) if store.generation()? != generation => {}
                outcome => return outcome.map(Some),
            }
        }
    }

    /// The open snapshot of `generation`. Fails at once if that is known to need a rebuild.
    fn current(&self, generation: Generation) -> Result<Option<Arc<Snapshot>>, StoreError> {
        let state = lock(&self.state);
        if state.stale == Some(generation) {
            return Err(StoreError::StaleIndex("it could not be opened".into()));
        }
        let snapshot = state.snapshot.clone();
        drop(state);
        Ok(snapshot.filter(|it| it.generation == generation && !it.reader.is_stale()))
    }

    fn open(&self, index: &dyn Index, generation: Generation) -> Result<Arc<Snapshot>, StoreError> {
        let outcome = index
            .open(generation)
            .map(|reader| Arc::new(Snapshot { generation, reader, views: Cache::with_entries(4) }));
        let mut state = lock(&self.state);
        match &outcome {
            Ok(_) => (state.stale, state.status) = (None, SearchStatus::Ready),
            Err(StoreError::StaleIndex(_)) => {
                state.stale = Some(generation);
                if !matches!(state.status, SearchStatus::Failed(_)) {
                    state.status = SearchStatus::Rebuilding;
                }
            }
            Err(_) => return outcome,
        }
        let replaced = std::mem::replace(&mut state.snapshot, outcome.as_ref().ok().cloned());
        // Freeing a large reader takes time, so the lock goes first.
        drop((state, replaced));
        outcome
    }
}

impl Engine {
    /// The snapshot of the published generation. If its index is missing or damaged, a monitored
    /// engine fails at once, and any other rebuilds it first.
    pub(crate) fn snapshot(&self) -> Result<Arc<Snapshot>, Error> {
        match self.open_snapshot() {
            // A rebuild waits for rayon's pool, so none of the pool's own threads may run it.
            Err(Error::Store(StoreError::StaleIndex(_)))
                if !self.snapshots.is_monitored.load(Ordering::Relaxed)
                    && rayon::current_thread_index().is_none() =>
            {
                self.ensure_index()?;
                self.open_snapshot()
            }
            Err(Error::Store(StoreError::StaleIndex(_))) => Err(match self.search_status() {
                SearchStatus::Failed(cause) => StoreError::Unavailable(cause).into(),
                _ => StoreError::Rebuilding.into(),
            }),
            outcome => outcome,
        }
    }

    /// Runs `read` on the snapshot, and once more on a new one if it finds the index damaged or
    /// deleted.
    pub(crate) fn with_snapshot<T>(
        &self,
        read: impl Fn(&Snapshot) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let snapshot = self.snapshot()?;
        match read(&snapshot) {
            Err(_) if snapshot.reader.is_stale() => {
                drop(snapshot);
                read(&*self.snapshot()?)
            }
            outcome => outcome,
        }
    }

    /// The reader of all sites in [`Engine::snapshot`].
    pub(crate) fn index_reader(&self) -> Result<Arc<dyn IndexReader>, Error> {
        Ok(Arc::clone(&self.snapshot()?.reader))
    }

    /// Opens the index and its views ahead of the first search, so that the search does not wait
    /// and a fault shows at once.
    pub fn warm_up(&self) -> Result<(), Error> {
        self.audiences.reload(self.store()?)?;
        self.prepare_views(&*self.snapshot()?)
    }

    /// Opens the index. If it is missing, damaged or another release's, this rebuilds it from the
    /// store, or waits for the thread or process that is doing so.
    pub fn ensure_index(&self) -> Result<(), Error> {
        let try_again = || {
            lock(&self.snapshots.state).stale = None;
            self.open_snapshot().map(drop)
        };
        let _rebuilding = lock(&self.snapshots.rebuilding);
        let Err(Error::Store(StoreError::StaleIndex(_))) = try_again() else {
            return self.open_snapshot().map(drop);
        };
        let rebuilt = trawline_ingest::rebuild_index(&*self.backends);
        // A publish that ends meanwhile makes the rebuild fail, and leaves a whole index.
        try_again().map_err(|error| rebuilt.map_or_else(Error::from, |()| error))
    }

    fn open_snapshot(&self) -> Result<Arc<Snapshot>, Error> {
        let snapshot = self.snapshots.acquire(self.store()?, self.index()?)?;
        snapshot.ok_or_else(|| self.nothing_stored())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
