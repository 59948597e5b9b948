//! The outbox, through which a publish shares out its indexing.
//!
//! A parcel stays until it is acknowledged, so no cursor can skip one. Indexing a page twice
//! changes nothing, so a parcel needs no fence: one that is taken for too long is taken again.

use std::time::Duration;

use trawline_model::StoreError;

use crate::postgres::{PostgresStore, TIMEOUT};

/// The outbox of a store.
#[derive(Clone, Copy)]
pub struct Outbox<'a>(&'a PostgresStore);

/// Some pages to be indexed.
pub struct Parcel {
    id: i64,
    /// Names the build of the index that they are for.
    pub ticket: String,
    /// The pages, in the publisher's own encoding.
    pub bytes: Vec<u8>,
}

impl PostgresStore {
    /// Its outbox.
    #[must_use]
    pub fn outbox(&self) -> Outbox<'_> {
        Outbox(self)
    }
}

impl Outbox<'_> {
    /// Adds a parcel.
    pub fn post(self, ticket: &str, bytes: &[u8]) -> Result<(), StoreError> {
        let sql = "INSERT INTO outbox (ticket, parcel) VALUES ($1, $2)";
        self.0.pool.brief(TIMEOUT)?.run(sql, &[&ticket, &bytes]).map(drop)
    }

    /// Takes a parcel that nobody has taken within `timeout`, and whose ticket is not `shunned`.
    pub fn take(self, timeout: Duration, shunned: &str) -> Result<Option<Parcel>, StoreError> {
        let sql = "UPDATE outbox SET taken_at = clock_timestamp() WHERE id = (
                SELECT id FROM outbox
                WHERE ticket <> $2
                    AND coalesce(taken_at < clock_timestamp() - make_interval(secs => $1), true)
                ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
            RETURNING id, ticket, parcel";
        self.0.pool.brief(TIMEOUT)?.optional(sql, &[&timeout.as_secs_f64(), &shunned], |row| {
            Ok(Parcel { id: row.get()?, ticket: row.get()?, bytes: row.get()? })
        })
    }

    /// Removes a parcel whose pages the index has made durable.
    pub fn acknowledge(self, parcel: &Parcel) -> Result<(), StoreError> {
        self.0.pool.brief(TIMEOUT)?.run("DELETE FROM outbox WHERE id = $1", &[&parcel.id]).map(drop)
    }

    /// Lets another process take a parcel at once.
    pub fn give_back(self, parcel: &Parcel) -> Result<(), StoreError> {
        let sql = "UPDATE outbox SET taken_at = NULL WHERE id = $1";
        self.0.pool.brief(TIMEOUT)?.run(sql, &[&parcel.id]).map(drop)
    }

    /// Whether every parcel with this ticket has been acknowledged.
    pub fn is_done(self, ticket: &str) -> Result<bool, StoreError> {
        let sql = "SELECT FROM outbox WHERE ticket = $1 ORDER BY id LIMIT 1";
        Ok(self.0.pool.brief(TIMEOUT)?.run(sql, &[&ticket])? == 0)
    }

    /// Drops what a publish that failed has left. Only the holder of the write lock may do so.
    pub fn clear(self) -> Result<(), StoreError> {
        self.0.pool.brief(TIMEOUT)?.run("DELETE FROM outbox", &[]).map(drop)
    }
}
