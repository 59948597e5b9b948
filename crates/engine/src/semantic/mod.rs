//! Sentence embeddings: making a site's vectors, and holding them ready for queries.

mod embed;
mod models;
mod passage_keys;
mod vector_index;

pub use embed::{EmbedEvent, EmbedRequest, Semantic};
pub(crate) use vector_index::VectorIndexes;
