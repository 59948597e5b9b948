//! Opening a database, and migrating it to the current format.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, Error, ErrorCode, OpenFlags, Transaction, TransactionBehavior};
use trawline_model::StoreError;

use super::database::Database;
use super::error::explain;
use super::folder::make_file;

/// How long a connection waits for another that writes.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// Opens a database of a data folder, which is made or migrated if need be.
pub(super) fn connect(folder: &Path, database: &Database) -> Result<Connection, StoreError> {
    let path = make_file(folder, database.file)?;
    let open = || {
        let db = Connection::open(&path)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        db.set_prepared_statement_cache_capacity(32);
        // SQLite would otherwise plan some statements anew each time that their parameters are bound.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        // In write-ahead mode, NORMAL survives a kill and stays consistent through a power cut.
        // A checkpoint holds up a crawl while it waits for the disk, so the log may grow to 64 MB.
        db.execute_batch(
            "PRAGMA synchronous = NORMAL;
             PRAGMA cache_size = -16384;
             PRAGMA wal_autocheckpoint = 16384;
             PRAGMA journal_size_limit = 0;",
        )?;
        if format(&db)? < database.format() {
            migrate(&db, database)?;
        }
        Ok((format(&db)?, db))
    };
    let supported = database.format();
    match open() {
        Ok((found, _)) if found > supported => Err(StoreError::NewerFormat { found, supported }),
        Ok((_, db)) => Ok(db),
        Err(error) => Err(match (Error::sqlite_error_code(&error), open_immutable(&path)) {
            (Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen), Some((found @ 1.., _)))
                if found < supported =>
            {
                StoreError::OlderFormat { found }
            }
            _ => explain(database, error),
        }),
    }
}

/// Opens a database that nothing can be writing to, on a full or read-only disk, where SQLite
/// can't make the files that readers share.
pub(super) fn connect_immutable(folder: &Path, database: &Database) -> Option<Connection> {
    let (found, db) = open_immutable(&folder.join(database.file))?;
    (found == database.format()).then_some(db)
}

/// A database's format and a connection that takes no locks, which is safe only while there is no
/// log to replay.
fn open_immutable(path: &Path) -> Option<(u32, Connection)> {
    let log = std::fs::metadata(path.with_extension("sqlite-wal"));
    if log.is_ok_and(|log| log.len() > 0) {
        return None;
    }
    let escaped = path.to_str()?.replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let db = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags).ok()?;
    Some((format(&db).ok()?, db))
}

/// Applies the migrations that a database lacks, unless another connection does so first.
///
/// It polls rather than wait for the write lock, which that other connection may go on to hold for
/// a whole crawl. Nor does SQLite wait when two connections change the journal's mode at once.
fn migrate(db: &Connection, database: &Database) -> rusqlite::Result<()> {
    let began = Instant::now();
    let is_busy = |error: &Error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
    db.busy_timeout(Duration::ZERO)?;
    while let Err(error) = try_to_migrate(db, database) {
        if !is_busy(&error) || began.elapsed() > BUSY_TIMEOUT {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    db.busy_timeout(BUSY_TIMEOUT)
}

/// One transaction holds every script and the new format's number, so a kill undoes them all.
fn try_to_migrate(db: &Connection, database: &Database) -> rusqlite::Result<()> {
    match format(db)? {
        0 => db.execute_batch(
            "PRAGMA page_size = 4096;
             PRAGMA auto_vacuum = INCREMENTAL;
             PRAGMA journal_mode = WAL;",
        )?,
        found if found >= database.format() => return Ok(()),
        _ => {}
    }
    let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    for (number, script) in (1_u32..).zip(database.migrations).skip(format(db)? as usize) {
        db.execute_batch(script)?;
        db.pragma_update(None, "user_version", number)?;
    }
    transaction.commit()
}

fn format(db: &Connection) -> rusqlite::Result<u32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::Barrier;

    use super::super::database::STORE;
    use super::*;

    #[test]
    fn several_threads_can_make_a_database_at_once_though_the_first_goes_on_to_write() {
        for _ in 0..10 {
            let (folder, start) = (tempfile::tempdir().unwrap(), Barrier::new(4));
            let open_and_write = || {
                start.wait();
                let db = connect(folder.path(), &STORE).unwrap();
                db.busy_timeout(Duration::ZERO).unwrap();
                let is_writing = db.execute_batch("BEGIN IMMEDIATE").is_ok();
                (db, is_writing)
            };
            let opened = std::thread::scope(|scope| {
                [(); 4].map(|()| scope.spawn(open_and_write)).map(|thread| thread.join().unwrap())
            });
            assert!(opened.iter().filter(|(_, is_writing)| *is_writing).count() <= 1);
        }
    }

    #[test]
    fn a_migration_that_is_cut_off_after_any_statement_leaves_the_old_format_and_is_done_again() {
        let format_1 = Database { migrations: &STORE.migrations[..1], ..STORE };
        let folder = tempfile::tempdir().unwrap();
        let db = connect(folder.path(), &format_1).unwrap();
        db.execute_batch("INSERT INTO contents VALUES (7, x'01', x'02'); BEGIN IMMEDIATE").unwrap();
        for statement in STORE.migrations[1..].iter().flat_map(|it| it.split_inclusive(";\n")) {
            db.execute_batch(statement).unwrap();
            // The files now hold what a kill would leave, with the unfinished work in the log.
            db.cache_flush().unwrap();
            let crashed = tempfile::tempdir().unwrap();
            for file in ["store.sqlite", "store.sqlite-wal"] {
                fs::copy(folder.path().join(file), crashed.path().join(file)).unwrap();
            }
            let read = |database, sql| -> Vec<u8> {
                let db = connect(crashed.path(), database).unwrap();
                db.query_row(sql, [], |row| row.get(0)).unwrap()
            };
            assert_eq!(read(&format_1, "SELECT outline FROM contents WHERE id = 7"), [1]);
            assert_eq!(read(&STORE, "SELECT metadata FROM contents WHERE id = 7"), [1]);
            let refusal = connect(crashed.path(), &format_1).unwrap_err();
            assert!(matches!(refusal, StoreError::NewerFormat { found: 2, supported: 1 }));
        }
    }
}
