//! The back ends of [`trawline_model::Store`].

mod postgres;
mod sqlite;

pub use postgres::{
    AssignmentId, Bulletin, Desk, OpenTo, Outbox, Parcel, PostgresShift, PostgresStore, Posting,
    Standing,
};
pub use sqlite::{SqliteStore, make_data_folder, make_subfolder};
