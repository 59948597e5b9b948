//! Places a database in a topic tree from the hit counts of a few queries, by the method of
//! Gravano, Ipeirotis and Sahami's `QProber` (2003), and summarises it from a small sample.
//!
//! | Question | Start at |
//! |---|---|
//! | Which topics are there, and which queries stand for them? | [`Tree`], [`learn`] |
//! | How is a database asked? | [`Database`], [`remote`] |
//! | Where does it belong? | [`classify`] |
//! | Where does each of its pages belong? | [`categorise`] |
//! | What does it hold, and is it worth searching? | [`summary`] |

mod database;
mod error;
mod files;
pub mod learn;
mod pages;
mod probe;
mod probing;
pub mod remote;
pub mod summary;
mod tree;

pub use database::{Accuracy, Answer, Count, Database, Hit};
pub use error::ClassifyError;
pub use pages::{categorise, estimate_pages};
pub use probe::Probe;
pub use probing::{Classification, Node, Probing, Thresholds, classify, classify_pages};
pub use tree::{Category, CategoryId, ProbeFiles, Tree};

/// A count as a float.
#[expect(clippy::cast_precision_loss, reason = "counts stay far below 2^53")]
fn real(count: impl TryInto<u64>) -> f64 {
    count.try_into().unwrap_or(u64::MAX) as f64
}
