//! Web archives in the WARC format (ISO 28500).
//!
//! The gzip `members` are unpacked into a `lookahead` buffer and cut into `records`. A record that
//! holds a response is a `capture`. `selection` keeps the captures that make up the site, and
//! `page` parses each as a web crawl would. The writer is in `fetch`.

pub(crate) mod capture;
pub(crate) mod digest;
pub(crate) mod lookahead;
pub(crate) mod members;
pub(crate) mod message;
pub(crate) mod page;
pub(crate) mod records;
pub(crate) mod selection;

use std::io::Read;

use flate2::bufread::GzDecoder;
use trawline_model::{FetchStatus, Status};

use self::capture::{Captures, WarcCapture};
use self::members::Members;
use self::records::{MAGIC, Records};
use crate::fetch::decompress::is_gzip;

/// Whether a stream that starts with `head` is an archive, plain or gzipped.
pub(crate) fn is_archive(head: &[u8]) -> bool {
    let mut start = [0; MAGIC.len()];
    head.starts_with(MAGIC)
        || (is_gzip(head) && GzDecoder::new(head).read_exact(&mut start).is_ok() && start == MAGIC)
}

/// The captures of the archive at `file_url` with their URLs. A damaged record is reported under
/// the file's URL and the record's number.
pub(crate) fn captures(
    input: Box<dyn Read>,
    is_packed: bool,
    file_url: String,
) -> impl Iterator<Item = (String, Result<WarcCapture, FetchStatus>)> {
    let input = if is_packed { Box::new(Members::new(input)) } else { input };
    let unpacked = if is_packed { " once unpacked" } else { "" };
    let mut captures = Captures::default();
    let mut records = Records::new(input).peekable();
    let read = std::iter::from_fn(move || {
        let (place, record) = records.next()?;
        let next = records.peek().and_then(|(_, next)| next.as_ref().ok());
        Some((place, record.and_then(|record| captures.of(record, next))))
    });
    read.filter_map(move |(place, capture)| match capture {
        Ok(found) => found.map(|(url, capture)| (url, Ok(capture))),
        Err(damage) => {
            let of = damage.url.map(|url| format!(" of {url}")).unwrap_or_default();
            let detail =
                format!("the record{of} at byte {}{unpacked}: {}", place.offset, damage.cause);
            let failure = FetchStatus::new(Status::Unreadable, detail);
            Some((format!("{file_url}:{}", place.number), Err(failure)))
        }
    })
}
