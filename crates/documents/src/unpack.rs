//! Decompression with a limit on the size.

use std::io::Read;

use crate::{DocumentError, limits};

/// Reads a compressed stream, whatever size it claims to have, up to the limit.
pub(crate) fn unpack(stream: impl Read) -> Result<Vec<u8>, DocumentError> {
    let mut bytes = Vec::new();
    match stream.take(limits::UNPACKED_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Ok(read) if read > limits::UNPACKED_BYTES => Err(DocumentError::TooLarge),
        Ok(_) => Ok(bytes),
        Err(error) => Err(DocumentError::damaged(error)),
    }
}
