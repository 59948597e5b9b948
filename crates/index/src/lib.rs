//! The back ends of [`trawline_model::index::Index`].

mod catalog;
mod embedded;
mod opensearch;
mod retrieval;
mod tokens;

pub use embedded::TantivyIndex;
pub use opensearch::OpenSearchIndex;
