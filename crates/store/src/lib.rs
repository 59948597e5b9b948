//! The back ends of [`trawline_model::Store`].

mod changes;
mod postgres;
mod sqlite;

pub use postgres::{PostgresStore, sql};
pub use sqlite::{SqliteStore, make_data_folder, make_subfolder};
