//! Opening the database and checking its format.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, Error, ErrorCode, OpenFlags, Transaction, TransactionBehavior};
use trawline_model::StoreError;

use super::error::OrStoreError;

/// The version of the schema and of the packed values in it, kept in `user_version`.
const FORMAT: u32 = 1;

/// How long a connection waits for another that writes.
const PATIENCE: Duration = Duration::from_secs(10);

/// Opens a database, giving it `schema` if it is new.
pub(super) fn connect(path: &Path, schema: &str) -> Result<Connection, StoreError> {
    let connection = Connection::open(path).or_store()?;
    connection.busy_timeout(PATIENCE).or_store()?;
    connection.set_prepared_statement_cache_capacity(32);
    // In write-ahead mode, NORMAL survives a kill and stays consistent through a power cut.
    // A checkpoint holds up a crawl while it waits for the disk, so the log may grow to 64 MB.
    connection
        .execute_batch(
            "PRAGMA synchronous = NORMAL;
             PRAGMA cache_size = -16384;
             PRAGMA wal_autocheckpoint = 16384;
             PRAGMA journal_size_limit = 0;",
        )
        .or_store()?;
    ensure_format(&connection, schema)?;
    Ok(connection)
}

/// Opens a database that nothing can be writing to, on a full or read-only disk, where SQLite
/// can't make the files that readers share. It is safe only while there is no log to replay.
pub(super) fn connect_frozen(path: &Path) -> Option<Connection> {
    let log = std::fs::metadata(path.with_extension("sqlite-wal"));
    if log.is_ok_and(|log| log.len() > 0) {
        return None;
    }
    let escaped = path.to_str()?.replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection =
        Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags).ok()?;
    (format(&connection).ok()? == FORMAT).then_some(connection)
}

/// Makes the schema in an empty database, and refuses a format from the future.
fn ensure_format(db: &Connection, schema: &str) -> Result<(), StoreError> {
    if format(db).or_store()? == 0 {
        create(db, schema).or_store()?;
    }
    match format(db).or_store()? {
        found if found > FORMAT => Err(StoreError::NewerFormat { found, supported: FORMAT }),
        _ => Ok(()),
    }
}

/// Makes the schema, unless another connection does so first.
///
/// It looks again and again rather than wait for the write lock, which that other may go on to hold
/// for a whole crawl. Nor does SQLite wait when two connections change the journal's mode at once.
fn create(db: &Connection, schema: &str) -> rusqlite::Result<()> {
    let began = Instant::now();
    let is_busy = |error: &Error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
    db.busy_timeout(Duration::ZERO)?;
    while let Err(error) = try_to_create(db, schema) {
        if !is_busy(&error) || began.elapsed() > PATIENCE {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    db.busy_timeout(PATIENCE)
}

fn try_to_create(db: &Connection, schema: &str) -> rusqlite::Result<()> {
    if format(db)? != 0 {
        return Ok(());
    }
    db.execute_batch(
        "PRAGMA page_size = 4096;
         PRAGMA auto_vacuum = INCREMENTAL;
         PRAGMA journal_mode = WAL;",
    )?;
    let creation = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    if format(db)? == 0 {
        db.execute_batch(schema)?;
        db.pragma_update(None, "user_version", FORMAT)?;
    }
    creation.commit()
}

fn format(db: &Connection) -> rusqlite::Result<u32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn several_threads_can_make_a_database_at_once_though_the_first_goes_on_to_write() {
        let folder = tempfile::tempdir().unwrap();
        for round in 0..10 {
            let (path, start) = (folder.path().join(round.to_string()), Barrier::new(4));
            let open_and_write = || {
                start.wait();
                let db = connect(&path, "CREATE TABLE one (id INTEGER)").unwrap();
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
}
