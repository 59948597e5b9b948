//! Converts PDF, Word and OpenDocument files to plain HTML, which `extract` reads like any other.
//!
//! These formats are compressed and recursive, so a small file can ask for any amount of time,
//! stack or memory. A thread can be neither capped nor killed, but a process can: a program that
//! calls [`Sandbox::install`] has each file converted by a process of its own. Without that call,
//! conversion runs on the caller's thread, and only the limits on sizes hold.

mod error;
mod html;
pub mod limits;
mod office;
mod pdf;
mod sandbox;
mod title;

use std::io::Read;

use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};

pub use error::DocumentError;
pub use sandbox::{Sandbox, serve};

const GZIP: &[u8] = b"\x1f\x8b";
const ZIP: &[u8] = b"PK\x03\x04";
/// Microsoft's compound file, which holds an old `.doc` or an encrypted `.docx`.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// What a document holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Converted {
    /// Its title; empty if nothing in it serves as one.
    pub title: String,
    /// Its own summary; empty if it has none.
    pub description: String,
    /// Its text, headings, lists, tables, code and links. All text is escaped.
    pub html: String,
}

/// Converts a document, plain or gzipped. Its first bytes say which kind it is.
///
/// # Errors
/// If it is of no known kind, encrypted, damaged, without text or past one of the [`limits`].
pub fn convert(bytes: &[u8]) -> Result<Converted, DocumentError> {
    match Sandbox::installed() {
        Some(sandbox) => sandbox.convert(bytes),
        None => convert_here(bytes.to_vec()),
    }
}

/// Whether the first bytes of a file leave no doubt that it is a document, whatever it is called.
#[must_use]
pub fn is_document(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"%PDF-") || head.starts_with(ZIP) && office::is_text(head)
}

fn convert_here(mut bytes: Vec<u8>) -> Result<Converted, DocumentError> {
    if bytes.starts_with(GZIP) {
        bytes = unpack(MultiGzDecoder::new(bytes.as_slice()))?;
    }
    let converted = if bytes.starts_with(ZIP) {
        office::convert(&bytes)?
    } else if pdf::has_header(&bytes) {
        pdf::convert(bytes)?
    } else if bytes.starts_with(COMPOUND_FILE) {
        return Err(DocumentError::CompoundFile);
    } else {
        return Err(DocumentError::UnknownKind);
    };
    if converted.html.len() > limits::UNPACKED_BYTES {
        return Err(DocumentError::TooLarge);
    }
    Ok(converted)
}

/// Reads a compressed stream, whatever size it claims to have, up to the limit.
fn unpack(stream: impl Read) -> Result<Vec<u8>, DocumentError> {
    let mut bytes = Vec::new();
    match stream.take(limits::UNPACKED_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Ok(read) if read > limits::UNPACKED_BYTES => Err(DocumentError::TooLarge),
        Ok(_) => Ok(bytes),
        Err(error) => Err(DocumentError::damaged(error)),
    }
}
