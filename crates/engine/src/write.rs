//! The use cases that change what is stored. `trawline-ingest` carries them out.

use std::path::Path;

use trawline_corpus::site_cache;
use trawline_ingest::{
    Backend, CopyEvent, CopySummary, CrawlEvent, CrawlRequest, CrawlSummary, Executor,
    ExecutorFactory, IngestError, Outcomes, ReadPath, SiteRegistry, Watch,
};
use trawline_model::StoreError;
use trawline_search::SearchRequest;
use trawline_topic::Topic;

use crate::topics::PageTopics;
use crate::{Engine, Error, read_text};

impl Engine {
    /// Crawls or recrawls one source, and publishes the result unless it loses too much.
    pub fn crawl(
        &self,
        request: &CrawlRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<CrawlSummary, Error> {
        let requests = std::slice::from_ref(request);
        let outcome = self.crawl_together(requests, &mut |_, event| observe(event)).pop();
        Ok(outcome.unwrap_or(Err(IngestError::Stopped))?)
    }

    /// Crawls several sources, publishes them together, and gives the outcome of each. A cluster
    /// reads them all at once. `observe` is told which request each event is about.
    pub fn crawl_together(
        &self,
        requests: &[CrawlRequest],
        observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Outcomes {
        trawline_ingest::crawl(self, requests, observe)
    }

    /// A request like `template` for each stored site, or for the one that it names. Unfinished
    /// first crawls count; standard input, which can't be read again, does not.
    pub fn recrawls(&self, template: &CrawlRequest) -> Result<Vec<CrawlRequest>, Error> {
        self.store()?;
        let requests = SiteRegistry::read(&*self.backends)?.recrawls(template)?;
        requests.ok_or_else(|| self.nothing_stored())
    }

    /// Whether an earlier crawl of this source is published.
    pub fn has_source(&self, source: &str) -> bool {
        SiteRegistry::read(&*self.backends)
            .is_ok_and(|sites| sites.site_of_source(source).is_some())
    }

    /// Those of `requests` whose sites exist, published or not. Each fails if its site is removed
    /// before it runs, so that a scheduled crawl never brings one back.
    pub fn for_existing_sites(
        &self,
        requests: Vec<CrawlRequest>,
    ) -> Result<Vec<CrawlRequest>, Error> {
        let sites = SiteRegistry::read(&*self.backends)?;
        let existing = requests.into_iter().filter(|request| sites.has_site_for(request));
        Ok(existing.map(|request| CrawlRequest { existing_only: true, ..request }).collect())
    }

    /// Removes a site, with any unfinished crawl of it. Returns the number of its pages.
    pub fn remove(&self, name: &str) -> Result<u64, Error> {
        self.store()?;
        Ok(trawline_ingest::remove(self, name)?)
    }

    /// Copies all that is published here to `destination`, whose other sites stay. One with the
    /// name of a site here is replaced if `overwrites`, and otherwise nothing is copied.
    pub fn copy_to(
        &self,
        destination: &Self,
        overwrites: bool,
        observe: &mut dyn FnMut(CopyEvent<'_>),
    ) -> Result<CopySummary, Error> {
        self.published()?;
        Ok(trawline_ingest::copy(self.store()?, destination, overwrites, observe)?)
    }

    /// Watches those requests' sources that are folders or files. Changes to the data folder and to
    /// `own_files` do not count, and nor do those to files that a crawl would pass over.
    pub fn watch(&self, requests: &[CrawlRequest], own_files: &[&Path]) -> Result<Watch, Error> {
        let stored = self.published().and_then(|it| Ok(it.sites()?)).unwrap_or_default();
        Ok(Watch::start(requests, &stored, &[own_files, &[self.folder()]].concat())?)
    }
}

impl ExecutorFactory for Engine {
    fn executor(&self) -> Result<Box<dyn Executor + '_>, StoreError> {
        self.backends.executor()
    }
}

impl ReadPath for Engine {
    fn backend(&self) -> &dyn Backend {
        &*self.backends
    }

    fn top_pages(
        &self,
        query: &str,
        sites: Vec<String>,
        limit: usize,
    ) -> Result<Vec<String>, IngestError> {
        let mut request = SearchRequest { limit, ..SearchRequest::new(query) };
        request.filter.sites = sites;
        let hits = self.search(&request)?.hits.into_iter();
        Ok(hits.map(|hit| if hit.local { hit.id } else { hit.best.url }).collect())
    }

    fn delete_analyses(&self, site: &str) -> Result<(), IngestError> {
        let key_values = self.backends.store()?.key_values();
        site_cache::forget(key_values, site)?;
        Ok(PageTopics::forget(key_values, site)?)
    }

    fn delete_vectors(&self, site: &str) -> Result<(), IngestError> {
        Ok(self.forget_vectors(site)?)
    }

    fn open_latest(&self) {
        let _ = self.warm_up();
    }
}

/// Reads a file of relevance rules, and checks it. Returns its text, for
/// [`CrawlOptions::rules`](crate::CrawlOptions::rules).
pub fn read_relevance_rules(path: &Path) -> Result<String, Error> {
    let text = read_text(path)?;
    Topic::check_rules(&text)?;
    Ok(text)
}
