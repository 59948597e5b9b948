//! Leases on hosts, which keep politeness across workers: one session fetches from a host at a time.
//!
//! A `session` buffers its changes to the frontier, and commits them with each `heartbeat`. The
//! same transaction renews the session's row, whose id is the fencing token. So a session can't
//! both commit and lose its `hosts`.

mod heartbeat;
pub(crate) mod hosts;
mod session;
mod state;

pub(crate) use session::PostgresLeaseSession;
