//! Checking the database, and bringing the schema up to date.

use trawline_model::StoreError;

use super::columns::Columns;
use super::connection::Connection;

/// A migration's version is its place here, from 1, and the first three make format 1. One that has
/// been released never changes.
const MIGRATIONS: [&str; 4] = [
    include_str!("migrations/1-pages.sql"),
    include_str!("migrations/2-workers.sql"),
    include_str!("migrations/3-servers.sql"),
    include_str!("migrations/4-format-2.sql"),
];

/// Applies the migrations that the store lacks, all or none. Any number of processes may do so at
/// once, and one that finds nothing to do writes nothing.
pub(super) fn migrate(db: &Connection) -> Result<(), StoreError> {
    check_encoding(db)?;
    if version(db)? == MIGRATIONS.len() {
        return Ok(());
    }
    db.transact(|db| {
        db.run("SELECT pg_advisory_xact_lock($1)", &[&db.lock_key("migrations")])?;
        let schema = &db.address().schema;
        // Even with IF NOT EXISTS this would need a privilege that the schema's owner may lack.
        if db.run("SELECT FROM pg_namespace WHERE nspname = $1", &[schema])? == 0 {
            db.script(&format!("CREATE SCHEMA \"{schema}\""))?;
        }
        db.script(
            "CREATE TABLE IF NOT EXISTS trawline_migrations (
                version bigint PRIMARY KEY,
                applied_at timestamptz NOT NULL DEFAULT now()
            )",
        )?;
        for (number, sql) in (1_i64..).zip(MIGRATIONS).skip(version(db)?) {
            db.script(sql)?;
            db.run("INSERT INTO trawline_migrations VALUES ($1)", &[&number])?;
        }
        Ok(())
    })
}

/// The schema's version, unless it is from the future.
fn version(db: &Connection) -> Result<usize, StoreError> {
    let sql = "SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'trawline_migrations'";
    if db.run(sql, &[&db.address().schema])? == 0 {
        return Ok(0);
    }
    let sql = "SELECT coalesce(max(version), 0) FROM trawline_migrations";
    match db.one(sql, &[], Columns::number)? {
        found if found > MIGRATIONS.len() => Err(StoreError::Refused(format!(
            "the store at {} has schema version {found}, and this release knows versions up to {}; \
             upgrade trawline",
            db.address().shown,
            MIGRATIONS.len()
        ))),
        found => Ok(found),
    }
}

fn check_encoding(db: &Connection) -> Result<(), StoreError> {
    match &*db.one("SELECT current_setting('server_encoding')", &[], Columns::text)? {
        "UTF8" | "SQL_ASCII" => Ok(()),
        encoding => Err(StoreError::Refused(format!(
            "can't use {}: its encoding is {encoding}; make one with `createdb -E UTF8 -T template0`",
            db.address().shown
        ))),
    }
}
