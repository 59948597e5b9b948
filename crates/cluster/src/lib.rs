//! A cluster: processes that share one PostgreSQL store and one OpenSearch index.
//!
//! [`Cluster`] is the write path's back end. This crate is the only code that queries the work tables.
//!
//! | Module | What it does | Tables |
//! |---|---|---|
//! | `executor` | Submits a command's web crawls as jobs, works on them, and polls their status | |
//! | `job_queue` | Holds the crawl jobs that workers may join | `crawl_jobs` |
//! | `worker` | Runs a lease session for each job that it joins, and indexes batches | |
//! | `lease` | Leases hosts to one session at a time, which commits its work with each heartbeat | `lease_sessions`, `hosts`, `host_queues` |
//! | `index_batches` | Shares out the indexing of a publish | `index_batches` |
//! | `server_jobs` | Shows each server the jobs of the others | `server_jobs` |
#![expect(clippy::missing_errors_doc, reason = "every method fails only if a server does")]

mod backend;
mod executor;
mod index_batches;
mod job_queue;
mod lease;
mod server_jobs;
#[cfg(test)]
mod tests;
mod worker;

pub use backend::Cluster;
pub use worker::{StopOnDrop, WorkerEvent, Workload};
