//! The digests that show a record to be as it was written.

use data_encoding::{BASE32_NOPAD, HEXLOWER_PERMISSIVE};
use reqwest::header::HeaderMap;
use ring::digest::{SHA256, SHA512, digest};
use sha1::{Digest, Sha1};

use super::message;
use super::records::field;
use crate::fetch::response::Response;

/// Whether a record's `block`, whose body follows `head` from `body_start` on, fails its digests.
/// One matching digest is enough, as tools that copy records rewrite the head and keep the old
/// block digest.
pub(crate) fn is_mismatch(
    fields: &HeaderMap,
    block: &[u8],
    (head, body_start): (&Response, usize),
) -> bool {
    let of_block = field(fields, "warc-block-digest").and_then(|stated| matches(stated, block));
    if of_block == Some(true) {
        return false;
    }
    // The payload digest covers the whole body, so it can't be checked against part of one.
    let is_part =
        ["warc-truncated", "warc-segment-number"].iter().any(|it| fields.contains_key(*it));
    let stated = field(fields, "warc-payload-digest").filter(|_| !is_part);
    stated.and_then(|stated| payload_matches(stated, head, &block[body_start..])).or(of_block)
        == Some(false)
}

/// Writers differ on whether the payload is the body with its chunks, without them, or unpacked.
fn payload_matches(stated: &str, head: &Response, body: &[u8]) -> Option<bool> {
    let fits = |bytes: &[u8]| matches(stated, bytes) == Some(true);
    let fits_decoded = |joined: Vec<u8>| {
        fits(&joined)
            || Response::new(head.status, head.headers.clone(), joined)
                .take_body()
                .is_ok_and(|it| fits(&it))
    };
    Some(
        matches(stated, body)?
            || message::whole_body(head, body.to_vec()).is_some_and(fits_decoded),
    )
}

/// Whether `bytes` have this digest. `None` if its algorithm or its form is not a known one.
fn matches(labelled: &str, bytes: &[u8]) -> Option<bool> {
    let (algorithm, value) = labelled.split_once(':')?;
    let found = match algorithm.to_ascii_lowercase().replace('-', "").as_str() {
        "sha1" => Sha1::digest(bytes).to_vec(),
        "sha256" => digest(&SHA256, bytes).as_ref().to_vec(),
        "sha512" => digest(&SHA512, bytes).as_ref().to_vec(),
        _ => return None,
    };
    let value = value.trim().trim_end_matches('=').to_ascii_uppercase();
    let mut readings = [HEXLOWER_PERMISSIVE, BASE32_NOPAD]
        .into_iter()
        .filter_map(|code| code.decode(value.as_bytes()).ok());
    Some(readings.find(|stated| stated.len() == found.len())? == found)
}
