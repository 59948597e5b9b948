//! A persistent cache for what takes a pass over a whole site. Every process of a store shares it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use trawline_model::{KeyValueStore, Site, StoreError, stable_hash};

/// The fingerprint of what this `version` of some computation makes of a site. It differs between
/// any two states of the site.
#[must_use]
pub fn fingerprint(version: u32, site: &Site) -> u64 {
    // A crawl that goes on is published several times.
    let moment = site.notes.is_partial.then_some(site.crawled_at);
    stable_hash(&(
        version,
        &site.spec.name,
        site.crawl.0,
        site.notes.amended_by,
        site.pages,
        moment,
    ))
}

/// The cache entry for one result of one site.
pub struct CacheEntry<'a> {
    /// Where it is kept.
    pub key_values: &'a dyn KeyValueStore,
    /// The site's name.
    pub site: &'a str,
    /// The result's name.
    pub name: &'a str,
    /// A value that was saved with another fingerprint is stale.
    pub fingerprint: u64,
}

impl CacheEntry<'_> {
    /// The value, unless it is missing or stale.
    #[must_use]
    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = self.key_values.get(&kind(self.site), self.name).ok()??;
        postcard::from_bytes(bytes.strip_prefix(&self.fingerprint.to_le_bytes())?).ok()
    }

    /// The value, which `make` computes if it is missing or stale.
    pub fn get_or_make<T: Serialize + DeserializeOwned, E>(
        &self,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let value = make()?;
        if let Ok(bytes) = postcard::to_extend(&value, self.fingerprint.to_le_bytes().to_vec()) {
            // With a read-only store, the value is simply computed again next time.
            let _ = self.key_values.put(&kind(self.site), self.name, &bytes);
        }
        Ok(value)
    }
}

/// Deletes all that is cached of a site.
pub fn forget(key_values: &dyn KeyValueStore, site: &str) -> Result<(), StoreError> {
    // Clearing a key-value store that has never been used would create its file.
    if key_values.list(&kind(site))?.is_empty() { Ok(()) } else { key_values.clear(&kind(site)) }
}

fn kind(site: &str) -> String {
    format!("insights/{:016x}", stable_hash(site))
}
