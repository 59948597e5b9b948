//! Detects the format of a document, and converts it on this thread.

use flate2::read::MultiGzDecoder;

use crate::unpack::unpack;
use crate::{Converted, DocumentError, limits, office, pdf};

const GZIP: &[u8] = b"\x1f\x8b";

const ZIP: &[u8] = b"PK\x03\x04";

/// Microsoft's compound file, which holds an old `.doc` or an encrypted `.docx`.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Whether the first bytes of a file leave no doubt that it is a document, whatever it is called.
#[must_use]
pub fn is_document(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"%PDF-") || head.starts_with(ZIP) && office::is_text(head)
}

pub(crate) fn convert_here(mut bytes: Vec<u8>) -> Result<Converted, DocumentError> {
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
