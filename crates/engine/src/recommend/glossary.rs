//! Gathering the glossary of the stored sites, and keeping it until they change.

use std::sync::Arc;

use rayon::prelude::*;
use trawline_corpus::site_cache::{CacheEntry, fingerprint};
use trawline_corpus::{each_page, load, page_records, restore};
use trawline_crawl::GlobList;
use trawline_model::{Cache, KeyValueStore, Page, Published, Site};
use trawline_phrases::{Corpus, Options};
use trawline_search::Glossary;
use trawline_text::Language;

use super::RecommendRequest;
use crate::cache::{CacheExt, key};
use crate::{Engine, Error, OnMiss};

/// Raised whenever the same pages would give another glossary.
const VERSION: u32 = 2;

/// The pages that are in memory at once.
const PAGES_AT_ONCE: usize = 64;

/// Keyphrases are taken from the best ranked pages, up to this many words.
const KEYPHRASE_WORDS: usize = 2_000_000;
/// A site has a keyphrase for this many of its words.
const WORDS_PER_KEYPHRASE: usize = 400;
const LEAST_KEYPHRASES: usize = 50;

/// The glossaries that were last used, one for each choice of sites.
pub(crate) type Glossaries = Cache<Glossary>;

/// The glossaries of some sites as one.
fn of_sites(
    store: &dyn Published,
    key_values: &dyn KeyValueStore,
    sites: &[Site],
) -> Result<Glossary, Error> {
    let mut glossary = Glossary::default();
    for site in sites {
        let fingerprint = fingerprint(VERSION, site);
        let kept = CacheEntry { key_values, site: &site.spec.name, name: "glossary", fingerprint };
        glossary.merge(kept.get_or_make(|| gather(store, site))?);
    }
    Ok(glossary)
}

fn gather(store: &dyn Published, site: &Site) -> Result<Glossary, Error> {
    let records = page_records(store, Some(&site.spec.name))?;
    let mut glossary = Glossary::default();
    let (mut corpus, mut language) = (Corpus::new(Options::default()), None);
    for records in records.chunks(PAGES_AT_ONCE) {
        let packed = store.contents(&records.iter().map(|it| it.content).collect::<Vec<_>>())?;
        let pages = packed.par_iter().map(|packed| restore(packed, site));
        let pages: Vec<Page> = pages.collect::<Result<_, _>>()?;
        let of_page = |page| {
            let mut glossary = Glossary::default();
            glossary.add_page(page);
            glossary
        };
        for of_page in pages.par_iter().map(of_page).collect::<Vec<_>>() {
            glossary.merge(of_page);
        }
        if corpus.words() < KEYPHRASE_WORDS {
            corpus.add_pages(&pages);
        }
        language =
            language.or(pages.first().map(|page| Language::from_code(&page.metadata.language)));
    }
    let language = language.unwrap_or(Language::from_code(""));
    for phrase in corpus.top(LEAST_KEYPHRASES + corpus.words() / WORDS_PER_KEYPHRASE) {
        glossary.add_keyphrase(&phrase.text, language);
    }
    Ok(glossary)
}

impl Engine {
    /// The glossary of the sites that a request may recommend from, and of the pages it names.
    pub(crate) fn glossary(&self, request: &RecommendRequest) -> Result<Arc<Glossary>, Error> {
        Ok(self.glossary_within(request, OnMiss::Compute)?.unwrap_or_default())
    }

    /// The same; but with [`OnMiss::Skip`], only if it is in memory.
    pub(crate) fn glossary_within(
        &self,
        request: &RecommendRequest,
        on_miss: OnMiss,
    ) -> Result<Option<Arc<Glossary>>, Error> {
        let store = self.published()?;
        let (all, chosen) = (store.sites()?, &request.filter.sites);
        let is_chosen = |site: &&Site| chosen.is_empty() || chosen.contains(&site.spec.name);
        let sites: Vec<Site> = all.iter().filter(is_chosen).cloned().collect();
        let key = key(sites.iter().map(|site| fingerprint(VERSION, site)).collect::<Vec<_>>());
        let merge = || of_sites(&*store, self.store()?.key_values(), &sites);
        let Some(mut glossary) = self.glossaries.look_up(on_miss, key, merge)? else {
            return Ok(None);
        };
        for glob in &request.keywords_from {
            let globs = GlobList::new("--keywords-from", std::slice::from_ref(glob))?;
            let mut is_used = false;
            for site in &all {
                each_page(&*store, Some(&site.spec.name), usize::MAX, |record| {
                    if globs.matching(&record.id).is_some() {
                        is_used = true;
                        Arc::make_mut(&mut glossary).add_list(&load(&*store, site, &record)?);
                    }
                    Ok::<_, Error>(())
                })??;
            }
            if !is_used {
                return Err(Error::NoKeywordPages(glob.clone()));
            }
        }
        Ok(Some(glossary))
    }
}
