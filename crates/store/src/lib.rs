//! The back ends of [`trawline_model::Store`].

mod sqlite;

pub use sqlite::SqliteStore;
