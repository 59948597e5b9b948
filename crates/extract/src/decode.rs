//! Bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// How much the detector reads past the first byte that is not ASCII. It is slow, and sure by then.
const SAMPLE_BYTES: usize = 64 * 1024;

/// Decodes by the byte-order mark, else by `label`, else by the encoding that the bytes suggest.
///
/// Bytes that are invalid in that encoding become U+FFFD.
#[must_use]
pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Cow<'a, str> {
    decode_as(bytes, label.and_then(labelled)).0
}

/// The encoding that a label names. HTTP allows quotes around it.
pub(crate) fn labelled(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label(label.trim().trim_matches(['"', '\'']).as_bytes())
}

/// The text, and the encoding that it turned out to be in.
pub(crate) fn decode_as<'a>(
    bytes: &'a [u8],
    declared: Option<&'static Encoding>,
) -> (Cow<'a, str>, &'static Encoding) {
    let (text, encoding, _) = declared.unwrap_or_else(|| guess(bytes)).decode(bytes);
    (text, encoding)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector gives the same answer for valid UTF-8, a hundred times more slowly.
    let valid = Encoding::utf8_valid_up_to(bytes);
    if valid == bytes.len() {
        return UTF_8;
    }
    let end = bytes.len().min(valid + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}
