//! The store of a cluster: one schema of a PostgreSQL database.
#![expect(clippy::missing_errors_doc, reason = "a statement fails only if the server does")]

mod batch;
mod columns;
mod connection;
mod frontier;
mod key_values;
mod migrate;
mod pages;
mod published;
mod vectors;
mod writer;

use std::time::Duration;

use trawline_model::{
    Generation, KeyValueStore, Published, Store, StoreError, StoreWriter, VectorStore,
};

use columns::Columns;
use connection::{Address, Pool, PooledConnection};

/// The connections and row helpers on which `trawline-cluster` builds its own queries.
pub mod sql {
    pub use super::batch::Batch;
    pub use super::columns::{Columns, array, json, key, text};
    pub use super::connection::{Connection, PooledConnection};
    pub use super::published::{content, counts, known, metadata, metadata_of_all, url_state};
}

/// How long a search waits for the server before it reports it as down.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(5);
/// How long any other brief statement may take.
const TIMEOUT: Duration = Duration::from_mins(1);
/// A process that is frozen for this long loses the write lock.
const WRITER_IDLE_TIMEOUT: Duration = Duration::from_mins(1);

/// A store on a PostgreSQL server, which any number of processes share.
pub struct PostgresStore {
    pool: Pool,
    identity: String,
}

impl PostgresStore {
    /// Opens the store at a `postgres://` URL, making or migrating its tables if need be.
    ///
    /// The URL, variables such as `PGPASSWORD` and files such as `~/.pgpass` mean what they do to
    /// libpq. The parameter `schema` names the schema, which is `trawline` otherwise.
    ///
    /// # Errors
    /// If the URL is malformed, the server is down or refuses, or the schema is a later release's.
    /// No error holds the password.
    pub fn open(url: &str) -> Result<Self, StoreError> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let pool = Pool::open(Address::parse(url, variable)?)?;
        let identity = {
            let db = pool.long()?;
            migrate::migrate(&db)?;
            db.one("SELECT identity::text FROM state", &[], Columns::get)?
        };
        Ok(Self { pool, identity })
    }

    /// What tells this store from every other, wherever it is moved or restored to.
    #[must_use]
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// Its URL, without user or password.
    #[must_use]
    pub fn address(&self) -> &str {
        &self.pool.address.shown
    }

    /// A connection for a few statements. Its holder must not ask for another.
    pub fn connection(&self) -> Result<PooledConnection<'_>, StoreError> {
        self.pool.brief(TIMEOUT)
    }

    /// The same, with the short time-out of a search, for statements that a client waits for.
    pub fn interactive_connection(&self) -> Result<PooledConnection<'_>, StoreError> {
        self.pool.brief(SEARCH_TIMEOUT)
    }

    /// A connection that may be kept for any time, as to hold a lock.
    pub fn long_lived_connection(&self) -> Result<PooledConnection<'_>, StoreError> {
        self.pool.long()
    }

    /// Makes the index of this name its own, unless it has one.
    ///
    /// # Errors
    /// If it has another, or the server fails.
    pub fn pair_with(&self, index: &str) -> Result<(), StoreError> {
        let sql = "UPDATE state SET index_name = $1 WHERE index_name IS NULL";
        self.pool.brief(TIMEOUT)?.run(sql, &[&index])?;
        self.check_pair(index)
    }

    /// Makes sure that it has no index but the one of this name.
    ///
    /// # Errors
    /// If it has another, or the server fails.
    pub fn check_pair(&self, index: &str) -> Result<(), StoreError> {
        let sql = "SELECT index_name FROM state WHERE index_name <> $1";
        match self.pool.brief(TIMEOUT)?.optional(sql, &[&index], Columns::text)? {
            Some(own) => Err(StoreError::Refused(format!(
                "the index of {} is named \"{own}\", not \"{index}\"; check --store, or write \
                 --index as http://HOST:9200/{own}",
                self.address()
            ))),
            None => Ok(()),
        }
    }
}

impl Store for PostgresStore {
    fn generation(&self) -> Result<Generation, StoreError> {
        Session(self.pool.brief(SEARCH_TIMEOUT)?).generation()
    }

    fn read(&self) -> Result<Box<dyn Published + '_>, StoreError> {
        let db = self.pool.long()?;
        // A transaction takes its snapshot at its first query.
        db.begin("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT")?;
        Ok(Box::new(Session(db)))
    }

    fn write(&self) -> Result<Box<dyn StoreWriter + '_>, StoreError> {
        // The writer works on the connection that has the lock, so it can't outlive the lock.
        let mut db = self.pool.long()?;
        if !db.try_lock("writer")? {
            return Err(StoreError::Busy(format!("writing to {}", self.address())));
        }
        db.set_idle_timeout(WRITER_IDLE_TIMEOUT)?;
        Ok(Box::new(Session(db)))
    }

    fn vectors(&self) -> &dyn VectorStore {
        self
    }

    fn key_values(&self) -> &dyn KeyValueStore {
        self
    }
}

/// A reader's snapshot, or the writer's connection.
struct Session<'a>(PooledConnection<'a>);
