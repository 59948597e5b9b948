//! Web archives in the WARC format (ISO 28500).
//!
//! Bytes are unpacked (`members`) into a `window`, cut into `records`, and understood as what a
//! server once answered (`capture`). `selection` keeps the captures that make up the site, which
//! a local crawl then reads as a web crawl would (`reading`). `writer` goes the other way.

mod capture;
mod digest;
mod members;
mod message;
mod reading;
mod records;
mod selection;
mod window;
mod writer;

use std::io::Read;

use flate2::bufread::GzDecoder;
use trawline_model::{FetchStatus, Status};

pub(crate) use self::capture::Capture;
use self::capture::Captures;
use self::members::Members;
use self::records::Records;
pub(crate) use self::selection::Selection;
pub use self::writer::WarcWriter;
use crate::gzip::is_gzip;
use crate::local::items::{Body, Item, Items};

/// How every record begins.
const MAGIC: &[u8] = b"WARC/";
/// The field, ours alone, that marks what was fetched only for a browser to build a page from.
const PART_FIELD: &str = "Trawline-Page-Part";

/// Whether a stream that starts with `head` is an archive, plain or gzipped.
pub(crate) fn is_archive(head: &[u8]) -> bool {
    let mut start = [0; MAGIC.len()];
    head.starts_with(MAGIC)
        || (is_gzip(head) && GzDecoder::new(head).read_exact(&mut start).is_ok() && start == MAGIC)
}

/// The captures of the archive at `file_url`, and its damaged records under their numbers.
pub(crate) fn items(input: Box<dyn Read>, is_packed: bool, file_url: String) -> Items {
    let input = if is_packed { Box::new(Members::new(input)) } else { input };
    let unpacked = if is_packed { " once unpacked" } else { "" };
    let mut captures = Captures::default();
    Box::new(Records::new(input).filter_map(move |(place, record)| {
        let (url, body) = match record.and_then(|record| captures.of(record)) {
            Ok(found) => found.map(|(url, capture)| (url, Body::Captured(Box::new(capture))))?,
            Err(damage) => {
                let of = damage.url.map(|url| format!(" of {url}")).unwrap_or_default();
                let detail =
                    format!("the record{of} at byte {}{unpacked}: {}", place.offset, damage.cause);
                let fetch_status = FetchStatus::new(Status::Unreadable, detail);
                (format!("{file_url}:{}", place.number), Body::Lost(fetch_status))
            }
        };
        Some(Item { url, depth: 0, body })
    }))
}
