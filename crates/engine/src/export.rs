//! Exporting the stored pages.

use trawline_corpus::{each_page, load};

use crate::locate::chosen_sites;
use crate::{Document, Engine, Error};

impl Engine {
    /// Passes on every page of one site or all, highest PageRank first within each site.
    pub fn export<E: From<Error>>(
        &self,
        site: Option<&str>,
        mut each: impl FnMut(Document) -> Result<(), E>,
    ) -> Result<(), E> {
        let store = self.published()?;
        for site in chosen_sites(&*store, site)? {
            each_page(&*store, Some(&site.spec.name), usize::MAX, |record| {
                let page = load(&*store, &site, &record).map_err(Error::from)?;
                each(Document::new(record, &page, &page.body.sections(), None))
            })
            .map_err(Error::from)??;
        }
        Ok(())
    }
}
