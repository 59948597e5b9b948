//! The embedded store: one SQLite database in write-ahead mode, so that readers never wait.

mod auxiliary;
mod database;
mod error;
mod folder;
mod frontier;
mod key_values;
mod mounts;
mod open;
mod pages;
mod published;
mod rows;
mod vectors;
mod writer;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::Connection;
use trawline_model::{
    Generation, KeyValueStore, Published, Store, StoreError, StoreWriter, VectorStore,
};

use database::STORE;
use error::OrStoreError;
pub use folder::{make_data_folder, make_subfolder};
use key_values::SqliteKeyValueStore;
use vectors::SqliteVectors;

const WRITE_LOCK: &str = "write.lock";

/// A store in a folder of this machine.
pub struct SqliteStore {
    folder: PathBuf,
    idle: Mutex<Vec<Connection>>,
    vectors: SqliteVectors,
    key_values: SqliteKeyValueStore,
}

impl SqliteStore {
    /// Whether `folder` holds a store.
    #[must_use]
    pub fn exists(folder: &Path) -> bool {
        folder.join(STORE.file).exists()
    }

    /// Opens the store in an existing folder, making or migrating it if need be.
    ///
    /// # Errors
    /// If the store can't be made or read, has a newer format, or is on a network file system.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        mounts::check_is_local(folder)?;
        let vectors = SqliteVectors::new(folder);
        let key_values = SqliteKeyValueStore::new(folder);
        let store = Self { folder: folder.to_owned(), idle: Mutex::default(), vectors, key_values };
        match store.reading_session().map(drop) {
            // Each read of the damaged file reports it, and the other files stay usable.
            Ok(()) | Err(StoreError::DamagedFile { .. }) => Ok(store),
            Err(error) => Err(error),
        }
    }

    fn session(&self) -> Result<Session<'_>, StoreError> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let connection = idle.map_or_else(|| open::connect(&self.folder, &STORE), Ok)?;
        Ok(Session { pool: Some(self), connection: Some(connection), write_lock: None })
    }

    fn reading_session(&self) -> Result<Session<'_>, StoreError> {
        self.session().or_else(|error| {
            let immutable = open::connect_immutable(&self.folder, &STORE).ok_or(error)?;
            Ok(Session { pool: None, connection: Some(immutable), write_lock: None })
        })
    }
}

impl Store for SqliteStore {
    fn generation(&self) -> Result<Generation, StoreError> {
        self.reading_session()?.generation()
    }

    fn read(&self) -> Result<Box<dyn Published + '_>, StoreError> {
        let session = self.reading_session()?;
        session.db().execute_batch("BEGIN").or_store()?;
        // A transaction takes its snapshot at its first read.
        session.generation()?;
        Ok(Box::new(session))
    }

    fn write(&self) -> Result<Box<dyn StoreWriter + '_>, StoreError> {
        // The system releases this lock when its holder dies, so a kill leaves none behind.
        let path = self.folder.join(WRITE_LOCK);
        folder::make_file(&self.folder, WRITE_LOCK)?;
        let lock = File::create(&path).map_err(|cause| StoreError::io(&path, cause))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::Locked(self.folder.clone()),
            TryLockError::Error(cause) => StoreError::io(&path, cause),
        })?;
        let mut session = self.session()?;
        session.write_lock = Some(lock);
        Ok(Box::new(session))
    }

    fn vectors(&self) -> &dyn VectorStore {
        &self.vectors
    }

    fn key_values(&self) -> &dyn KeyValueStore {
        &self.key_values
    }
}

/// A connection that is checked out of the store's pool.
struct Session<'a> {
    /// Where the connection goes back to. An immutable one would miss later writes, so it is closed.
    pool: Option<&'a SqliteStore>,
    /// Taken only when the session is dropped.
    connection: Option<Connection>,
    write_lock: Option<File>,
}

impl Session<'_> {
    fn db(&self) -> &Connection {
        self.connection.as_ref().expect("a session keeps its connection until it is dropped")
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        let (Some(connection), Some(pool)) = (self.connection.take(), self.pool) else { return };
        if connection.is_autocommit() || connection.execute_batch("ROLLBACK").is_ok() {
            pool.idle.lock().unwrap_or_else(PoisonError::into_inner).push(connection);
        }
    }
}
