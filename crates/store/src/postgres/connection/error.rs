//! PostgreSQL's errors, sorted into those that may pass and those that an operator must mend.

use std::error::Error as _;
use std::io;

use tokio_postgres::Error;
use tokio_postgres::error::SqlState;
use trawline_model::StoreError;

/// The classes of SQLSTATE that may pass: connections, rollbacks, resources and shutdowns.
const PASSING_CLASSES: [&str; 4] = ["08", "40", "53", "57"];

/// The error of the server at `shown`.
pub(super) fn explain(shown: &str, error: &Error) -> StoreError {
    let refused = |cause: &str, remedy: &str| {
        StoreError::Refused(format!("can't use {shown}: {cause}; {remedy}"))
    };
    if let Some(answer) = error.as_db_error() {
        let (code, cause) = (answer.code(), answer.message());
        let remedy = match *code {
            SqlState::DISK_FULL => "free some space on its disk, and run the command again",
            SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT => return down(shown, cause),
            _ if PASSING_CLASSES.iter().any(|class| code.code().starts_with(class)) => {
                return down(shown, cause);
            }
            SqlState::INVALID_PASSWORD | SqlState::INVALID_AUTHORIZATION_SPECIFICATION => {
                "check the user, the password (in --store or PGPASSWORD) and sslmode"
            }
            SqlState::INVALID_CATALOG_NAME => "make it with `createdb`, or name another",
            SqlState::INSUFFICIENT_PRIVILEGE => "make the user the owner of the database",
            SqlState::READ_ONLY_SQL_TRANSACTION => "name the primary server, not a replica",
            _ => "see the server's log",
        };
        return refused(cause, remedy);
    }
    let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    let network = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    // Only its text tells a failure of TLS from others.
    let is_tls = error.to_string().contains("TLS");
    match network.map(io::Error::kind) {
        Some(io::ErrorKind::InvalidData) | None if is_tls => {
            refused(&format!("TLS failed ({cause})"), "check sslmode and sslrootcert")
        }
        Some(_) => down(shown, &cause),
        None if error.is_closed() => down(shown, &cause),
        None => refused(&cause, "check --store, and give a password there or in PGPASSWORD"),
    }
}

pub(super) fn down(shown: &str, cause: &str) -> StoreError {
    StoreError::Unavailable(format!(
        "PostgreSQL does not answer at {shown}: {cause}; check --store, and that the server is running"
    ))
}
