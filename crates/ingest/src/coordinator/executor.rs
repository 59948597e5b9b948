//! The interface between the coordinator and whatever fetches web sites.

use trawline_model::{StoreError, StoreWriter};

use super::Coordinator;
use crate::{Backend, IngestError, StagedCrawl};

/// Fetches the web sites of one round of a [`Coordinator`].
pub trait Executor {
    /// Whether no other process is crawling `site`. The write lock is held.
    fn is_free(&mut self, site: &str) -> Result<bool, IngestError>;

    /// Accepts the crawl of the request at position `at`. The write lock is held.
    fn submit(
        &mut self,
        at: usize,
        crawl: &StagedCrawl,
        writer: &mut dyn StoreWriter,
    ) -> Result<(), IngestError>;

    /// Fetches the submitted crawls, and calls [`Coordinator::end`] for each. The write lock is
    /// held until it calls [`Coordinator::release_write_lock`].
    fn run(&mut self, coordinator: &mut Coordinator<'_>) -> Result<(), IngestError>;
}

/// The store's write lock, which is taken at its first use and kept until it is released.
pub(super) struct WriteLock<'a> {
    backend: &'a dyn Backend,
    writer: Option<Box<dyn StoreWriter + 'a>>,
}

impl<'a> WriteLock<'a> {
    pub fn new(backend: &'a dyn Backend) -> Self {
        Self { backend, writer: None }
    }

    pub fn writer(&mut self) -> Result<&mut (dyn StoreWriter + 'a), StoreError> {
        let writer = self.writer.take().map_or_else(|| self.backend.store()?.write(), Ok)?;
        Ok(&mut **self.writer.insert(writer))
    }

    pub fn held(&mut self) -> Option<&mut (dyn StoreWriter + 'a)> {
        self.writer.as_deref_mut()
    }

    pub fn release(&mut self) {
        self.writer = None;
    }
}
