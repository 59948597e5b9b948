//! Crawling a source: stage, crawl, reconcile with what is published, publish.
//!
//! `turns` is the whole way. `known` finds the site that a `request` stands for, a `run`
//! stages and reads it, and `reconcile` lays what it found over what is published, guarding against
//! an `outage` or a `loss`. In a cluster, a `campaign` takes the same steps for many sites at once.

mod campaign;
mod early;
mod focus;
mod known;
mod loss;
mod merge;
mod outage;
mod reconcile;
mod request;
mod run;
mod summary;
mod turns;

use std::iter::repeat_with;

use trawline_crawl::{Progress, Source};
use trawline_model::Store;

pub(crate) use focus::topic_of;
pub use focus::{PageRelevance, read_relevance_rules};
pub use loss::Loss;
pub(crate) use request::is_same_source;
pub use request::{CrawlRequest, Tuning, is_site_name};
pub(crate) use summary::is_reported;
pub use summary::{CrawlSummary, Reason};

use crate::{Engine, Error, Unread};
use campaign::Campaign;
use known::Known;

/// What became of each of several requests. An error that ends them all is the outcome of the
/// first that it met, and the rest count as stopped.
pub type Outcomes = Vec<Result<CrawlSummary, Error>>;

/// The outcomes of requests that one error has ended.
pub(crate) fn all_failed(error: Error, requests: &[CrawlRequest]) -> Outcomes {
    let errors = std::iter::once(error).chain(repeat_with(|| Error::Stopped));
    errors.map(Err).take(requests.len()).collect()
}

type Observer<'a> = &'a mut dyn FnMut(CrawlEvent<'_>);

/// What a crawl reports while it runs.
#[derive(Clone, Copy, Debug)]
pub enum CrawlEvent<'a> {
    /// The crawl of a site begins, or carries on where an earlier run stopped.
    Started {
        /// The site's name.
        site: &'a str,
        /// Whether it carries on.
        resumed: bool,
    },
    /// Pages have been read.
    Progress(Progress<'a>),
    /// The pages so far are being ranked and indexed.
    Publishing,
    /// They can be searched.
    Published,
    /// One page could not be read, and the crawl goes on.
    Failed(&'a Unread),
    /// A server of the cluster is down, or another process is publishing. The crawl will go on.
    Waiting(&'a Error),
}

impl Engine {
    /// Crawls or recrawls one source, and publishes the result unless it loses too much.
    pub fn crawl(
        &self,
        request: &CrawlRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<CrawlSummary, Error> {
        Source::parse(&request.source)?;
        let requests = std::slice::from_ref(request);
        let outcome = self.crawl_together(requests, &mut |_, event| observe(event)).pop();
        outcome.unwrap_or(Err(Error::Stopped))
    }

    /// Crawls several sources, publishes them together, and gives the outcome of each. A cluster
    /// reads them all at once. `observe` is told which request each event is about.
    pub fn crawl_together(
        &self,
        requests: &[CrawlRequest],
        observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Outcomes {
        let Some(cluster) = self.backends.as_cluster() else {
            return turns::crawl(self, requests, observe);
        };
        // A server that has never answered is not waited for, as its address may be wrong.
        match cluster.index().and_then(|index| Ok((cluster.store()?, index))) {
            Ok((store, index)) => Campaign::run(self, store, index, requests, observe),
            Err(error) => all_failed(error.into(), requests),
        }
    }

    /// A request like `template` for each stored site, or for the one that it names. Unfinished
    /// first crawls count; standard input, which can't be read again, does not.
    pub fn recrawls(&self, template: &CrawlRequest) -> Result<Vec<CrawlRequest>, Error> {
        let known = if let Some(cluster) = self.backends.as_cluster() {
            // Another process may hold the write lock, which the crawls will wait for.
            let store = cluster.store()?;
            Known { staged: store.staged()?, sites: store.read()?.sites()? }
        } else {
            Known::load(&*self.store()?.write()?)?
        };
        known.recrawls(template)?.ok_or_else(|| self.nothing_stored())
    }

    /// Whether an earlier crawl of this source is published.
    pub fn has_source(&self, source: &str) -> bool {
        let (source, sites) = (Source::parse(source), self.sites().unwrap_or_default());
        source.is_ok_and(|source| {
            sites.iter().any(|site| is_same_source(&site.source, &source.canonical()))
        })
    }
}
