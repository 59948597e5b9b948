//! Gathering the glossary of the stored sites, and keeping it until they change.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use trawline_crawl::GlobList;
use trawline_model::{Page, Published, Site};
use trawline_phrases::{Corpus, Options};
use trawline_search::Glossary;
use trawline_text::Language;
use xxhash_rust::xxh3::xxh3_64;

use super::RecommendRequest;
use crate::document::load;
use crate::listing::each_page;
use crate::memo::{Memo, key, stamp};
use crate::{Engine, Error, Patience};

/// Raised whenever the same pages would give another glossary.
const VERSION: u32 = 1;

/// The pages that are in memory at once.
const PAGES_AT_ONCE: usize = 64;

/// Keyphrases are taken from the best ranked pages, up to this many words.
const KEYPHRASE_WORDS: usize = 2_000_000;
/// A site has a keyphrase for this many of its words.
const WORDS_PER_KEYPHRASE: usize = 400;
const LEAST_KEYPHRASES: usize = 50;

/// The most glossaries in memory, one for each choice of sites.
const MAX_KEPT: usize = 8;

/// The glossaries that were last used, and the folder that keeps each site's between runs.
pub(crate) struct Glossaries {
    /// None in a cluster, whose processes keep nothing on disk.
    folder: Option<PathBuf>,
    kept: Memo<Glossary, MAX_KEPT>,
}

impl Glossaries {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, kept: Memo::default() }
    }

    fn of_sites(&self, store: &dyn Published, sites: &[Site]) -> Result<Glossary, Error> {
        let mut glossary = Glossary::default();
        for site in sites {
            glossary.merge(self.of_site(store, site)?);
        }
        Ok(glossary)
    }

    fn of_site(&self, store: &dyn Published, site: &Site) -> Result<Glossary, Error> {
        let Some(path) = self.path(&site.spec.name) else { return gather(store, site) };
        let saved = std::fs::read(&path).ok().and_then(|bytes| {
            postcard::from_bytes(bytes.strip_prefix(&stamp(VERSION, site).to_le_bytes())?).ok()
        });
        if let Some(glossary) = saved {
            return Ok(glossary);
        }
        let glossary = gather(store, site)?;
        // A data folder that can only be read costs time, and nothing else.
        let _ = save(&path, stamp(VERSION, site), &glossary);
        Ok(glossary)
    }

    /// Deletes what is kept of a site that is removed.
    pub fn forget(&self, site: &str) {
        let _ = self.path(site).map(std::fs::remove_file);
    }

    fn path(&self, site: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{:016x}", xxh3_64(site.as_bytes()))))
    }
}

fn save(path: &Path, stamp: u64, glossary: &Glossary) -> std::io::Result<()> {
    let bytes = postcard::to_extend(glossary, stamp.to_le_bytes().to_vec());
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&bytes.map_err(std::io::Error::other)?)?;
    Ok(draft.persist(path).map(drop)?)
}

fn gather(store: &dyn Published, site: &Site) -> Result<Glossary, Error> {
    let mut records = Vec::new();
    each_page(store, Some(&site.spec.name), usize::MAX, |record| {
        records.push(record);
        Ok::<_, Error>(())
    })?;
    let mut glossary = Glossary::default();
    let (mut corpus, mut language) = (Corpus::new(Options::default()), None);
    for records in records.chunks(PAGES_AT_ONCE) {
        let pages = records.iter().map(|record| load(store, site, record));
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
            language.or(pages.first().map(|page| Language::from_code(&page.outline.language)));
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
        Ok(self.glossary_within(request, Patience::Wait)?.unwrap_or_default())
    }

    /// The same; but without patience, only if it is in memory.
    pub(crate) fn glossary_within(
        &self,
        request: &RecommendRequest,
        patience: Patience,
    ) -> Result<Option<Arc<Glossary>>, Error> {
        let store = self.published()?;
        let (all, chosen) = (store.sites()?, &request.filter.sites);
        let is_chosen = |site: &&Site| chosen.is_empty() || chosen.contains(&site.spec.name);
        let sites: Vec<Site> = all.iter().filter(is_chosen).cloned().collect();
        let key = key(sites.iter().map(|site| stamp(VERSION, site)).collect::<Vec<_>>());
        let merge = || self.glossaries.of_sites(&*store, &sites);
        let Some(mut glossary) = self.glossaries.kept.within(patience, key, merge)? else {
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
                })?;
            }
            if !is_used {
                return Err(Error::NoKeywordPages(glob.clone()));
            }
        }
        Ok(Some(glossary))
    }
}
