//! JSON Lines of documents, read as a stream.

use std::io::{BufRead, Read};

use trawline_model::{FetchStatus, Page, Status};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::bad_line::BadLine;
use super::json_fields::Fields;
use crate::error::unreadable;
use crate::limits;
use crate::uri::{is_web, without_userinfo};

/// A file whose first lines are all bad holds something else, and reporting each helps nobody.
const BAD_FIRST_LINES: usize = 100;
/// The names that a document's text goes by, the likeliest first.
const TEXT_FIELDS: [&str; 4] = ["text", "body", "content", "contents"];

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
        let (id, url) = (fields.first(&["id", "_id", "url"])?, fields.get("url").ok().flatten());
        let (title, text) = (fields.get("title")?, fields.first(&TEXT_FIELDS)?);
        if !TEXT_FIELDS.iter().any(|name| fields.has(name)) && !fields.has("title") {
            return Err("it has neither a \"text\" nor a \"title\" field".to_owned());
        }
        Ok(Self {
            id: id.ok_or("it has no \"id\" or \"_id\" field")?,
            title: title.unwrap_or_default(),
            unread_field: text.is_none().then(|| fields.text_like()).flatten(),
            text: text.unwrap_or_default(),
            url: url.as_deref().and_then(web_address),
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
}

impl Documents {
    pub fn new(input: Box<dyn BufRead>) -> Self {
        Self { input: Some(input), line: Vec::new(), number: 0, bad_first_lines: Some(0) }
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
    type Item = (usize, Result<Document, FetchStatus>);

    fn next(&mut self) -> Option<Self::Item> {
        let document = loop {
            self.number += 1;
            match self.advance() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(FetchStatus { status, detail }) => {
                    break Err(FetchStatus::new(
                        status,
                        format!("from line {}: {detail}", self.number),
                    ));
                }
            }
            let line = self.line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&self.line).trim_ascii();
            if !line.is_empty() {
                break Document::parse(line)
                    .map_err(|problem| BadLine::fetch_status(self.number, line, &problem));
            }
        };
        self.bad_first_lines =
            self.bad_first_lines.filter(|_| document.is_err()).map(|bad| bad + 1);
        Some((self.number, document))
    }
}
