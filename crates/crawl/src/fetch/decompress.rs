//! Reading with a bound on the size, so that a small archive can't fill the memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::bufread::GzDecoder;
use trawline_model::{FetchStatus, Status};

use crate::error::unreadable;
use crate::limits;

/// Whether `bytes` start as a gzip stream does. Names and headers are often wrong about it.
pub(crate) fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

/// Unpacks `bytes` if they are gzipped.
pub(crate) fn unpack(bytes: Vec<u8>) -> Result<Vec<u8>, FetchStatus> {
    if is_gzip(&bytes) {
        read_bounded(Members(GzDecoder::new(bytes.as_slice())), bytes.len() * 4)
    } else {
        Ok(bytes)
    }
}

/// Reads the members of a gzip stream. It ignores what follows them, such as a script's last
/// line feed, as browsers and `gzip` do.
struct Members<'a>(GzDecoder<&'a [u8]>);

impl Read for Members<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, rest) = (self.0.read(buffer)?, *self.0.get_ref());
            if read > 0 || buffer.is_empty() || !is_gzip(rest) {
                return Ok(read);
            }
            self.0 = GzDecoder::new(rest);
        }
    }
}

/// Reads all of `input`, which is expected to hold about `size` bytes.
pub(crate) fn read_bounded(input: impl Read, size: usize) -> Result<Vec<u8>, FetchStatus> {
    let mut bytes = Vec::with_capacity(size.min(limits::PAGE_BYTES) + 1);
    match input.take(limits::PAGE_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Ok(read) if read > limits::PAGE_BYTES => Err(limits::too_large()),
        Ok(_) => Ok(bytes),
        Err(error) => Err(FetchStatus::new(Status::Unreadable, error.to_string())),
    }
}

/// Reads a file, and unpacks it if it is gzipped.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, FetchStatus> {
    let file = File::open(path).map_err(|error| unreadable(&error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    unpack(read_bounded(file, usize::try_from(size).unwrap_or(0))?)
}
