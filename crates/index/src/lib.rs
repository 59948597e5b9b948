//! The back ends of [`trawline_model::index::Index`].

mod embedded;
mod format;
mod opensearch;
mod tokens;

pub use embedded::TantivyIndex;
pub use opensearch::OpenSearchIndex;
