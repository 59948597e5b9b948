//! The worker pool of one process: a thread with a lease session for each crawl job that it joins.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use trawline_crawl::fetch::Connections;
use trawline_crawl::{Crawl, CrawlResources, Focus};
use trawline_ingest::{Backoff, CrawlRequest, IngestError, Unread, topic_of};
use trawline_model::narrow;
use trawline_store::PostgresStore;

use super::{StopOnDrop, WorkerMessage, Workload};
use crate::job_queue::{self, CrawlJobId};
use crate::lease::PostgresLeaseSession;

const TICK: Duration = Duration::from_millis(20);
/// How long after finding no work the queue is polled again.
const IDLE_POLL: Duration = Duration::from_millis(150);
/// Each session has a thread and a few megabytes of caches.
const MAX_SESSIONS: usize = 64;

pub(crate) struct WorkerPool<'a> {
    store: &'a PostgresStore,
    connections: Arc<Connections>,
    lease: Duration,
    /// Set in a `crawl` command, which works on its own jobs only. Their requests have the secrets
    /// and tools that are not stored.
    own_jobs: Option<HashMap<CrawlJobId, CrawlRequest>>,
}

type Sessions<'scope> = HashMap<CrawlJobId, ScopedJoinHandle<'scope, Result<(), IngestError>>>;

impl<'a> WorkerPool<'a> {
    pub fn new(
        store: &'a PostgresStore,
        workload: Workload,
        own_jobs: Option<HashMap<CrawlJobId, CrawlRequest>>,
    ) -> Self {
        let connections = Arc::new(Connections::new(workload.connections));
        Self { store, connections, lease: workload.lease, own_jobs }
    }

    /// Joins jobs for as long as there is work and connections are free, until `stop` is set.
    pub fn run(&self, stop: &AtomicBool, messages: &Sender<WorkerMessage>) {
        let (mut backoff, mut next_poll) = (Backoff::default(), Instant::now());
        thread::scope(|scope| {
            let (_stop, mut sessions) = (StopOnDrop(stop), Sessions::default());
            while !stop.load(Ordering::Relaxed) {
                let jobs = remove_ended(&mut sessions)
                    .and_then(|()| self.jobs_to_join(&sessions, &mut next_poll));
                match jobs {
                    Ok(jobs) => {
                        for job in jobs {
                            backoff.reset();
                            sessions
                                .insert(job, scope.spawn(move || self.join(job, stop, messages)));
                        }
                        thread::sleep(TICK);
                    }
                    Err(error) => {
                        if backoff.should_report(&error) {
                            messages.send(WorkerMessage::Error(error)).ok();
                        }
                        backoff.wait(stop);
                    }
                }
            }
        });
    }

    fn jobs_to_join(
        &self,
        sessions: &Sessions,
        next_poll: &mut Instant,
    ) -> Result<Vec<CrawlJobId>, IngestError> {
        let wanted = self.connections.hosts_wanted().min(MAX_SESSIONS - sessions.len());
        if wanted == 0 || Instant::now() < *next_poll {
            return Ok(Vec::new());
        }
        let only: Option<Vec<_>> = self.own_jobs.as_ref().map(|own| own.keys().copied().collect());
        let joined: Vec<_> = sessions.keys().copied().collect();
        let found = job_queue::available(self.store, only.as_deref(), &joined, narrow(wanted))?;
        if found.is_empty() {
            *next_poll = Instant::now() + IDLE_POLL;
        } else {
            self.connections.note_taken();
        }
        Ok(found)
    }

    /// Runs one lease session to its end.
    fn join(
        &self,
        job: CrawlJobId,
        stop: &AtomicBool,
        messages: &Sender<WorkerMessage>,
    ) -> Result<(), IngestError> {
        let Some(mut session) = PostgresLeaseSession::begin(self.store, job, self.lease)? else {
            return Ok(());
        };
        messages.send(WorkerMessage::Joined(session.spec.name.clone())).ok();
        match self.crawl(&mut session, job, stop, messages) {
            // Another session, here or elsewhere, may succeed.
            Err(error) if error.is_transient() => Err(error),
            Err(error) => Ok(session.fail_job(&error.to_string())?),
            Ok(()) => Ok(()),
        }
    }

    fn crawl(
        &self,
        session: &mut PostgresLeaseSession<'_>,
        job: CrawlJobId,
        stop: &AtomicBool,
        messages: &Sender<WorkerMessage>,
    ) -> Result<(), IngestError> {
        let focus = topic_of(&session.spec.options)?.map(|topic| Focus {
            scorer: Arc::new(topic),
            start_pages: session.start_pages.clone(),
        });
        let without_secrets = CrawlRequest::new("");
        let CrawlRequest { credentials, browser, warc, .. } =
            self.own_jobs.as_ref().and_then(|own| own.get(&job)).unwrap_or(&without_secrets);
        let resources = &CrawlResources::new(browser.clone(), warc.clone());
        let spec = &session.spec.clone();
        let crawl = Crawl { spec, credentials, focus: focus.as_ref(), resources, stop };
        Ok(crawl.work(session, &self.connections, &mut |url, fetch_status| {
            messages.send(WorkerMessage::Unread(job, Unread::at(url, fetch_status))).ok();
        })?)
    }
}

/// Removes the sessions that have ended, and returns the error of the first that failed.
fn remove_ended(sessions: &mut Sessions) -> Result<(), IngestError> {
    let ended = sessions.extract_if(|_, thread| thread.is_finished());
    let outcomes: Vec<_> = ended
        .map(|(_, thread)| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        .collect();
    outcomes.into_iter().collect()
}
