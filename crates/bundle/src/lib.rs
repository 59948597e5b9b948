//! Writes search as static files, for a host that runs nothing.
//!
//! | Step | Module | What it does |
//! |---|---|---|
//! | Collect | `collector` | An [`Index`](trawline_model::index::Index) that keeps analysed pages in memory |
//! | Encode | `write` | Inverts them, cuts each table into blocks, and packs the blocks into files |
//! | Scripts | `scripts` | Adds `search.js`, the dialog, and the WebAssembly that `cargo xtask wasm` builds |
//! | Output | `folder`, `inject` | Replaces an earlier bundle, and adds the dialog's tag to pages |
//!
//! `trawline-bundle-reader` has the format, and the search that a browser runs on it.

mod collector;
mod error;
mod folder;
mod inject;
mod scripts;
mod write;

pub use collector::Collector;
pub use error::BundleError;
pub use folder::{OutputFolder, Written};
pub use inject::{inject, relative_url};
pub use scripts::{Scripts, classic_script, dialog_script};
pub use write::{EncodedIndex, File};
