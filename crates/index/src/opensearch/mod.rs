//! The cluster's index, in OpenSearch.
//!
//! OpenSearch matches and counts pages, and ranks them in a first pass. It indexes our tokens and
//! returns term vectors for its best pages, which the code that scores the embedded index then
//! rescores.
//!
//! All generations share one OpenSearch index. Each document has the range of generations that it
//! belongs to, and each generation is an alias that filters on that range. A build writes through
//! its own alias, so removing that alias fences off every late writer at once.

mod aliases;
mod blob;
mod error;
mod layout;
mod lifecycle;
mod read;
mod search;
mod statistics;
mod transport;
mod write;

use std::sync::Arc;

use trawline_model::index::{Index, IndexBuilder, IndexReader, PageWriter};
use trawline_model::{Generation, StoreError};

use aliases::IndexList;
use transport::{Address, Client, Settings};

/// An index in an OpenSearch cluster.
pub struct OpenSearchIndex {
    client: Client,
    settings: Settings,
    store: String,
}

impl OpenSearchIndex {
    /// The index at `address`, of the store with the identity `store`. It is made by the first build.
    ///
    /// The address is `http[s]://[USER:PASSWORD@]HOST[:PORT][/NAME][?OPTION=VALUE&...]`, or several
    /// of those, separated by commas, for the nodes of one cluster. The options are `shards`,
    /// `replicas`, `ca` (a PEM file) and `linger` (the seconds for which a replaced generation
    /// still answers).
    ///
    /// # Errors
    /// If the address, the password or the version is wrong, or the index is another store's.
    pub fn connect(address: &str, store: &str) -> Result<Self, StoreError> {
        let Address { access, settings } = address.parse()?;
        let index = Self { client: Client::new(access)?, settings, store: store.to_owned() };
        index.check().map(|()| index)
    }

    /// The same index, calling `warn` now and then while a build waits for the cluster.
    #[must_use]
    pub fn on_outage(mut self, warn: fn(&StoreError)) -> Self {
        self.client.warn = warn;
        self
    }

    /// The name that its address gives it.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.settings.name
    }

    /// Makes sure that the cluster answers, without waiting for it as a build would.
    ///
    /// # Errors
    /// If it does not.
    pub fn check(&self) -> Result<(), StoreError> {
        self.indexes(&self.client).map(drop)
    }

    fn indexes(&self, client: &Client) -> Result<IndexList, StoreError> {
        IndexList::load(client, &self.settings.name, &self.store)
    }
}

impl Index for OpenSearchIndex {
    fn open(&self, generation: Generation) -> Result<Arc<dyn IndexReader>, StoreError> {
        let indexes = self.indexes(&self.client)?;
        let (physical, alias) = indexes.readable(generation)?;
        Ok(Arc::new(read::Reader::open(self.client.clone(), &physical.index, alias)?))
    }

    fn build(&self, base: Generation) -> Result<Box<dyn IndexBuilder>, StoreError> {
        Ok(Box::new(self.begin(base)?))
    }

    fn join(&self, build_id: &str) -> Result<Box<dyn PageWriter>, StoreError> {
        let indexes = self.indexes(&self.client)?;
        let mut builds = indexes.aliases().filter(|(_, alias)| alias.is_build());
        let (_, alias) = builds
            .find(|(_, alias)| alias.to_string() == build_id)
            .ok_or(StoreError::BuildEnded)?;
        Ok(Box::new(write::Writer::new(self.client.for_build(), alias)))
    }

    fn is_current(&self, generation: Generation) -> bool {
        let inherited = self.indexes(&self.client).and_then(|it| self.base(&it, generation));
        matches!(inherited, Ok(Some(_)))
    }

    fn retain(&self, generation: Generation) {
        // Data that can't be deleted now does no harm, and the next publish tries again.
        let _ = self.switch_to(generation);
    }
}
