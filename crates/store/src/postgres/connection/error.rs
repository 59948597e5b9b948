//! PostgreSQL's errors, sorted into those that may pass and those that an operator must mend.

use std::error::Error as _;
use std::io;

use tokio_postgres::Error;
use tokio_postgres::error::SqlState;
use trawline_model::StoreError;

/// The classes of SQLSTATE that may pass: connections, rollbacks, resources and shutdowns.
const PASSING_CLASSES: [&str; 4] = ["08", "40", "53", "57"];
/// PostgreSQL 17 added this code, which the client library has no name for.
const TRANSACTION_TIMEOUT: &str = "25P04";

/// The error of the server at `shown`.
pub(super) fn explain(shown: &str, error: &Error) -> StoreError {
    let refused = |cause: &str, remedy: &str| {
        StoreError::Refused(format!("can't use {shown}: {cause}; {remedy}"))
    };
    if let Some(answer) = error.as_db_error() {
        let (code, cause) = (answer.code(), answer.message());
        let remedy = match *code {
            SqlState::DISK_FULL => "free some space on its disk, and run the command again",
            SqlState::QUERY_CANCELED | SqlState::LOCK_NOT_AVAILABLE => {
                "lift statement_timeout and lock_timeout for the user, as with `ALTER ROLE name \
                 SET statement_timeout = 0`"
            }
            SqlState::CONFIGURATION_LIMIT_EXCEEDED => "raise that limit for the user",
            _ if code.code() == TRANSACTION_TIMEOUT => "set transaction_timeout to 0 for the user",
            SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT => return down(shown, cause),
            _ if PASSING_CLASSES.iter().any(|class| code.code().starts_with(class)) => {
                return down(shown, cause);
            }
            SqlState::INVALID_PASSWORD | SqlState::INVALID_AUTHORIZATION_SPECIFICATION => {
                "check the user, the password (in --store, PGPASSWORD or ~/.pgpass), sslmode and sslcert"
            }
            SqlState::INVALID_CATALOG_NAME => "make it with `createdb`, or name another",
            SqlState::INSUFFICIENT_PRIVILEGE => "make the user the owner of the database",
            SqlState::READ_ONLY_SQL_TRANSACTION => "name the primary server, not a replica",
            _ => "see the server's log",
        };
        return refused(cause, remedy);
    }
    let cause = cause(error);
    if is_tls_failure(error) {
        refused(&format!("TLS failed ({cause})"), "check sslmode, sslrootcert and sslcert")
    } else if network_error(error).is_some() || error.is_closed() {
        down(shown, &cause)
    } else {
        refused(&cause, "check --store, and give a password there, in PGPASSWORD or in ~/.pgpass")
    }
}

pub(super) fn cause(error: &Error) -> String {
    error.source().map_or_else(|| error.to_string(), ToString::to_string)
}

pub(super) fn is_tls_failure(error: &Error) -> bool {
    match network_error(error) {
        Some(network) => network
            .get_ref()
            .is_some_and(<dyn std::error::Error + Send + Sync>::is::<rustls::Error>),
        // Only its text tells that the server has no TLS.
        None => error.as_db_error().is_none() && error.to_string().contains("TLS"),
    }
}

/// Whether a login that failed may succeed with TLS turned the other way, as `pg_hba.conf` can demand.
pub(super) fn depends_on_tls(error: &Error) -> bool {
    is_tls_failure(error) || error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
}

fn network_error(error: &Error) -> Option<&io::Error> {
    error.source()?.downcast_ref()
}

pub(super) fn down(shown: &str, cause: &str) -> StoreError {
    StoreError::Unavailable(format!(
        "PostgreSQL does not answer at {shown}: {cause}; check --store, and that the server is running"
    ))
}
