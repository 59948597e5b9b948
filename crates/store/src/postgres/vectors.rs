//! Sentence vectors.

use std::collections::BTreeMap;

use trawline_model::{ModelId, StoreError, TextKey, VectorStore};

use super::columns::{Columns, key, text};
use super::connection::CHUNK;
use super::{PostgresStore, SEARCH_TIMEOUT, TIMEOUT};

const NEXT_REVISION: &str = "UPDATE state SET vector_revision = vector_revision + 1";

impl VectorStore for PostgresStore {
    fn revision(&self) -> Result<u64, StoreError> {
        let db = self.pool.brief(SEARCH_TIMEOUT)?;
        db.one("SELECT vector_revision FROM state", &[], Columns::number)
    }

    fn models(&self) -> Result<BTreeMap<String, String>, StoreError> {
        let (db, sql) = (self.pool.brief(TIMEOUT)?, "SELECT name, model FROM embedded_sites");
        Ok(db.all(sql, &[], |row| Ok((row.text()?, row.text()?)))?.into_iter().collect())
    }

    fn set_model(&self, site: &str, model: Option<&str>) -> Result<(), StoreError> {
        self.pool.brief(TIMEOUT)?.transact(|db| {
            // This comes first, so that its lock puts those who change one site in order.
            db.run(NEXT_REVISION, &[])?;
            db.run("DELETE FROM embedded_sites WHERE site = $1", &[&key(site)])?;
            let Some(model) = model else { return Ok(()) };
            let sql = "INSERT INTO embedded_sites VALUES ($1, $2, $3)";
            db.run(sql, &[&key(site), &text(site), &text(model)]).map(drop)
        })
    }

    fn makers(&self) -> Result<Vec<(String, u64)>, StoreError> {
        let sql = "SELECT DISTINCT model, fingerprint FROM vectors";
        self.pool.long()?.all(sql, &[], |row| Ok((row.text()?, i64::cast_unsigned(row.get()?))))
    }

    fn each(
        &self,
        model: ModelId<'_>,
        each: &mut dyn FnMut(TextKey, &[u8]),
    ) -> Result<(), StoreError> {
        let sql = "SELECT text, vector FROM vectors WHERE model = $1 AND fingerprint = $2";
        self.pool.long()?.stream(
            sql,
            &[&text(model.name), &model.fingerprint.cast_signed()],
            |row| {
                each(TextKey(row.get()?), row.borrowed()?);
                Ok(())
            },
        )
    }

    fn put(&self, model: ModelId<'_>, vectors: &[(TextKey, Vec<u8>)]) -> Result<(), StoreError> {
        let sql = "INSERT INTO vectors (model, fingerprint, text, vector)
            SELECT $1, $2, * FROM unnest($3::bigint[], $4::bytea[])
            ON CONFLICT (model, text) DO UPDATE
            SET fingerprint = excluded.fingerprint, vector = excluded.vector";
        // One statement can't change a row twice, and rows that are locked in order can't deadlock.
        let rows: BTreeMap<_, _> = vectors.iter().map(|(text, vector)| (text.0, vector)).collect();
        let (texts, vectors): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let (name, fingerprint) = (text(model.name), model.fingerprint.cast_signed());
        self.pool.brief(TIMEOUT)?.transact(|db| {
            texts.chunks(CHUNK).zip(vectors.chunks(CHUNK)).try_for_each(|(texts, vectors)| {
                db.run(sql, &[&name, &fingerprint, &texts, &vectors]).map(drop)
            })
        })
    }

    fn retain(&self, is_needed: &dyn Fn(&str, TextKey) -> bool) -> Result<(), StoreError> {
        self.pool.long()?.transact(|db| {
            let mut unneeded: BTreeMap<String, Vec<i64>> = BTreeMap::new();
            db.stream("SELECT model, text FROM vectors", &[], |row| {
                let (model, text) = (row.text()?, row.get()?);
                if !is_needed(&model, TextKey(text)) {
                    unneeded.entry(model).or_default().push(text);
                }
                Ok(())
            })?;
            for (model, texts) in &unneeded {
                for texts in texts.chunks(CHUNK) {
                    let sql = "DELETE FROM vectors WHERE model = $1 AND text = ANY($2)";
                    db.run(sql, &[&text(model), &texts])?;
                }
            }
            db.run(NEXT_REVISION, &[]).map(drop)
        })
    }
}
