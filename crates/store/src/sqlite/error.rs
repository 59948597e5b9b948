//! SQLite's errors, as causes that an operator can act on.

use rusqlite::{Error, ErrorCode};
use trawline_model::StoreError;

use super::database::{Database, STORE};

/// Converts the error of a statement on the main database.
pub(super) trait OrStoreError<T> {
    fn or_store(self) -> Result<T, StoreError>;
}

impl<T> OrStoreError<T> for rusqlite::Result<T> {
    fn or_store(self) -> Result<T, StoreError> {
        self.map_err(|error| explain(&STORE, error))
    }
}

/// Converts the error of a statement on `database`.
pub(super) fn explain(database: &Database, error: Error) -> StoreError {
    match (error.sqlite_error_code(), &error) {
        (Some(ErrorCode::DiskFull), _) => StoreError::DiskFull,
        // SQLite reports no room for its shared-memory file as an I/O error.
        (_, Error::SqliteFailure(failure, _))
            if failure.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHMSIZE =>
        {
            StoreError::DiskFull
        }
        (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _)
        | (_, Error::FromSqlConversionFailure(..) | Error::QueryReturnedNoRows) => {
            let Database { file, contents, .. } = *database;
            StoreError::DamagedFile { file, contents, cause: error.to_string() }
        }
        _ => StoreError::backend(error),
    }
}
