//! Limits that keep one client from using up the server.

mod concurrency;
mod connections;
mod per_client;
mod rate;
mod visitors;

use std::num::NonZero;

pub(super) use concurrency::ConcurrencyLimit;
pub(super) use connections::{Connection, ConnectionLimit, Phase, Slot};
pub(super) use rate::RateLimit;
pub(super) use visitors::VisitorLimits;

pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}
