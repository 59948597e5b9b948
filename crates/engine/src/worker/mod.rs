//! A worker: a process that takes on whatever crawling and indexing its cluster has to do.

mod crew;
mod indexer;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::time::Duration;

pub(crate) use crew::{Crew, Notice};

use crate::backoff::Backoff;
use crate::{Engine, Error, Unread};
use indexer::Indexer;

/// How much of a cluster's crawling one process takes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    /// The most requests that it has open at a time, over all hosts and crawls.
    pub connections: u16,
    /// How long its hosts stay its own after it was last heard from.
    pub lease: Duration,
}

impl Workload {
    /// Leases are renewed twice a second, so a shorter one would lapse in passing.
    pub const SHORTEST_LEASE: Duration = Duration::from_secs(2);
    /// The longest that a dead worker may hold up its hosts.
    pub const LONGEST_LEASE: Duration = Duration::from_hours(1);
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
    Waiting(&'a Error),
}

impl Engine {
    /// The same engine, taking on this much when it crawls in a cluster.
    #[must_use]
    pub fn with_workload(mut self, Workload { connections, lease }: Workload) -> Self {
        let lease = lease.clamp(Workload::SHORTEST_LEASE, Workload::LONGEST_LEASE);
        self.workload = Workload { connections: connections.max(1), lease };
        self
    }

    /// Works for the cluster until `stop` is set, and then gives its leases back. It waits for a
    /// server that is down, and fails only if one refuses it at the start.
    pub fn work(
        &self,
        stop: &AtomicBool,
        observe: &mut dyn FnMut(WorkerEvent<'_>),
    ) -> Result<(), Error> {
        let cluster = self.backends.as_cluster().ok_or(Error::NeedsCluster)?;
        let mut backoff = Backoff::default();
        while let Err(error) = self.index().map_err(Error::from) {
            if !error.may_pass() {
                return Err(error);
            } else if backoff.is_news(&error) {
                observe(WorkerEvent::Waiting(&error));
            }
            if !backoff.wait(stop) {
                return Ok(());
            }
        }
        let (store, index) = (cluster.store()?, self.index()?);
        observe(WorkerEvent::Ready(store.address()));

        let (sender, notices) = channel();
        std::thread::scope(|scope| {
            let _stop = StopOnDrop(stop);
            let second = sender.clone();
            scope.spawn(move || Indexer::new(store, index).run(stop, &second));
            scope.spawn(move || Crew::new(self, store, None).run(stop, &sender));
            for notice in notices {
                observe(match &notice {
                    Notice::Joined(site) => WorkerEvent::Joined(site),
                    Notice::Indexing => WorkerEvent::Indexing,
                    Notice::Unread(_, unread) => WorkerEvent::Failed(unread),
                    Notice::Trouble(error) => WorkerEvent::Waiting(error),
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
