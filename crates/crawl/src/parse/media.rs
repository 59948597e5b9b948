//! Detects the format of a response from its URL and headers.

use quick_xml::events::Event;
use reqwest::header::{CONTENT_DISPOSITION, REFRESH};
use trawline_extract::{Format, prompt_refresh};
use trawline_model::{FetchStatus, Status};
use url::Url;

use super::expiry::has_expired;
use super::file_kind::FileKind;
use super::page::{RawDocument, RobotsTag};
use crate::fetch::request::Request;
use crate::fetch::response::{ROBOTS_TAG, Response};
use crate::fetch::robots::PRODUCT;
use crate::uri::Parts;

/// Endings that are not worth a request. Those that also end the names of pages, such as the
/// `.js` of Node.js, are not among them.
const BINARY_EXTENSIONS: [&str; 34] = [
    "7z", "avi", "avif", "bz2", "dmg", "epub", "exe", "gif", "gz", "ico", "iso", "jar", "jpeg",
    "jpg", "mkv", "mov", "mp3", "mp4", "msi", "ogg", "png", "pptx", "rpm", "svg", "tgz", "ttf",
    "wav", "webm", "webp", "whl", "woff2", "xlsx", "xz", "zip",
];

/// The fetch status of a link whose ending shows that it is no page.
pub(crate) fn unsupported_ending(url: Parts) -> Option<FetchStatus> {
    let (stem, ending) = url.file.rsplit_once('.')?;
    // A wiki's File:Map.png is a page about the picture.
    let is_file = !stem.contains(':')
        && Format::from_path(url.file).is_none()
        && BINARY_EXTENSIONS.iter().any(|never| never.eq_ignore_ascii_case(ending));
    is_file.then(|| FetchStatus::new(Status::Unsupported, format!("a .{ending} file")))
}

/// A request that downloads only what could be a page or a list of pages.
pub(crate) fn page_request(url: Url) -> Request {
    if Format::from_path(url.path()).is_some() || has_listing_name(url.path()) {
        return Request::get(url);
    }
    let wants_body = |response: &Response| {
        let media_type = response.media_type();
        let is_readable = media_type.is_empty()
            || is_xml(&media_type)
            || may_be_document(response)
            || Format::from_media_type(&media_type).is_some();
        response.status.is_success() && is_readable
    };
    Request { wants_body, ..Request::get(url) }
}

/// Whether a download of no stated kind may turn out to be a document, as `/files/get?id=7` can.
fn may_be_document(response: &Response) -> bool {
    let is_generic = matches!(
        response.media_type().as_str(),
        "application/octet-stream"
            | "binary/octet-stream"
            | "application/download"
            | "application/x-download"
            | "application/force-download"
    );
    let disposition = response.header(&CONTENT_DISPOSITION).unwrap_or_default();
    let mut names = disposition.split(';').filter(|part| part.contains("filename")).peekable();
    match names.peek() {
        Some(_) => names.any(|name| {
            Format::from_path(name.trim_end_matches(['"', ' '])) == Some(Format::Document)
        }),
        None => is_generic,
    }
}

/// Whether a response to a request for a page is a sitemap or feed instead.
pub(crate) fn is_listing(url: &str, response: &Response, bytes: &[u8]) -> bool {
    let media_type = response.media_type();
    let is_html = Format::from_media_type(&media_type) == Some(Format::Html);
    if is_xml(&media_type) {
        !is_xhtml(bytes)
    } else {
        has_listing_name(Parts::of(url).path) && !is_html
    }
}

/// Whether the root element of an XML document is `html`.
fn is_xhtml(bytes: &[u8]) -> bool {
    const PROLOGUE_BYTES: usize = 16 << 10;
    let start = trawline_extract::decode(&bytes[..bytes.len().min(PROLOGUE_BYTES)], Some("utf-8"));
    let mut reader = quick_xml::Reader::from_str(&start);
    loop {
        match reader.read_event() {
            Ok(Event::Start(root)) => return root.name().into_inner() == "html",
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

fn is_xml(media_type: &str) -> bool {
    matches!(
        media_type,
        "text/xml"
            | "application/xml"
            | "application/rss+xml"
            | "application/atom+xml"
            | "application/rdf+xml"
    )
}

pub(crate) fn has_listing_name(path: &str) -> bool {
    ["/llms.txt", "/sitemap.txt", "/sitemap.xml", ".xml.gz"].iter().any(|name| path.ends_with(name))
}

/// A response as a document to read.
pub(crate) fn raw<'a>(
    url: &'a str,
    response: &'a Response,
    bytes: &'a [u8],
) -> Result<RawDocument<'a>, FetchStatus> {
    let media_type = response.media_type();
    let named = Format::from_path(Parts::of(url).file);
    let format = match (media_type.as_str(), named) {
        _ if Format::from_signature(bytes).is_some() => Some(Format::Document),
        // HTML at a document's URL is a login page or a viewer. Any other type is taken to be the
        // document.
        (declared, Some(Format::Document))
            if Format::from_media_type(declared) != Some(Format::Html) =>
        {
            named
        }
        // Servers that do not know Markdown call it one of these.
        ("text/plain", Some(Format::Markdown)) | ("application/octet-stream" | "", Some(_)) => {
            named
        }
        ("", None) => match FileKind::sniff(&bytes[..bytes.len().min(512)]) {
            Some(FileKind::Page(format)) => Some(format),
            _ => None,
        },
        (declared, _) if is_xml(declared) && is_xhtml(bytes) => Some(Format::Html),
        (declared, _) => Format::from_media_type(declared),
    };
    let format = format.ok_or_else(|| FetchStatus::new(Status::Unsupported, media_type))?;
    let refresh = response.header(&REFRESH).and_then(prompt_refresh);
    Ok(RawDocument {
        url,
        bytes,
        format,
        charset: response.charset(),
        robots: robots_tag(response),
        refresh,
    })
}

/// What the `X-Robots-Tag` headers ask of every crawler, or of this one.
pub(crate) fn robots_tag(response: &Response) -> RobotsTag {
    let mut tag = RobotsTag::default();
    for value in response.headers.get_all(ROBOTS_TAG) {
        let mut is_for_us = true;
        let line = String::from_utf8_lossy(value.as_bytes()).to_lowercase();
        for part in line.split([',', ';']) {
            // A colon follows the name of a crawler, or that of a rule with a value. A date as
            // value has colons too.
            let rules = match part.trim().split_once(':') {
                Some((name, rules))
                    if !(name.starts_with("max-")
                        || name == "unavailable_after"
                        || name.contains(' ')) =>
                {
                    is_for_us = name == "*" || name.eq_ignore_ascii_case(PRODUCT);
                    rules
                }
                _ => part,
            };
            if is_for_us && rules.contains("unavailable_after") {
                // The date may have a comma, and so run on into the next part.
                let expired = line.find(part).and_then(|at| has_expired(&line[at..]));
                tag.expires = true;
                tag.noindex |= expired == Some(true);
            }
            let rules = rules.replace(": ", ":");
            for rule in rules.split_whitespace().filter(|_| is_for_us) {
                tag.noindex |= matches!(rule, "noindex" | "none");
                tag.nofollow |= matches!(rule, "nofollow" | "none");
            }
        }
    }
    tag
}

#[cfg(test)]
mod tests {
    use reqwest::StatusCode;

    use super::*;

    #[test]
    fn a_robots_header_is_obeyed_however_its_rules_are_parted() {
        for line in [
            "noindex; nofollow",
            "noindex max-snippet:0 nofollow",
            "max-snippet: 0;NONE",
            "noindex, nofollow, bötbot: all",
        ] {
            let headers = [(ROBOTS_TAG, line.as_bytes().try_into().unwrap())].into_iter().collect();
            let tag = robots_tag(&Response::new(StatusCode::OK, headers, Vec::new()));
            assert_eq!(tag, RobotsTag { noindex: true, nofollow: true, expires: false }, "{line}");
        }
    }
}
