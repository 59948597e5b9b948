//! The in-memory cache that index readers and the engine use.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::quality::RandomState;
use quick_cache::sync::DefaultLifecycle;
use quick_cache::{OptionsBuilder, Weighter};

/// The approximate bytes that the cache itself spends on an entry.
const ENTRY_BYTES: usize = 96;
/// `quick_cache` merges shards that would have fewer entries than this.
const ENTRIES_PER_SHARD: usize = 32;

/// A value that can be cached within a memory budget.
pub trait HeapSize {
    /// The bytes that it holds on the heap.
    fn heap_size(&self) -> usize;
}

/// A bounded cache that threads share. It evicts the least used values, and only on an insert.
///
/// Keys are kept as a randomly seeded 64-bit hash, so they may borrow and a lookup never allocates.
pub struct Cache<T> {
    hasher: RandomState,
    entries: quick_cache::sync::Cache<u64, Arc<T>, Weight<T>, RandomState>,
}

struct Weight<T>(fn(&T) -> usize);

impl<T> Clone for Weight<T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<T> Weighter<u64, Arc<T>> for Weight<T> {
    fn weight(&self, _: &u64, value: &Arc<T>) -> u64 {
        self.0(value) as u64
    }
}

impl<T: HeapSize> Cache<T> {
    /// A cache of at most `megabytes`. More `shards` mean less lock contention, but a value that
    /// is larger than one shard's share of the budget is not kept.
    #[must_use]
    pub fn new(megabytes: u64, shards: usize) -> Self {
        let mut options = OptionsBuilder::new();
        options.weight_capacity(megabytes << 20).shards(shards);
        options.estimated_items_capacity(shards * ENTRIES_PER_SHARD);
        Self::with_options(&options, Self::bytes_of)
    }

    /// A cache of at most `megabytes`, for values that are inserted in batches ahead of their
    /// first use. Half of it is kept for such values.
    #[must_use]
    pub fn for_prefetching(megabytes: u64) -> Self {
        let mut options = OptionsBuilder::new();
        options.weight_capacity(megabytes << 20).estimated_items_capacity(1 << 12).shards(1);
        Self::with_options(options.hot_allocation(0.5), Self::bytes_of)
    }

    fn bytes_of(value: &T) -> usize {
        ENTRY_BYTES + size_of::<T>() + value.heap_size()
    }
}

impl<T> Cache<T> {
    /// A cache of at most `entries` values, whatever their size. It needs room for two or more.
    #[must_use]
    pub fn with_entries(entries: usize) -> Self {
        let mut options = OptionsBuilder::new();
        options.weight_capacity(entries as u64).estimated_items_capacity(entries).shards(1);
        // By default only 3% of the room is for values not yet used twice, too little in a small cache.
        Self::with_options(options.hot_allocation(0.5), |_| 1)
    }

    fn with_options(options: &OptionsBuilder, weight: fn(&T) -> usize) -> Self {
        let options = options.build().expect("both constructors set the capacity");
        let (hasher, lifecycle) = (RandomState::default(), DefaultLifecycle::default());
        let entries = quick_cache::sync::Cache::with_options(
            options,
            Weight(weight),
            hasher.clone(),
            lifecycle,
        );
        Self { hasher, entries }
    }

    /// The value for `key`, if it is there. This never waits for a value that is being computed.
    pub fn get(&self, key: impl Hash) -> Option<Arc<T>> {
        self.entries.get(&self.hasher.hash_one(key))
    }

    /// Adds or replaces the value for `key`, and returns it.
    pub fn insert(&self, key: impl Hash, value: T) -> Arc<T> {
        let value = Arc::new(value);
        self.entries.insert(self.hasher.hash_one(key), Arc::clone(&value));
        value
    }

    /// The value for `key`. If several threads miss at once, one computes it and the others wait.
    ///
    /// # Errors
    /// The error of `compute`, which is not cached.
    pub fn get_or_insert_with<E>(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        self.entries.get_or_insert_with(&self.hasher.hash_one(key), || compute().map(Arc::new))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::Cache;

    #[test]
    fn threads_that_miss_together_compute_the_value_once() {
        let (cache, runs) = (Cache::<u32>::with_entries(2), AtomicU32::new(0));
        let compute = || {
            assert_eq!(cache.get(1), None, "a lookup does not wait for the computation");
            Ok::<_, ()>(runs.fetch_add(1, Ordering::Relaxed))
        };
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(*cache.get_or_insert_with(1, compute).unwrap(), 0));
            }
        });
        assert_eq!(runs.into_inner(), 1);
    }

    #[test]
    fn neither_a_miss_nor_a_failure_evicts_anything() {
        let cache = Cache::with_entries(4);
        for key in 0..4 {
            cache.insert(key, key);
        }
        for key in 4..100 {
            assert_eq!(
                (cache.get(key), cache.get_or_insert_with(key, || Err(()))),
                (None, Err(()))
            );
        }
        assert!((0..4).all(|key| cache.get(key).is_some_and(|value| *value == key)));
    }

    #[test]
    fn a_full_cache_keeps_its_newest_values_and_stays_within_its_bound() {
        let cache = Cache::with_entries(4);
        for key in 0..100 {
            cache.insert(key, ());
        }
        assert!(cache.get(98).is_some() && cache.get(99).is_some());
        assert_eq!((0..100).filter_map(|key| cache.get(key)).count(), 4);
    }
}
