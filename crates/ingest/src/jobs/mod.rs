//! The changes that a server makes to its data, one at a time, while searches go on.

mod allowed_hosts;
mod job;
mod runner;
mod shared_status;
mod table;

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;
use trawline_crawl::Source;
use trawline_model::{CrawlOptions, is_web_address};

pub use allowed_hosts::AllowedHosts;
pub use job::{Job, JobKind, JobProgress, JobState};
use table::{JobTable, Task};

use crate::request::{Tuning, is_same_source};
use crate::{
    CrawlRequest, CrawlSummary, ExecutorFactory, IngestError, JobError, SiteRegistry, is_site_name,
};

/// Called for each crawl that is published.
type Listener = Box<dyn Fn(&CrawlRequest, &CrawlSummary) + Send + Sync>;

/// How a site is recrawled. The fields mean what their namesakes in [`CrawlRequest`] do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RecrawlOptions {
    /// Publish although much of the site is lost.
    pub accept_loss: bool,
    /// The loss that is accepted.
    pub loss_id: Option<u32>,
    /// Whether to carry on with an unfinished crawl.
    pub resume: Option<bool>,
}

/// A queue of crawls and removals. Clones share it.
///
/// Methods that queue a job return it at once, as it stands; [`Jobs::get`] tells how it goes on.
/// Those that may read the store or look a host up block briefly.
#[derive(Clone)]
pub struct Jobs(Arc<Shared>);

struct Shared {
    read_path: Arc<dyn ExecutorFactory>,
    allowed_hosts: AllowedHosts,
    table: Mutex<JobTable>,
    changed: Condvar,
    /// Held by the job that runs, so that no two ask for the store's write lock.
    running: Mutex<()>,
    on_crawled: Listener,
    /// The jobs whose final status other servers can see already.
    reported_ended: Mutex<HashSet<u64>>,
}

impl Jobs {
    /// An empty queue. Nothing in it runs until a thread calls [`Jobs::work`].
    pub fn new(
        read_path: Arc<impl ExecutorFactory + 'static>,
        allowed_hosts: AllowedHosts,
        on_crawled: impl Fn(&CrawlRequest, &CrawlSummary) + Send + Sync + 'static,
    ) -> Self {
        let (table, changed, running, reported_ended) = Default::default();
        let on_crawled = Box::new(on_crawled);
        Self(Arc::new(Shared {
            read_path,
            allowed_hosts,
            table,
            changed,
            running,
            on_crawled,
            reported_ended,
        }))
    }

    /// The hosts that clients may ask to have fetched.
    #[must_use]
    pub fn allowed_hosts(&self) -> &AllowedHosts {
        &self.0.allowed_hosts
    }

    /// Queues the crawl of a URL that a client named, if its host is allowed. The URL of a
    /// stored site recrawls that site. Either way, `tune` changes the site's options.
    pub fn start(
        &self,
        url: &str,
        site: Option<&str>,
        tune: impl Fn(&mut CrawlOptions) + Send + Sync + 'static,
    ) -> Result<Job, IngestError> {
        let url = url.trim();
        let source = if is_web_address(url) { shown(url) } else { Err(JobError::NotWeb)? };
        let Some(name) = site else {
            return match self.registry()?.site_of_source(&source) {
                Some(stored) => self.reconfigure(&stored.spec.name, tune),
                None => self.crawl(self.0.allowed_hosts.request(url)?.tuned(tune)),
            };
        };
        match self.stored_source(name)?.or(self.last_source(name, JobState::is_active)?) {
            _ if !is_site_name(name) => Err(JobError::BadName.into()),
            Some(known) if is_same_source(&known, &source) => self.reconfigure(name, tune),
            Some(_) => Err(JobError::NameTaken(name.to_owned()).into()),
            None => {
                let request = self.0.allowed_hosts.request(url)?.tuned(tune);
                self.crawl(CrawlRequest { site: Some(name.to_owned()), ..request })
            }
        }
    }

    /// Queues a crawl of a site that is stored or has been tried, with the options that it remembers.
    pub fn recrawl(&self, site: &str, options: RecrawlOptions) -> Result<Job, IngestError> {
        self.queue_recrawl(site, options, None)
    }

    /// Queues a crawl of a site that is stored or has been tried, with its options changed by `tune`.
    pub fn reconfigure(
        &self,
        site: &str,
        tune: impl Fn(&mut CrawlOptions) + Send + Sync + 'static,
    ) -> Result<Job, IngestError> {
        let options = RecrawlOptions::default();
        self.queue_recrawl(site, options, Some(Arc::new(tune)))
    }

    fn queue_recrawl(
        &self,
        site: &str,
        options: RecrawlOptions,
        tuning: Option<Tuning>,
    ) -> Result<Job, IngestError> {
        match self.source_of(site)? {
            source if source == "-" => Err(IngestError::NotRecrawlable(site.to_owned())),
            source => {
                self.enqueue(Task::Recrawl { site: site.to_owned(), options, tuning }, source)
            }
        }
    }

    /// Stops the crawls of a site, and queues its removal.
    pub fn remove(&self, site: &str) -> Result<Job, IngestError> {
        self.source_of(site)?;
        self.stop_everywhere(|job| {
            job.kind == JobKind::Crawl && job.site.as_deref() == Some(site)
        })?;
        self.enqueue(Task::Remove(site.to_owned()), String::new())
    }

    /// Tells a job to stop. A crawl keeps what it has read, and a job that has ended stays as it is.
    pub fn stop(&self, id: u64) -> Result<Job, IngestError> {
        self.stop_everywhere(|job| job.id == id)?;
        self.get(id)
    }

    /// One job.
    pub fn get(&self, id: u64) -> Result<Job, IngestError> {
        Ok(self.list()?.into_iter().find(|job| job.id == id).ok_or(JobError::Unknown(id))?)
    }

    /// Those of [`Jobs::list`] that this process took, for which the store is not asked.
    #[must_use]
    pub fn own(&self) -> Vec<Job> {
        self.table().all().rev().cloned().collect()
    }

    /// Stops every job, and takes no more.
    pub fn close(&self) {
        let mut table = self.table();
        table.is_closed = true;
        table.stop(|_| true);
        self.0.changed.notify_all();
    }

    fn table(&self) -> MutexGuard<'_, JobTable> {
        self.0.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn crawl(&self, request: CrawlRequest) -> Result<Job, IngestError> {
        let source = shown(&request.source);
        self.enqueue(
            Task::Crawl(Box::new(CrawlRequest { keep_if_failed: true, ..request })),
            source,
        )
    }

    fn enqueue(&self, task: Task, source: String) -> Result<Job, IngestError> {
        let id = self.shared_id()?;
        let job = self.table().enqueue(id, task, source);
        self.0.changed.notify_all();
        self.try_to_share();
        job
    }

    fn stored_source(&self, site: &str) -> Result<Option<String>, IngestError> {
        Ok(self.registry()?.published(site).map(|it| it.spec.source.clone()))
    }

    fn registry(&self) -> Result<SiteRegistry, IngestError> {
        SiteRegistry::read(self.0.read_path.backend())
    }

    /// The source of a site's last job, if that is a crawl in a state that `is_chosen` picks.
    fn last_source(
        &self,
        site: &str,
        is_chosen: fn(JobState) -> bool,
    ) -> Result<Option<String>, IngestError> {
        let last = self.list()?.into_iter().find(|job| job.site.as_deref() == Some(site));
        Ok(last.filter(|it| it.kind == JobKind::Crawl && is_chosen(it.state)).map(|it| it.source))
    }

    /// The source of a stored site, or of one whose first crawl has not ended well.
    fn source_of(&self, site: &str) -> Result<String, IngestError> {
        let unfinished = self.last_source(site, |state| state != JobState::Done)?;
        let stored = self.registry()?.spec(site).map(|spec| spec.source.clone());
        stored.or(unfinished).ok_or_else(|| IngestError::UnknownSite(site.into()))
    }
}

/// A source as it is stored, without any password. Empty if it is malformed, and may hold one.
fn shown(source: &str) -> String {
    Source::parse(source).map(|source| source.canonical()).unwrap_or_default()
}
