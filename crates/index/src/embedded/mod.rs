//! The embedded index: one Tantivy index for each generation, in a folder named by its number.
//!
//! A new generation starts as hard links to the files of the one before, which Tantivy never
//! changes. It is complete on disk before the store names it, so the store's transaction is the
//! only commit point, and a kill at any moment leaves store and index in step.

mod catalog_file;
mod damage;
mod error;
mod part;
mod read;
mod schema;
mod segments;
mod write;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use trawline_model::index::{Index, IndexBuilder, IndexReader};
use trawline_model::{Generation, StoreError};

use damage::Check;

/// An index in a folder of this machine.
#[derive(Debug)]
pub struct TantivyIndex {
    root: PathBuf,
}

impl TantivyIndex {
    /// The index below `root`, which is made when the first generation is.
    #[must_use]
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    fn folder(&self, generation: Generation) -> PathBuf {
        self.root.join(generation.0.to_string())
    }
}

impl Index for TantivyIndex {
    fn open(&self, generation: Generation) -> Result<Arc<dyn IndexReader>, StoreError> {
        Ok(Arc::new(read::Reader::open(&self.folder(generation), Check::Touched)?))
    }

    fn is_current(&self, generation: Generation) -> bool {
        read::Reader::open(&self.folder(generation), Check::All).is_ok()
    }

    fn build(&self, base: Generation) -> Result<Box<dyn IndexBuilder>, StoreError> {
        Ok(Box::new(write::Builder::begin(&self.folder(base), self.folder(base.next()))?))
    }

    fn retain(&self, generation: Generation) {
        let kept = self.folder(generation);
        // What can't be deleted now does no harm, and the next publish tries again.
        for entry in fs::read_dir(&self.root).into_iter().flatten().flatten() {
            if entry.path() != kept {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}
