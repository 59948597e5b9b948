//! Real servers on loopback, for tests, benchmarks and trials. Linux only.
//!
//! Each keeps its data in a temporary folder, and stops when it is dropped or when the thread that
//! started it ends. PostgreSQL and its pooler are the system's. The others are installed from conda-forge on first
//! use, into the folder that `TRAWLINE_SERVICES` names.
#![cfg(target_os = "linux")]
#![expect(clippy::missing_errors_doc, reason = "each fails if its server does, and quotes its log")]

mod conda;
mod meilisearch;
mod opensearch;
mod pgbouncer;
mod postgres;
mod server;

use anyhow::Result;

pub use meilisearch::Meilisearch;
pub use opensearch::OpenSearch;
pub use pgbouncer::PgBouncer;
pub use postgres::Postgres;

/// Sends an HTTP request with a body of JSON, or of lines of it. Returns the status and the reply.
pub fn request(method: &str, url: &str, body: &[u8]) -> Result<(u16, String)> {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    let agent = config.build().new_agent();
    let request = ureq::http::Request::builder().method(method).uri(url);
    let mut reply = if body.is_empty() {
        agent.run(request.body(())?)
    } else {
        agent.run(request.header("content-type", "application/json").body(body)?)
    }?;
    Ok((reply.status().as_u16(), reply.body_mut().with_config().read_to_string()?))
}

/// A name that nothing else has, for a schema or an index, or a password.
#[must_use]
pub fn unique_name() -> String {
    use std::hash::{BuildHasher, RandomState};
    // Each `RandomState` has keys of its own, which come from the system's source of randomness.
    format!("t{:016x}", RandomState::new().hash_one(0))
}
