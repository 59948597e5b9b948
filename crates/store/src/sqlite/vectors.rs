//! Sentence vectors, in a database of their own.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::{Result as SqlResult, params};
use trawline_model::{ModelId, StoreError, TextKey, VectorStore};

use super::auxiliary::AuxiliaryDatabase;
use super::database::VECTORS;
use super::published::one;

const NEXT_REVISION: &str = "UPDATE state SET revision = revision + 1";

pub(super) struct SqliteVectors(AuxiliaryDatabase);

impl SqliteVectors {
    pub fn new(folder: &Path) -> Self {
        Self(AuxiliaryDatabase::new(folder, &VECTORS))
    }
}

impl VectorStore for SqliteVectors {
    fn revision(&self) -> Result<u64, StoreError> {
        self.0
            .read(|db| one(db, "SELECT revision FROM state", [], |row| row.get(0)))
            .map(i64::cast_unsigned)
    }

    fn models(&self) -> Result<BTreeMap<String, String>, StoreError> {
        self.0.read(|db| {
            let mut select = db.prepare_cached("SELECT name, model FROM sites")?;
            select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
        })
    }

    fn set_model(&self, site: &str, model: Option<&str>) -> Result<(), StoreError> {
        self.0.write(|db| {
            match model {
                Some(model) => db.execute("REPLACE INTO sites VALUES (?1, ?2)", [site, model]),
                None => db.execute("DELETE FROM sites WHERE name = ?1", [site]),
            }?;
            db.execute_batch(NEXT_REVISION)
        })
    }

    fn makers(&self) -> Result<Vec<(String, u64)>, StoreError> {
        self.0.read(|db| {
            let mut select = db.prepare("SELECT DISTINCT model, fingerprint FROM vectors")?;
            select
                .query_map([], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned())))?
                .collect()
        })
    }

    fn each(
        &self,
        model: ModelId<'_>,
        each: &mut dyn FnMut(TextKey, &[u8]),
    ) -> Result<(), StoreError> {
        self.0.read(|db| {
            // The `+` makes SQLite read the table once through; by the index it would hop about.
            let sql = "SELECT text, vector FROM vectors WHERE +model = ?1 AND fingerprint = ?2";
            let mut select = db.prepare(sql)?;
            let mut rows = select.query(params![model.name, model.fingerprint.cast_signed()])?;
            while let Some(row) = rows.next()? {
                each(TextKey(row.get(0)?), row.get_ref(1)?.as_blob()?);
            }
            Ok(())
        })
    }

    fn put(&self, model: ModelId<'_>, vectors: &[(TextKey, Vec<u8>)]) -> Result<(), StoreError> {
        self.0.write(|db| {
            let mut insert = db.prepare_cached("REPLACE INTO vectors VALUES (?1, ?2, ?3, ?4)")?;
            let fingerprint = model.fingerprint.cast_signed();
            vectors.iter().try_for_each(|(text, vector)| {
                insert.execute(params![model.name, text.0, fingerprint, vector]).map(drop)
            })
        })
    }

    fn retain(&self, is_needed: &dyn Fn(&str, TextKey) -> bool) -> Result<(), StoreError> {
        self.0.write(|db| {
            let mut select = db.prepare("SELECT rowid, model, text FROM vectors")?;
            let unneeded = select.query_map([], |row| {
                let is_needed = is_needed(row.get_ref(1)?.as_str()?, TextKey(row.get(2)?));
                (!is_needed).then(|| row.get(0)).transpose()
            })?;
            let unneeded: Vec<i64> =
                unneeded.filter_map(Result::transpose).collect::<SqlResult<_>>()?;
            let mut delete = db.prepare("DELETE FROM vectors WHERE rowid = ?1")?;
            for row in unneeded {
                delete.execute([row])?;
            }
            db.execute_batch(NEXT_REVISION)?;
            db.pragma_query(None, "incremental_vacuum", |_| Ok(()))
        })
    }
}
