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

use crate::crawl::{is_same_source, is_site_name};
use crate::{CrawlEvent, CrawlRequest, CrawlSummary, Engine, Error, Outcomes};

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
        let Some(name) = site else {
            let sites = self.0.engine.sites()?;
            return match sites.iter().find(|stored| is_same_source(&stored.source, &source)) {
                Some(stored) => self.recrawl(&stored.name),
                None => self.crawl(self.0.reach.request(url)?.tuned(tune)),
            };
        };
        match self.stored_source(name)?.or_else(|| self.last_source(name, JobState::is_active)) {
            _ if !is_site_name(name) => Err(JobError::BadName.into()),
            Some(known) if is_same_source(&known, &source) => self.recrawl(name),
            Some(_) => Err(JobError::NameTaken(name.to_owned()).into()),
            None => {
                let request = self.0.reach.request(url)?.tuned(tune);
                self.crawl(CrawlRequest { site: Some(name.to_owned()), ..request })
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
        self.recrawl_with(site, false)
    }

    /// As [`Jobs::recrawl`]. With `accept_loss`, it is published however much of the site is lost.
    pub fn recrawl_with(&self, site: &str, accept_loss: bool) -> Result<Job, Error> {
        match self.source_of(site)? {
            source if source == "-" => Err(Error::NotRecrawlable(site.to_owned())),
            source => self.enqueue(Task::Recrawl { site: site.to_owned(), accept_loss }, source),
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

    /// The engine that the jobs run on.
    #[must_use]
    pub fn engine(&self) -> &Engine {
        &self.0.engine
    }

    /// Runs crawls of the operator's as jobs on this thread, once no other job runs, as
    /// [`Engine::crawl_together`] does.
    pub fn run(
        &self,
        requests: &[CrawlRequest],
        observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Outcomes {
        let enter = |it: &CrawlRequest| {
            self.board().enter(JobKind::Crawl, it.site.clone(), shown(&it.source)).id
        };
        let ids: Vec<u64> = requests.iter().map(enter).collect();
        self.between_jobs(|engine| {
            let begin = |(&id, request): (_, &CrawlRequest)| CrawlRequest {
                stop: self.board().begin(id).unwrap_or_else(|| Arc::new(true.into())),
                ..request.clone()
            };
            let requests: Vec<_> = ids.iter().zip(requests).map(begin).collect();
            let outcomes = self.carry_out(&ids, &requests, observe);
            let _ = engine.warm_up();
            for (&id, outcome) in ids.iter().zip(&outcomes) {
                self.board().end(id, outcome.as_ref().map(Some));
            }
            outcomes
        })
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
                        self.board().requests.remove(&site);
                        return match engine.remove(&site) {
                            // A first crawl that failed has left nothing to remove.
                            Ok(_) | Err(Error::UnknownSite(_) | Error::NothingStored(_)) => {
                                Ok(None)
                            }
                            Err(error) => Err(error),
                        };
                    }
                    Task::Crawl(request) => *request,
                    Task::Recrawl { site, accept_loss } => {
                        CrawlRequest { accept_loss, ..self.recrawl_request(site)? }
                    }
                };
                self.carry_out(&[id], &[CrawlRequest { stop, ..request }], &mut |_, _| {})
                    .pop()
                    .transpose()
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

    fn stored_source(&self, site: &str) -> Result<Option<String>, Error> {
        Ok(self.0.engine.sites()?.into_iter().find(|it| it.name == site).map(|it| it.source))
    }

    /// The source of a site's last job, if that is a crawl in a state that `is_meant` picks.
    fn last_source(&self, site: &str, is_meant: fn(JobState) -> bool) -> Option<String> {
        let board = self.board();
        let last = board.all().rev().find(|job| job.site.as_deref() == Some(site))?;
        (last.kind == JobKind::Crawl && is_meant(last.state)).then(|| last.source.clone())
    }

    /// The source of a stored site, or of one whose first crawl has not ended well.
    fn source_of(&self, site: &str) -> Result<String, Error> {
        let unfinished = || self.last_source(site, |state| state != JobState::Done);
        self.stored_source(site)?.or_else(unfinished).ok_or_else(|| Error::UnknownSite(site.into()))
    }

    /// A site's last request serves again where the store has too little: secrets are never
    /// stored, and a first crawl that read nothing leaves no trace.
    fn recrawl_request(&self, site: String) -> Result<CrawlRequest, Error> {
        let last = self.board().requests.get(&site).cloned();
        let template = CrawlRequest { site: Some(site.clone()), ..CrawlRequest::new("") };
        match (self.0.engine.recrawls(&template), last) {
            (Err(Error::UnknownSite(_) | Error::NothingStored(_)), Some(last)) => Ok(last),
            (requests, last) => {
                let request = requests?.pop().ok_or(Error::UnknownSite(site))?;
                let last = last.filter(|last| last.source == request.source);
                let credentials = last.map(|last| last.credentials).unwrap_or_default();
                Ok(CrawlRequest { credentials, ..request })
            }
        }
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
        ids: &[u64],
        requests: &[CrawlRequest],
        observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Outcomes {
        let outcomes = self.0.engine.crawl_together(requests, &mut |at, event| {
            let (id, request) = (ids[at], &requests[at]);
            if let CrawlEvent::Started { site, .. } = event
                && let Ok(source) = Source::parse(&request.source)
            {
                let again = CrawlRequest {
                    source: source.canonical(),
                    site: Some(site.to_owned()),
                    credentials: request.credentials_for(&source),
                    accept_loss: false,
                    ..request.clone()
                };
                self.board().requests.insert(site.to_owned(), again);
            }
            if let Some(job) = self.board().get_mut(id) {
                job.follow(event);
            }
            observe(at, event);
        });
        for (request, outcome) in requests.iter().zip(&outcomes) {
            if let Ok(summary) = outcome {
                (self.0.on_crawled)(request, summary);
            }
        }
        outcomes
    }
}

/// A source as it is stored, without any password. Empty if it is malformed, and may hold one.
fn shown(source: &str) -> String {
    Source::parse(source).map(|source| source.canonical()).unwrap_or_default()
}
