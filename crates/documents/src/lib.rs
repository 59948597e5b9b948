//! Converts PDF, Word and OpenDocument files to plain HTML, which `extract` reads like any other.
//!
//! These formats are compressed and recursive, so a small file can ask for any amount of time,
//! stack or memory. A thread can be neither capped nor killed, but a process can: a program that
//! calls [`Sandbox::install`] has each file converted by a process of its own. Without that call,
//! conversion runs on the caller's thread, and only the limits on sizes hold.

mod converted;
mod error;
mod format;
mod html;
pub mod limits;
mod office;
mod pdf;
mod sandbox;
mod title;
mod unpack;

pub use converted::Converted;
pub use error::DocumentError;
pub use format::is_document;
pub use sandbox::{Sandbox, serve};

/// Converts a document, plain or gzipped. Its first bytes say which kind it is.
///
/// # Errors
/// If it is of no known kind, encrypted, damaged, without text or past one of the [`limits`].
pub fn convert(bytes: &[u8]) -> Result<Converted, DocumentError> {
    match Sandbox::installed() {
        Some(sandbox) => sandbox.convert(bytes),
        None => format::convert_here(bytes.to_vec()),
    }
}
