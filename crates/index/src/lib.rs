//! The back ends of [`trawline_model::index::Index`].

mod embedded;

pub use embedded::TantivyIndex;
