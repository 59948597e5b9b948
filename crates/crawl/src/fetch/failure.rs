//! What went wrong with a request, and whether to try it again.

use std::error::Error;
use std::time::Duration;

use trawline_model::{FetchStatus, Status};

use super::Response;
use super::guard::PrivateHost;

/// A failed attempt that a later one might mend.
pub(super) struct Setback {
    pub fetch_status: FetchStatus,
    /// How often it is worth trying again.
    pub retries: u32,
    /// Whether it may mean that the whole host is down.
    pub is_fault_of_host: bool,
}

pub(super) fn setback(
    result: &Result<Response, FetchStatus>,
    has_answered: bool,
) -> Option<Setback> {
    let (retries, is_fault_of_host) = match result {
        Ok(response) => match response.status.as_u16() {
            429 => (4, true),
            408 | 502..=504 => (2, true),
            500 => (2, false),
            _ => return None,
        },
        Err(fetch_status) if fetch_status.status == Status::Unreachable => (2, true),
        // This has cost a whole time-out already, and a body that drips will drip again.
        Err(fetch_status) if fetch_status.status == Status::Timeout => {
            (u32::from(!has_answered), !has_answered)
        }
        Err(_) => return None,
    };
    let fetch_status = result
        .as_ref()
        .map_or_else(|fetch_status| Some(fetch_status.clone()), Response::failure)?;
    Some(Setback { fetch_status, retries, is_fault_of_host })
}

/// How long the server wants all requests kept back. A bare 429 does not say, so gets `backoff`.
pub(super) fn asked_wait(response: &Response, backoff: Duration) -> Option<Duration> {
    response.retry_after().or((response.status == 429).then_some(backoff))
}

pub(super) fn network_failure(error: &reqwest::Error) -> FetchStatus {
    match causes(error).find_map(|cause| cause.downcast_ref()) {
        Some(refusal) => PrivateHost::fetch_status(refusal),
        None => FetchStatus::new(Status::Unreachable, describe(error)),
    }
}

/// The innermost cause, which says what happened and, unlike the outermost, repeats no URL.
pub(super) fn describe(error: &reqwest::Error) -> String {
    causes(error).last().map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| cause.source())
}
