//! The thread of a worker that indexes the batches of whoever publishes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::Duration;

use trawline_ingest::{Backoff, index_batch};
use trawline_model::index::{Index, PageWriter};
use trawline_model::{Store, StoreError};
use trawline_store::PostgresStore;

use super::WorkerMessage;
use crate::index_batches::{BatchQueue, IndexBatch};

const IDLE_POLL: Duration = Duration::from_millis(200);
/// After this long a worker takes over another's batch. The publisher does so sooner.
const VISIBILITY_TIMEOUT: Duration = Duration::from_mins(2);

pub(super) struct Indexer<'a> {
    store: &'a PostgresStore,
    index: &'a dyn Index,
    /// The id and the writer of the build that it has joined.
    build: Option<(String, Box<dyn PageWriter>)>,
    /// The id of a build that it has failed in, and takes no more batches of.
    failed_build: String,
}

impl<'a> Indexer<'a> {
    pub fn new(store: &'a PostgresStore, index: &'a dyn Index) -> Self {
        Self { store, index, build: None, failed_build: String::new() }
    }

    pub fn run(&mut self, stop: &AtomicBool, messages: &Sender<WorkerMessage>) {
        let (queue, mut backoff) = (BatchQueue(self.store), Backoff::default());
        while !stop.load(Ordering::Relaxed) {
            // The worker pool reports a store that is down.
            let Ok(Some(batch)) = queue.take(VISIBILITY_TIMEOUT, &self.failed_build) else {
                self.build = None;
                std::thread::sleep(IDLE_POLL);
                continue;
            };
            match self.index(&batch, messages).and_then(|()| queue.acknowledge(&batch)) {
                Ok(()) => backoff.reset(),
                Err(error) => {
                    // If this fails too, the batch is taken again after the time-out.
                    let _ = queue.release(&batch);
                    if !matches!(error, StoreError::Unavailable(_)) {
                        self.failed_build = batch.build_id;
                    }
                    let error = error.into();
                    if backoff.should_report(&error) {
                        messages.send(WorkerMessage::Error(error)).ok();
                    }
                    backoff.wait(stop);
                }
            }
        }
    }

    /// After a failure the build is joined anew, since a writer keeps what it could not send.
    fn index(
        &mut self,
        batch: &IndexBatch,
        messages: &Sender<WorkerMessage>,
    ) -> Result<(), StoreError> {
        let build = if let Some(build) = self.build.take().filter(|it| it.0 == batch.build_id) {
            build
        } else {
            messages.send(WorkerMessage::Indexing).ok();
            (batch.build_id.clone(), self.index.join(&batch.build_id)?)
        };
        index_batch(&*self.store.read()?, &*build.1, &batch.pages)?;
        self.build = Some(build);
        Ok(())
    }
}
