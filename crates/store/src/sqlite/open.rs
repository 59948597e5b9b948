//! Opening the database and checking its format.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};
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
    connection
        .execute_batch(
            "PRAGMA synchronous = NORMAL;
             PRAGMA cache_size = -16384;
             PRAGMA wal_autocheckpoint = 4096;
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
    if format(db)? == 0 {
        set_up_file(db).or_store()?;
        let creation = Transaction::new_unchecked(db, TransactionBehavior::Immediate).or_store()?;
        // Another process may have made it while this one waited for the transaction.
        if format(db)? == 0 {
            db.execute_batch(schema).or_store()?;
            db.pragma_update(None, "user_version", FORMAT).or_store()?;
        }
        creation.commit().or_store()?;
    }
    match format(db)? {
        found if found > FORMAT => Err(StoreError::NewerFormat { found, supported: FORMAT }),
        _ => Ok(()),
    }
}

/// Of two connections that change the journal's mode at once, SQLite fails one without waiting.
fn set_up_file(db: &Connection) -> rusqlite::Result<()> {
    let began = Instant::now();
    loop {
        let outcome = db.execute_batch(
            "PRAGMA page_size = 4096;
             PRAGMA auto_vacuum = INCREMENTAL;
             PRAGMA journal_mode = WAL;",
        );
        let code = outcome.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
        if code != Some(ErrorCode::DatabaseBusy) || began.elapsed() > PATIENCE {
            return outcome;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn format(db: &Connection) -> Result<u32, StoreError> {
    db.pragma_query_value(None, "user_version", |row| row.get(0)).or_store()
}

#[cfg(test)]
mod tests {
    #[test]
    fn several_threads_can_make_a_database_at_once() {
        let folder = tempfile::tempdir().unwrap();
        for round in 0..10 {
            let (path, start) = (folder.path().join(round.to_string()), std::sync::Barrier::new(4));
            std::thread::scope(|scope| {
                for _ in 0..4 {
                    scope.spawn(|| {
                        start.wait();
                        super::connect(&path, "CREATE TABLE one (id INTEGER)").unwrap();
                    });
                }
            });
        }
    }
}
