//! A database beside the main one. SQLite has one writer to a file and a crawl keeps it busy, so
//! what is written meanwhile has a file of its own, which exists only once something is in it.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, Result as SqlResult, Transaction, TransactionBehavior};
use trawline_model::StoreError;

use super::error::OrStoreError;
use super::open;

pub(super) struct Annex {
    path: PathBuf,
    schema: &'static str,
    connection: Mutex<Option<Connection>>,
}

impl Annex {
    pub fn new(path: PathBuf, schema: &'static str) -> Self {
        Self { path, schema, connection: Mutex::default() }
    }

    /// Runs `work` on the database, which is made if it does not exist.
    fn open<T>(&self, work: impl FnOnce(&Connection) -> SqlResult<T>) -> Result<T, StoreError> {
        let mut slot = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let db = slot.take().map_or_else(|| open::connect(&self.path, self.schema), Ok)?;
        work(slot.insert(db)).or_store()
    }

    /// Runs `work` if the database exists.
    pub fn read<T: Default>(
        &self,
        work: impl FnOnce(&Connection) -> SqlResult<T>,
    ) -> Result<T, StoreError> {
        if self.path.exists() { self.open(work) } else { Ok(T::default()) }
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
