//! Named byte strings and counters.

use trawline_model::{KeyValueStore, StoreError};

use super::columns::{Columns, array, text};
use super::{PostgresStore, TIMEOUT};

impl KeyValueStore for PostgresStore {
    fn put(&self, kind: &str, name: &str, bytes: &[u8]) -> Result<(), StoreError> {
        let sql = "INSERT INTO blobs VALUES ($1, $2, $3)
            ON CONFLICT (kind, name) DO UPDATE SET bytes = excluded.bytes";
        self.pool.brief(TIMEOUT)?.run(sql, &[&kind, &text(name), &bytes]).map(drop)
    }

    fn get(&self, kind: &str, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let sql = "SELECT bytes FROM blobs WHERE kind = $1 AND name = $2";
        self.pool.brief(TIMEOUT)?.optional(sql, &[&kind, &text(name)], Columns::get)
    }

    fn kinds(&self) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT kind FROM blobs UNION SELECT kind FROM counters";
        let mut kinds: Vec<String> = self.pool.brief(TIMEOUT)?.all(sql, &[], Columns::get)?;
        kinds.sort_unstable();
        Ok(kinds)
    }

    fn list(&self, kind: &str) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT name FROM blobs WHERE kind = $1 ORDER BY name";
        self.pool.brief(TIMEOUT)?.all(sql, &[&kind], Columns::text)
    }

    fn delete(&self, kind: &str, name: &str) -> Result<(), StoreError> {
        let sql = "DELETE FROM blobs WHERE kind = $1 AND name = $2";
        self.pool.brief(TIMEOUT)?.run(sql, &[&kind, &text(name)]).map(drop)
    }

    fn add(&self, kind: &str, amounts: &[(&str, u32)]) -> Result<(), StoreError> {
        // Rows that are locked in order can't deadlock.
        let sql = "INSERT INTO counters
            SELECT $1, name, sum(amount) FROM unnest($2::text[], $3::bigint[]) new (name, amount)
            GROUP BY name ORDER BY name
            ON CONFLICT (kind, name) DO UPDATE SET count = counters.count + excluded.count";
        let names = array(amounts, |(name, _)| text(name));
        let amounts = array(amounts, |&(_, amount)| i64::from(amount));
        self.pool.brief(TIMEOUT)?.run(sql, &[&kind, &names, &amounts]).map(drop)
    }

    fn top(&self, kind: &str, count: u32) -> Result<Vec<(String, u64)>, StoreError> {
        let sql = "SELECT name, count FROM counters WHERE kind = $1
            ORDER BY count DESC, name LIMIT $2";
        let db = self.pool.brief(TIMEOUT)?;
        db.all(sql, &[&kind, &i64::from(count)], |row| Ok((row.text()?, row.number()?)))
    }

    fn trim(&self, kind: &str, keep: u32) -> Result<(), StoreError> {
        // A counter that is being added to is in use, and waiting for it could deadlock.
        let sql = "DELETE FROM counters WHERE kind = $1 AND name = ANY(ARRAY(
            SELECT name FROM counters WHERE kind = $1 AND name = ANY(ARRAY(
                SELECT name FROM counters WHERE kind = $1 ORDER BY count DESC, name OFFSET $2))
            FOR UPDATE SKIP LOCKED))";
        self.pool.brief(TIMEOUT)?.run(sql, &[&kind, &i64::from(keep)]).map(drop)
    }

    fn clear(&self, kind: &str) -> Result<(), StoreError> {
        let sql =
            "WITH gone AS (DELETE FROM blobs WHERE kind = $1) DELETE FROM counters WHERE kind = $1";
        self.pool.brief(TIMEOUT)?.run(sql, &[&kind]).map(drop)
    }
}
