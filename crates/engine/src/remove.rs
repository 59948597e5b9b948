//! Removing a site, and all that was worked out from it.

use trawline_corpus::site_cache;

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
        site_cache::forget(store.key_values(), name)?;
        self.forget_vectors(name)?;
        PageTopics::forget(store.key_values(), name)?;
        Ok(site.pages)
    }
}
