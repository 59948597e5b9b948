//! A stream in which one can look ahead and go back, as finding a way past damage requires.

use std::io::{self, BufRead, ErrorKind, Read};

const CHUNK: usize = 64 << 10;
/// The room that is kept after a large record.
const KEPT_ROOM: usize = 1 << 20;
/// The furthest that a mark may lie behind.
const MAX_REWIND: usize = 8 << 20;

pub(crate) struct LookaheadBuffer {
    /// `None` once it has ended.
    input: Option<Box<dyn Read>>,
    bytes: Vec<u8>,
    /// The stream's offset at the start of `bytes`.
    base: u64,
    at: usize,
    mark: Option<usize>,
}

impl LookaheadBuffer {
    pub fn new(input: Box<dyn Read>) -> Self {
        Self { input: Some(input), bytes: Vec::new(), base: 0, at: 0, mark: None }
    }

    /// The bytes consumed so far.
    pub fn offset(&self) -> u64 {
        self.base + self.at as u64
    }

    /// At least the next `len` bytes, unless the stream ends first.
    ///
    /// The stream goes on after an error of invalid data, and ends with any other.
    pub fn peek(&mut self, len: usize) -> io::Result<&[u8]> {
        while self.bytes.len() - self.at < len && self.input.is_some() {
            self.read_more()?;
        }
        Ok(&self.bytes[self.at..])
    }

    /// Moves to the next occurrence of `needle`, or else to the end.
    pub fn skip_to(&mut self, needle: &[u8]) -> io::Result<()> {
        loop {
            let ahead = self.peek(needle.len())?;
            let len = ahead.len();
            match memchr::memmem::find(ahead, needle) {
                None if len >= needle.len() => self.at += len + 1 - needle.len(),
                found => {
                    self.at += found.unwrap_or(len);
                    return Ok(());
                }
            }
        }
    }

    /// Remembers this place for [`LookaheadBuffer::rewind`].
    pub fn mark(&mut self) {
        self.mark = Some(self.at);
    }

    /// Goes back to just after the mark, unless that lies too far behind.
    pub fn rewind(&mut self) {
        self.at = self.mark.take().map_or(self.at, |mark| self.at.min(mark + 1));
    }

    fn read_more(&mut self) -> io::Result<()> {
        self.mark = self.mark.filter(|mark| self.at - mark <= MAX_REWIND);
        let spent = self.mark.unwrap_or(self.at);
        // Bytes move only when as many are dropped, so that moving takes linear time.
        if spent >= self.bytes.len() - spent {
            self.bytes.drain(..spent);
            self.bytes.shrink_to(KEPT_ROOM);
            self.base += spent as u64;
            self.at -= spent;
            self.mark = self.mark.map(|_| 0);
        }
        let Some(input) = &mut self.input else { return Ok(()) };
        let filled = self.bytes.len();
        self.bytes.resize(filled + CHUNK, 0);
        let read = input.read(&mut self.bytes[filled..]);
        self.bytes.truncate(filled + read.as_ref().unwrap_or(&0));
        match read.as_ref().map_err(io::Error::kind) {
            Err(ErrorKind::Interrupted) => return Ok(()),
            Ok(1..) | Err(ErrorKind::InvalidData) => {}
            Ok(0) | Err(_) => self.input = None,
        }
        read.map(drop)
    }
}

impl Read for LookaheadBuffer {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

impl BufRead for LookaheadBuffer {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)
    }

    fn consume(&mut self, len: usize) {
        self.at = self.bytes.len().min(self.at + len);
    }
}
