//! Sharing work among the processes of a cluster.
//!
//! A `crawl` command posts assignments at its `desk`. A worker takes on one with a `shift`, which
//! leases `hosts`, and trades what it has read for more URLs in an `exchange`. A publish hands out
//! its indexing through the `outbox`. Servers show each other their jobs on the `bulletin`.
#![expect(clippy::missing_errors_doc, reason = "every method fails only if the server does")]

mod bulletin;
mod desk;
mod exchange;
mod hosts;
mod outbox;
mod shift;

pub use bulletin::Bulletin;
pub use desk::{AssignmentId, Desk, OpenTo, Posting, Standing};
pub use outbox::{Outbox, Parcel};
pub use shift::PostgresShift;

/// The counts that a settled URL adds to: pages read, and failures.
fn counts(status: trawline_model::Status) -> (i64, i64) {
    ((status == trawline_model::Status::Indexed).into(), status.is_problem().into())
}
