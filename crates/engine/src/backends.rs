//! The two back ends that an engine can be constructed with.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use trawline_cluster::Cluster;
use trawline_index::TantivyIndex;
use trawline_ingest::{Backend, Executor, LocalExecutor, SharedWork};
use trawline_model::index::Index;
use trawline_model::{Store, StoreError};
use trawline_store::{SqliteStore, make_data_folder, make_subfolder};

const INDEX_FOLDER: &str = "store.index";

pub(crate) enum Backends {
    DataFolder(Box<DataFolder>),
    Cluster(Box<Cluster>),
}

impl Backends {
    pub fn data_folder(folder: &Path) -> Self {
        Self::with_index(folder, TantivyIndex::new(folder.join(INDEX_FOLDER)))
    }

    /// The store of a data folder, with any index.
    pub fn with_index(folder: &Path, index: impl Index + 'static) -> Self {
        let (path, store, index) = (folder.to_owned(), OnceLock::new(), Box::new(index));
        Self::DataFolder(Box::new(DataFolder { path, store, index }))
    }

    /// The executor that fetches web sites for this back end.
    pub fn executor(&self) -> Result<Box<dyn Executor + '_>, StoreError> {
        match self {
            Self::DataFolder(_) => Ok(Box::new(LocalExecutor::default())),
            Self::Cluster(cluster) => cluster.executor(),
        }
    }
}

impl Deref for Backends {
    type Target = dyn Backend;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::DataFolder(folder) => &**folder,
            Self::Cluster(cluster) => &**cluster,
        }
    }
}

/// SQLite and an embedded index, which one process writes to at a time.
pub(crate) struct DataFolder {
    path: PathBuf,
    store: OnceLock<SqliteStore>,
    index: Box<dyn Index>,
}

impl Backend for DataFolder {
    fn location(&self) -> PathBuf {
        self.path.clone()
    }

    fn store(&self) -> Result<&dyn Store, StoreError> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        if !SqliteStore::exists(&self.path) {
            make_data_folder(&self.path)?;
        }
        let store = SqliteStore::open(&self.path)?;
        // This gives the index the store's permissions. If it fails, so will any build of the index.
        let _ = make_subfolder(&self.path, INDEX_FOLDER);
        Ok(self.store.get_or_init(|| store))
    }

    fn existing_store(&self) -> Result<Option<&dyn Store>, StoreError> {
        let exists = self.store.get().is_some() || SqliteStore::exists(&self.path);
        exists.then(|| self.store()).transpose()
    }

    fn index(&self) -> Result<&dyn Index, StoreError> {
        Ok(&*self.index)
    }

    fn shared_work(&self) -> Option<&dyn SharedWork> {
        None
    }

    /// Another process holds the write lock for the whole of its crawl, which may take hours.
    fn should_retry(&self, _: &StoreError) -> bool {
        false
    }
}
