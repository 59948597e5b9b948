//! What takes a pass over a whole site, kept on the store's shelf, where every process finds it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use trawline_model::{KeyValueStore, Site, StoreError};

use crate::Error;
use crate::cache::key;

/// The key of what this `version` of some work makes of a site. It differs between any two states
/// of the site.
pub(crate) fn fingerprint(version: u32, site: &Site) -> u64 {
    key((version, &site.spec.name, site.crawl.0, site.pages, site.crawled_at))
}

/// The place of one result of one site. What stands there counts only under the same stamp.
pub(crate) struct Shelved<'a> {
    pub key_values: &'a dyn KeyValueStore,
    pub site: &'a str,
    pub name: &'a str,
    pub fingerprint: u64,
}

impl Shelved<'_> {
    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = self.key_values.get(&kind(self.site), self.name).ok()??;
        postcard::from_bytes(bytes.strip_prefix(&self.fingerprint.to_le_bytes())?).ok()
    }

    /// The result, which `make` works out if it is not there.
    pub fn get_or_make<T: Serialize + DeserializeOwned>(
        &self,
        make: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let value = make()?;
        if let Ok(bytes) = postcard::to_extend(&value, self.fingerprint.to_le_bytes().to_vec()) {
            // A store that can only be read costs time, and nothing else.
            let _ = self.key_values.put(&kind(self.site), self.name, &bytes);
        }
        Ok(value)
    }
}

/// Deletes all that is kept of a site.
pub(crate) fn forget(key_values: &dyn KeyValueStore, site: &str) -> Result<(), StoreError> {
    // To clear a shelf that has never been used would make its file.
    if key_values.list(&kind(site))?.is_empty() { Ok(()) } else { key_values.clear(&kind(site)) }
}

fn kind(site: &str) -> String {
    format!("insights/{:016x}", key(site))
}
