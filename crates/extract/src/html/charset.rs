//! The encoding that an HTML document declares.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};
use html5gum::State;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use super::names::{Attribute, Tag};
use super::tokens::{self, Sink, Token};
use crate::decode::{decode_as, labelled};

/// A declaration counts anywhere in this many bytes, and after them as long as the head goes on.
const PRESCAN_BYTES: usize = 1024;

/// Decodes as a browser does: by the byte-order mark, the HTTP header's label, a `meta` element
/// or the XML declaration, in that order, and else by the look of the bytes.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    label: Option<&str>,
) -> (Cow<'a, str>, &'static Encoding) {
    decode_as(bytes, label.and_then(labelled).or_else(|| declared(bytes)))
}

/// Escapes the query of a link as a browser does: in the page's own encoding, which is what its
/// server expects. Paths are always in UTF-8.
pub(crate) fn escape_query(href: &mut String, encoding: &'static Encoding) {
    if encoding.output_encoding() == UTF_8 || href.is_ascii() {
        return;
    }
    let query = href.split_off(href.find('?').unwrap_or(href.len()));
    for letter in query.chars() {
        if letter.is_ascii() {
            href.push(letter);
        } else {
            let mut buffer = [0; 4];
            let (bytes, ..) = encoding.encode(letter.encode_utf8(&mut buffer));
            href.extend(percent_encode(&bytes, NON_ALPHANUMERIC));
        }
    }
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let scan = |bytes, head_only| {
        let mut prescan = Prescan { head_only, ..Prescan::default() };
        tokens::tokenize(bytes, &mut prescan);
        prescan.found
    };
    let start = &bytes[..bytes.len().min(PRESCAN_BYTES)];
    let found = scan(start, false).or_else(|| scan(bytes, true)).or_else(|| {
        let declaration = start.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
        parameter(declaration, b"encoding")
    })?;
    // A declaration that was readable as ASCII is wrong if it says UTF-16, so that becomes UTF-8.
    Some(if found == X_USER_DEFINED { WINDOWS_1252 } else { found.output_encoding() })
}

#[derive(Default)]
struct Prescan {
    head_only: bool,
    left_head: bool,
    found: Option<&'static Encoding>,
}

impl Sink for Prescan {
    fn start(&mut self, token: &Token) -> Option<State> {
        self.left_head |= !token.tag.fits_head();
        if token.tag == Tag::Meta {
            self.found = Encoding::for_label(token.get(Attribute::Charset)).or_else(|| {
                let is_pragma = token.is(Attribute::HttpEquiv, "content-type");
                parameter(token.get(Attribute::Content), b"charset").filter(|_| is_pragma)
            });
        }
        // A browser's prescan treats the content of a script as markup, so this does too.
        tokens::content_state(token.tag).filter(|_| self.head_only)
    }

    fn end(&mut self, _: &Token) {}

    fn text(&mut self, _: &[u8]) {}

    fn is_done(&self) -> bool {
        self.found.is_some() || self.head_only && self.left_head
    }
}

/// The encoding named by `name=label`, as in `text/html; charset="utf-8"`.
fn parameter(text: &[u8], name: &[u8]) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = memchr::memmem::find_iter(&text, name)
        .find_map(|at| text[at + name.len()..].trim_ascii_start().strip_prefix(b"="))?;
    let label = match value.trim_ascii_start() {
        [quote @ (b'"' | b'\''), rest @ ..] => &rest[..memchr::memchr(*quote, rest)?],
        bare => bare.split(|&byte| byte == b';' || byte.is_ascii_whitespace()).next()?,
    };
    Encoding::for_label(label)
}
