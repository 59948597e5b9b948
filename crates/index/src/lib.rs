//! The back ends of [`trawline_model::index::Index`].

mod analysis;
mod embedded;
mod format;
mod opensearch;

pub use embedded::TantivyIndex;
pub use opensearch::OpenSearchIndex;
