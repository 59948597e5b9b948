//! The URL-seen cache, which spares the store a look-up for most of a site's links.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use xxhash_rust::xxh3::xxh3_128;

const SLOTS: usize = 1 << 18;
/// The low bits of a slot hold the rank, the others a fingerprint of the URL.
const RANK: u64 = 0xffff;

/// A fixed table, in which a new URL replaces an old one. A miss only costs a look in the store.
///
/// Each URL has a rank, and counts as new if its rank is lower than any before.
pub(crate) struct SeenUrls(Box<[AtomicU64]>);

impl SeenUrls {
    /// The rank of a refusal, which any accepted frontier entry improves on.
    pub const REFUSED: u16 = u16::MAX;

    pub fn new() -> Self {
        Self((0..SLOTS).map(|_| AtomicU64::new(0)).collect())
    }

    pub fn has(&self, url: &str, rank: u16) -> bool {
        let (slot, fingerprint) = self.slot(url);
        let held = slot.load(Relaxed);
        held & !RANK == fingerprint && held & RANK <= u64::from(rank)
    }

    /// Returns whether the URL is new, or has a lower rank than before.
    pub fn insert(&self, url: &str, rank: u16) -> bool {
        let is_new = !self.has(url, rank);
        if is_new {
            let (slot, fingerprint) = self.slot(url);
            slot.store(fingerprint | u64::from(rank), Relaxed);
        }
        is_new
    }

    #[expect(clippy::cast_possible_truncation, reason = "the hash is split into two parts")]
    fn slot(&self, url: &str) -> (&AtomicU64, u64) {
        let hash = xxh3_128(url.as_bytes());
        (&self.0[(hash >> 64) as usize % SLOTS], hash as u64 & !RANK)
    }
}
