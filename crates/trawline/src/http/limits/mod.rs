//! Limits that keep one client from using up the server.

mod concurrency;
mod connections;
mod per_client;
mod rate;
mod visitors;

pub(super) use concurrency::{ConcurrencyLimit, cores};
pub(super) use connections::{Connection, ConnectionLimit, Phase, Slot};
pub(super) use rate::RateLimit;
pub(super) use visitors::VisitorLimits;
