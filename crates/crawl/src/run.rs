//! The ways to run a crawl: alone, or as one of many workers.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use trawline_model::{CrawlCounts, CrawlWriter, FetchStatus, LeaseSession};

use crate::crawl::Crawl;
use crate::error::CrawlError;
use crate::fetch::connections::Connections;
use crate::frontier::recorder::CrawlRecorder;
use crate::progress::{Progress, RunOutcome};
use crate::source::folder::run::crawl_files;
use crate::source::location::Source;
use crate::source::web::lease_session;
use crate::source::web::run::{crawl_web, seed_web};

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
        frontier: &mut dyn CrawlWriter,
        on_progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<RunOutcome, CrawlError> {
        let source = Source::parse(&self.spec.source)?;
        let mut recorder = CrawlRecorder::open(frontier, on_progress, self.spec.options.max_pages)?;
        let ending = match &source {
            Source::Web(_) => crawl_web(self, &source.canonical(), &mut recorder)?,
            _ => crawl_files(self, &source, None, &mut recorder)?,
        };
        self.close(recorder, ending).map(|()| ending)
    }

    /// Reads just these files of a folder into `frontier`, as [`Crawl::run`] would read them.
    ///
    /// # Errors
    /// As for [`Crawl::run`].
    pub fn run_on_files(
        &self,
        files: &[PathBuf],
        frontier: &mut dyn CrawlWriter,
    ) -> Result<RunOutcome, CrawlError> {
        let mut ignore_progress = |_: Progress| ControlFlow::Continue(());
        let mut recorder = CrawlRecorder::open(frontier, &mut ignore_progress, None)?;
        let source = Source::parse(&self.spec.source)?;
        let ending = crawl_files(self, &source, Some(files), &mut recorder)?;
        self.close(recorder, ending).map(|()| ending)
    }

    /// Checks the options of a web crawl that workers are to share, and commits its first frontier
    /// entries.
    ///
    /// # Errors
    /// As for [`Crawl::run`].
    pub fn seed(&self, frontier: &mut dyn CrawlWriter) -> Result<RunOutcome, CrawlError> {
        let mut ignore_progress = |_: Progress| ControlFlow::Continue(());
        let mut recorder = CrawlRecorder::open(frontier, &mut ignore_progress, None)?;
        let ending = seed_web(self, &Source::parse(&self.spec.source)?.canonical(), &mut recorder)?;
        Ok(recorder.commit().map(|()| ending)?)
    }

    /// Works on a seeded crawl as one of many workers, until `session` has nothing to do or the run
    /// is stopped.
    ///
    /// # Errors
    /// As for [`Crawl::run`], and if the session's leases expire.
    pub fn work(
        &self,
        session: &mut dyn LeaseSession,
        connections: &Arc<Connections>,
        on_problem: &mut dyn FnMut(&str, &FetchStatus),
    ) -> Result<(), CrawlError> {
        let mut on_progress = |progress: Progress| {
            progress.problem.inspect(|(url, fetch_status)| on_problem(url, fetch_status));
            ControlFlow::Continue(())
        };
        // The store keeps the counts of all lease sessions together.
        let (none, notes) = (CrawlCounts::default(), session.notes().clone());
        let mut recorder =
            CrawlRecorder::counting_from(&none, notes, session, &mut on_progress, None);
        let asked = Source::parse(&self.spec.source)?.canonical();
        lease_session::work(self, &asked, &mut recorder, connections)
    }

    /// Notes what a crawl may have missed, once its workers are done.
    ///
    /// # Errors
    /// If the store fails.
    pub fn finish(&self, frontier: &mut dyn CrawlWriter) -> Result<(), CrawlError> {
        let mut ignore_progress = |_: Progress| ControlFlow::Continue(());
        let mut recorder =
            CrawlRecorder::open(frontier, &mut ignore_progress, self.spec.options.max_pages)?;
        recorder.notes.sitemaps.clear();
        if recorder.room() == 0 {
            recorder.mark_capped();
        }
        self.close(recorder, RunOutcome::Finished)
    }

    fn close(&self, mut recorder: CrawlRecorder, ending: RunOutcome) -> Result<(), CrawlError> {
        if self.focus.is_some() && ending == RunOutcome::Finished && self.spec.is_web() {
            recorder.mark_incomplete("it followed only the links that were promising for --topic");
        }
        recorder.close(ending)?;
        self.resources.warc.as_ref().map_or(Ok(()), |warc| warc.check())
    }
}
