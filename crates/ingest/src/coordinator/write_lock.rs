//! The coordinator's hold on the store's write lock.

use trawline_model::{StoreError, StoreWriter};

use crate::Backend;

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
