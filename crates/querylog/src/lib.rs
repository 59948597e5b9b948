//! Search analytics: what visitors search for, what that finds, and which hits they open.
//!
//! A [`QueryLog`] tells queries from keystrokes (`typing`), drops those that may be `private`, and
//! adds the rest to `counters` by day and site. A [`Searches`] report sums those. Nothing is stored
//! of who searched, or of when within a day.
#![expect(clippy::missing_errors_doc, reason = "every function fails only if the store does")]

mod counters;
mod log;
mod private;
mod report;
mod typing;

pub use counters::{RETENTION_DAYS, clear};
pub use log::{Outcome, QueryLog};
pub use report::{DayCounts, OpenedHit, QueryJudgment, SearchCount, SearchScope, Searches};
