//! Meaning as a signal: what is embedded, how near it is to a query, and how that joins the
//! score that words earn. The vectors themselves come from the caller.

mod fusion;
mod passages;
mod prose;
mod vectors;

pub use fusion::{Blend, Similarities};
pub(crate) use fusion::{Fusion, WINDOW};
pub use passages::each_passage;
pub use vectors::{Scale, Vectors, pack};
