//! The index of a store that is never searched.

use std::sync::Arc;

use trawline_model::index::{
    Index, IndexBuilder, IndexReader, IndexedPage, KeptSites, PageFacts, PageKey, PageWriter,
};
use trawline_model::{Generation, StoreError};

/// It asks for no page, which halves the work of a crawl.
pub(super) struct Unindexed;

impl Index for Unindexed {
    fn open(&self, _: Generation) -> Result<Arc<dyn IndexReader>, StoreError> {
        Err(StoreError::StaleIndex("none was built".into()))
    }

    fn build(&self, _: Generation) -> Result<Box<dyn IndexBuilder>, StoreError> {
        Ok(Box::new(Self))
    }

    fn retain(&self, _: Generation) {}
}

impl PageWriter for Unindexed {
    fn put(&self, _: &IndexedPage<'_>) -> Result<(), StoreError> {
        Ok(())
    }

    fn flush(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

impl IndexBuilder for Unindexed {
    fn holds(&self, _: PageKey, _: u64) -> bool {
        true
    }

    fn finish(self: Box<Self>, _: Vec<PageFacts<'_>>, _: &KeptSites) -> Result<(), StoreError> {
        Ok(())
    }
}
