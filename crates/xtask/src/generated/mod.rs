//! Seeded inputs of any size: a site with its server, and bare link graphs.

pub mod graphs;
mod server;
mod site;
pub mod text;

pub use server::Server;
pub use site::{Edition, Site};

/// A number below `limit`, with `n` drawn about `1 / (n + 1)` as often as 0. Word frequencies,
/// inlinks and site sizes all follow this law (Zipf's).
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "within 1..=limit")]
fn zipf(rng: &mut fastrand::Rng, limit: u32) -> u32 {
    ((f64::from(limit) + 1.0).powf(rng.f64()) as u32).min(limit) - 1
}
