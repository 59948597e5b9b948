//! Removing a site, and all that was worked out from it.

use trawline_corpus::site_cache;
use trawline_model::StoreError;

use crate::publish::{Change, publish};
use crate::topics::PageTopics;
use crate::{Engine, Error};

impl Engine {
    /// Removes a site, with any unfinished crawl of it. Returns the number of its pages.
    pub fn remove(&self, name: &str) -> Result<u64, Error> {
        let store = self.store()?;
        let mut writer = store.write()?;
        let Some(site) = writer.sites()?.into_iter().find(|site| site.spec.name == name) else {
            let staged = writer.staged()?.into_iter().find(|staged| staged.spec.name == name);
            writer.discard(staged.ok_or_else(|| Error::UnknownSite(name.to_owned()))?.crawl)?;
            return Ok(0);
        };
        publish(&mut *writer, &self.backends, Change::Remove(name))?;
        drop(writer);
        let cleanups = [
            site_cache::forget(store.key_values(), name).map_err(Error::from),
            PageTopics::forget(store.key_values(), name).map_err(Error::from),
            self.forget_vectors(name),
        ];
        // A damaged file has to be replaced as a whole, and does not keep a site from being removed.
        for cleanup in cleanups {
            if !matches!(cleanup, Err(Error::Store(StoreError::DamagedFile { .. }))) {
                cleanup?;
            }
        }
        Ok(site.pages)
    }
}
