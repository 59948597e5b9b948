//! The key-value store, for what is kept besides pages: named byte strings and counters.
#![expect(clippy::missing_errors_doc, reason = "every method fails only if its back end does")]

use crate::StoreError;

/// Byte strings and counters, each under a kind and a name: uploads, say, or counts of searches.
///
/// They belong to no generation and need no write lock, so they neither wait for a crawl nor hold
/// one up. Each call is atomic, and every process that opens the store sees it. Kinds and names are
/// at most a kilobyte long, hold no NUL, and are ordered by their bytes.
pub trait KeyValueStore {
    /// Saves bytes, in place of any of that kind and name.
    fn put(&self, kind: &str, name: &str, bytes: &[u8]) -> Result<(), StoreError>;

    /// The bytes of that kind and name.
    fn get(&self, kind: &str, name: &str) -> Result<Option<Vec<u8>>, StoreError>;

    /// The kinds that have any byte string or counter, in order.
    fn kinds(&self) -> Result<Vec<String>, StoreError>;

    /// The names of a kind's byte strings, in order.
    fn list(&self, kind: &str) -> Result<Vec<String>, StoreError>;

    /// Deletes the bytes of that kind and name, if there are any.
    fn delete(&self, kind: &str, name: &str) -> Result<(), StoreError>;

    /// Adds to counters of a kind, which start at zero. A name may come more than once.
    fn add(&self, kind: &str, amounts: &[(&str, u32)]) -> Result<(), StoreError>;

    /// The `count` highest counters of a kind, highest first and then by name.
    fn top(&self, kind: &str, count: u32) -> Result<Vec<(String, u64)>, StoreError>;

    /// Deletes all counters of a kind but the `keep` that [`KeyValueStore::top`] gives.
    fn trim(&self, kind: &str, keep: u32) -> Result<(), StoreError>;

    /// Deletes every byte string and counter of a kind.
    fn clear(&self, kind: &str) -> Result<(), StoreError>;
}
