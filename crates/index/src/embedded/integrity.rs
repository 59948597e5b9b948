//! Detecting damaged segment files, which Tantivy would misread or panic on.
//!
//! The catalog is written last, so a segment file with a later modification time has been changed
//! since. Setting the catalog's time to the epoch makes the next open verify every file.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use trawline_model::StoreError;

use super::catalog_file;
use super::error::stale;

/// Readers spend at most one part in this many of their time on looking for changed files.
const STAT_RATIO: u32 = 500;
/// Failed reads verify the checksums at most this often, so that a bug can't be used to load the disk.
const VERIFY_INTERVAL: Duration = Duration::from_mins(1);

/// Which files have their checksums verified when a generation is opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verify {
    /// Those modified since the generation was finished, which are normally none.
    Modified,
    /// All.
    All,
}

/// Guards the reads of one generation against files that are damaged, or change while it is open.
pub(super) struct IntegrityGuard {
    index: tantivy::Index,
    folder: PathBuf,
    /// Each segment file, with its length and modification time when it was opened.
    files: Vec<(PathBuf, (u64, SystemTime))>,
    is_damaged: AtomicBool,
    next_stat: Mutex<Instant>,
    verified_at: Mutex<Option<Instant>>,
}

impl IntegrityGuard {
    pub(super) fn new(
        index: tantivy::Index,
        folder: &Path,
        verify: Verify,
    ) -> Result<Self, StoreError> {
        let (_, finished) = stat(&folder.join(catalog_file::FILE)).map_err(stale)?;
        // Tantivy also lists its own JSON, which has no checksum, and files that it has deleted.
        let files = (index.directory().list_managed_files().into_iter())
            .filter(|file| file.extension().is_some_and(|ending| ending != "json"))
            .filter_map(|file| stat(&folder.join(&file)).ok().map(|stat| (file, stat)))
            .collect();
        let guard = Self {
            index,
            folder: folder.into(),
            files,
            is_damaged: false.into(),
            next_stat: Instant::now().into(),
            verified_at: Mutex::default(),
        };
        guard.verify_checksums(|modified| verify == Verify::All || modified > finished)?;
        let newest = guard.files.iter().map(|&(_, (_, modified))| modified).max();
        // Files that were copied back or touched, and are intact, need not be verified again.
        if let Some(newest) = newest.filter(|&newest| newest > finished) {
            guard.set_catalog_time(newest.min(SystemTime::now()));
        }
        Ok(guard)
    }

    /// Whether a file is damaged or has changed, so that the generation must be opened again.
    ///
    /// Reading a mapped file that was cut short raises SIGBUS, so this is asked before each search.
    pub(super) fn is_damaged(&self) -> bool {
        if let Ok(mut next) = self.next_stat.try_lock()
            && let began = Instant::now()
            && began >= *next
        {
            let _ = self.check_unchanged();
            *next = began + STAT_RATIO * began.elapsed().min(Duration::from_millis(2));
        }
        self.is_damaged.load(Ordering::Relaxed)
    }

    /// Fails if a file's length or time has changed. A deleted file stays readable while it is mapped.
    pub(super) fn check_unchanged(&self) -> Result<(), StoreError> {
        let changed = (self.files.iter())
            .find(|(file, before)| stat(&self.folder.join(file)).is_ok_and(|now| now != *before));
        changed.map_or(Ok(()), |(file, _)| Err(self.report_damage(file)))
    }

    /// Runs `read`. If it fails or panics, the checksums tell a damaged file from a bug of ours.
    pub(super) fn read<T, E: Display>(
        &self,
        read: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, StoreError> {
        let cause = match catch_unwind(AssertUnwindSafe(read)) {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => error.to_string(),
            Err(panic) => (panic.downcast_ref::<String>().map(String::as_str))
                .or_else(|| panic.downcast_ref::<&str>().copied())
                .unwrap_or("a panic")
                .to_owned(),
        };
        let mut verified_at = self.verified_at.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_damaged.load(Ordering::Relaxed) {
            return Err(stale("a file of it is damaged"));
        }
        self.check_unchanged()?;
        if verified_at.is_none_or(|at| at.elapsed() > VERIFY_INTERVAL) {
            self.verify_checksums(|_| true)?;
            *verified_at = Some(Instant::now());
        }
        Err(StoreError::Bug(format!("reading an intact index failed: {cause}")))
    }

    /// Verifies the files that `is_due` picks by their modification times.
    fn verify_checksums(&self, is_due: impl Fn(SystemTime) -> bool) -> Result<(), StoreError> {
        let is_intact = |file| self.index.directory().validate_checksum(file).unwrap_or(false);
        let mut due = self.files.iter().filter(|&&(_, (_, modified))| is_due(modified));
        due.find(|(file, _)| !is_intact(file))
            .map_or(Ok(()), |(file, _)| Err(self.report_damage(file)))
    }

    /// Makes this reader, and whoever opens the generation next, distrust its files.
    fn report_damage(&self, file: &Path) -> StoreError {
        if !self.is_damaged.swap(true, Ordering::Relaxed) {
            self.set_catalog_time(SystemTime::UNIX_EPOCH);
        }
        stale(format_args!("{} is damaged", file.display()))
    }

    /// This fails in a read-only folder, whose index could not be rebuilt anyway.
    fn set_catalog_time(&self, time: SystemTime) {
        let catalog = File::options().append(true).open(self.folder.join(catalog_file::FILE));
        let _ = catalog.and_then(|catalog| catalog.set_modified(time));
    }
}

fn stat(file: &Path) -> io::Result<(u64, SystemTime)> {
    let metadata = fs::metadata(file)?;
    Ok((metadata.len(), metadata.modified()?))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use tantivy::Directory;
    use tantivy::directory::TerminatingWrite;

    use super::*;

    const SEGMENT: &str = "segment.idx";

    /// A generation with one file, which has a checksum.
    fn generation() -> (tempfile::TempDir, IntegrityGuard) {
        let folder = tempfile::tempdir().unwrap();
        let schema = tantivy::schema::Schema::builder().build();
        let index = tantivy::Index::create_in_dir(&folder, schema).unwrap();
        let mut file = index.directory().open_write(Path::new(SEGMENT)).unwrap();
        file.write_all(b"postings").unwrap();
        file.terminate().unwrap();
        fs::write(folder.path().join(catalog_file::FILE), "").unwrap();
        let guard = IntegrityGuard::new(index, folder.path(), Verify::Modified).unwrap();
        (folder, guard)
    }

    fn panicking_read(guard: &IntegrityGuard) -> StoreError {
        guard.read::<(), io::Error>(|| panic!("a score is out of range")).unwrap_err()
    }

    fn catalog_time(folder: &Path) -> SystemTime {
        stat(&folder.join(catalog_file::FILE)).unwrap().1
    }

    #[test]
    fn a_panic_over_intact_files_is_a_bug_and_costs_later_opens_nothing() {
        let (folder, guard) = generation();
        let before = catalog_time(folder.path());
        let error = panicking_read(&guard);
        assert!(matches!(&error, StoreError::Bug(cause) if cause.contains("out of range")));
        assert!(!guard.is_damaged() && catalog_time(folder.path()) == before);
    }

    #[test]
    fn a_panic_over_a_silently_changed_file_is_damage_that_the_next_open_finds() {
        let (folder, guard) = generation();
        let mut file = File::options().write(true).open(folder.path().join(SEGMENT)).unwrap();
        file.write_all(b"rot").unwrap();
        file.set_modified(guard.files[0].1.1).unwrap();
        assert!(!guard.is_damaged());
        assert!(matches!(panicking_read(&guard), StoreError::StaleIndex(_)) && guard.is_damaged());
        assert!(IntegrityGuard::new(guard.index, folder.path(), Verify::Modified).is_err());
    }

    #[test]
    fn a_file_that_is_copied_back_intact_is_verified_once() {
        let (folder, guard) = generation();
        let path = folder.path().join(SEGMENT);
        File::options().write(true).open(&path).unwrap().set_modified(SystemTime::now()).unwrap();
        assert!(guard.check_unchanged().is_err() && guard.is_damaged());
        let reopened = IntegrityGuard::new(guard.index, folder.path(), Verify::Modified).unwrap();
        assert!(!reopened.is_damaged() && catalog_time(folder.path()) == stat(&path).unwrap().1);
    }
}
