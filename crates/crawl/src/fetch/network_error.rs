//! The fetch status of a request that got no response.

use std::error::Error;
use std::io;

use trawline_model::{FetchStatus, Status};

use super::address_guard::PrivateHost;

pub(crate) fn network_failure(error: &reqwest::Error) -> FetchStatus {
    match causes(error).find_map(|cause| cause.downcast_ref()) {
        Some(refusal) => PrivateHost::fetch_status(refusal),
        None => FetchStatus::new(Status::Unreachable, describe(error)),
    }
}

/// Whether the server closed a TLS connection without saying that it would.
pub(crate) fn is_unannounced_close(error: &reqwest::Error) -> bool {
    let mut failures = causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>());
    failures.any(|failure| failure.kind() == io::ErrorKind::UnexpectedEof)
}

/// The innermost cause, which says what happened and, unlike the outermost, repeats no URL.
pub(crate) fn describe(error: &reqwest::Error) -> String {
    causes(error).last().map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| cause.source())
}
