//! Polite, guarded HTTP: every request that Trawline makes to a site goes through a [`Fetcher`].

pub(crate) mod address_guard;
pub(crate) mod clients;
pub(crate) mod connections;
pub(crate) mod cookies;
pub(crate) mod credentials;
pub(crate) mod decompress;
pub(crate) mod fetcher;
pub(crate) mod hosts;
pub(crate) mod network_error;
pub(crate) mod politeness;
pub(crate) mod query_secrets;
pub(crate) mod request;
pub(crate) mod response;
pub(crate) mod retry;
pub mod robots;
pub(crate) mod warc_writer;

pub use address_guard::{Allowed, Network, is_public};
pub use connections::Connections;
pub use fetcher::Fetcher;
pub use request::{Request, USER_AGENT};
pub use response::Response;
