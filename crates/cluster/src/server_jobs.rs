//! The table in which the servers of a cluster share the status of their jobs.

use std::time::SystemTime;

use trawline_ingest::JobStatusStore;
use trawline_model::StoreError;
use trawline_store::sql::{Columns, PooledConnection, array};

use crate::Cluster;

impl Cluster {
    /// A server's clients wait for these statements, so they time out as quickly as a search.
    fn db(&self) -> Result<PooledConnection<'_>, StoreError> {
        self.postgres()?.interactive_connection()
    }
}

impl JobStatusStore for Cluster {
    fn next_id(&self) -> Result<u64, StoreError> {
        self.db()?.one("SELECT nextval('server_job_ids')", &[], Columns::number)
    }

    fn put(&self, statuses: &[(u64, String)]) -> Result<Vec<u64>, StoreError> {
        let sql = "WITH written AS (
                INSERT INTO server_jobs (id, status, expires)
                SELECT *, clock_timestamp() + make_interval(secs => $3)
                FROM unnest($1::bigint[], $2::text[])
                ON CONFLICT (id) DO UPDATE SET status = excluded.status, expires = excluded.expires
                RETURNING id, stop_requested
            ) SELECT id FROM written WHERE stop_requested";
        let (ids, texts) = (array(statuses, |it| it.0.cast_signed()), array(statuses, |it| &it.1));
        self.db()?.all(sql, &[&ids, &texts, &self.workload.lease.as_secs_f64()], Columns::number)
    }

    fn list(&self) -> Result<Vec<(String, Option<SystemTime>)>, StoreError> {
        let sql = "SELECT status, CASE WHEN expires < clock_timestamp() THEN expires END
            FROM server_jobs ORDER BY id";
        self.db()?.all(sql, &[], Columns::pair)
    }

    fn request_stop(&self, id: u64) -> Result<(), StoreError> {
        let sql = "UPDATE server_jobs SET stop_requested = true WHERE id = $1";
        self.db()?.run(sql, &[&id.cast_signed()]).map(drop)
    }

    fn delete(&self, ids: &[u64]) -> Result<(), StoreError> {
        let sql = "DELETE FROM server_jobs WHERE id = ANY($1)";
        self.db()?.run(sql, &[&array(ids, |id| id.cast_signed())]).map(drop)
    }
}
