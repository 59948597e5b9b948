//! Crawls of web sites.
//!
//! The crawl loop (`run`, or `lease_session` in a cluster) claims a `task` from the frontier. The
//! `processor` fetches it, the `response_parser` extracts its page and outlinks on another thread,
//! and `disposition` records both in the frontier.

pub(crate) mod disposition;
pub(crate) mod lease_session;
pub(crate) mod page_fetcher;
pub(crate) mod processor;
pub(crate) mod response_parser;
pub(crate) mod run;
pub(crate) mod search_endpoint;
pub(crate) mod task;
