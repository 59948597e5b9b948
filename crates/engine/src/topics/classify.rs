//! Classifying a stored site or a remote database.

use std::path::{Path, PathBuf};

use serde::Serialize;
use trawline_categories::StoredSite;
use trawline_classify::remote::{self, Remote, RemoteOptions};
use trawline_classify::summary::{TOP, summarise};
use trawline_classify::{
    Answer, Classification, Database, Probe, Thresholds, Tree, classify, classify_pages,
};

use super::PageTopics;
use crate::locate::named_site;
use crate::{CrawlOptions, CrawlRequest, Engine, Error, is_web_address};

/// The most pages that are crawled to classify a URL.
const SAMPLE_PAGES: u64 = 200;

/// What to classify, and how.
#[derive(Clone, Debug)]
pub struct ClassifyRequest {
    /// A stored site's name, a URL or path that is crawled and not kept, `kind:URL`, or a connector's `FILE.toml`.
    pub target: String,
    /// A folder of probe files, in place of the general tree.
    pub probes: Option<PathBuf>,
    /// What a category must reach.
    pub thresholds: Thresholds,
    /// The folder to write content summaries into.
    pub summary: Option<PathBuf>,
    /// How a remote database is probed.
    pub remote: RemoteOptions,
    /// Whether a remote database's answers stay cached after a complete run.
    pub keep_cache: bool,
}

/// What happens during a classification.
#[derive(Clone, Copy, Debug)]
pub enum ClassifyEvent<'a> {
    /// This probe is being asked.
    Asking(&'a str),
    /// A document is being read for the summaries.
    Reading,
    /// The operator should know this.
    Warning(&'a str),
}

/// Where a database belongs, and what it took to find out.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Classified {
    /// The site's name, or the remote database's host and collection.
    pub database: String,
    /// Its categories, and the figures behind them.
    #[serde(flatten)]
    pub classification: Classification,
    /// What a category had to reach.
    pub thresholds: Thresholds,
    /// The number of probes that were sent.
    pub queries: usize,
    /// The number of further probes, which the cache of an earlier run answered.
    pub cached: usize,
    /// The summaries that were written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub summaries: Vec<SummaryFile>,
}

/// The content summary of one visited category.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct SummaryFile {
    /// The category's path.
    pub path: String,
    /// Where it was written.
    pub file: String,
    /// The number of documents in its sample.
    pub documents: usize,
    /// The number of its words.
    pub words: usize,
}

impl Engine {
    /// Places a database in a topic tree. A stored site's pages get their categories from that
    /// tree from then on.
    pub fn classify(
        &self,
        request: &ClassifyRequest,
        on: &mut dyn FnMut(ClassifyEvent<'_>),
    ) -> Result<Classified, Error> {
        let ClassifyRequest { target, probes, thresholds, summary, .. } = request;
        let tree = probes.as_deref().map_or_else(|| Ok(Tree::general()), Tree::load)?;
        tree.warnings().iter().for_each(|warning| on(ClassifyEvent::Warning(warning)));
        let (thresholds, summary) = (*thresholds, summary.as_deref());
        let job = Job { tree: &tree, thresholds, summary };

        let is_stored =
            || self.sites().is_ok_and(|sites| sites.iter().any(|it| it.name == *target));
        let is_source =
            is_web_address(target) || (!remote::is_remote(target) && Path::new(target).exists());
        if is_source && !is_stored() {
            request.remote.refuse_unused("a crawl", false, false)?;
            let RemoteOptions { fetching, credentials, .. } = request.remote.clone();
            let max_pages = is_web_address(target).then_some(SAMPLE_PAGES);
            let crawl = CrawlRequest { credentials, ..CrawlRequest::new(target) }
                .tuned(move |options| *options = CrawlOptions { max_pages, ..fetching.clone() });
            on(ClassifyEvent::Reading);
            return Self::with_temporary_crawl(&crawl, &mut |_| {}, |crawled| {
                let name = crawled.sites()?.pop().map(|site| site.name).unwrap_or_default();
                job.run_on_site(&name, crawled.stored_site(&name)?, on)
            });
        }
        if !remote::is_remote(target) || is_stored() {
            let site = self.stored_site(target)?;
            request.remote.refuse_unused("a stored site", false, false)?;
            let classified = job.run_on_site(target, site, on)?;
            let (trees, own_tree) = (self.store()?.key_values(), probes.is_some().then_some(&tree));
            if let Err(error) = PageTopics::remember(trees, target, own_tree) {
                on(ClassifyEvent::Warning(&format!("its pages keep their categories: {error}")));
            }
            return Ok(classified);
        }
        let mut remote = Remote::open(target, &request.remote, &self.subfolder("probing")?)?;
        let name = remote.name().to_owned();
        let classified = job.run(&name, &mut remote, None, on)?;
        let cached = remote.cached();
        if !request.keep_cache {
            remote.discard_cache()?;
        }
        Ok(Classified { queries: classified.queries - cached, cached, ..classified })
    }

    /// Places a stored site in the tree that it was last classified in, or else the general one.
    /// Nothing is written, and nothing fetched.
    pub fn classify_site(&self, site: &str, thresholds: Thresholds) -> Result<Classified, Error> {
        let (database, trees) = (self.stored_site(site)?, self.store()?.key_values());
        let tree = &PageTopics::tree_of(trees, site)?;
        let job = Job { tree, thresholds, summary: None };
        job.run_on_site(site, database, &mut |_| {})
    }

    fn stored_site(&self, name: &str) -> Result<StoredSite<'_>, Error> {
        let (index, store) = (self.index_reader()?, self.published()?);
        let site = named_site(&*store, name)?;
        Ok(StoredSite::new(index, store, &self.synonyms, site))
    }
}

struct Job<'a> {
    tree: &'a Tree,
    thresholds: Thresholds,
    summary: Option<&'a Path>,
}

impl Job<'_> {
    fn run_on_site(
        &self,
        name: &str,
        mut site: StoredSite<'_>,
        on: &mut dyn FnMut(ClassifyEvent<'_>),
    ) -> Result<Classified, Error> {
        let job = Self { thresholds: self.thresholds.for_size(site.pages()), ..*self };
        // The counts of a user's own probes are to be those that any other search would give.
        if !self.tree.is_general {
            return job.run(name, &mut site, None, on);
        }
        let foreign = site.foreign_language()?.map(|code| {
            format!(
                "the site's language is \"{code}\", and the general tree's probes are English, so \
                 only its English words count; give probes in its language with --probes"
            )
        });
        if let Some(warning) = &foreign {
            on(ClassifyEvent::Warning(warning));
        }
        let pages = site.pages_by_category(self.tree)?;
        let mut classified = job.run(name, &mut site, Some(pages), on)?;
        let reason = &mut classified.classification.reason;
        *reason = reason.take().map(|reason| foreign.unwrap_or(reason));
        Ok(classified)
    }

    fn run<D: Database<Error: Into<Error>>>(
        &self,
        name: &str,
        database: &mut D,
        pages: Option<Vec<u64>>,
        on: &mut dyn FnMut(ClassifyEvent<'_>),
    ) -> Result<Classified, Error> {
        let mut database = Watched { database, on };
        let top = if self.summary.is_some() { TOP } else { 0 };
        let probing = match pages {
            Some(pages) => classify_pages(self.tree, &mut database, pages, self.thresholds, top)?,
            None => classify(self.tree, &mut database, self.thresholds, top)?,
        };
        let mut summaries = Vec::new();
        if let Some(folder) = self.summary {
            let mut warnings = Vec::new();
            for sampled in summarise(&probing, &mut database, &mut |it| warnings.push(it))? {
                let file = sampled.summary.save(folder, &sampled.file_stem, name)?;
                summaries.push(SummaryFile {
                    path: sampled.path,
                    file: file.display().to_string(),
                    documents: sampled.documents,
                    words: sampled.summary.words.len(),
                });
            }
            for warning in &warnings {
                (database.on)(ClassifyEvent::Warning(warning));
            }
        }
        Ok(Classified {
            database: name.to_owned(),
            queries: probing.answers.len(),
            cached: 0,
            classification: probing.classification,
            thresholds: self.thresholds,
            summaries,
        })
    }
}

/// A database whose every request is an event.
struct Watched<'a, D> {
    database: &'a mut D,
    on: &'a mut dyn FnMut(ClassifyEvent<'_>),
}

impl<D: Database<Error: Into<Error>>> Database for Watched<'_, D> {
    type Error = Error;

    fn ask(&mut self, probe: &Probe, top: usize) -> Result<Answer, Error> {
        (self.on)(ClassifyEvent::Asking(probe.as_str()));
        self.database.ask(probe, top).map_err(Into::into)
    }

    fn text(&mut self, id: &str) -> Result<Result<String, String>, Error> {
        (self.on)(ClassifyEvent::Reading);
        self.database.text(id).map_err(Into::into)
    }
}
