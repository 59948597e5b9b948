//! A file's bytes as UTF-8, a block at a time.

use std::io::{self, BufRead, BufReader, Cursor, Read};

/// A block is this many bytes and the rest of their last line.
const BLOCK_BYTES: u64 = 256 << 10;

/// Streams UTF-8. Any other encoding is told best from all of its text, which is then read at once.
pub(super) struct Text<R> {
    source: BufReader<R>,
    block: Cursor<Vec<u8>>,
}

impl<R: Read> Text<R> {
    pub fn new(source: R) -> Self {
        Self { source: BufReader::new(source), block: Cursor::default() }
    }
}

impl<R: Read> BufRead for Text<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.block.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            self.source.by_ref().take(BLOCK_BYTES).read_to_end(&mut bytes)?;
            self.source.read_until(b'\n', &mut bytes)?;
            if str::from_utf8(&bytes).is_err() {
                self.source.read_to_end(&mut bytes)?;
            }
            self.block = Cursor::new(trawline_extract::decode(&bytes, None).into_owned().into());
        }
        self.block.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.block.consume(amount);
    }
}

impl<R: Read> Read for Text<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.block.read(buffer)
    }
}
