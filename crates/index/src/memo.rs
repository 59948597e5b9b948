//! What a reader has worked out about a word, kept within a budget for the searches that follow.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::quality::RandomState;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

/// What the cache itself spends on an entry, about.
const ENTRY_BYTES: usize = 96;
/// The cache makes no more shards than leave this many entries to each.
const ENTRIES_TO_A_SHARD: usize = 32;

/// A value that knows what it costs to keep.
pub(crate) trait Footprint {
    /// The bytes that it holds on the heap.
    fn bytes(&self) -> usize;
}

/// Values by a hash of what they were made from. Those that are least used make way for new ones.
pub(crate) struct Memo<T> {
    hasher: RandomState,
    cache: Cache<u64, Arc<T>, ByFootprint>,
}

#[derive(Clone)]
struct ByFootprint;

impl<T: Footprint> Weighter<u64, Arc<T>> for ByFootprint {
    fn weight(&self, _: &u64, value: &Arc<T>) -> u64 {
        (ENTRY_BYTES + size_of::<T>() + value.bytes()) as u64
    }
}

impl<T: Footprint> Memo<T> {
    /// Threads contend less with more `shards`, but a value must fit its shard's share to be kept.
    pub(crate) fn new(megabytes: u64, shards: usize) -> Self {
        let cache = Cache::with_weighter(shards * ENTRIES_TO_A_SHARD, megabytes << 20, ByFootprint);
        Self { hasher: RandomState::default(), cache }
    }

    pub(crate) fn get(&self, key: impl Hash) -> Option<Arc<T>> {
        self.cache.get(&self.hasher.hash_one(key))
    }

    pub(crate) fn insert(&self, key: impl Hash, value: T) {
        self.cache.insert(self.hasher.hash_one(key), Arc::new(value));
    }

    /// The value for `key`. Of the threads that lack it at once, only one makes it.
    pub(crate) fn get_or_make<E>(
        &self,
        key: impl Hash,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        self.cache.get_or_insert_with(&self.hasher.hash_one(key), || make().map(Arc::new))
    }
}
