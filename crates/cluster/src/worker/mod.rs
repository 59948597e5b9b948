//! A worker: a process that takes on whatever crawling and indexing its cluster has to do.

mod indexer;
mod pool;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::time::Duration;

use trawline_ingest::{Backend, Backoff, IngestError, Unread};

use crate::Cluster;
use crate::job_queue::CrawlJobId;
use indexer::Indexer;
pub(crate) use pool::WorkerPool;

/// How much of a cluster's crawling one process takes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    /// The most requests that it has open at a time, over all hosts and crawls.
    pub connections: u16,
    /// How long it keeps its hosts after its last heartbeat.
    pub lease: Duration,
}

impl Workload {
    /// Leases are renewed twice a second, and a shorter one would expire in normal use.
    pub const SHORTEST_LEASE: Duration = Duration::from_secs(2);
    /// The longest that a dead worker may hold up its hosts.
    pub const LONGEST_LEASE: Duration = Duration::from_hours(1);

    /// The nearest workload that is within the limits.
    #[must_use]
    pub fn clamped(self) -> Self {
        let lease = self.lease.clamp(Self::SHORTEST_LEASE, Self::LONGEST_LEASE);
        Self { connections: self.connections.max(1), lease }
    }
}

impl Default for Workload {
    fn default() -> Self {
        Self { connections: 64, lease: Duration::from_secs(30) }
    }
}

/// What a worker reports while it runs.
#[derive(Clone, Copy, Debug)]
pub enum WorkerEvent<'a> {
    /// It has reached the store at this address, and the index.
    Ready(&'a str),
    /// It has joined the crawl of this site.
    Joined(&'a str),
    /// It has joined the indexing of a publish.
    Indexing,
    /// One page could not be read.
    Failed(&'a Unread),
    /// Something went wrong, and it will try again.
    Waiting(&'a IngestError),
}

/// What the threads of a worker send to the thread that reports.
pub(crate) enum WorkerMessage {
    /// The name of a site whose crawl has been joined.
    Joined(String),
    Indexing,
    Unread(CrawlJobId, Unread),
    Error(IngestError),
}

impl Cluster {
    /// Works for the cluster until `stop` is set, and then releases its leases. It waits for a
    /// server that is down, and fails only if one refuses it at the start.
    pub fn work(
        &self,
        stop: &AtomicBool,
        observe: &mut dyn FnMut(WorkerEvent<'_>),
    ) -> Result<(), IngestError> {
        let mut backoff = Backoff::default();
        while let Err(error) = self.index().map_err(IngestError::from) {
            if !error.is_transient() {
                return Err(error);
            } else if backoff.should_report(&error) {
                observe(WorkerEvent::Waiting(&error));
            }
            if !backoff.wait(stop) {
                return Ok(());
            }
        }
        let (store, index) = (self.postgres()?, self.index()?);
        observe(WorkerEvent::Ready(store.address()));

        let (sender, messages) = channel();
        std::thread::scope(|scope| {
            let _stop = StopOnDrop(stop);
            let indexer_sender = sender.clone();
            scope.spawn(move || Indexer::new(store, index).run(stop, &indexer_sender));
            scope.spawn(move || WorkerPool::new(store, self.workload, None).run(stop, &sender));
            for message in messages {
                observe(match &message {
                    WorkerMessage::Joined(site) => WorkerEvent::Joined(site),
                    WorkerMessage::Indexing => WorkerEvent::Indexing,
                    WorkerMessage::Unread(_, unread) => WorkerEvent::Failed(unread),
                    WorkerMessage::Error(error) => WorkerEvent::Waiting(error),
                });
            }
        });
        Ok(())
    }
}

/// Tells the threads of a scope to stop when its own code is done, however that ends.
pub struct StopOnDrop<'a>(pub &'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
