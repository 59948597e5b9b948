//! The engine: the store and index of a data folder or a cluster, opened when first needed.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use trawline_cluster::Cluster;
use trawline_model::index::Index;
use trawline_model::{Cache, Generation, Published, Store, StoreError};
use trawline_search::Synonyms;

use crate::backends::Backends;
use crate::insights::InsightCaches;
use crate::recommend::Glossaries;
use crate::semantic::VectorIndexes;
use crate::snapshot::{Audiences, SnapshotManager};
use crate::topics::PageTopics;
use crate::{Error, Gaps, WorkerEvent, Workload};

/// One data folder or cluster. It can be shared between threads, and sees what others publish.
pub struct Engine {
    folder: PathBuf,
    pub(crate) backends: Backends,
    workload: Workload,
    pub(crate) snapshots: SnapshotManager,
    pub(crate) synonyms: Synonyms,
    pub(crate) sheet_keywords_from: Vec<String>,
    pub(crate) glossaries: Glossaries,
    pub(crate) insight_caches: InsightCaches,
    pub(crate) vector_indexes: VectorIndexes,
    pub(crate) sheet_gaps: Cache<Gaps>,
    pub(crate) topics: PageTopics,
    pub(crate) audiences: Audiences,
}

impl Engine {
    /// The engine of a data folder, which is made only when there is something to keep in it.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self {
            backends: Backends::data_folder(&folder),
            workload: Workload::default(),
            glossaries: Cache::with_entries(8),
            topics: PageTopics::default(),
            audiences: Audiences::default(),
            folder,
            snapshots: SnapshotManager::default(),
            synonyms: Synonyms::default(),
            sheet_keywords_from: Vec::new(),
            insight_caches: InsightCaches::default(),
            sheet_gaps: Cache::with_entries(4),
            vector_indexes: VectorIndexes::default(),
        }
    }

    /// The same engine on PostgreSQL and OpenSearch at these URLs, which are not reached before
    /// they are needed. The data folder then holds nothing but the replies of probed services.
    #[must_use]
    pub fn in_cluster(self, store: impl Into<String>, index: impl Into<String>) -> Self {
        let cluster = Cluster::new(store.into(), index.into(), self.workload);
        Self { backends: Backends::Cluster(Box::new(cluster)), ..self }
    }

    /// The same engine, taking on this much when it crawls in a cluster.
    #[must_use]
    pub fn with_workload(mut self, workload: Workload) -> Self {
        self.workload = workload.clamped();
        if let Backends::Cluster(cluster) = &mut self.backends {
            cluster.workload = self.workload;
        }
        self
    }

    /// The same engine, calling `warn` now and then while indexing waits for its cluster.
    #[must_use]
    pub fn on_outage(mut self, warn: fn(&StoreError)) -> Self {
        if let Backends::Cluster(cluster) = &mut self.backends {
            cluster.on_outage = warn;
        }
        self
    }

    /// Whether any read may wait for the network, and so must not run on an async task's thread.
    #[must_use]
    pub fn reads_may_block(&self) -> bool {
        self.is_cluster()
    }

    /// Whether its store and index are PostgreSQL and OpenSearch.
    #[must_use]
    pub fn is_cluster(&self) -> bool {
        matches!(self.backends, Backends::Cluster(_))
    }

    /// Works for the cluster until `stop` is set, and then releases its leases. It waits for a
    /// server that is down, and fails only if one refuses it at the start.
    pub fn work(
        &self,
        stop: &AtomicBool,
        observe: &mut dyn FnMut(WorkerEvent<'_>),
    ) -> Result<(), Error> {
        let Backends::Cluster(cluster) = &self.backends else { return Err(Error::NeedsCluster) };
        Ok(cluster.work(stop, observe)?)
    }

    /// The same engine, searching with these synonyms.
    #[must_use]
    pub fn with_synonyms(self, synonyms: Synonyms) -> Self {
        Self { synonyms, ..self }
    }

    /// The data folder.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The store, which must exist.
    pub(crate) fn store(&self) -> Result<&dyn Store, Error> {
        self.backends.existing_store()?.ok_or_else(|| self.nothing_stored())
    }

    pub(crate) fn index(&self) -> Result<&dyn Index, StoreError> {
        self.backends.index()
    }

    /// The published generation, which must exist.
    pub(crate) fn published(&self) -> Result<Box<dyn Published + '_>, Error> {
        let published = self.store()?.read()?;
        if published.generation()? == Generation::default() {
            return Err(self.nothing_stored());
        }
        Ok(published)
    }

    /// The store, which is made if it does not exist.
    pub(crate) fn store_to_fill(&self) -> Result<&dyn Store, Error> {
        Ok(self.backends.store()?)
    }

    /// The path of a folder inside the data folder, which is made if it does not exist.
    pub(crate) fn subfolder(&self, name: &str) -> Result<PathBuf, Error> {
        trawline_store::make_data_folder(&self.folder)?;
        Ok(trawline_store::make_subfolder(&self.folder, name)?)
    }

    pub(crate) fn nothing_stored(&self) -> Error {
        Error::NothingStored(self.backends.location())
    }
}
