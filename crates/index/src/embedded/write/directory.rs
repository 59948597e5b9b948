//! The directory of a generation that is being written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashSet;
use tantivy::Directory;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, DirectoryLock, FileHandle, Lock, MmapDirectory, TerminatingWrite, WatchCallback,
    WatchHandle, WritePtr,
};

use super::lock;

const BUFFER_BYTES: usize = 1 << 16;

/// An `MmapDirectory` that waits for the disk only in [`DeferredSyncDirectory::sync`].
///
/// Tantivy syncs each file and a list of all files as it goes, so that an index is whole at any
/// moment. Nothing reads a generation before the store names it, so it need be whole only then.
#[derive(Clone, Debug)]
pub(super) struct DeferredSyncDirectory {
    folder: PathBuf,
    mapped: MmapDirectory,
    unsynced: Arc<Mutex<HashSet<PathBuf>>>,
}

impl DeferredSyncDirectory {
    pub(super) fn open(folder: &Path) -> tantivy::Result<Self> {
        let mapped = MmapDirectory::open(folder)?;
        Ok(Self { folder: folder.to_owned(), mapped, unsynced: Arc::default() })
    }

    /// Makes the files that have been written durable. Their names are not, until the folder is synced.
    pub(super) fn sync(&self) -> io::Result<()> {
        let unsynced = std::mem::take(&mut *lock(&self.unsynced));
        let open = |path| File::options().append(true).open(self.folder.join(path));
        unsynced.iter().try_for_each(|path| open(path)?.sync_data())
    }

    /// Makes the names of the folder and of all files in it durable.
    pub(super) fn sync_names(&self) -> io::Result<()> {
        self.mapped.sync_directory()?;
        MmapDirectory::open(self.folder.join("..")).map_err(io::Error::other)?.sync_directory()
    }
}

impl Directory for DeferredSyncDirectory {
    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        let file = File::create_new(self.folder.join(path))
            .map_err(|cause| OpenWriteError::wrap_io_error(cause, path.to_owned()))?;
        lock(&self.unsynced).insert(path.to_owned());
        // Tantivy replaces the outer buffer with a small one of its own.
        let file = UnsyncedFile(BufWriter::with_capacity(BUFFER_BYTES, file));
        Ok(BufWriter::new(Box::new(file)))
    }

    /// The file that is there may be a link to that of the generation before, so it is replaced.
    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        let (mut unsynced, file) = (lock(&self.unsynced), self.folder.join(path));
        unsynced.insert(path.to_owned());
        let _ = fs::remove_file(&file);
        File::create_new(file)?.write_all(data)
    }

    /// The lock keeps a merging thread from replacing the file meanwhile.
    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        let _unsynced = lock(&self.unsynced);
        self.mapped.atomic_read(path)
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        lock(&self.unsynced).remove(path);
        self.mapped.delete(path)
    }

    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        self.mapped.get_file_handle(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.mapped.exists(path)
    }

    fn acquire_lock(&self, wanted: &Lock) -> Result<DirectoryLock, LockError> {
        self.mapped.acquire_lock(wanted)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.mapped.watch(callback)
    }
}

struct UnsyncedFile(BufWriter<File>);

impl Write for UnsyncedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl TerminatingWrite for UnsyncedFile {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        self.flush()
    }
}
