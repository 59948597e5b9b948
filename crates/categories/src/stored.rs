//! A stored site, probed through the same search that users get.

use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;
use trawline_classify::{Answer, Count, Database, Hit, Probe, Tree, estimate_pages};
use trawline_corpus::load;
use trawline_model::index::{Filter, IndexReader};
use trawline_model::{PageMetadata, PageRecord, Published, Site};
use trawline_search::{SearchRequest, Searcher, Synonyms};

use crate::CategoriesError;

/// One generation of a site, whatever is published meanwhile.
pub struct StoredSite<'a> {
    synonyms: &'a Synonyms,
    index: Arc<dyn IndexReader>,
    store: Box<dyn Published + 'a>,
    site: Site,
    /// The pages that were listed as hits, by id. One scan finds all their records.
    listed: HashMap<String, Option<PageRecord>>,
    is_scanned: bool,
}

/// The search for the pages of `sites` that hold every word of a probe.
fn request(probe: &Probe, sites: &[String]) -> SearchRequest {
    let filter = Filter { sites: sites.to_vec(), ..Filter::default() };
    SearchRequest { all: true, filter, ..SearchRequest::new(probe.query()) }
}

/// The numbers of those pages.
pub(crate) fn matching_pages(
    searcher: Searcher<'_>,
    probe: &Probe,
    sites: &[String],
) -> Result<Vec<usize>, CategoriesError> {
    let pages = searcher.matching_pages(&request(probe, sites))?;
    Ok(pages.into_iter().filter_map(|it| usize::try_from(it.0).ok()).collect())
}

impl<'a> StoredSite<'a> {
    /// The `site` of the generation that `index` and `store` hold.
    pub fn new(
        index: Arc<dyn IndexReader>,
        store: Box<dyn Published + 'a>,
        synonyms: &'a Synonyms,
        site: Site,
    ) -> Self {
        Self { synonyms, index, store, site, listed: HashMap::default(), is_scanned: false }
    }

    /// The number of its pages.
    #[must_use]
    pub fn pages(&self) -> u64 {
        self.site.pages
    }

    /// How many of its pages are in or below each category of a tree, by estimate.
    pub fn pages_by_category(&self, tree: &Tree) -> Result<Vec<u64>, CategoriesError> {
        let (searcher, sites) =
            (Searcher::new(&*self.index, self.synonyms), [self.site.spec.name.clone()]);
        estimate_pages(tree, |probe| matching_pages(searcher, probe, &sites))
    }

    /// The language of most of its best-ranked pages, if that is not English.
    pub fn foreign_language(&self) -> Result<Option<String>, CategoriesError> {
        const SAMPLE: usize = 100;
        let mut contents = Vec::new();
        self.store.pages(&mut |page| {
            contents.extend((page.site == self.site.spec.name).then_some(page.content));
            if contents.len() < SAMPLE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        let mut counts: HashMap<String, usize> = HashMap::default();
        for packed in self.store.metadata_of_all(&contents)? {
            *counts.entry(PageMetadata::unpack(&packed)?.language).or_default() += 1;
        }
        let most = counts.into_iter().find(|(_, count)| count * 2 > contents.len());
        Ok(most.map(|(code, _)| code).filter(|code| !matches!(code.as_str(), "" | "en")))
    }
}

impl Database for StoredSite<'_> {
    type Error = CategoriesError;

    fn ask(&mut self, probe: &Probe, top: usize) -> Result<Answer, CategoriesError> {
        let sites = std::slice::from_ref(&self.site.spec.name);
        let request = SearchRequest { limit: top.max(1), ..request(probe, sites) };
        let results = Searcher::new(&*self.index, self.synonyms).search(&request)?;
        let hits: Vec<Hit> =
            results.hits.into_iter().take(top).map(|hit| Hit { id: hit.id, text: None }).collect();
        self.listed.extend(hits.iter().map(|hit| (hit.id.clone(), None)));
        self.is_scanned = false;
        Ok(Answer { count: Count::exact(results.total as u64), hits })
    }

    fn text(&mut self, id: &str) -> Result<Result<String, String>, CategoriesError> {
        if !std::mem::replace(&mut self.is_scanned, true) {
            self.store.pages(&mut |page| {
                if let Some(slot) =
                    self.listed.get_mut(&page.id).filter(|_| page.site == self.site.spec.name)
                {
                    *slot = Some(page);
                }
                ControlFlow::Continue(())
            })?;
        }
        let Some(Some(record)) = self.listed.get(id) else {
            return Ok(Err("a crawl has just removed it; classify the site again".to_owned()));
        };
        let page = load(&*self.store, &self.site, record)?;
        Ok(Ok(format!("{}\n{}", record.title, page.body.text)))
    }
}
