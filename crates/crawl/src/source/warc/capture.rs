//! What a record says about a URL.

use std::time::SystemTime;

use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use trawline_model::{FetchStatus, Status};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::records::{Damage, Record, field, url_field};
use super::{digest, message};
use crate::fetch::query_secrets::QuerySecrets;
use crate::fetch::response::{Response, redirect_target};
use crate::fetch::warc_writer::PART_FIELD;
use crate::limits;
use crate::parse::media;
use crate::render::routes::with_route;
use crate::uri::secrets::{secret_pairs, without_secrets};
use crate::uri::{Parts, login, web_form};

/// The media types of what pages are made with. As in a folder, they are not even counted.
const ASSETS: [&str; 9] =
    ["image/", "audio/", "video/", "font", "css", "javascript", "ecmascript", "json", "wasm"];

/// What a URL answered at one time.
pub(crate) struct WarcCapture {
    /// A success with its body, or what the URL gave instead.
    pub answer: Result<Response, FetchStatus>,
    /// Whether the body is a page as a browser left it.
    pub is_rendered: bool,
    /// The site's root, if this is the start page of an archive that is a whole source.
    pub root: Option<String>,
    pub(crate) date: Option<SystemTime>,
    /// A hash of the digest that the record gives for its body.
    pub(crate) digest: Option<u64>,
    pub(crate) revisit: Option<Revisit>,
}

/// A capture whose body was left out, as the same as that of an earlier one.
pub(crate) struct Revisit {
    /// The URL of that one, if the record names it.
    pub original: Option<String>,
}

/// Reads the records of one archive in turn.
#[derive(Default)]
pub(crate) struct Captures {
    /// The head of the record before, if that is a request whose method is not GET.
    other_request: Option<HeaderMap>,
    /// The secret parameters of the start URL, which are removed from all URLs and responses.
    secrets: Option<QuerySecrets>,
    has_start_page: bool,
}

impl Captures {
    /// The capture that a record holds and its URL, unless it says nothing about a page.
    pub fn of(
        &mut self,
        record: Record,
        next: Option<&Record>,
    ) -> Result<Option<(String, WarcCapture)>, Damage> {
        let other_request = is_other_request(&record).then(|| record.fields.clone());
        let Record { fields, mut block, is_oversized } = record;
        let kind = field(&fields, "warc-type").unwrap_or_default().to_ascii_lowercase();
        let Some(target) = url_field(&fields, "warc-target-uri") else { return Ok(None) };
        // Some archivers write a request before its response, and some after it.
        let is_other = |request: &HeaderMap| are_concurrent(request, &fields);
        let answers_other = std::mem::replace(&mut self.other_request, other_request)
            .is_some_and(|request| is_other(&request))
            || next.is_some_and(|next| is_other_request(next) && is_other(&next.fields));
        if !self.has_start_page && self.secrets.is_none() {
            let pairs: Vec<_> = secret_pairs(&target).map(str::to_owned).collect();
            self.secrets = QuerySecrets::new(&pairs).ok().flatten();
        }
        let target = if self.secrets.is_some() { without_secrets(&target) } else { target };
        if answers_other || fields.contains_key(PART_FIELD) {
            return Ok(None);
        }
        let (mut head, body_start) = match kind.as_str() {
            "revisit" => message::head(&block).unwrap_or_else(|_| (bare(HeaderMap::new()), 0)),
            "response" => message::head(&block).map_err(|cause| Damage::of(&fields, cause))?,
            // Such a record is a body alone, and its own fields say what HTTP headers would.
            "resource" | "conversion" => (bare(fields.clone()), 0),
            _ => return Ok(None),
        };
        let url = web_form(&target);
        let is_rendered = kind == "conversion" && head.media_type() == "text/html";
        let url = if is_rendered { with_route(url, &target) } else { url };
        if is_irrelevant(&target, &url, &head) {
            return Ok(None);
        }
        let is_revisit = kind == "revisit";
        // A revisit has the digests of a body that is elsewhere.
        if !is_revisit && !is_oversized && digest::is_mismatch(&fields, &block, (&head, body_start))
        {
            return Err(Damage::of(&fields, "it does not match its digest".into()));
        }
        block.drain(..body_start);
        if let Some(secrets) = &self.secrets {
            secrets.redact_headers(&mut head.headers);
        }
        let answer = refusal(&target, &url, &head).map_or(Ok(()), Err).and_then(|()| {
            let body = match (is_revisit, is_oversized) {
                (true, _) => Vec::new(),
                (_, true) => return Err(limits::too_large()),
                _ => whole_body(&fields, &head, block)?,
            };
            let mut response = Response::new(head.status, head.headers, body);
            self.secrets
                .as_ref()
                .map_or(Ok(()), |secrets| secrets.redact(&target, &mut response))?;
            Ok(response)
        });
        self.has_start_page |= answer.is_ok();
        let original = || url_field(&fields, "warc-refers-to-target-uri").as_ref().map(web_form);
        let capture = WarcCapture {
            revisit: (is_revisit && answer.is_ok()).then(|| Revisit { original: original() }),
            answer,
            is_rendered,
            root: None,
            date: field(&fields, "warc-date").and_then(|date| humantime::parse_rfc3339(date).ok()),
            digest: field(&fields, "warc-payload-digest").map(|digest| xxh3_64(digest.as_bytes())),
        };
        Ok(Some((url, capture)))
    }
}

fn is_other_request(Record { fields, block, .. }: &Record) -> bool {
    field(fields, "warc-type").is_some_and(|kind| kind.eq_ignore_ascii_case("request"))
        && !block.starts_with(b"GET ")
}

/// Whether either of two records names the other as part of the same exchange.
fn are_concurrent(one: &HeaderMap, other: &HeaderMap) -> bool {
    [(one, other), (other, one)].into_iter().any(|(from, to)| {
        field(from, "warc-concurrent-to").is_some_and(|id| field(to, "warc-record-id") == Some(id))
    })
}

fn bare(headers: HeaderMap) -> Response {
    Response::new(StatusCode::OK, headers, Vec::new())
}

/// Whether an answer is of no page: an asset, part of a file, or what only crawlers ask for.
fn is_irrelevant(target: &Url, url: &str, head: &Response) -> bool {
    let path = Parts::of(url).path;
    let media_type = head.header(&CONTENT_TYPE).map(|_| head.media_type()).unwrap_or_default();
    let is_self_redirect =
        || redirect_target(target, head).is_some_and(|next| web_form(&next) == url);
    matches!(head.status, StatusCode::NOT_MODIFIED | StatusCode::PARTIAL_CONTENT)
        || path == "/robots.txt"
        || media::has_listing_name(path)
        || (head.status.is_success() && ASSETS.iter().any(|asset| media_type.contains(asset)))
        || is_self_redirect()
}

/// The fetch status that the head of a response is enough for.
fn refusal(target: &Url, url: &str, head: &Response) -> Option<FetchStatus> {
    if let Some(next) = redirect_target(target, head).as_ref().map(web_form) {
        return Some(login::redirect_or_denial(url, next));
    }
    let is_unwanted = || !(media::page_request(target.clone()).wants_body)(head);
    head.failure()
        .or_else(|| is_unwanted().then(|| FetchStatus::new(Status::Unsupported, head.media_type())))
}

fn whole_body(fields: &HeaderMap, head: &Response, block: Vec<u8>) -> Result<Vec<u8>, FetchStatus> {
    let reason = field(fields, "warc-truncated")
        .or_else(|| field(fields, "warc-segment-number").map(|_| "split into segments"));
    let body = reason.is_none().then(|| message::whole_body(head, block)).flatten();
    body.ok_or_else(|| {
        let reason = reason.unwrap_or("the download broke off");
        FetchStatus::new(Status::Unreadable, format!("the archive holds only part of it: {reason}"))
    })
}
