//! The connections to PostgreSQL and OpenSearch, as a back end of the write path.

use std::path::PathBuf;
use std::sync::OnceLock;

use trawline_index::OpenSearchIndex;
use trawline_ingest::{Backend, Executor, SharedWork};
use trawline_model::index::Index;
use trawline_model::{Store, StoreError};
use trawline_store::PostgresStore;

use crate::executor::ClusterExecutor;
use crate::{Workload, job_queue};

/// PostgreSQL and OpenSearch. Each is connected to at its first use, and again if that failed.
pub struct Cluster {
    /// How much crawling this process takes on.
    pub workload: Workload,
    /// Called now and then while indexing waits for OpenSearch.
    pub on_outage: fn(&StoreError),
    /// The two URLs may hold passwords.
    store_url: String,
    index_url: String,
    store: OnceLock<PostgresStore>,
    index: OnceLock<OpenSearchIndex>,
}

impl Cluster {
    /// The cluster at these URLs. No connection is made yet.
    #[must_use]
    pub fn new(store_url: String, index_url: String, workload: Workload) -> Self {
        let (store, index) = Default::default();
        Self { workload, on_outage: |_| {}, store_url, index_url, store, index }
    }

    /// An executor that shares the fetching of all its sites with the cluster's workers.
    pub fn executor(&self) -> Result<Box<dyn Executor + '_>, StoreError> {
        self.opensearch()?;
        Ok(Box::new(ClusterExecutor::new(self.postgres()?, self.workload)))
    }

    pub(crate) fn postgres(&self) -> Result<&PostgresStore, StoreError> {
        get_or_try_init(&self.store, || PostgresStore::open(&self.store_url))
    }

    fn opensearch(&self) -> Result<&OpenSearchIndex, StoreError> {
        get_or_try_init(&self.index, || {
            let store = self.postgres()?;
            let index = OpenSearchIndex::connect(&self.index_url, store.identity())?;
            store.check_pair(index.name()).map(|()| index.on_outage(self.on_outage))
        })
    }
}

impl Backend for Cluster {
    fn location(&self) -> PathBuf {
        self.postgres().map_or("PostgreSQL", PostgresStore::address).into()
    }

    fn store(&self) -> Result<&dyn Store, StoreError> {
        Ok(self.postgres()?)
    }

    fn existing_store(&self) -> Result<Option<&dyn Store>, StoreError> {
        self.store().map(Some)
    }

    fn index(&self) -> Result<&dyn Index, StoreError> {
        Ok(self.opensearch()?)
    }

    fn index_to_build(&self) -> Result<&dyn Index, StoreError> {
        self.postgres()?.pair_with(self.opensearch()?.name())?;
        self.index()
    }

    fn should_retry(&self, error: &StoreError) -> bool {
        error.is_transient()
    }

    fn shared_work(&self) -> Option<&dyn SharedWork> {
        Some(self)
    }
}

impl SharedWork for Cluster {
    fn check_index(&self) -> Result<(), StoreError> {
        self.opensearch()?.check()
    }

    fn cancel_crawl(&self, site: &str) -> Result<(), StoreError> {
        job_queue::cancel_site(self.postgres()?, site)
    }
}

/// What `slot` holds, or else what `open` gives. A failure leaves it empty.
fn get_or_try_init<T>(
    slot: &OnceLock<T>,
    open: impl FnOnce() -> Result<T, StoreError>,
) -> Result<&T, StoreError> {
    slot.get().map_or_else(|| open().map(|value| slot.get_or_init(|| value)), Ok)
}
