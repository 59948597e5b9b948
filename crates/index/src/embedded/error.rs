//! Tantivy's errors, as causes that an operator can act on.

use std::fmt::Display;
use std::io;
use std::path::Path;

use tantivy::TantivyError;
use tantivy::directory::error::OpenWriteError;
use trawline_model::StoreError;

/// An error in reading the index, for which the remedy is a rebuild.
pub(super) fn stale(cause: impl Display) -> StoreError {
    StoreError::StaleIndex(cause.to_string())
}

/// A failure to write the index in `folder`.
pub(super) fn unwritable(folder: &Path, error: TantivyError) -> StoreError {
    match error {
        TantivyError::IoError(cause)
        | TantivyError::OpenWriteError(OpenWriteError::IoError { io_error: cause, .. }) => {
            StoreError::io(folder, io::Error::new(cause.kind(), cause))
        }
        other => StoreError::backend(other),
    }
}
