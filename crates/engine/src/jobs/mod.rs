//! The changes that a server makes to its data, one at a time, while searches go on.

mod board;
mod job;
mod reach;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use trawline_crawl::Source;
use trawline_model::is_web_address;

use board::{Board, Task};
pub use job::{Job, JobError, JobKind, JobProgress, JobState};
pub use reach::Reach;

use crate::crawl::is_same_source;
use crate::{CrawlEvent, CrawlRequest, CrawlSummary, Engine, Error};

/// Told of each crawl that is published.
type Listener = Box<dyn Fn(&CrawlRequest, &CrawlSummary) + Send + Sync>;

/// A queue of crawls and removals. Clones share it.
///
/// Methods that queue a job return it at once, as it stands; [`Jobs::get`] tells how it goes on.
/// Those that may read the store or look a host up block briefly.
#[derive(Clone)]
pub struct Jobs(Arc<Shared>);

struct Shared {
    engine: Arc<Engine>,
    reach: Reach,
    board: Mutex<Board>,
    changed: Condvar,
    /// Held by the job that runs, so that no two ask for the store's write lock.
    turn: Mutex<()>,
    on_crawled: Listener,
}

impl Jobs {
    /// An empty queue. Nothing in it runs until a thread calls [`Jobs::work`].
    pub fn new(
        engine: Arc<Engine>,
        reach: Reach,
        on_crawled: impl Fn(&CrawlRequest, &CrawlSummary) + Send + Sync + 'static,
    ) -> Self {
        let (board, changed, turn) = Default::default();
        let on_crawled = Box::new(on_crawled);
        Self(Arc::new(Shared { engine, reach, board, changed, turn, on_crawled }))
    }

    /// What clients may have fetched.
    #[must_use]
    pub fn reach(&self) -> &Reach {
        &self.0.reach
    }

    /// Queues the crawl of a URL that a client named, if it is within [`Reach`]. The URL of a
    /// stored site recrawls that site.
    pub fn start(&self, url: &str, site: Option<&str>) -> Result<Job, Error> {
        self.start_with(url, site, |_| {})
    }

    /// As [`Jobs::start`], with changes to the options of a new site.
    pub fn start_with(
        &self,
        url: &str,
        site: Option<&str>,
        tune: impl Fn(&mut crate::CrawlOptions) + Send + Sync + 'static,
    ) -> Result<Job, Error> {
        let url = url.trim();
        let source = if is_web_address(url) { shown(url) } else { Err(JobError::NotWeb)? };
        let stored = self.0.engine.sites()?.into_iter().find(|stored| match site {
            Some(name) => stored.name == name,
            None => is_same_source(&stored.source, &source),
        });
        match stored {
            Some(stored) if is_same_source(&stored.source, &source) => self.recrawl(&stored.name),
            Some(stored) => Err(JobError::NameTaken(stored.name).into()),
            None => {
                let request = self.0.reach.request(url)?;
                let guard = request.tuning;
                self.crawl(CrawlRequest {
                    site: site.map(str::to_owned),
                    tuning: Arc::new(move |options| {
                        tune(options);
                        guard(options);
                    }),
                    ..request
                })
            }
        }
    }

    /// Queues a crawl that the operator asked for on the command line. Its source is not checked,
    /// so a client's must go through [`Jobs::start`].
    pub fn crawl(&self, request: CrawlRequest) -> Result<Job, Error> {
        let source = shown(&request.source);
        self.enqueue(Task::Crawl(Box::new(request)), source)
    }

    /// Queues a recrawl of a site, or the rest of a first crawl that was stopped.
    pub fn recrawl(&self, site: &str) -> Result<Job, Error> {
        match self.source_of(site)? {
            source if source == "-" => Err(Error::NotRecrawlable(site.to_owned())),
            source => self.enqueue(Task::Recrawl(site.to_owned()), source),
        }
    }

    /// Stops the crawls of a site, and queues its removal.
    pub fn remove(&self, site: &str) -> Result<Job, Error> {
        self.source_of(site)?;
        self.board().stop(|job| job.kind == JobKind::Crawl && job.site.as_deref() == Some(site));
        self.enqueue(Task::Remove(site.to_owned()), String::new())
    }

    /// Tells a job to stop. A crawl keeps what it has read, and a job that has ended stays as it is.
    pub fn stop(&self, id: u64) -> Result<Job, Error> {
        self.board().stop(|job| job.id == id);
        self.get(id)
    }

    /// One job.
    pub fn get(&self, id: u64) -> Result<Job, Error> {
        Ok(self.board().get_mut(id).cloned().ok_or(JobError::Unknown(id))?)
    }

    /// The jobs that have yet to end, the latest that have, and each site's last good crawl.
    /// Newest first.
    #[must_use]
    pub fn list(&self) -> Vec<Job> {
        self.board().all().rev().cloned().collect()
    }

    /// Runs a crawl of the operator's as a job on this thread, once no other job runs.
    pub fn run(
        &self,
        request: &CrawlRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<CrawlSummary, Error> {
        let source = shown(&request.source);
        let id = self.board().enter(JobKind::Crawl, request.site.clone(), source).id;
        let crawl = |stop| self.carry_out(id, request.clone(), stop, observe).map(Some);
        self.in_turn(id, crawl).map(Option::unwrap_or_default)
    }

    /// Runs `work`, which may take the store's write lock, while no job runs.
    pub fn between_jobs<T>(&self, work: impl FnOnce(&Engine) -> T) -> T {
        let _turn = self.0.turn.lock().unwrap_or_else(PoisonError::into_inner);
        work(&self.0.engine)
    }

    /// Runs the queued jobs on this thread, until [`Jobs::close`].
    pub fn work(&self) {
        while let Some((id, task)) = self.next() {
            let engine = &self.0.engine;
            // The board has the outcome.
            let _ = self.in_turn(id, |stop| {
                let request = match task {
                    Task::Remove(site) => {
                        self.board().credentials.remove(&site);
                        return engine.remove(&site).map(|_| None);
                    }
                    Task::Crawl(request) => *request,
                    Task::Recrawl(site) => self.recrawl_request(site)?,
                };
                self.carry_out(id, request, stop, &mut |_| {}).map(Some)
            });
        }
    }

    /// Stops every job, and takes no more.
    pub fn close(&self) {
        let mut board = self.board();
        board.is_closed = true;
        board.stop(|_| true);
        self.0.changed.notify_all();
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.0.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn enqueue(&self, task: Task, source: String) -> Result<Job, Error> {
        let job = self.board().enqueue(task, source);
        self.0.changed.notify_all();
        job
    }

    fn next(&self) -> Option<(u64, Task)> {
        let mut board = self.board();
        while !board.is_closed {
            if let Some(next) = board.next() {
                return Some(next);
            }
            board = self.0.changed.wait(board).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// The source of a stored site, or of one whose first crawl has not ended well.
    fn source_of(&self, site: &str) -> Result<String, Error> {
        let stored = self.0.engine.sites()?.into_iter().find(|stored| stored.name == site);
        let unfinished = || {
            let last = self.list().into_iter().find(|job| job.site.as_deref() == Some(site))?;
            (last.kind == JobKind::Crawl && last.state != JobState::Done).then_some(last.source)
        };
        let source = stored.map(|stored| stored.source).or_else(unfinished);
        source.ok_or_else(|| Error::UnknownSite(site.to_owned()))
    }

    /// Secrets are never stored, but those that this process was given for a source still serve.
    fn recrawl_request(&self, site: String) -> Result<CrawlRequest, Error> {
        let known = self.board().credentials.get(&site).cloned();
        let template = CrawlRequest { site: Some(site.clone()), ..CrawlRequest::new("") };
        let mut request =
            self.0.engine.recrawls(&template)?.pop().ok_or(Error::UnknownSite(site))?;
        if let Some((_, credentials)) = known.filter(|(source, _)| *source == request.source) {
            request.credentials = credentials;
        }
        Ok(request)
    }

    fn in_turn(
        &self,
        id: u64,
        task: impl FnOnce(Arc<AtomicBool>) -> Result<Option<CrawlSummary>, Error>,
    ) -> Result<Option<CrawlSummary>, Error> {
        self.between_jobs(|engine| {
            let stop = self.board().begin(id);
            let outcome = stop.ok_or(Error::Stopped).and_then(|stop| {
                // One job's fault must not end the queue.
                catch_unwind(AssertUnwindSafe(|| task(stop))).map_err(|_| JobError::Crashed)?
            });
            // So that no search has to open the new generation. One that fails reports why.
            let _ = engine.warm_up();
            self.board().end(id, outcome.as_ref().map(Option::as_ref));
            outcome
        })
    }

    fn carry_out(
        &self,
        id: u64,
        request: CrawlRequest,
        stop: Arc<AtomicBool>,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<CrawlSummary, Error> {
        let request = CrawlRequest { stop, ..request };
        let source = Source::parse(&request.source)?;
        let summary = self.0.engine.crawl(&request, &mut |event| {
            if let CrawlEvent::Started { site, .. } = event {
                let known = (source.canonical(), request.credentials_for(&source));
                self.board().credentials.insert(site.to_owned(), known);
            }
            if let Some(job) = self.board().get_mut(id) {
                job.follow(event);
            }
            observe(event);
        })?;
        (self.0.on_crawled)(&request, &summary);
        Ok(summary)
    }
}

/// A source as it is stored, without any password. Empty if it is malformed, and may hold one.
fn shown(source: &str) -> String {
    Source::parse(source).map(|source| source.canonical()).unwrap_or_default()
}
