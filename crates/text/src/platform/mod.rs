//! The large tables that analysis rests on: Unicode's properties and normal forms, the dictionaries
//! of unspaced scripts, stemmers and stop lists.
//!
//! A native build holds them. In WebAssembly they would be megabytes for each visitor to load, so
//! there a `Host` answers from the browser's own tables and from the files of a static bundle.

#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
#[cfg_attr(target_family = "wasm", path = "wasm.rs")]
mod tables;

pub(crate) use tables::*;
#[cfg(target_family = "wasm")]
pub use tables::{Host, set_host};

/// What Unicode's general category says of a character's part in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// The categories L, Nd and Nl.
    Letter,
    /// The category M.
    Mark,
    /// Any other.
    Other,
}
