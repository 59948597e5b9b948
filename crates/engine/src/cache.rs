//! Caching results that are slow to compute.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use trawline_model::Cache;
use xxhash_rust::xxh3::Xxh3Default;

use crate::Error;

/// What to do when a result that is slow to compute is not cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnMiss {
    /// Go on without it.
    Skip,
    /// Compute it, or wait for the thread that is computing it.
    Compute,
}

/// A key for use in memory only: `std::hash::Hash` may differ between platforms and compilers.
pub(crate) fn key(parts: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// Lookups in a [`Cache`] whose values may be computed on rayon's thread pool.
pub(crate) trait CacheExt<T> {
    /// The cached value, or else the result of `compute`, which concurrent callers share.
    fn get_or_compute(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error>;

    /// The cached value, which `on_miss` says whether to compute.
    fn look_up(
        &self,
        on_miss: OnMiss,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Option<Arc<T>>, Error>;
}

impl<T> CacheExt<T> for Cache<T> {
    fn get_or_compute(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        // A pool thread that waited for a computation which needs the pool could deadlock.
        if rayon::current_thread_index().is_some() {
            return self.get(&key).map_or_else(|| Ok(self.insert(&key, compute()?)), Ok);
        }
        self.get_or_insert_with(key, compute)
    }

    fn look_up(
        &self,
        on_miss: OnMiss,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Option<Arc<T>>, Error> {
        match on_miss {
            OnMiss::Skip => Ok(self.get(key)),
            OnMiss::Compute => self.get_or_compute(key, compute).map(Some),
        }
    }
}
