//! Decides which URLs join the frontier and in what order, and records what became of each. The
//! priority queue itself is in the store, behind the model's `Frontier` trait.

pub(crate) mod candidates;
pub(crate) mod discovery_path;
pub(crate) mod focus;
pub(crate) mod recorder;
pub(crate) mod resume;
pub(crate) mod scope;
pub(crate) mod seen;
pub(crate) mod traps;
