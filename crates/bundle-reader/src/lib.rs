//! Searching a static bundle, with the same planning, correction, ranking and snippets as a server.
//!
//! A browser can't wait for a file in the middle of a search. So [`Bundle::search`] runs on the
//! blocks that are loaded, and notes those that it misses. If it missed any, it returns them in
//! place of results; the caller loads them all at once and asks again. Most searches take two such
//! rounds: one for their terms, and one for the text of their hits.
//!
//! [`mod@format`] is shared with the writer. `wasm` is the interface to `search.js`.

mod blocks;
mod catalog;
pub mod format;
mod lexicon;
mod reader;
mod search;
#[cfg(target_family = "wasm")]
mod wasm;

pub use blocks::Location;
pub use search::{Bundle, Outcome};
