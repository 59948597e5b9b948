//! Finding damage inside the files of segments, which Tantivy would misread or panic on.

use std::fmt::Display;
use std::fs::{self, File};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use trawline_model::StoreError;

use super::catalog_file;
use super::error::stale;

/// Which files are held to their checksums.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Check {
    /// Those written to since the generation was finished, which costs a search nothing.
    Touched,
    /// All, before another generation is built on them.
    All,
}

impl Check {
    pub(super) fn run(self, index: &tantivy::Index, folder: &Path) -> Result<(), StoreError> {
        let modified = |file: &Path| fs::metadata(folder.join(file))?.modified();
        let finished = modified(Path::new(catalog_file::FILE)).map_err(stale)?;
        let directory = index.directory();
        for file in directory.list_managed_files() {
            // Tantivy lists its own JSON, which has no checksum, and files that it has deleted.
            let is_due = file.extension().is_some_and(|ending| ending != "json")
                && modified(&file).is_ok_and(|time| self == Self::All || time > finished);
            if is_due && !directory.validate_checksum(&file).map_err(stale)? {
                return Err(stale(format_args!("{} is damaged", file.display())));
            }
        }
        Ok(())
    }
}

/// Notices damage that no time of writing gave away, such as a failing disk's, when a read meets it.
pub(super) struct Watch {
    folder: PathBuf,
    has_failed: AtomicBool,
}

impl Watch {
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), has_failed: false.into() }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    /// Runs `read`. If it fails, whoever opens the generation next checks every file.
    pub(super) fn over<T, E: Display>(
        &self,
        read: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, StoreError> {
        let error = match catch_unwind(AssertUnwindSafe(read)) {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => stale(error),
            Err(_) => stale("a file of it is damaged"),
        };
        self.has_failed.store(true, Ordering::Relaxed);
        // All files are then later than the catalog. A read-only folder could not be mended anyway.
        let catalog = File::options().append(true).open(self.folder.join(catalog_file::FILE));
        let _ = catalog.and_then(|catalog| catalog.set_modified(SystemTime::UNIX_EPOCH));
        Err(error)
    }
}
