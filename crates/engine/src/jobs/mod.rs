//! The changes that a server makes to its data, one at a time, while searches go on.

mod board;
mod job;
mod reach;
mod running;
mod sharing;

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;
use trawline_crawl::Source;
use trawline_model::is_web_address;

use board::{Board, Task};
pub use job::{Job, JobError, JobKind, JobProgress, JobState};
pub use reach::Reach;

use crate::crawl::{is_same_source, is_site_name};
use crate::{CrawlRequest, CrawlSummary, Engine, Error};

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
    /// The jobs whose end a cluster has been told of.
    posted_ends: Mutex<HashSet<u64>>,
}

impl Jobs {
    /// An empty queue. Nothing in it runs until a thread calls [`Jobs::work`].
    pub fn new(
        engine: Arc<Engine>,
        reach: Reach,
        on_crawled: impl Fn(&CrawlRequest, &CrawlSummary) + Send + Sync + 'static,
    ) -> Self {
        let (board, changed, turn, posted_ends) = Default::default();
        let on_crawled = Box::new(on_crawled);
        Self(Arc::new(Shared { engine, reach, board, changed, turn, on_crawled, posted_ends }))
    }

    /// What clients may have fetched.
    #[must_use]
    pub fn reach(&self) -> &Reach {
        &self.0.reach
    }

    /// Queues the crawl of a URL that a client named, if it is within [`Reach`]. The URL of a
    /// stored site recrawls that site; a new site's options are changed by `tune`.
    pub fn start(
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
                Some(stored) => self.recrawl(&stored.name, false),
                None => self.crawl(self.0.reach.request(url)?.tuned(tune)),
            };
        };
        match self.stored_source(name)?.or(self.last_source(name, JobState::is_active)?) {
            _ if !is_site_name(name) => Err(JobError::BadName.into()),
            Some(known) if is_same_source(&known, &source) => self.recrawl(name, false),
            Some(_) => Err(JobError::NameTaken(name.to_owned()).into()),
            None => {
                let request = self.0.reach.request(url)?.tuned(tune);
                self.crawl(CrawlRequest { site: Some(name.to_owned()), ..request })
            }
        }
    }

    /// Queues a recrawl of a site, or the rest of a first crawl that was stopped. With
    /// `accept_loss`, it is published however much of the site is lost.
    pub fn recrawl(&self, site: &str, accept_loss: bool) -> Result<Job, Error> {
        match self.source_of(site)? {
            source if source == "-" => Err(Error::NotRecrawlable(site.to_owned())),
            source => self.enqueue(Task::Recrawl { site: site.to_owned(), accept_loss }, source),
        }
    }

    /// Stops the crawls of a site, and queues its removal.
    pub fn remove(&self, site: &str) -> Result<Job, Error> {
        self.source_of(site)?;
        self.stop_everywhere(|job| {
            job.kind == JobKind::Crawl && job.site.as_deref() == Some(site)
        })?;
        self.enqueue(Task::Remove(site.to_owned()), String::new())
    }

    /// Tells a job to stop. A crawl keeps what it has read, and a job that has ended stays as it is.
    pub fn stop(&self, id: u64) -> Result<Job, Error> {
        self.stop_everywhere(|job| job.id == id)?;
        self.get(id)
    }

    /// One job.
    pub fn get(&self, id: u64) -> Result<Job, Error> {
        Ok(self.list()?.into_iter().find(|job| job.id == id).ok_or(JobError::Unknown(id))?)
    }

    /// Those of [`Jobs::list`] that this process took, for which the store is not asked.
    #[must_use]
    pub fn own(&self) -> Vec<Job> {
        self.board().all().rev().cloned().collect()
    }

    /// The engine that the jobs run on.
    #[must_use]
    pub fn engine(&self) -> &Engine {
        &self.0.engine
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

    fn crawl(&self, request: CrawlRequest) -> Result<Job, Error> {
        let source = shown(&request.source);
        self.enqueue(Task::Crawl(Box::new(request)), source)
    }

    fn enqueue(&self, task: Task, source: String) -> Result<Job, Error> {
        let id = self.shared_id()?;
        let job = self.board().enqueue(id, task, source);
        self.0.changed.notify_all();
        self.try_to_post();
        job
    }

    fn stored_source(&self, site: &str) -> Result<Option<String>, Error> {
        Ok(self.0.engine.sites()?.into_iter().find(|it| it.name == site).map(|it| it.source))
    }

    /// The source of a site's last job, if that is a crawl in a state that `is_meant` picks.
    fn last_source(
        &self,
        site: &str,
        is_meant: fn(JobState) -> bool,
    ) -> Result<Option<String>, Error> {
        let last = self.list()?.into_iter().find(|job| job.site.as_deref() == Some(site));
        Ok(last.filter(|it| it.kind == JobKind::Crawl && is_meant(it.state)).map(|it| it.source))
    }

    /// The source of a stored site, or of one whose first crawl has not ended well.
    fn source_of(&self, site: &str) -> Result<String, Error> {
        let unfinished = self.last_source(site, |state| state != JobState::Done)?;
        self.stored_source(site)?.or(unfinished).ok_or_else(|| Error::UnknownSite(site.into()))
    }
}

/// A source as it is stored, without any password. Empty if it is malformed, and may hold one.
fn shown(source: &str) -> String {
    Source::parse(source).map(|source| source.canonical()).unwrap_or_default()
}
