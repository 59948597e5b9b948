//! The HTTP response that a record holds, as it came over the wire.

use httparse::Status::{Complete, Partial};
use reqwest::StatusCode;
use reqwest::header::{CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue, TRANSFER_ENCODING};

use crate::fetch::response::Response;

/// The most bytes in the head of a record or of a response.
pub(crate) const HEAD_BYTES: usize = 256 << 10;
/// The most fields in either.
pub(crate) const HEADERS: usize = 256;

pub(crate) fn header_map(headers: &[httparse::Header]) -> HeaderMap {
    let pair = |header: &httparse::Header| {
        Some((HeaderName::try_from(header.name).ok()?, HeaderValue::try_from(header.value).ok()?))
    };
    headers.iter().filter_map(pair).collect()
}

/// The head of the final response in `block`, and where its body starts.
pub(crate) fn head(block: &[u8]) -> Result<(Response, usize), String> {
    // Archivers that drive a browser write the version that it spoke, which has no text form.
    if block.starts_with(b"HTTP/2") || block.starts_with(b"HTTP/3") {
        const VERSION: &[u8] = b"HTTP/1.1";
        let block = &block[..block.len().min(HEAD_BYTES)];
        let version_len = memchr::memchr(b' ', block).unwrap_or(0);
        let (response, len) = head(&[VERSION, &block[version_len..]].concat())?;
        return Ok((response, len + version_len - VERSION.len()));
    }
    let mut config = httparse::ParserConfig::default();
    config
        .allow_obsolete_multiline_headers_in_responses(true)
        .allow_spaces_after_header_name_in_responses(true)
        .ignore_invalid_headers_in_responses(true);
    let mut taken = 0;
    loop {
        let mut headers = [httparse::EMPTY_HEADER; HEADERS];
        let mut head = httparse::Response::new(&mut headers);
        taken += match config.parse_response(&mut head, &block[taken..]) {
            Ok(Complete(len)) => len,
            Ok(Partial) => return Err("its HTTP header is cut off".into()),
            Err(error) => return Err(format!("it holds no HTTP response ({error})")),
        };
        let status = StatusCode::from_u16(head.code.unwrap_or_default());
        let status = status.map_err(|error| format!("it holds no HTTP response ({error})"))?;
        if !status.is_informational() || taken == block.len() {
            return Ok((Response::new(status, header_map(head.headers), Vec::new()), taken));
        }
    }
}

/// The body without its transfer coding, or `None` if part of it is missing.
pub(crate) fn whole_body(head: &Response, body: Vec<u8>) -> Option<Vec<u8>> {
    let coding = head.header(&TRANSFER_ENCODING).unwrap_or_default().to_ascii_lowercase();
    // Some archivers join the chunks, and keep the header.
    if coding.contains("chunked") && matches!(httparse::parse_chunk_size(&body), Ok(Complete(_))) {
        return join_chunks(&body);
    }
    let promised = head.header(&CONTENT_LENGTH).and_then(|len| len.parse().ok());
    (promised <= Some(body.len())).then_some(body)
}

fn join_chunks(mut chunks: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::with_capacity(chunks.len());
    loop {
        let Ok(Complete((start, len))) = httparse::parse_chunk_size(chunks) else { return None };
        if len == 0 {
            return Some(body);
        }
        let (chunk, rest) = chunks[start..].split_at_checked(usize::try_from(len).ok()?)?;
        body.extend_from_slice(chunk);
        chunks = rest.trim_ascii_start();
    }
}
