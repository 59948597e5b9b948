//! The cluster's index, in OpenSearch.
//!
//! OpenSearch matches, counts and proposes pages. It gets our tokens, and hands back their postings
//! for the pages that it proposes, so the code that scores the embedded index scores those too.
//!
//! All generations share one OpenSearch index. Each document is marked with the generations that
//! it belongs to, and each generation is an alias that filters on those marks. A build writes
//! through an alias of its own, so taking that away shuts out every late writer at once.

mod blob;
mod error;
mod inventory;
mod layout;
mod ledger;
mod lifecycle;
mod read;
mod search;
mod transport;
mod write;

use std::sync::Arc;

use trawline_model::index::{Index, IndexBuilder, IndexReader, PageWriter};
use trawline_model::{Generation, StoreError};

use inventory::Inventory;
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
    /// such, parted by commas, for the nodes of one cluster. The options are `shards`, `replicas`,
    /// `ca` (a PEM file) and `linger` (the seconds for which a replaced generation still answers).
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
        self.inventory(&self.client).map(drop)
    }

    fn inventory(&self, client: &Client) -> Result<Inventory, StoreError> {
        Inventory::take(client, &self.settings.name, &self.store)
    }
}

impl Index for OpenSearchIndex {
    fn open(&self, generation: Generation) -> Result<Arc<dyn IndexReader>, StoreError> {
        let inventory = self.inventory(&self.client)?;
        let (holding, alias) = inventory.readable(generation)?;
        Ok(Arc::new(read::Reader::open(self.client.clone(), &holding.index, alias)?))
    }

    fn build(&self, base: Generation) -> Result<Box<dyn IndexBuilder>, StoreError> {
        Ok(Box::new(self.begin(base)?))
    }

    fn join(&self, build_id: &str) -> Result<Box<dyn PageWriter>, StoreError> {
        let inventory = self.inventory(&self.client)?;
        let mut builds = inventory.marks().filter(|(_, alias)| alias.is_build());
        let (_, alias) = builds
            .find(|(_, alias)| alias.to_string() == build_id)
            .ok_or(StoreError::BuildEnded)?;
        Ok(Box::new(write::Writer::new(self.client.patient(), alias)))
    }

    fn is_current(&self, generation: Generation) -> bool {
        let inherited = self.inventory(&self.client).and_then(|it| self.base(&it, generation));
        matches!(inherited, Ok(Some(_)))
    }

    fn retain(&self, generation: Generation) {
        // What can't be deleted now does no harm, and the next publish tries again.
        let _ = self.switch_to(generation);
    }
}
