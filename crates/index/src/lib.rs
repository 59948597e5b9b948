//! The back ends of [`trawline_model::index::Index`].

mod analysis;
mod embedded;
mod format;
mod opensearch;
mod term_table;

pub use analysis::{MAX_INCREMENT, each_term};
pub use embedded::TantivyIndex;
pub use opensearch::OpenSearchIndex;
pub use term_table::TermTable;
