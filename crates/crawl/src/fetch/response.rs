//! What a server answered.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use flate2::read::{DeflateDecoder, ZlibDecoder};
use percent_encoding::{CONTROLS, percent_encode};
use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap, HeaderName};
use trawline_model::{FetchStatus, Status};
use url::Url;

use super::decompress;
use super::network_error::{is_unannounced_close, network_failure};
use crate::limits;
use crate::uri::is_web;

/// `Last-Modified` counts whole seconds, so a page this fresh can change again without it moving.
const MIN_VALIDATOR_AGE: Duration = Duration::from_secs(2);
/// The first byte of such a stream, which is invalid in standard Brotli.
const LARGE_WINDOW_BROTLI: u8 = 0x11;
/// A server and a proxy may each compress a body. Further layers are not undone.
const MOST_CODINGS: usize = 3;

/// A response of any status.
#[derive(Clone, Debug)]
pub struct Response {
    /// The status code.
    pub status: StatusCode,
    /// The headers.
    pub headers: HeaderMap,
    /// The body as it was sent. There is none if the request did not want it.
    body: Option<Vec<u8>>,
}

impl Response {
    pub(crate) fn new(status: StatusCode, headers: HeaderMap, body: Vec<u8>) -> Self {
        Self { status, headers, body: Some(body) }
    }

    /// The body as it was sent, if it was downloaded.
    pub(crate) fn packed_body(&self) -> Option<&[u8]> {
        self.body.as_deref()
    }

    /// Reads the rest of a response, within the limit of size.
    pub(crate) async fn download(
        mut stream: reqwest::Response,
        wants_body: impl Fn(&Response) -> bool,
    ) -> Result<Response, FetchStatus> {
        /// Reading a short unwanted body is cheaper than opening another connection.
        const WORTH_DRAINING: usize = 16 << 10;
        let length =
            stream.content_length().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
        let headers = std::mem::take(stream.headers_mut());
        let ends_with_connection =
            length.is_none() && !headers.contains_key(header::TRANSFER_ENCODING);
        let mut response = Self { status: stream.status(), headers, body: None };
        if !wants_body(&response) {
            if length.is_some_and(|length| length <= WORTH_DRAINING) {
                while let Ok(Some(_)) = stream.chunk().await {}
            }
            return Ok(response);
        }
        if length > Some(limits::PAGE_BYTES) {
            return Err(limits::too_large());
        }
        let body = response.body.insert(Vec::with_capacity(length.unwrap_or_default()));
        // Many servers close a TLS connection without notice, which browsers take for the end.
        let failure = |error: reqwest::Error| {
            if ends_with_connection && is_unannounced_close(&error) {
                Ok(None)
            } else {
                Err(network_failure(&error))
            }
        };
        while let Some(chunk) = stream.chunk().await.or_else(failure)? {
            if body.len() + chunk.len() > limits::PAGE_BYTES {
                return Err(limits::too_large());
            }
            body.extend_from_slice(&chunk);
        }
        Ok(response)
    }

    /// A header's value, if it is there and is text.
    #[must_use]
    pub fn header(&self, name: &HeaderName) -> Option<&str> {
        std::str::from_utf8(self.headers.get(name)?.as_bytes()).ok().map(str::trim)
    }

    /// Each media type that is declared, with its parameters. Browsers go by the last.
    fn content_types(&self) -> impl DoubleEndedIterator<Item = &str> {
        let lines = self.headers.get_all(header::CONTENT_TYPE).into_iter();
        let lines = lines.filter_map(|line| Some(line.as_bytes().utf8_chunks().next()?.valid()));
        lines.flat_map(|line| line.split(',')).map(str::trim)
    }

    /// The media type in lower case, without parameters; empty if none is declared.
    #[must_use]
    pub fn media_type(&self) -> String {
        let mut names =
            self.content_types().filter_map(|it| it.split([';', ' ', '\t', '(']).next());
        let name = names.rfind(|name| name.contains('/') && *name != "*/*").unwrap_or_default();
        let name = name.to_ascii_lowercase();
        if matches!(&*name, "unknown/unknown" | "application/unknown") {
            String::new()
        } else {
            name
        }
    }

    /// The label of the declared character encoding.
    #[must_use]
    pub fn charset(&self) -> Option<&str> {
        self.content_types().rev().flat_map(|it| it.split(';')).find_map(|parameter| {
            let (name, value) = parameter.split_once('=')?;
            name.trim()
                .eq_ignore_ascii_case("charset")
                .then(|| value.trim_matches([' ', '"', '\'']))
        })
    }

    /// Where it redirects to, as written. Bytes that are not UTF-8 are percent-encoded.
    #[must_use]
    pub fn location(&self) -> Option<Cow<'_, str>> {
        let is_redirect = matches!(self.status.as_u16(), 300..=303 | 307 | 308);
        let bytes =
            self.headers.get(header::LOCATION).filter(|_| is_redirect)?.as_bytes().trim_ascii();
        Some(
            str::from_utf8(bytes)
                .map_or_else(|_| percent_encode(bytes, CONTROLS).into(), Cow::from),
        )
    }

    /// Takes the body and unpacks it. That is apart from fetching so that it can run on any core.
    ///
    /// # Errors
    /// If the body is damaged, unpacks past the limit, or is packed in a way that was not asked for.
    pub fn take_body(&mut self) -> Result<Vec<u8>, FetchStatus> {
        let lines = self.headers.get_all(header::CONTENT_ENCODING).iter();
        let codings = lines.flat_map(|line| line.to_str().unwrap_or_default().split(','));
        // They are listed in the order in which they were applied.
        codings.rev().take(MOST_CODINGS).try_fold(self.body.take().unwrap_or_default(), undo)
    }

    /// Unpacks the body, if it was downloaded, and replaces it with what `rewrite` makes of it.
    pub(crate) fn rewrite_body(
        &mut self,
        rewrite: impl Fn(&[u8]) -> Vec<u8>,
    ) -> Result<(), FetchStatus> {
        if self.body.is_some() {
            self.body = Some(rewrite(&self.take_body()?));
            self.headers.remove(header::CONTENT_ENCODING);
        }
        Ok(())
    }

    /// The fetch status of a response that is not a success.
    #[must_use]
    pub fn failure(&self) -> Option<FetchStatus> {
        let status = match self.status.as_u16() {
            200..=299 => return None,
            401 | 403 | 451 => Status::Denied,
            // The proxy has refused, which says nothing about the page.
            407 => Status::Unreachable,
            404 | 410 => Status::NotFound,
            408 => Status::Timeout,
            _ => Status::ServerError,
        };
        let reason = self.status.canonical_reason().unwrap_or_default();
        Some(FetchStatus::new(status, format!("HTTP {} {reason}", self.status.as_u16()).trim_end()))
    }

    /// The `ETag` and `Last-Modified` headers, if they can be trusted to change with the page.
    pub(crate) fn validators(&self) -> (Option<String>, Option<String>) {
        let age =
            self.date(&header::LAST_MODIFIED).map(|modified| self.now().duration_since(modified));
        // Common servers derive the ETag from the same coarse time, so it is dropped too.
        if age.is_some_and(|age| !age.is_ok_and(|age| age > MIN_VALIDATOR_AGE)) {
            return (None, None);
        }
        let copy = |name| self.header(name).map(str::to_owned);
        (copy(&header::ETAG), copy(&header::LAST_MODIFIED))
    }

    /// The wait that `Retry-After` asks for, in seconds or as a date.
    #[must_use]
    pub fn retry_after(&self) -> Option<Duration> {
        let seconds = self.header(&header::RETRY_AFTER)?.parse().ok().map(Duration::from_secs);
        seconds.or_else(|| self.date(&header::RETRY_AFTER)?.duration_since(self.now()).ok())
    }

    /// The time by the server's clock, which need not agree with ours.
    fn now(&self) -> SystemTime {
        self.date(&header::DATE).unwrap_or_else(SystemTime::now)
    }

    fn date(&self, name: &HeaderName) -> Option<SystemTime> {
        httpdate::parse_http_date(self.header(name)?).ok()
    }
}

/// Takes one content coding off a body. Servers also put `identity` or `utf-8` in that header.
fn undo(body: Vec<u8>, coding: &str) -> Result<Vec<u8>, FetchStatus> {
    match coding.trim().to_ascii_lowercase().as_str() {
        _ if body.is_empty() => Ok(body),
        "gzip" | "x-gzip" => decompress::unpack(body),
        // Some servers leave off the zlib wrapper, and browsers put up with it.
        "deflate" => {
            decompress::read_bounded(ZlibDecoder::new(&*body), body.len()).or_else(|fetch_status| {
                decompress::read_bounded(DeflateDecoder::new(&*body), body.len())
                    .map_err(|_| fetch_status)
            })
        }
        // Large-window Brotli is no part of HTTP, and may ask for a gigabyte.
        "br" if body.first() != Some(&LARGE_WINDOW_BROTLI) => decompress::read_bounded(
            brotli_decompressor::Decompressor::new(&*body, 1 << 15),
            body.len(),
        ),
        "zstd" => {
            let decoder = zstd::Decoder::with_buffer(&*body);
            let unreadable =
                |error: std::io::Error| FetchStatus::new(Status::Unreadable, error.to_string());
            decompress::read_bounded(decoder.map_err(unreadable)?, body.len())
        }
        coding @ ("br" | "compress" | "x-compress" | "dcb" | "dcz") => Err(FetchStatus::new(
            Status::Unreadable,
            format!("sent in a form of {coding} that was not asked for"),
        )),
        _ => Ok(body),
    }
}

/// The http(s) URL that a response from `url` redirects to.
pub(crate) fn redirect_target(url: &Url, response: &Response) -> Option<Url> {
    url.join(&response.location()?).ok().filter(is_web)
}

pub(crate) fn too_many_redirects() -> FetchStatus {
    FetchStatus::new(
        Status::RedirectLoop,
        format!("more than {} redirects in a row", limits::REDIRECTS),
    )
}

pub(crate) const ROBOTS_TAG: HeaderName = HeaderName::from_static("x-robots-tag");

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::Compression;
    use flate2::read::DeflateEncoder;
    use trawline_mock::gzip;

    use super::*;

    #[test]
    fn every_listed_coding_is_undone_from_the_last_to_the_first() {
        let body = |lines: &[&'static str], packed: Vec<u8>| {
            let line = |&line| (header::CONTENT_ENCODING, header::HeaderValue::from_static(line));
            Response::new(StatusCode::OK, lines.iter().map(line).collect(), packed)
                .take_body()
                .unwrap()
        };
        let twice = gzip(zstd::encode_all(&b"text"[..], 1).unwrap());
        assert_eq!(body(&["zstd, GZIP"], twice.clone()), b"text");
        assert_eq!(body(&["zstd", "gzip"], twice), b"text");
        assert_eq!(body(&["gzip, identity"], gzip("text")), b"text");
        assert_eq!(body(&["br"], Vec::new()), b"");
        let mut bare = Vec::new();
        DeflateEncoder::new(&b"text"[..], Compression::fast()).read_to_end(&mut bare).unwrap();
        assert_eq!(body(&["deflate"], bare), b"text");
    }
}
