//! Sentence embeddings: making a site's vectors, and holding them ready for queries.

mod embed;
mod vector_index;

use trawline_embed::Embedder;
use trawline_model::ModelId;

pub use embed::{EmbedEvent, EmbedRequest, Semantic};
pub(crate) use vector_index::VectorIndexes;

/// A model that is loaded.
struct Model {
    name: String,
    embedder: Embedder,
}

impl Model {
    fn id(&self) -> ModelId<'_> {
        ModelId { name: &self.name, fingerprint: self.embedder.fingerprint() }
    }
}
