//! The bulletin, on which the servers of a cluster show each other their jobs.

use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use trawline_model::StoreError;

use crate::postgres::columns::{Columns, array, json};
use crate::postgres::connection::PooledConnection;
use crate::postgres::{PostgresStore, SEARCH_TIMEOUT};

/// The bulletin of a store.
#[derive(Clone, Copy)]
pub struct Bulletin<'a>(&'a PostgresStore);

impl PostgresStore {
    /// Its bulletin.
    #[must_use]
    pub fn bulletin(&self) -> Bulletin<'_> {
        Bulletin(self)
    }
}

impl<'a> Bulletin<'a> {
    /// A number for a new job, higher than any before.
    pub fn next_id(self) -> Result<u64, StoreError> {
        self.db()?.one("SELECT nextval('job_ids')", &[], Columns::number)
    }

    /// Adds or replaces the records of some jobs, which hold for `usage`. Returns the jobs among
    /// them that are asked to stop.
    pub fn post(
        self,
        records: &[(u64, impl Serialize)],
        usage: Duration,
    ) -> Result<Vec<u64>, StoreError> {
        let sql = "WITH posted AS (
                INSERT INTO jobs (id, record, expires)
                SELECT *, clock_timestamp() + make_interval(secs => $3)
                FROM unnest($1::bigint[], $2::text[])
                ON CONFLICT (id) DO UPDATE SET record = excluded.record, expires = excluded.expires
                RETURNING id, is_to_stop
            ) SELECT id FROM posted WHERE is_to_stop";
        let ids = array(records, |(id, _)| id.cast_signed());
        let texts = records.iter().map(|(_, record)| json(record));
        let texts = texts.collect::<Result<Vec<_>, _>>()?;
        self.db()?.all(sql, &[&ids, &texts, &usage.as_secs_f64()], Columns::number)
    }

    /// Every record, oldest first, with the end of its term if that has passed.
    pub fn read<T: DeserializeOwned>(self) -> Result<Vec<(T, Option<SystemTime>)>, StoreError> {
        let sql = "SELECT record, CASE WHEN expires < clock_timestamp() THEN expires END
            FROM jobs ORDER BY id";
        self.db()?.all(sql, &[], |row| Ok((row.json()?, row.get()?)))
    }

    /// Asks the server of a job to stop it.
    pub fn ask_to_stop(self, id: u64) -> Result<(), StoreError> {
        let sql = "UPDATE jobs SET is_to_stop = true WHERE id = $1";
        self.db()?.run(sql, &[&id.cast_signed()]).map(drop)
    }

    /// Deletes the records of some jobs.
    pub fn take_down(self, ids: &[u64]) -> Result<(), StoreError> {
        let sql = "DELETE FROM jobs WHERE id = ANY($1)";
        self.db()?.run(sql, &[&array(ids, |id| id.cast_signed())]).map(drop)
    }

    fn db(self) -> Result<PooledConnection<'a>, StoreError> {
        self.0.pool.brief(SEARCH_TIMEOUT)
    }
}
