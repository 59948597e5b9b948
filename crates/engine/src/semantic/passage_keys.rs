//! The keys of each site's passages. They are kept from one generation to the next, so that after a
//! publish only the pages that changed are read.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use trawline_model::index::{IndexReader, SectionAddress};
use trawline_model::{StoreError, TextKey};
use trawline_search::semantic::each_passage;

/// The passages of a page, each with the number of its section within the page.
type OfPage = Vec<(usize, TextKey)>;

/// By the name of a site, and then by the fingerprint of a page.
#[derive(Default)]
pub(super) struct PassageKeys(Mutex<HashMap<String, HashMap<u64, OfPage>>>);

impl PassageKeys {
    /// Every passage of a site, page by page.
    pub fn of(
        &self,
        index: &dyn IndexReader,
        site: &str,
    ) -> Result<Vec<(SectionAddress, TextKey)>, StoreError> {
        let mut sites = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut before = sites.remove(site).unwrap_or_default();
        sites.retain(|name, _| index.sites().contains(name));

        let sections = index.sections(site)?;
        let pages = || sections.chunk_by(|a, b| a.page == b.page);
        let fingerprint = |page: &[SectionAddress]| index.fingerprint(page[0].page);
        let known: Vec<_> = pages().map(|page| before.remove(&fingerprint(page)?)).collect();
        let unknown = pages().zip(&known).filter(|(_, keys)| keys.is_none());
        let unknown: Vec<_> = unknown.flat_map(|(page, _)| page).copied().collect();
        let mut read = Vec::with_capacity(unknown.len());
        each_passage(index, &unknown, |_, passages| {
            read.push(passages.iter().map(|text| TextKey::of(text)).collect::<Vec<_>>());
            Ok::<_, StoreError>(())
        })?;

        let (mut read, mut all, mut now) = (read.into_iter(), Vec::new(), HashMap::default());
        for (page, keys) in pages().zip(known) {
            let keys = keys.unwrap_or_else(|| {
                let sections = read.by_ref().take(page.len()).enumerate();
                sections.flat_map(|(at, keys)| keys.into_iter().map(move |key| (at, key))).collect()
            });
            all.extend(keys.iter().filter_map(|&(at, key)| Some((*page.get(at)?, key))));
            now.extend(fingerprint(page).map(|it| (it, keys)));
        }
        sites.insert(site.to_owned(), now);
        Ok(all)
    }
}
