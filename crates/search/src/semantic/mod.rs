//! Semantic search: what is embedded, how similar it is to a query, and which queries use that.
//! The vectors themselves come from the caller.

mod passages;
mod prose;
mod similarity;
mod vectors;

pub use passages::each_passage;
pub use similarity::Similarities;
pub(crate) use similarity::{NEAREST_PAGES, PageSimilarity};
pub use vectors::{Scale, Vectors, pack};
