//! The store and the index that an engine works on, each opened when it is first needed.

use std::path::Path;
use std::sync::OnceLock;

use trawline_index::{OpenSearchIndex, TantivyIndex};
use trawline_model::index::Index;
use trawline_model::{Store, StoreError};
use trawline_store::{Outbox, PostgresStore, SqliteStore, make_data_folder};

pub(crate) enum Backends {
    Embedded { store: OnceLock<Box<SqliteStore>>, index: Box<dyn Index> },
    Cluster(Box<Cluster>),
}

/// PostgreSQL and OpenSearch. One that is down at first is tried again at its next use.
pub(crate) struct Cluster {
    /// These may hold passwords.
    store_url: String,
    index_url: String,
    store: OnceLock<PostgresStore>,
    index: OnceLock<OpenSearchIndex>,
    pub on_outage: fn(&StoreError),
}

impl Backends {
    pub fn embedded(folder: &Path) -> Self {
        Self::with_index(TantivyIndex::new(SqliteStore::index_folder(folder)))
    }

    /// The store of a data folder, with any index.
    pub fn with_index(index: impl Index + 'static) -> Self {
        Self::Embedded { store: OnceLock::new(), index: Box::new(index) }
    }

    pub fn cluster(store_url: String, index_url: String) -> Self {
        let (store, index) = (OnceLock::new(), OnceLock::new());
        Self::Cluster(Box::new(Cluster { store_url, index_url, store, index, on_outage: |_| {} }))
    }

    pub fn as_cluster(&self) -> Option<&Cluster> {
        if let Self::Cluster(cluster) = self { Some(cluster) } else { None }
    }

    /// Where indexing is shared out, if there may be workers.
    pub fn outbox(&self) -> Result<Option<Outbox<'_>>, StoreError> {
        self.as_cluster().map(|cluster| Ok(cluster.store()?.outbox())).transpose()
    }

    /// The store, unless it would have to be made in `folder`.
    pub fn existing_store(&self, folder: &Path) -> Result<Option<&dyn Store>, StoreError> {
        match self {
            Self::Embedded { store, .. }
                if store.get().is_none() && !SqliteStore::exists(folder) =>
            {
                Ok(None)
            }
            _ => self.store(folder).map(Some),
        }
    }

    /// The store, which is made if it does not exist.
    pub fn store(&self, folder: &Path) -> Result<&dyn Store, StoreError> {
        match self {
            Self::Embedded { store, .. } => Ok(&**opened(store, || {
                if !SqliteStore::exists(folder) {
                    make_data_folder(folder)?;
                }
                SqliteStore::open(folder).map(Box::new)
            })?),
            Self::Cluster(cluster) => Ok(cluster.store()?),
        }
    }

    pub fn index(&self) -> Result<&dyn Index, StoreError> {
        match self {
            Self::Embedded { index, .. } => Ok(&**index),
            Self::Cluster(cluster) => Ok(cluster.index()?),
        }
    }

    /// The index, which from now on is the only one that the store can be used with.
    pub fn index_to_build(&self) -> Result<&dyn Index, StoreError> {
        if let Some(cluster) = self.as_cluster() {
            cluster.store()?.pair_with(cluster.index()?.name())?;
        }
        self.index()
    }
}

impl Cluster {
    pub fn store(&self) -> Result<&PostgresStore, StoreError> {
        opened(&self.store, || PostgresStore::open(&self.store_url))
    }

    pub fn index(&self) -> Result<&OpenSearchIndex, StoreError> {
        opened(&self.index, || {
            let store = self.store()?;
            let index = OpenSearchIndex::connect(&self.index_url, store.identity())?;
            store.check_pair(index.name()).map(|()| index.on_outage(self.on_outage))
        })
    }
}

/// What `slot` holds, or else what `open` gives. A failure leaves it empty.
fn opened<T>(
    slot: &OnceLock<T>,
    open: impl FnOnce() -> Result<T, StoreError>,
) -> Result<&T, StoreError> {
    slot.get().map_or_else(|| open().map(|value| slot.get_or_init(|| value)), Ok)
}
