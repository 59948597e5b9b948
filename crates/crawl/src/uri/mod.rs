//! URL canonicalization: the one form in which a URL is stored, and the ids that users see in its
//! place.

pub(crate) mod globs;
pub(crate) mod login;
pub(crate) mod resolver;
pub(crate) mod secrets;

use std::borrow::Cow;

use percent_encoding::{
    AsciiSet, CONTROLS, percent_decode_str, percent_encode, percent_encode_byte,
};
use trawline_model::query_parameters;
use trawline_model::{FetchStatus, LOCAL_SCHEME, Status, is_local};
use url::{Position, Url};

/// The printable characters that a stored URL holds only as escapes.
const ALWAYS_ESCAPED: &[u8] = b" \"#%<>\\^`{|}";
/// What is escaped when a file's path becomes part of a URL.
const FILE_PATH: &AsciiSet = &{
    let mut set = CONTROLS.add(b'?');
    let mut at = 0;
    while at < ALWAYS_ESCAPED.len() {
        set = set.add(ALWAYS_ESCAPED[at]);
        at += 1;
    }
    set
};
/// The id of the page at the root itself, whose path below the root is empty.
const ROOT_ID: &str = "/";

/// The form in which `url` is stored, or `None` if it is not a URL that a page can have.
///
/// Case, default ports, dot segments and percent-encoding are made uniform. The fragment, user
/// name, password, tracking parameters and session ids are dropped.
#[must_use]
pub fn normalise(url: &str) -> Option<String> {
    if is_local(url) {
        return url.split('#').next().map(str::to_owned);
    }
    Url::parse(url).ok().filter(is_web).as_ref().map(web_form)
}

/// The id of the page at `url`: its decoded path and query below `root`, else the whole URL.
///
/// Escapes whose meaning would change if they were decoded, such as `%2F`, stay as they are.
#[must_use]
pub fn page_id(root: &str, url: &str) -> String {
    match url.strip_prefix(root) {
        None => url.to_owned(),
        Some("") => ROOT_ID.to_owned(),
        Some(path) if is_local(root) => decode(path).into_owned(),
        Some(path) => readable(path),
    }
}

/// The URL of the page that [`page_id`] calls `id`.
#[must_use]
pub fn url_of(root: &str, id: &str) -> Option<String> {
    match id {
        "" => None,
        ROOT_ID => Some(root.to_owned()),
        _ if is_local(root) => Some(below(root, id.as_bytes())),
        _ if id.starts_with("http://") || id.starts_with("https://") => normalise(id),

        _ => normalise(&format!("{root}{}", id.replace('#', "%23").replace('\\', "%5C"))),
    }
}

/// The root of the pages of a site that has no web address.
pub(crate) fn local_root(site: &str) -> String {
    const HOST: &AsciiSet = &FILE_PATH.add(b'/').add(b':').add(b'@').add(b'[').add(b']');
    format!("{LOCAL_SCHEME}://{}/", percent_encode(site.as_bytes(), HOST))
}

/// The URL of the file at `path` below `root`.
pub(crate) fn below(root: &str, path: &[u8]) -> String {
    let mut url = root.to_owned();
    url.extend(percent_encode(path, FILE_PATH));
    url
}

pub(crate) fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

pub(crate) fn without_userinfo(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for URLs that can have no user.
    let _ = (url.set_username(""), url.set_password(None));
    url
}

/// The stored form of an http(s) URL.
pub(crate) fn web_form(url: &Url) -> String {
    let mut form = String::with_capacity(url.as_str().len());
    form.extend([url.scheme(), "://", &url[Position::BeforeHost..Position::AfterPort]]);
    push_uniform(&mut form, query_parameters::path_without_session(url.path()).as_bytes());
    let pairs = url.query().unwrap_or_default().split('&');
    for (index, pair) in pairs.filter(|pair| query_parameters::is_meaningful(pair)).enumerate() {
        form.push(if index == 0 { '?' } else { '&' });
        push_uniform(&mut form, pair.as_bytes());
    }
    form
}

/// Appends `text` with its percent-encoding made uniform, as RFC 3986 section 6.2.2 describes.
pub(crate) fn push_uniform(out: &mut String, text: &[u8]) {
    let mut rest = text;
    while let Some(&first) = rest.first() {
        let escape = leading_escape(rest);
        let byte = escape.unwrap_or(first);
        let is_unreserved = byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
        if is_unreserved || (escape.is_none() && !is_always_escaped(byte)) {
            out.push(char::from(byte));
        } else {
            out.push_str(percent_encode_byte(byte));
        }
        rest = &rest[if escape.is_some() { 3 } else { 1 }..];
    }
}

/// Decodes the escapes that [`push_uniform`] would put back.
fn readable(path: &str) -> String {
    let mut plain = Vec::with_capacity(path.len());
    let mut rest = path.as_bytes();
    while let Some(&first) = rest.first() {
        let decoded = leading_escape(rest).filter(|&byte| match byte {
            b'%' => hex_pair(&rest[3..]).is_none(),
            // A URL parser trims a space from the end.
            b' ' => rest.len() > 3,
            _ => is_always_escaped(byte) && !byte.is_ascii_control(),
        });
        plain.push(decoded.unwrap_or(first));
        rest = &rest[if decoded.is_some() { 3 } else { 1 }..];
    }
    String::from_utf8(plain).unwrap_or_else(|_| path.to_owned())
}

fn is_always_escaped(byte: u8) -> bool {
    !byte.is_ascii_graphic() || ALWAYS_ESCAPED.contains(&byte)
}

fn leading_escape(text: &[u8]) -> Option<u8> {
    hex_pair(text.strip_prefix(b"%")?)
}

fn hex_pair(text: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*text.get(at)?).to_digit(16);
    u8::try_from(digit(0)? * 16 + digit(1)?).ok()
}

/// Decodes every escape, unless the result would not be text.
pub(crate) fn decode(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8().unwrap_or(Cow::Borrowed(text))
}

/// The parts of a normalised URL, found without parsing it again.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    /// The scheme, host and port.
    pub origin: &'a str,
    /// The path, from its leading slash.
    pub path: &'a str,
    /// The query without its question mark; empty if there is none.
    pub query: &'a str,
    /// The URL up to and including the last slash of its path.
    pub folder: &'a str,
    /// The path after its last slash.
    pub file: &'a str,
}

impl<'a> Parts<'a> {
    pub fn of(url: &'a str) -> Self {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let host_start = address.find('/').map_or(0, |slash| slash + 2);
        let host_len = address.get(host_start..).and_then(|rest| rest.find('/'));
        let (origin, path) = address.split_at(host_len.map_or(address.len(), |n| host_start + n));
        let (folder, file) = address.split_at(address.rfind('/').map_or(0, |slash| slash + 1));
        Self { origin, path, query, folder, file }
    }

    /// The host and port.
    pub fn authority(&self) -> &'a str {
        self.origin.rsplit('/').next().unwrap_or_default()
    }

    /// The path's segments, without empty ones.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = &'a str> + Clone + use<'a> {
        self.path.split('/').filter(|segment| !segment.is_empty())
    }
}

pub(crate) fn parse_url(url: &str) -> Result<Url, FetchStatus> {
    Url::parse(url).map_err(|error| FetchStatus::new(Status::Unreachable, error.to_string()))
}
