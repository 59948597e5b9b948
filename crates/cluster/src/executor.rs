//! The executor of a cluster: it submits crawls to the job queue, and works on them along with
//! whatever workers there are.
//!
//! It holds the write lock only while the coordinator stages and publishes, so that commands on
//! other sites run meanwhile.

use std::net::IpAddr;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use foldhash::HashMap;
use trawline_crawl::{Progress, RunOutcome, Source};
use trawline_ingest::{Coordinator, CrawlEvent, Executor, IngestError, StagedCrawl};
use trawline_model::StoreWriter;
use trawline_store::PostgresStore;

use crate::job_queue::{Affinity, CrawlJobId, JobQueue, JobSpec};
use crate::worker::{WorkerMessage, WorkerPool};
use crate::{StopOnDrop, Workload};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct ClusterExecutor<'a> {
    store: &'a PostgresStore,
    workload: Workload,
    queue: JobQueue<'a>,
    /// The job of each request, by its position.
    jobs: HashMap<usize, CrawlJobId>,
}

impl<'a> ClusterExecutor<'a> {
    pub fn new(store: &'a PostgresStore, workload: Workload) -> Self {
        Self { store, workload, queue: JobQueue::new(store), jobs: HashMap::default() }
    }

    /// Waits until every job has ended or is to be stopped.
    fn wait(
        &mut self,
        coordinator: &mut Coordinator<'_>,
        messages: &Receiver<WorkerMessage>,
    ) -> Result<(), IngestError> {
        let mut pages = 0;
        while coordinator.fetching().iter().any(|(_, crawl)| !crawl.request.is_stopped()) {
            // Stopped crawls are cancelled only while others go on. Otherwise the worker pool
            // first commits what it has read.
            coordinator.retry(|coordinator| self.cancel_stopped(coordinator))?;
            coordinator.publish_early_if_due(pages)?;
            coordinator.release_write_lock();
            std::thread::sleep(POLL_INTERVAL);
            pages = coordinator.retry(|coordinator| self.poll(coordinator))?;
            for message in messages.try_iter() {
                self.forward(coordinator, &message);
            }
        }
        Ok(())
    }

    fn cancel_stopped(&mut self, coordinator: &mut Coordinator<'_>) -> Result<(), IngestError> {
        for (at, crawl) in coordinator.fetching() {
            if crawl.request.is_stopped() {
                self.queue.cancel(Some(self.jobs[&at]))?;
                coordinator.end(at, Err(IngestError::Stopped));
            }
        }
        Ok(())
    }

    /// Reports the progress and the end of each job. Returns how many pages they have read.
    fn poll(&mut self, coordinator: &mut Coordinator<'_>) -> Result<u64, IngestError> {
        let (mut statuses, mut pages) = (self.queue.statuses()?, 0);
        for (at, crawl) in coordinator.fetching() {
            let Some(status) = statuses.remove(&self.jobs[&at]) else {
                coordinator.end(at, Err(IngestError::Superseded(crawl.spec.name.clone())));
                continue;
            };
            let (read, queued, failed) = (status.read, status.queued, status.failed);
            pages += read;
            let progress = Progress { read, queued, failed, problem: None };
            coordinator.report(at, CrawlEvent::Progress(progress));
            if status.has_ended {
                coordinator.end(at, status.failure.map(IngestError::Reported).map_or(Ok(()), Err));
            }
        }
        Ok(pages)
    }

    fn forward(&self, coordinator: &mut Coordinator<'_>, message: &WorkerMessage) {
        let (job, event) = match message {
            WorkerMessage::Unread(job, unread) => (Some(job), CrawlEvent::Failed(unread)),
            WorkerMessage::Error(error) => (None, CrawlEvent::Waiting(error)),
            WorkerMessage::Joined(_) | WorkerMessage::Indexing => return,
        };
        let at = self.jobs.iter().find(|&(_, id)| Some(id) == job).map_or(0, |(&at, _)| at);
        coordinator.report(at, event);
    }
}

impl Executor for ClusterExecutor<'_> {
    fn is_free(&mut self, site: &str) -> Result<bool, IngestError> {
        Ok(self.queue.is_free(site)?)
    }

    fn submit(
        &mut self,
        at: usize,
        crawl: &StagedCrawl,
        writer: &mut dyn StoreWriter,
    ) -> Result<(), IngestError> {
        if crawl.crawler().seed(&mut *writer.open_crawl(crawl.id)?)? == RunOutcome::Stopped {
            return Err(IngestError::Stopped);
        }
        let id = self.queue.submit(&JobSpec {
            crawl: crawl.id,
            affinity: affinity(crawl),
            start_pages: crawl.focus.as_ref().map_or(&[], |focus| &focus.start_pages),
            max_pages: crawl.spec.options.max_pages,
        })?;
        self.jobs.insert(at, id);
        Ok(())
    }

    fn run(&mut self, coordinator: &mut Coordinator<'_>) -> Result<(), IngestError> {
        coordinator.release_write_lock();
        let own_jobs = coordinator.fetching().into_iter();
        let own_jobs = own_jobs.map(|(at, crawl)| (self.jobs[&at], crawl.request.clone()));
        let pool = WorkerPool::new(self.store, self.workload, Some(own_jobs.collect()));
        let (stop, (sender, messages)) = (AtomicBool::new(false), channel());
        std::thread::scope(|scope| {
            let _stop = StopOnDrop(&stop);
            scope.spawn(|| pool.run(&stop, &sender));
            self.wait(coordinator, &messages)
        })?;
        coordinator.retry(|coordinator| self.cancel_stopped(coordinator))
    }
}

/// The workers that would read the site as this process does.
fn affinity(StagedCrawl { spec, request, .. }: &StagedCrawl) -> Affinity {
    // Secrets are never stored, and a worker has neither this process's files nor its browser.
    let needs_tools =
        spec.options.ca_cert.is_some() || spec.options.render || request.warc.is_some();
    if request.credentials.is_secret() || request.credentials.proxy.is_some() || needs_tools {
        Affinity::ThisProcess
    } else if is_on_this_machine(&spec.source) {
        Affinity::ThisMachine
    } else {
        Affinity::AnyWorker
    }
}

/// Whether a URL would lead to another site from any other machine.
fn is_on_this_machine(source: &str) -> bool {
    let Ok(Source::Web(url)) = Source::parse(source) else { return false };
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.rsplit('.').next() == Some("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::is_on_this_machine;

    #[test]
    fn a_loopback_address_names_this_machine_however_it_is_written() {
        for host in ["localhost:8000", "Docs.LocalHost.", "127.0.0.9", "[::1]", "0.0.0.0:80"] {
            assert!(is_on_this_machine(&format!("http://{host}/")), "{host}");
        }
        for host in ["localhost.example.com", "10.0.0.1", "wiki"] {
            assert!(!is_on_this_machine(&format!("http://{host}/")), "{host}");
        }
    }
}
