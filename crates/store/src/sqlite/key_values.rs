//! Named byte strings and counters, in a database of their own.

use std::path::Path;

use rusqlite::{OptionalExtension, params};
use trawline_model::{KeyValueStore, StoreError};

use super::auxiliary::AuxiliaryDatabase;
use super::database::KEY_VALUES;
use super::published::one;

pub(super) struct SqliteKeyValueStore(AuxiliaryDatabase);

impl SqliteKeyValueStore {
    pub fn new(folder: &Path) -> Self {
        Self(AuxiliaryDatabase::new(folder, &KEY_VALUES))
    }
}

impl KeyValueStore for SqliteKeyValueStore {
    fn put(&self, kind: &str, name: &str, bytes: &[u8]) -> Result<(), StoreError> {
        let sql = "REPLACE INTO blobs VALUES (?1, ?2, ?3)";
        self.0.write(|db| db.execute(sql, params![kind, name, bytes]).map(drop))
    }

    fn get(&self, kind: &str, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let sql = "SELECT bytes FROM blobs WHERE kind = ?1 AND name = ?2";
        self.0.read(|db| one(db, sql, [kind, name], |row| row.get(0)).optional())
    }

    fn kinds(&self) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT kind FROM blobs UNION SELECT kind FROM counters ORDER BY kind";
        self.0.read(|db| db.prepare(sql)?.query_map([], |row| row.get(0))?.collect())
    }

    fn list(&self, kind: &str) -> Result<Vec<String>, StoreError> {
        self.0.read(|db| {
            let sql = "SELECT name FROM blobs WHERE kind = ?1 ORDER BY name";
            db.prepare_cached(sql)?.query_map([kind], |row| row.get(0))?.collect()
        })
    }

    fn delete(&self, kind: &str, name: &str) -> Result<(), StoreError> {
        let sql = "DELETE FROM blobs WHERE kind = ?1 AND name = ?2";
        self.0.write(|db| db.execute(sql, [kind, name]).map(drop))
    }

    fn add(&self, kind: &str, amounts: &[(&str, u32)]) -> Result<(), StoreError> {
        self.0.write(|db| {
            let mut add = db.prepare_cached(
                "INSERT INTO counters VALUES (?1, ?2, ?3)
                 ON CONFLICT DO UPDATE SET count = count + excluded.count",
            )?;
            amounts.iter().try_for_each(|(name, n)| add.execute(params![kind, name, n]).map(drop))
        })
    }

    fn top(&self, kind: &str, count: u32) -> Result<Vec<(String, u64)>, StoreError> {
        self.0.read(|db| {
            let mut select = db.prepare_cached(
                "SELECT name, count FROM counters WHERE kind = ?1
                 ORDER BY count DESC, name LIMIT ?2",
            )?;
            let rows = select.query_map(params![kind, count], |row| {
                Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned()))
            })?;
            rows.collect()
        })
    }

    fn trim(&self, kind: &str, keep: u32) -> Result<(), StoreError> {
        let sql = "DELETE FROM counters WHERE kind = ?1 AND name NOT IN
                   (SELECT name FROM counters WHERE kind = ?1 ORDER BY count DESC, name LIMIT ?2)";
        self.0.write(|db| db.execute(sql, params![kind, keep]).map(drop))
    }

    fn clear(&self, kind: &str) -> Result<(), StoreError> {
        self.0.write(|db| {
            db.execute("DELETE FROM blobs WHERE kind = ?1", [kind])?;
            db.execute("DELETE FROM counters WHERE kind = ?1", [kind])?;
            db.pragma_query(None, "incremental_vacuum", |_| Ok(()))
        })
    }
}
