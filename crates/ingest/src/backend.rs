//! What the write path needs from its surroundings: a back end, and the read path on top of it.

use std::path::PathBuf;
use std::time::SystemTime;

use trawline_model::index::Index;
use trawline_model::{Store, StoreError};

use crate::IngestError;

/// A store and its index: a data folder or a cluster. Each is opened when it is first needed.
pub trait Backend: Send + Sync {
    /// The folder or the address of the store, for messages. It holds no password.
    fn location(&self) -> PathBuf;

    /// The store, which is created if it does not exist.
    fn store(&self) -> Result<&dyn Store, StoreError>;

    /// The store, unless nothing has created it yet.
    fn existing_store(&self) -> Result<Option<&dyn Store>, StoreError>;

    /// The index.
    fn index(&self) -> Result<&dyn Index, StoreError>;

    /// The index, for a build. A back end may bind the store to it from then on.
    fn index_to_build(&self) -> Result<&dyn Index, StoreError> {
        self.index()
    }

    /// Whether to wait and try again after `error`, rather than report it.
    fn should_retry(&self, error: &StoreError) -> bool;

    /// The work that it shares with other processes, if several can write to it.
    fn shared_work(&self) -> Option<&dyn SharedWork>;
}

/// What a back end adds when several processes crawl, index and serve at once.
pub trait SharedWork: IndexQueue + JobStatusStore {
    /// Fails at once if the index is down, where a build would wait for it.
    fn check_index(&self) -> Result<(), StoreError>;

    /// Stops any other process that is fetching `site`. The caller holds the write lock.
    fn cancel_crawl(&self, site: &str) -> Result<(), StoreError>;
}

impl dyn Backend + '_ {
    /// [`SharedWork::cancel_crawl`], if another process can be fetching.
    pub(crate) fn cancel_crawl(&self, site: &str) -> Result<(), StoreError> {
        self.shared_work().map_or(Ok(()), |shared| shared.cancel_crawl(site))
    }
}

/// Distributes batches of pages among the processes that can index them.
pub trait IndexQueue {
    /// Queues `batches` for the build `build_id`, and returns once all are indexed. This process
    /// takes its share, with `index_here`. The caller holds the write lock.
    fn index_all(
        &self,
        build_id: &str,
        batches: &mut dyn Iterator<Item = Result<Vec<u8>, StoreError>>,
        index_here: &dyn Fn(&[u8]) -> Result<(), StoreError>,
    ) -> Result<(), StoreError>;
}

/// The status of every server's jobs, each as JSON text under the job's id.
pub trait JobStatusStore {
    /// An id for a new job, higher than any before.
    fn next_id(&self) -> Result<u64, StoreError>;

    /// Adds or replaces statuses, which expire unless they are put again within this process's
    /// lease. Returns the ids among them that another server has asked to stop.
    fn put(&self, statuses: &[(u64, String)]) -> Result<Vec<u64>, StoreError>;

    /// Every status, oldest first, with the time at which it expired if it has.
    fn list(&self) -> Result<Vec<(String, Option<SystemTime>)>, StoreError>;

    /// Asks the server that runs a job to stop it.
    fn request_stop(&self, id: u64) -> Result<(), StoreError>;

    /// Deletes the statuses of some jobs.
    fn delete(&self, ids: &[u64]) -> Result<(), StoreError>;
}

/// The side that searches a [`Backend`], and keeps what is derived from its sites.
pub trait ReadPath: Send + Sync {
    /// The back end that it reads.
    fn backend(&self) -> &dyn Backend;

    /// The URLs, or ids below a folder, of the best `limit` pages of `sites` for `query`.
    fn top_pages(
        &self,
        query: &str,
        sites: Vec<String>,
        limit: usize,
    ) -> Result<Vec<String>, IngestError>;

    /// Deletes the cached analyses of a site that has been removed or overwritten.
    fn delete_analyses(&self, site: &str) -> Result<(), IngestError>;

    /// Deletes the vectors that only a removed site needed.
    fn delete_vectors(&self, site: &str) -> Result<(), IngestError>;

    /// Opens the latest generation, so that no search has to. A failure shows at the next search.
    fn open_latest(&self);
}
