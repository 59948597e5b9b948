//! The embedded index: one Tantivy index for each generation, in a folder named by its number.
//!
//! A new generation starts as hard links to the files of the one before, which Tantivy never
//! changes. It is complete on disk before the store names it, so the store's transaction is the
//! only commit point, and a kill at any moment leaves store and index in step.

mod catalog_file;
mod error;
mod integrity;
mod read;
mod schema;
mod segments;
mod view;
mod write;

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use trawline_model::index::{Index, IndexBuilder, IndexReader};
use trawline_model::{Generation, StoreError};

use integrity::Verify;
use read::GenerationFiles;

/// The folder that a generation is rebuilt in, before it takes the place of the damaged one.
const REBUILD_FOLDER: &str = "rebuild";
/// Locked by the process that is rebuilding.
const REBUILD_LOCK: &str = "rebuild.lock";

/// Verifying every file takes time in proportion to the index, so of the publishes of one process,
/// only the first does it, and then one in this long.
const VERIFY_INTERVAL: Duration = Duration::from_mins(10);

/// An index in a folder of this machine.
#[derive(Debug)]
pub struct TantivyIndex {
    root: PathBuf,
    /// When every file was last verified.
    verified_at: Mutex<Option<Instant>>,
    lexicon: catalog_file::SharedLexicon,
}

impl TantivyIndex {
    /// The index below `root`, which is made when the first generation is.
    #[must_use]
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            verified_at: Mutex::default(),
            lexicon: catalog_file::SharedLexicon::default(),
        }
    }

    fn folder(&self, generation: Generation) -> PathBuf {
        self.root.join(generation.0.to_string())
    }

    fn verified_at(&self) -> MutexGuard<'_, Option<Instant>> {
        self.verified_at.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The files of a generation, unless they are found to be damaged.
    fn intact_files(&self, generation: Generation) -> Option<GenerationFiles> {
        let is_due = self.verified_at().is_none_or(|at| at.elapsed() >= VERIFY_INTERVAL);
        let verify = if is_due { Verify::All } else { Verify::Modified };
        let files = GenerationFiles::open(&self.folder(generation), verify).ok()?;
        if is_due {
            *self.verified_at() = Some(Instant::now());
        }
        Some(files)
    }
}

impl Index for TantivyIndex {
    fn open(&self, generation: Generation) -> Result<Arc<dyn IndexReader>, StoreError> {
        Ok(Arc::new(read::Reader::open(&self.folder(generation), &self.lexicon)?))
    }

    fn is_current(&self, generation: Generation) -> bool {
        self.intact_files(generation).is_some()
    }

    fn build(&self, base: Generation) -> Result<Box<dyn IndexBuilder>, StoreError> {
        let (folder, files) = (self.folder(base), self.intact_files(base));
        if files.is_none() {
            // Every file is about to be written anew.
            *self.verified_at() = Some(Instant::now());
        }
        let next = self.folder(base.next());
        Ok(Box::new(write::Builder::begin(files.map(|files| (&*folder, files)), next)?))
    }

    fn rebuild_in_place(
        &self,
        generation: Generation,
        fill: &dyn Fn(Box<dyn IndexBuilder>) -> Result<(), StoreError>,
    ) -> Result<bool, StoreError> {
        let (folder, path) = (self.folder(generation), self.root.join(REBUILD_LOCK));
        let lock = fs::create_dir_all(&self.root).and_then(|()| File::create(&path));
        let _lock = (lock.and_then(|lock| lock.lock().map(|()| lock)))
            .map_err(|cause| StoreError::io(&path, cause))?;
        // Another process may have rebuilt it while this one waited for the lock.
        if GenerationFiles::open(&folder, Verify::All).is_ok() {
            return Ok(true);
        }
        let rebuilt = self.root.join(REBUILD_FOLDER);
        fill(Box::new(write::Builder::begin(None, rebuilt.clone())?))
            .inspect_err(|_| drop(fs::remove_dir_all(&rebuilt)))?;
        let replaced = match fs::remove_dir_all(&folder) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
            _ => fs::rename(&rebuilt, &folder),
        };
        replaced.map(|()| true).map_err(|cause| StoreError::io(&folder, cause))
    }

    fn retain(&self, generation: Generation) {
        let kept = self.folder(generation);
        // A folder that can't be deleted now does no harm, and the next publish tries again.
        for entry in fs::read_dir(&self.root).into_iter().flatten().flatten() {
            if entry.path() != kept {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}
