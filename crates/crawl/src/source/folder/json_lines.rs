//! JSON Lines of documents, or a JSON array of them, read as a stream.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::value::RawValue;
use trawline_model::BadLine;
use trawline_model::{FetchStatus, Page, Status};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::json_fields::Fields;
use super::json_fields::text_of;
use crate::error::unreadable;
use crate::limits;
use crate::uri::normalise;
use crate::uri::resolver::Resolver;
use crate::uri::{is_web, without_userinfo};

/// A file whose first lines are all bad holds something else, and reporting each helps nobody.
const BAD_FIRST_LINES: usize = 100;
/// The names that a document's text goes by, the likeliest first.
const TEXT_FIELDS: [&str; 7] =
    ["text", "body", "content", "contents", "html", "body_html", "content_html"];
/// The names of its web address. Where an export has both of the first two, `url` is that of an API.
const URL_FIELDS: [&str; 4] = ["html_url", "url", "web_url", "permalink"];
/// Longer ids of bad lines would swamp the report.
const LONGEST_ID: usize = 2048;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// One line's document.
pub(crate) struct Document {
    pub id: String,
    title: String,
    text: String,
    url: Option<String>,
    pub source_hash: u64,
    /// If it has no text, a field that looks like one.
    pub unread_field: Option<String>,
}

impl Document {
    pub fn len(&self) -> usize {
        self.title.len() + self.text.len()
    }

    pub fn page(&self) -> Page {
        let mut page = trawline_extract::document(&self.title, &self.text);
        let resolver = Resolver::new(self.url.as_deref().unwrap_or_default(), None);
        for href in &mut page.metadata.links.targets {
            *href = resolver.resolve(href).or_else(|| normalise(href)).unwrap_or_default();
        }
        page.metadata.own_id = Some(self.id.clone());
        page.metadata.own_url.clone_from(&self.url);
        page
    }

    fn parse(line: &[u8]) -> Result<Self, String> {
        if !line.starts_with(b"{") {
            return Err("not a JSON object; write one document on each line".to_owned());
        }
        let fields = Fields(serde_json::from_slice(line).map_err(|error| {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            format!("not valid JSON ({cause} at column {})", error.column())
        })?);
        let id = fields.first(&["id", "_id", "url", "html_url"])?;
        let mut urls = URL_FIELDS.iter().filter_map(|name| fields.get(name).ok()?);
        let (title, text) = (fields.get("title")?, fields.first(&TEXT_FIELDS)?);
        if !TEXT_FIELDS.iter().any(|name| fields.has(name)) && !fields.has("title") {
            return Err("it has neither a \"text\" nor a \"title\" field".to_owned());
        }
        Ok(Self {
            id: id.ok_or("it has no \"id\" or \"_id\" field")?,
            title: title.unwrap_or_default(),
            unread_field: text.is_none().then(|| fields.text_like()).flatten(),
            text: text.unwrap_or_default(),
            url: urls.find_map(|url| web_address(&url)),
            source_hash: xxh3_64(line),
        })
    }
}

/// The address without its password, if it is one that is safe to link to.
fn web_address(text: &str) -> Option<String> {
    let url = Url::parse(text).ok().filter(is_web)?;
    Some(without_userinfo(&url).into())
}

/// The documents of a stream, each with its line number.
pub(crate) struct Documents {
    /// `None` once the stream has failed.
    input: Option<Box<dyn BufRead>>,
    line: Vec<u8>,
    number: usize,
    /// The bad lines so far; `None` once there has been a good one.
    bad_first_lines: Option<usize>,
    /// Whether the stream is one JSON array, whose elements take the place of lines.
    is_array: bool,
}

/// A line that gives no document.
pub(crate) struct LineError {
    pub fetch_status: FetchStatus,
    /// The line, unless reading has ended there.
    pub line: Option<BadLine>,
}

impl LineError {
    fn new(place: &str, line: &[u8], problem: &str) -> Self {
        let id = ["\"id\"", "\"_id\"", "\"url\""].iter().find_map(|key| value_after(line, key));
        let id = id.filter(|id| id.len() <= LONGEST_ID);
        let label = id.as_deref().map(|id| format!(" (id {})", serde_json::Value::from(id)));
        let detail = format!("{place}: {problem}{}", label.unwrap_or_default());
        let line = Some(BadLine { hash: xxh3_64(line), id });
        Self { fetch_status: FetchStatus::new(Status::Unreadable, detail), line }
    }
}

/// The value of `key` in a line that need not be valid JSON.
fn value_after(line: &[u8], key: &str) -> Option<String> {
    let at = memchr::memmem::find(&line.to_ascii_lowercase(), key.as_bytes())?;
    let rest = line[at + key.len()..].trim_ascii_start().strip_prefix(b":")?;
    text_of(<&RawValue>::deserialize(&mut serde_json::Deserializer::from_slice(rest)).ok()?.get())
}

/// Consumes the bytes that `is_skipped` accepts, and returns the one after them.
fn skip(input: &mut dyn BufRead, is_skipped: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
    loop {
        match input.fill_buf()?.first().copied() {
            Some(byte) if is_skipped(byte) => input.consume(1),
            next => return Ok(next),
        }
    }
}

/// Reads the next element of an array, which `separator` stands before. `None` at its end.
fn next_element(input: &mut dyn BufRead, separator: u8) -> io::Result<Option<Box<RawValue>>> {
    let is_blank = |byte: u8| byte.is_ascii_whitespace() || BYTE_ORDER_MARK.contains(&byte);
    if skip(input, |byte| is_blank(byte) || byte == separator)? == Some(b']') {
        return Ok(None);
    }
    let mut json = serde_json::Deserializer::from_reader(input.take(limits::PAGE_BYTES as u64));
    Ok(Some(Box::deserialize(&mut json)?))
}

impl Documents {
    /// Reads `input`, which starts with the bytes of `head`.
    pub fn new(input: Box<dyn BufRead>, head: &[u8]) -> Self {
        let head = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head).trim_ascii_start();
        let is_array =
            head.strip_prefix(b"[").is_some_and(|it| it.trim_ascii_start().starts_with(b"{"));
        Self { input: Some(input), line: Vec::new(), number: 0, bad_first_lines: Some(0), is_array }
    }

    /// Reads the next line. Returns whether there was one.
    fn advance(&mut self) -> Result<bool, FetchStatus> {
        let Some(mut input) = self.input.take() else { return Ok(false) };
        if self.bad_first_lines >= Some(BAD_FIRST_LINES) {
            return Err(FetchStatus::new(
                Status::Unreadable,
                "no line so far held a document, so the rest was not read",
            ));
        }
        self.line.clear();
        if self.is_array {
            let element = next_element(&mut input, if self.number == 1 { b'[' } else { b',' });
            let Some(element) = element.map_err(|error| unreadable(&error))? else {
                return Ok(false);
            };
            self.line.extend(element.get().bytes());
            self.input = Some(input);
            return Ok(true);
        }
        let mut bounded = input.by_ref().take(limits::PAGE_BYTES as u64 + 1);
        let read = bounded.read_until(b'\n', &mut self.line).map_err(|error| unreadable(&error))?;
        if read > limits::PAGE_BYTES {
            // A line without an end would be skipped for ever, so this ends the file.
            return Err(limits::too_large());
        }
        if self.line.starts_with(b"\xFF\xFE") || self.line.starts_with(b"\xFE\xFF") {
            return Err(FetchStatus::new(
                Status::Unreadable,
                "the file is in UTF-16; save it as UTF-8",
            ));
        }
        self.input = Some(input);
        Ok(read > 0)
    }
}

impl Iterator for Documents {
    type Item = (usize, Result<Document, LineError>);

    fn next(&mut self) -> Option<Self::Item> {
        let unit = if self.is_array { "element" } else { "line" };
        let document = loop {
            self.number += 1;
            match self.advance() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(FetchStatus { status, detail }) => {
                    let detail = format!("from {unit} {}: {detail}", self.number);
                    break Err(LineError {
                        fetch_status: FetchStatus::new(status, detail),
                        line: None,
                    });
                }
            }
            let line = self.line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.line).trim_ascii();
            if !line.is_empty() {
                let bad = |problem: String| {
                    LineError::new(&format!("{unit} {}", self.number), line, &problem)
                };
                break Document::parse(line).map_err(bad);
            }
        };
        self.bad_first_lines =
            self.bad_first_lines.filter(|_| document.is_err()).map(|bad| bad + 1);
        Some((self.number, document))
    }
}
