//! The crawl coordinator. It stages any number of sources, has an executor fetch the web sites
//! among them, and publishes them in one generation.
//!
//! A publish writes a catalog of every stored page, so one publish for each source would take
//! quadratic time. Every step can be repeated, which lets a crawl outlast a server that goes down.

mod early_publish;
mod local;
mod write_lock;

use std::rc::Rc;

use trawline_crawl::Source;
use trawline_model::{Store, StoreError, StoreWriter};

use early_publish::EarlyPublishSchedule;
pub use local::LocalExecutor;
use write_lock::WriteLock;

use crate::commit::{self, ReconciledSite};
use crate::stage::{SiteRegistry, StagedCrawl};
use crate::{Backoff, CrawlEvent, CrawlRequest, CrawlSummary, IngestError, ReadPath, SharedWork};

/// Fetches the web sites of one round of a [`Coordinator`].
pub trait Executor {
    /// Whether no other process is crawling `site`. The write lock is held.
    fn is_free(&mut self, site: &str) -> Result<bool, IngestError>;

    /// Accepts the crawl of the request at position `at`. The write lock is held.
    fn submit(
        &mut self,
        at: usize,
        crawl: &StagedCrawl,
        writer: &mut dyn StoreWriter,
    ) -> Result<(), IngestError>;

    /// Fetches the submitted crawls, and calls [`Coordinator::end`] for each. The write lock is
    /// held until it calls [`Coordinator::release_write_lock`].
    fn run(&mut self, coordinator: &mut Coordinator<'_>) -> Result<(), IngestError>;
}

/// A read path that also chooses how the web sites of its back end are fetched.
pub trait ExecutorFactory: ReadPath {
    /// The executor for one round of a [`Coordinator`].
    fn executor(&self) -> Result<Box<dyn Executor + '_>, StoreError>;
}

/// What became of each of several requests. An error that ends them all is the outcome of the
/// first that it met, and the rest count as stopped.
pub type Outcomes = Vec<Result<CrawlSummary, IngestError>>;

/// The outcomes of requests that one error has ended.
pub(crate) fn fail_all(error: IngestError, requests: &[CrawlRequest]) -> Outcomes {
    let errors = std::iter::once(error).chain(std::iter::repeat_with(|| IngestError::Stopped));
    errors.map(Err).take(requests.len()).collect()
}

/// Crawls several sources, publishes them together, and gives the outcome of each. `observe` is
/// told the position of the request that each event is about.
pub fn crawl(
    read_path: &dyn ExecutorFactory,
    requests: &[CrawlRequest],
    observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
) -> Outcomes {
    // A wrong source is found before a store is created for it.
    let state = |request: &CrawlRequest| match Source::parse(&request.source) {
        Ok(_) => State::Pending,
        Err(error) => State::Done(Err(error.into())),
    };
    let mut coordinator = Coordinator {
        read_path,
        requests,
        states: requests.iter().map(state).collect(),
        lock: WriteLock::new(read_path.backend()),
        schedule: EarlyPublishSchedule::default(),
        observe,
    };
    let mut failure = coordinator.run().err();
    if let Some(error) = &failure {
        coordinator.abandon_all(error);
    }
    let outcome = |state| match state {
        State::Done(outcome) => outcome,
        State::Failed(_, error) => Err(error),
        _ => Err(failure.take().unwrap_or(IngestError::Stopped)),
    };
    coordinator.states.into_iter().map(outcome).collect()
}

/// One call of [`crawl`]. An [`Executor`] reports to it while it fetches, and names each crawl by
/// the position of its request.
pub struct Coordinator<'a> {
    read_path: &'a dyn ExecutorFactory,
    requests: &'a [CrawlRequest],
    /// The state of each request.
    states: Vec<State>,
    lock: WriteLock<'a>,
    schedule: EarlyPublishSchedule,
    observe: &'a mut dyn FnMut(usize, CrawlEvent<'_>),
}

enum State {
    Pending,
    /// The executor has it.
    Fetching(Rc<StagedCrawl>),
    /// Everything is read. The summary is there once a publish has been tried.
    Fetched(Rc<StagedCrawl>, Option<CrawlSummary>),
    /// It failed or was stopped. The next publish step keeps or discards what it staged.
    Failed(Rc<StagedCrawl>, IngestError),
    Done(Result<CrawlSummary, IngestError>),
}

impl State {
    fn crawl(&self) -> Option<&Rc<StagedCrawl>> {
        match self {
            Self::Fetching(crawl) | Self::Fetched(crawl, _) | Self::Failed(crawl, _) => Some(crawl),
            Self::Pending | Self::Done(_) => None,
        }
    }

    fn after_fetch(crawl: Rc<StagedCrawl>, outcome: Result<(), IngestError>) -> Self {
        match outcome {
            Ok(()) => Self::Fetched(crawl, None),
            // What is staged under its name now belongs to another process.
            Err(error @ IngestError::Superseded(_)) => Self::Done(Err(error)),
            Err(error) => Self::Failed(crawl, error),
        }
    }
}

/// What an [`Executor`] uses.
impl Coordinator<'_> {
    /// The crawls that have been submitted and have not ended.
    #[must_use]
    pub fn fetching(&self) -> Vec<(usize, Rc<StagedCrawl>)> {
        let fetching = |(at, state): (usize, &State)| match state {
            State::Fetching(crawl) => Some((at, Rc::clone(crawl))),
            _ => None,
        };
        self.states.iter().enumerate().filter_map(fetching).collect()
    }

    /// Passes an event on to the caller of [`crawl`].
    pub fn report(&mut self, at: usize, event: CrawlEvent<'_>) {
        (self.observe)(at, event);
    }

    /// Notes that a crawl has been read to its end, has failed or was stopped.
    pub fn end(&mut self, at: usize, outcome: Result<(), IngestError>) {
        if let Some(crawl) = self.states[at].crawl() {
            self.states[at] = State::after_fetch(Rc::clone(crawl), outcome);
        }
    }

    /// Lets other processes write until the next step that needs the write lock.
    pub fn release_write_lock(&mut self) {
        self.lock.release();
    }

    /// Publishes the crawls that have ended and what first crawls have so far, if that is due now
    /// that so many `pages` are read. It may leave the write lock held.
    pub fn publish_early_if_due(&mut self, pages: u64) -> Result<(), IngestError> {
        let began = self.schedule.elapsed();
        if self.schedule.is_due(began, pages) {
            self.retry(Self::publish)?;
            self.schedule.record(began..self.schedule.elapsed(), pages);
        }
        Ok(())
    }

    /// Repeats `step` for as long as the back end holds its error to be temporary.
    pub fn retry<T>(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Result<T, IngestError>,
    ) -> Result<T, IngestError> {
        let mut backoff = Backoff::default();
        loop {
            let error = match step(self) {
                Err(error) if self.should_retry(&error) => error,
                outcome => return outcome,
            };
            self.lock.release();
            let is_wanted = |&at: &usize| {
                !matches!(self.states[at], State::Done(_)) && !self.requests[at].is_stopped()
            };
            let at = (0..self.states.len()).find(is_wanted).ok_or(IngestError::Stopped)?;
            if backoff.should_report(&error) {
                self.report(at, CrawlEvent::Waiting(&error));
            }
            backoff.wait(&self.requests[at].stop);
        }
    }
}

impl Coordinator<'_> {
    fn run(&mut self) -> Result<(), IngestError> {
        // A second request for a site, and all that follow it, wait for the next round.
        while self.states.iter().any(|state| matches!(state, State::Pending)) {
            // A server that has never answered is not waited for, as its address may be wrong.
            let mut executor = self.read_path.executor()?;
            self.retry(|this| this.stage_pending(&mut *executor))?;
            self.schedule = EarlyPublishSchedule::default();
            executor.run(self)?;
            self.retry(Self::publish)?;
        }
        Ok(())
    }

    fn should_retry(&self, error: &IngestError) -> bool {
        error.as_store_error().is_some_and(|cause| self.read_path.backend().should_retry(cause))
    }

    fn stage_pending(&mut self, executor: &mut dyn Executor) -> Result<(), IngestError> {
        let key_values = self.read_path.backend().store()?.key_values();
        let mut registry = SiteRegistry::load(self.lock.writer()?)?.with_unfinished(key_values);
        for at in 0..self.states.len() {
            if matches!(self.states[at], State::Pending) {
                self.states[at] = match self.stage(at, executor, &mut registry) {
                    Err(error) if self.should_retry(&error) => return Err(error),
                    staged => staged.unwrap_or_else(|error| State::Done(Err(error))),
                };
                if matches!(self.states[at], State::Pending) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Stages one request. A web site goes to the executor, and any other source is read at once,
    /// since only this process can read it.
    fn stage(
        &mut self,
        at: usize,
        executor: &mut dyn Executor,
        registry: &mut SiteRegistry,
    ) -> Result<State, IngestError> {
        let request = &self.requests[at];
        let site = registry.resolve(request)?;
        let name = &site.spec.name;
        if self.states.iter().filter_map(State::crawl).any(|crawl| crawl.spec.name == *name) {
            return Ok(State::Pending);
        } else if request.is_stopped() {
            return Err(IngestError::Stopped);
        } else if !executor.is_free(name)? {
            return Err(IngestError::BeingCrawled(name.clone()));
        }
        let writer = self.lock.writer()?;
        let observe = &mut |event: CrawlEvent<'_>| (self.observe)(at, event);
        let crawl = StagedCrawl::begin(self.read_path, writer, registry, request, site, observe)?;
        let crawl = Rc::new(crawl);
        let outcome = if crawl.spec.is_web() {
            executor.submit(at, &crawl, writer)
        } else {
            crawl.fetch(writer, observe, &mut |_| false).map(drop)
        };
        match outcome {
            Ok(()) if crawl.spec.is_web() => Ok(State::Fetching(crawl)),
            // What came through a pipe can't be read again.
            Err(error) if self.should_retry(&error) && crawl.spec.source != "-" => Err(error),
            outcome => Ok(State::after_fetch(crawl, outcome)),
        }
    }

    /// Publishes the crawls that are fetched, and what the first crawls that go on have so far.
    fn publish(&mut self) -> Result<(), IngestError> {
        let has_work = |state: &State| match state {
            State::Fetching(crawl) => crawl.publishes_early(),
            other => other.crawl().is_some(),
        };
        if !self.states.iter().any(has_work) {
            return Ok(());
        }
        let backend = self.read_path.backend();
        // A build waits for an index that is down. It would hold the write lock and ignore a stop.
        backend.shared_work().map_or(Ok(()), SharedWork::check_index)?;
        let registry = SiteRegistry::load(self.lock.writer()?)?;
        let (mut positions, mut sites) = (Vec::new(), Vec::new());
        for at in 0..self.states.len() {
            match reconcile(&mut self.states[at], self.lock.writer()?, &registry) {
                Ok(None) => {}
                Ok(Some(site)) => {
                    positions.push(at);
                    sites.push(site);
                }
                Err(error) if error.as_store_error().is_some() => return Err(error),
                Err(error) => self.end(at, Err(error)),
            }
        }
        if !sites.is_empty() {
            self.report_to_all(&positions, CrawlEvent::Publishing);
            commit::publish_sites(self.lock.writer()?, backend, sites)?;
            self.report_to_all(&positions, CrawlEvent::Published);
        }
        let (writer, key_values) = (self.lock.writer()?, backend.store()?.key_values());
        for state in &mut self.states {
            *state = match std::mem::replace(state, State::Pending) {
                State::Fetched(crawl, Some(summary)) => {
                    State::Done(crawl.complete(writer, key_values, summary))
                }
                State::Failed(crawl, error) => {
                    crawl.abandon(writer, key_values, &error);
                    State::Done(Err(error))
                }
                other => other,
            };
        }
        Ok(())
    }

    fn report_to_all(&mut self, positions: &[usize], event: CrawlEvent<'_>) {
        for &at in positions {
            self.report(at, event);
        }
    }

    /// Cleans up after an error that has ended every crawl, if the write lock is still held.
    fn abandon_all(&mut self, error: &IngestError) {
        let Some(writer) = self.lock.held() else { return };
        let Ok(key_values) = self.read_path.backend().store().map(Store::key_values) else {
            return;
        };
        for state in &self.states {
            match state {
                State::Failed(crawl, own_error) => crawl.abandon(writer, key_values, own_error),
                State::Fetching(crawl) | State::Fetched(crawl, _) => {
                    crawl.abandon(writer, key_values, error);
                }
                State::Pending | State::Done(_) => {}
            }
        }
    }
}

/// What a crawl has to publish now, if anything.
fn reconcile(
    state: &mut State,
    writer: &mut dyn StoreWriter,
    registry: &SiteRegistry,
) -> Result<Option<ReconciledSite>, IngestError> {
    match state {
        State::Fetching(crawl) if registry.is_staged(crawl.id) && crawl.publishes_early() => {
            crawl.reconcile_so_far(writer)
        }
        State::Fetched(crawl, summary) if registry.is_staged(crawl.id) => {
            let (site, new_summary) = crawl.reconcile_finished(writer)?;
            *summary = Some(new_summary);
            Ok(Some(site))
        }
        // The server committed the last try, and went down before it could say so.
        State::Fetched(crawl, Some(_))
            if registry.is_published(crawl.id) || crawl.is_amendment() =>
        {
            Ok(None)
        }
        State::Fetched(crawl, _) => Err(IngestError::Superseded(crawl.spec.name.clone())),
        _ => Ok(None),
    }
}
