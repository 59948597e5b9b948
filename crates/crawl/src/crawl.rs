//! One run of a crawl, whatever its source.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use trawline_model::{CrawlCounts, FetchStatus, Frontier, LeaseSession, LinkScorer, SiteSpec};

use crate::fetch::Connections;
use crate::ledger::Ledger;
use crate::{CrawlError, Credentials, Source, Tools, local, web};

/// A crawl that is ready to run.
#[derive(Clone, Copy)]
pub struct Crawl<'a> {
    /// What to crawl, and how.
    pub spec: &'a SiteSpec,
    /// What lets it into a private site.
    pub credentials: &'a Credentials,
    /// What steers it, if it has a topic.
    pub focus: Option<&'a Focus>,
    /// Its browser, and the archive that it writes.
    pub tools: &'a Tools,
    /// Set to end the run at once, with its work so far committed.
    pub stop: &'a AtomicBool,
}

/// What steers a topic crawl.
pub struct Focus {
    /// Judges its pages and links.
    pub scorer: Arc<dyn LinkScorer>,
    /// The URLs, or ids below the site, of pages to read first. The scope holds for them too.
    pub start_pages: Vec<String>,
}

/// How far a crawl has come, earlier runs of it included.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The pages read for the index.
    pub read: u64,
    /// The URLs that wait to be read. A folder's files are counted as the walk reaches them.
    pub queued: u64,
    /// The URLs that failed or are gone.
    pub failed: u64,
    /// The URL that has just failed, and why.
    pub problem: Option<(&'a str, &'a FetchStatus)>,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Nothing is left to read.
    Finished,
    /// The caller asked for a pause. Another run carries on, once the frontier is opened again.
    Paused,
    /// [`Crawl::stop`] was set.
    Stopped,
}

impl Crawl<'_> {
    /// Reads the source into `frontier`, carrying on from whatever that holds.
    ///
    /// If `on_progress` breaks, a web crawl finishes its open requests and pauses. A folder or
    /// file is always read to its end, since only its frontier could say where a pause left off,
    /// and standard input can't be read twice.
    ///
    /// This blocks, so it must be called from neither an async task nor rayon's pool.
    ///
    /// # Errors
    /// If an option is invalid, the source as a whole can't be read, or the store fails.
    pub fn run(
        &self,
        frontier: &mut dyn Frontier,
        on_progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Ending, CrawlError> {
        let source = Source::parse(&self.spec.source)?;
        let mut ledger = Ledger::open(frontier, on_progress, self.spec.options.max_pages)?;
        let ending = match &source {
            Source::Web(_) => web::crawl(self, &source.canonical(), &mut ledger)?,
            _ => local::crawl(self, &source, &mut ledger)?,
        };
        self.close(ledger, ending).map(|()| ending)
    }

    /// Checks the options of a web crawl that workers are to share, and commits its first leads.
    ///
    /// # Errors
    /// As for [`Crawl::run`].
    pub fn seed(&self, frontier: &mut dyn Frontier) -> Result<Ending, CrawlError> {
        let mut unheeded = |_: Progress| ControlFlow::Continue(());
        let mut ledger =
            Ledger::counting_from(&CrawlCounts::default(), frontier, &mut unheeded, None)?;
        let ending = web::seed(self, &Source::parse(&self.spec.source)?.canonical(), &mut ledger)?;
        Ok(ledger.commit().map(|()| ending)?)
    }

    /// Works on a seeded crawl as one of many, until `shift` has nothing to do or the run is stopped.
    ///
    /// # Errors
    /// As for [`Crawl::run`], and if the shift's leases lapse.
    pub fn work(
        &self,
        shift: &dyn LeaseSession,
        connections: &Arc<Connections>,
        on_problem: &mut dyn FnMut(&str, &FetchStatus),
    ) -> Result<(), CrawlError> {
        let mut on_progress = |progress: Progress| {
            progress.problem.inspect(|(url, fetch_status)| on_problem(url, fetch_status));
            ControlFlow::Continue(())
        };
        // The store keeps the counts of all shifts together.
        let (mut frontier, none) = (shift.frontier(), CrawlCounts::default());
        let mut ledger = Ledger::counting_from(&none, &mut *frontier, &mut on_progress, None)?;
        let asked = Source::parse(&self.spec.source)?.canonical();
        web::shift::work(self, &asked, &mut ledger, (shift, connections))
    }

    /// Notes what a crawl may have missed, once its workers are done.
    ///
    /// # Errors
    /// If the store fails.
    pub fn finish(&self, frontier: &mut dyn Frontier) -> Result<(), CrawlError> {
        let mut unheeded = |_: Progress| ControlFlow::Continue(());
        let mut ledger = Ledger::open(frontier, &mut unheeded, self.spec.options.max_pages)?;
        ledger.notes.sitemaps.clear();
        if ledger.room() == 0 {
            ledger.mark_capped();
        }
        self.close(ledger, Ending::Finished)
    }

    fn close(&self, mut ledger: Ledger, ending: Ending) -> Result<(), CrawlError> {
        if self.focus.is_some() && ending == Ending::Finished && self.spec.is_web() {
            ledger.mark_incomplete("it followed only the links that were promising for --topic");
        }
        ledger.close(ending)?;
        self.tools.warc.as_ref().map_or(Ok(()), |warc| warc.check())
    }
}
