//! A database beside the main one. SQLite has one writer to a file and a crawl keeps it busy, so
//! what is written meanwhile has a file of its own, which exists only once something is in it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, Result as SqlResult, Transaction, TransactionBehavior};
use trawline_model::StoreError;

use super::database::Database;
use super::error::explain;
use super::open;

pub(super) struct AuxiliaryDatabase {
    folder: PathBuf,
    database: &'static Database,
    connection: Mutex<Option<Connection>>,
}

impl AuxiliaryDatabase {
    pub fn new(folder: &Path, database: &'static Database) -> Self {
        Self { folder: folder.to_owned(), database, connection: Mutex::default() }
    }

    /// Runs `work` on the database, which is made if it does not exist.
    fn open<T>(&self, work: impl FnOnce(&Connection) -> SqlResult<T>) -> Result<T, StoreError> {
        let mut slot = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let db = slot.take().map_or_else(|| open::connect(&self.folder, self.database), Ok)?;
        let result = work(&db).map_err(|error| explain(self.database, error));
        // A damaged file is opened afresh, so that restoring or deleting it needs no restart.
        if !matches!(result, Err(StoreError::DamagedFile { .. })) {
            *slot = Some(db);
        }
        result
    }

    /// Runs `work` if the database exists.
    pub fn read<T: Default>(
        &self,
        work: impl FnOnce(&Connection) -> SqlResult<T>,
    ) -> Result<T, StoreError> {
        if self.folder.join(self.database.file).exists() {
            self.open(work)
        } else {
            Ok(T::default())
        }
    }

    /// Runs `work` in a transaction.
    pub fn write(&self, work: impl FnOnce(&Connection) -> SqlResult<()>) -> Result<(), StoreError> {
        self.open(|db| {
            let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            work(db)?;
            transaction.commit()
        })
    }
}
