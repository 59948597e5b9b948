//! Writes what a crawl fetches to an archive, without its credentials.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use data_encoding::HEXLOWER;
use flate2::Compression;
use flate2::write::GzEncoder;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use ring::digest::{Context, SHA256};
use url::{Position, Url};

use super::request::{Request, USER_AGENT};
use super::response::{ROBOTS_TAG, Response};
use crate::error::CrawlError;
use crate::own_output;
use crate::uri::without_userinfo;

/// Words in the names of response headers that hand out credentials.
const SECRET_NAMES: [&str; 5] = ["cookie", "authorization", "authentication", "token", "session"];
/// A shorter part of a credential, such as `Bearer`, turns up in headers by chance.
const SHORTEST_SECRET: usize = 8;
/// Higher levels compress little better, and would slow the crawl down.
const LEVEL: Compression = Compression::new(2);

/// An archive that any number of crawls write to. It holds whole records whenever they stop,
/// and is removed again if they fetched nothing.
#[derive(Debug)]
pub struct WarcWriter {
    path: PathBuf,
    is_packed: bool,
    output: Mutex<Output>,
}

#[derive(Debug)]
struct Output {
    file: File,
    has_captures: bool,
    failure: Option<io::Error>,
}

impl WarcWriter {
    /// Starts an archive, gzipped record by record if its name ends in `.gz`.
    ///
    /// # Errors
    /// If the file exists already, or can't be made.
    pub fn create(path: &Path) -> Result<Self, CrawlError> {
        let file = File::create_new(path).map_err(|cause| unwritable(path, &cause))?;
        let is_packed = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
        let output = Mutex::new(Output { file, has_captures: false, failure: None });
        let writer = Self { path: path.to_owned(), is_packed, output };
        let info =
            format!("software: {USER_AGENT}\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n");
        let fields = "Content-Type: application/warc-fields\r\n";
        writer.write(&[record("warcinfo", &new_id(), fields, b"", info.as_bytes())]);
        writer.check().map(|()| writer)
    }

    /// Keeps an archive that holds a private site out of the crawl of any folder that it lies in.
    pub(crate) fn mark_private(&self) {
        own_output::mark(&self.output().file);
    }

    /// Fails if any record could not be written.
    pub(crate) fn check(&self) -> Result<(), CrawlError> {
        self.output().failure.as_ref().map_or(Ok(()), |cause| Err(unwritable(&self.path, cause)))
    }

    /// Records an exchange. `sent` are the request's headers but for the `secrets`.
    pub(crate) fn exchange(
        &self,
        request: &Request,
        sent: &HeaderMap,
        response: &Response,
        secrets: &HeaderMap,
    ) {
        let url = &request.url;
        let mut common =
            format!("WARC-Target-URI: {}\r\n", &without_userinfo(url)[..Position::AfterQuery]);
        if request.is_page_part {
            let _ = write!(common, "{PART_FIELD}: true\r\n");
        }
        let (request_id, http) = (new_id(), "Content-Type: application/http; msgtype=");
        let line = format!(
            "{} {} HTTP/1.1\r\nhost: {}",
            if request.body.is_some() { "POST" } else { "GET" },
            &url[Position::BeforePath..Position::AfterQuery],
            &url[Position::BeforeHost..Position::AfterPort],
        );
        let fields = format!("{common}{http}request\r\n");
        let posted = request.body.as_deref().unwrap_or_default();
        let asked = record("request", &request_id, &fields, &http_head(&line, sent), posted);

        let mut fields = format!("{common}WARC-Concurrent-To: {request_id}\r\n{http}response\r\n");
        let mut headers = public_headers(url, response, secrets);
        match response.packed_body() {
            Some(body) => drop(headers.insert(header::CONTENT_LENGTH, body.len().into())),
            None => fields.push_str("WARC-Truncated: unspecified\r\n"),
        }
        let reason = response.status.canonical_reason().unwrap_or_default();
        let head = http_head(&format!("HTTP/1.1 {} {reason}", response.status.as_u16()), &headers);
        let body = response.packed_body().unwrap_or_default();
        self.write(&[asked, record("response", &new_id(), &fields, &head, body)]);
        self.output().has_captures = true;
    }

    /// Records a page as the browser left it, so that reading the archive needs no browser.
    pub(crate) fn rendering(&self, url: &str, html: &str, is_nofollow: bool) {
        let mut fields =
            format!("WARC-Target-URI: {url}\r\nContent-Type: text/html; charset=utf-8\r\n");
        if is_nofollow {
            let _ = write!(fields, "{ROBOTS_TAG}: nofollow\r\n");
        }
        self.write(&[record("conversion", &new_id(), &fields, b"", html.as_bytes())]);
    }

    fn write(&self, records: &[Vec<u8>]) {
        let mut output = self.output();
        for record in records {
            if output.failure.is_none() {
                output.failure = self.append(&mut output.file, record).err();
            }
        }
    }

    fn append(&self, file: &mut File, record: &[u8]) -> io::Result<()> {
        if !self.is_packed {
            return file.write_all(record);
        }
        let mut member = GzEncoder::new(Vec::new(), LEVEL);
        member.write_all(record)?;
        file.write_all(&member.finish()?)
    }

    fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for WarcWriter {
    fn drop(&mut self) {
        if !self.output().has_captures {
            // An empty archive would make the next attempt fail, as the file would exist.
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> CrawlError {
    let path = path.display();
    let problem = match cause.kind() {
        ErrorKind::AlreadyExists => format!("{path} exists already; remove it, or name another"),
        _ => format!("can't write {path}: {cause}; check the folder and the free space"),
    };
    CrawlError::option("--warc", problem)
}

/// The headers of a response that hold no credential, and that are true of the body as stored.
fn public_headers(url: &Url, response: &Response, secrets: &HeaderMap) -> HeaderMap {
    let parts: Vec<&[u8]> = (secrets.values())
        .flat_map(|value| value.as_bytes().split(|byte| b" ;=".contains(byte)))
        .filter(|part| part.len() >= SHORTEST_SECRET)
        .collect();
    let is_secret = |name: &HeaderName, value: &HeaderValue| {
        secrets.contains_key(name)
            || SECRET_NAMES.iter().any(|word| name.as_str().contains(word))
            || parts.iter().any(|part| memchr::memmem::find(value.as_bytes(), part).is_some())
    };
    let kept = response.headers.iter().filter(|&(name, value)| match *name {
        header::CONTENT_TYPE | header::CONTENT_ENCODING | header::LOCATION => true,
        // The client has joined the chunks.
        header::TRANSFER_ENCODING => false,
        _ => !is_secret(name, value),
    });
    let mut headers: HeaderMap = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    let location = response.header(&header::LOCATION).and_then(|target| url.join(target).ok());
    if let Some(target) = location.filter(|target| target.authority().contains('@')) {
        let target = HeaderValue::try_from(without_userinfo(&target).as_str());
        headers.remove(header::LOCATION);
        headers.extend(target.map(|target| (header::LOCATION, target)));
    }
    headers
}

fn http_head(first_line: &str, headers: &HeaderMap) -> Vec<u8> {
    let mut head = format!("{first_line}\r\n").into_bytes();
    for (name, value) in headers {
        head.extend([name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat());
    }
    head.extend(b"\r\n");
    head
}

/// A record whose block is `head` and then `payload`.
fn record(kind: &str, id: &str, fields: &str, head: &[u8], payload: &[u8]) -> Vec<u8> {
    let date = humantime::format_rfc3339_seconds(SystemTime::now());
    let mut own = format!(
        "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: {id}\r\nWARC-Date: {date}\r\n{fields}\
         WARC-Block-Digest: {}\r\n",
        digest_field(&[head, payload]),
    );
    if kind == "response" {
        let _ = write!(own, "WARC-Payload-Digest: {}\r\n", digest_field(&[payload]));
    }
    let _ = write!(own, "Content-Length: {}\r\n\r\n", head.len() + payload.len());
    [own.as_bytes(), head, payload, TRAILER].concat()
}

fn new_id() -> String {
    format!("<{}>", uuid::Uuid::new_v4().urn())
}

/// What follows every record.
pub(crate) const TRAILER: &[u8] = b"\r\n\r\n";

/// Trawline's own WARC field, which marks a resource that was fetched only to render a page.
pub(crate) const PART_FIELD: &str = "Trawline-Page-Part";

/// The value of a digest field, for the bytes of `parts`.
fn digest_field(parts: &[&[u8]]) -> String {
    let mut context = Context::new(&SHA256);
    for part in parts {
        context.update(part);
    }
    format!("sha256:{}", HEXLOWER.encode(context.finish().as_ref()))
}
