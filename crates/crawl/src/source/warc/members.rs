//! Unpacks a series of gzip members, and goes on at the next one after one that is damaged.

use std::io::{self, ErrorKind, Read};

use flate2::bufread::GzDecoder;

use super::lookahead::LookaheadBuffer;
use crate::fetch::warc_writer::TRAILER;

const MEMBER_MAGIC: &[u8] = &[0x1f, 0x8b, 0x08];

/// The unpacked stream. Each damaged member gives an error of invalid data in its place.
pub(crate) struct Members {
    /// `None` at the end of the file.
    state: Option<State>,
    /// The offset of the current member.
    start: u64,
    /// The offset at which damage was last detected. The reader rewinds only once before it, which
    /// keeps the time linear.
    damaged_until: u64,
    unreported: Option<io::Error>,
}

enum State {
    Between(LookaheadBuffer),
    Inside(Box<GzDecoder<LookaheadBuffer>>),
}

impl Members {
    pub fn new(input: Box<dyn Read>) -> Self {
        let state = Some(State::Between(LookaheadBuffer::new(input)));
        Self { state, start: 0, damaged_until: 0, unreported: None }
    }

    fn enter(&mut self, mut packed: LookaheadBuffer) -> io::Result<()> {
        // Padding is harmless. Anything else in place of a member is for the decoder to refuse.
        if packed.offset() <= self.damaged_until || packed.peek(1)?.starts_with(&[0]) {
            packed.skip_to(MEMBER_MAGIC)?;
        }
        if !packed.peek(1)?.is_empty() {
            packed.mark();
            self.start = packed.offset();
            self.state = Some(State::Inside(Box::new(GzDecoder::new(packed))));
        }
        Ok(())
    }

    /// Fills `buffer` as far as the member goes, so that its checksum is known with its last bytes.
    fn unpack(&mut self, mut member: Box<GzDecoder<LookaheadBuffer>>, buffer: &mut [u8]) -> usize {
        let mut filled = 0;
        while filled < buffer.len() {
            match member.read(&mut buffer[filled..]) {
                Ok(0) => {
                    self.state = Some(State::Between(member.into_inner()));
                    return filled;
                }
                Ok(read) => filled += read,
                Err(cause) => {
                    self.abandon(member.into_inner(), &cause);
                    // The last bytes are dropped, so that the record which ends here is seen to be
                    // damaged.
                    return filled.saturating_sub(TRAILER.len());
                }
            }
        }
        self.state = Some(State::Inside(member));
        filled
    }

    fn abandon(&mut self, mut packed: LookaheadBuffer, cause: &io::Error) {
        let is_new_stretch = self.start >= self.damaged_until;
        self.damaged_until = self.damaged_until.max(packed.offset());
        // The decoder of a truncated member has read into the next one, so the search starts
        // further back.
        if is_new_stretch {
            packed.rewind();
        }
        self.state = Some(State::Between(packed));
        let problem = format!("the gzip member at byte {} is damaged ({cause})", self.start);
        self.unreported = Some(io::Error::new(ErrorKind::InvalidData, problem));
    }
}

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            self.unreported.take().map_or(Ok(()), Err)?;
            match self.state.take() {
                None => break,
                Some(State::Between(packed)) => self.enter(packed)?,
                Some(State::Inside(member)) => match self.unpack(member, buffer) {
                    0 => {}
                    filled => return Ok(filled),
                },
            }
        }
        Ok(0)
    }
}
