//! Cuts a stream into records, and finds the next one after one that is damaged.

use std::io::{self, BufRead, Read};

use httparse::Status::{Complete, Partial};
use reqwest::header::HeaderMap;
use url::Url;

use super::lookahead::LookaheadBuffer;
use super::message::{HEAD_BYTES, HEADERS, header_map};
use crate::fetch::warc_writer::TRAILER;
use crate::limits;
use crate::uri::{is_web, web_form};

const VERSION_1: &[u8] = b"WARC/1.";
/// The most bytes of a record that are held: a page at the limit, and its HTTP headers.
const BLOCK_BYTES: usize = limits::PAGE_BYTES + HEAD_BYTES;
const WRONG_LENGTH: &str = "it does not end where its Content-Length says";
const CUT_OFF: &str = "the archive ends before it does";

pub(crate) struct Record {
    pub fields: HeaderMap,
    /// Its content, or only the start if it is oversized.
    pub block: Vec<u8>,
    pub is_oversized: bool,
}

/// Where a record stands.
pub(crate) struct RecordPosition {
    /// From 1.
    pub number: u64,
    pub offset: u64,
}

/// Why a record can't be read.
pub(crate) struct Damage {
    pub url: Option<String>,
    pub cause: String,
}

/// The value of a record's field.
pub(crate) fn field<'a>(fields: &'a HeaderMap, name: &str) -> Option<&'a str> {
    std::str::from_utf8(fields.get(name)?.as_bytes()).ok().map(str::trim)
}

/// The http(s) URL in a field. WARC 1.0's grammar, and so wget, puts it in angle brackets.
pub(crate) fn url_field(fields: &HeaderMap, name: &str) -> Option<Url> {
    Url::parse(field(fields, name)?.trim_matches(['<', '>'])).ok().filter(is_web)
}

impl Damage {
    pub fn of(fields: &HeaderMap, cause: String) -> Self {
        Self { url: url_field(fields, "warc-target-uri").as_ref().map(web_form), cause }
    }
}

pub(crate) struct Records {
    window: LookaheadBuffer,
    count: u64,
    /// Whether damage was reported, and no record's head has been found since.
    is_resyncing: bool,
}

impl Records {
    pub fn new(input: Box<dyn Read>) -> Self {
        Self { window: LookaheadBuffer::new(input), count: 0, is_resyncing: false }
    }

    /// Moves to where a record should begin. Returns false at the end of the stream.
    fn advance(&mut self) -> io::Result<bool> {
        if self.is_resyncing {
            self.window.skip_to(VERSION_1)?;
        }
        loop {
            let ahead = self.window.peek(1)?;
            match ahead.iter().take_while(|byte| b"\r\n\0".contains(byte)).count() {
                0 => return Ok(!ahead.is_empty()),
                blanks => self.window.consume(blanks),
            }
        }
    }

    fn head(&mut self) -> io::Result<HeaderMap> {
        let mut wanted = MAGIC.len();
        loop {
            let ahead = self.window.peek(wanted)?;
            if !ahead.starts_with(MAGIC) {
                return Err(io::Error::other("it does not begin with WARC/"));
            }
            let is_all = ahead.len() < wanted;
            let ahead = &ahead[..ahead.len().min(HEAD_BYTES)];
            let version_len = memchr::memchr(b'\n', ahead).map_or(ahead.len(), |end| end + 1);
            let mut fields = [httparse::EMPTY_HEADER; HEADERS];
            match httparse::parse_headers(&ahead[version_len..], &mut fields) {
                Ok(Complete((len, fields))) => {
                    let fields = header_map(fields);
                    self.window.consume(version_len + len);
                    return Ok(fields);
                }
                Ok(Partial) if is_all => return Err(io::Error::other(CUT_OFF)),
                Ok(Partial) if ahead.len() < HEAD_BYTES => wanted = ahead.len() + 1,
                Ok(Partial) => return Err(io::Error::other("its header does not end")),
                Err(error) => return Err(io::Error::other(format!("its header has an {error}"))),
            }
        }
    }

    /// Takes a block and says whether it is oversized. Nothing is consumed until its length has
    /// proved right, as a wrong one would swallow the records that follow.
    fn block(&mut self, fields: &HeaderMap) -> io::Result<(Vec<u8>, bool)> {
        let len = field(fields, "content-length").and_then(|len| len.parse::<u64>().ok());
        let len = len.ok_or_else(|| io::Error::other("it has no valid Content-Length"))?;
        let held = usize::try_from(len).unwrap_or(usize::MAX).min(BLOCK_BYTES);
        let ahead = self.window.peek(held + TRAILER.len())?;
        let Some((block, rest)) = ahead.split_at_checked(held) else {
            return Err(io::Error::other(CUT_OFF));
        };
        if len > held as u64 {
            if memchr::memmem::find(block, &[TRAILER, VERSION_1].concat()).is_some() {
                return Err(io::Error::other(WRONG_LENGTH));
            }
            let start = block[..HEAD_BYTES].to_vec();
            let skipped = io::copy(&mut self.window.by_ref().take(len), &mut io::sink())?;
            return if skipped < len { Err(io::Error::other(CUT_OFF)) } else { Ok((start, true)) };
        }
        if !rest.starts_with(TRAILER) {
            // Some writers are a line break short.
            let rest = self.window.peek(held + TRAILER.len() + MAGIC.len())?[held..].trim_ascii();
            if !(rest.is_empty() || rest.starts_with(MAGIC)) {
                return Err(io::Error::other(WRONG_LENGTH));
            }
        }
        let block = self.window.peek(held)?[..held].to_vec();
        self.window.consume(held);
        Ok((block, false))
    }
}

impl Iterator for Records {
    type Item = (RecordPosition, Result<Record, Damage>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let has_more = self.advance();
            let place = RecordPosition { number: self.count + 1, offset: self.window.offset() };
            let head = match has_more {
                Ok(false) => return None,
                Ok(true) => self.head().inspect_err(|_| self.window.consume(1)),
                Err(error) => Err(error),
            };
            let record = match head {
                Err(_) if self.is_resyncing => continue,
                Err(error) => Err(Damage { url: None, cause: error.to_string() }),
                Ok(fields) => match self.block(&fields) {
                    Ok((block, is_oversized)) => Ok(Record { fields, block, is_oversized }),
                    Err(error) => Err(Damage::of(&fields, error.to_string())),
                },
            };
            (self.count, self.is_resyncing) = (place.number, record.is_err());
            return Some((place, record));
        }
    }
}

/// How every record begins.
pub(crate) const MAGIC: &[u8] = b"WARC/";
