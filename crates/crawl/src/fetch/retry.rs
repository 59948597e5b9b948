//! The retry policy: which failures are retried, and how often.

use std::time::Duration;

use trawline_model::{FetchStatus, Status};

use super::response::Response;

/// A failed attempt that a later one might mend.
pub(crate) struct RetryableFailure {
    pub fetch_status: FetchStatus,
    /// How often it is worth trying again.
    pub retries: u32,
    /// Whether it may mean that the whole host is down.
    pub is_fault_of_host: bool,
}

pub(crate) fn retryable(
    result: &Result<Response, FetchStatus>,
    has_answered: bool,
) -> Option<RetryableFailure> {
    let (retries, is_fault_of_host) = match result {
        Ok(response) => match response.status.as_u16() {
            429 => (4, true),
            408 | 502..=504 => (2, true),
            500 => (2, false),
            _ => return None,
        },
        Err(fetch_status) if fetch_status.status == Status::Unreachable => (2, true),
        // A time-out is costly to repeat, so it is retried once, and only if the server sent
        // nothing.
        Err(fetch_status) if fetch_status.status == Status::Timeout => {
            (u32::from(!has_answered), !has_answered)
        }
        Err(_) => return None,
    };
    let fetch_status = result
        .as_ref()
        .map_or_else(|fetch_status| Some(fetch_status.clone()), Response::failure)?;
    Some(RetryableFailure { fetch_status, retries, is_fault_of_host })
}

/// How long the server wants all requests held back. A 429 without `Retry-After` gets `backoff`.
pub(crate) fn asked_wait(response: &Response, backoff: Duration) -> Option<Duration> {
    response.retry_after().or((response.status == 429).then_some(backoff))
}
