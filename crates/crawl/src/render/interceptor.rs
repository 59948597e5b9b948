//! Intercepts a tab's requests, and answers or refuses each.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::sync::Arc;

use base64::Engine;
use foldhash::HashSet;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use memchr::memmem;
use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap, HeaderValue};
use serde_json::{Value, json};
use tokio::time::Instant;
use trawline_model::{FetchStatus, Status};
use url::Url;

use super::loader::{Resource, ResourceLoader, ResourceRequest, ResourceType};
use super::rendering::RequestLog;
use super::tab::{RenderError, Tab};
use crate::fetch::response::redirect_target;
use crate::limits;
use crate::parse::media;
use crate::uri::{is_web, login};

pub(crate) struct Interceptor<'a, S> {
    tab: &'a Tab<'a>,
    loader: &'a S,
    /// When the page last answered a probe.
    pub last_probe: Cell<Option<Instant>>,
    /// The address of the page's shell, once that has been asked for.
    document: RefCell<Option<Url>>,
    asked: RefCell<HashSet<Url>>,
    /// The open requests for new URLs. A repeated request is polling, and is not waited for.
    open: Cell<usize>,
    has_activity: Cell<bool>,
    /// Whether the page or one of its scripts may check a style sheet against its hash.
    may_check_integrity: Cell<bool>,
    log: RefCell<RequestLog>,
}

impl<'a, S: ResourceLoader> Interceptor<'a, S> {
    pub fn new(tab: &'a Tab<'a>, loader: &'a S) -> Self {
        let (last_probe, document, asked, open, has_activity, may_check_integrity, log) =
            Default::default();
        Self {
            tab,
            loader,
            last_probe,
            document,
            asked,
            open,
            has_activity,
            may_check_integrity,
            log,
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.open.get() > 0
    }

    /// Whether any request for a new URL has been open since the last call.
    pub fn take_activity(&self) -> bool {
        self.has_activity.take() || self.is_waiting()
    }

    pub fn into_log(self) -> RequestLog {
        self.log.into_inner()
    }

    /// Serves the tab until something ends the page.
    pub async fn serve(&self) -> Result<Infallible, RenderError> {
        let mut events = self.tab.browser.listen(&self.tab.session);
        let mut answers = FuturesUnordered::new();
        loop {
            let event = tokio::select! {
                event = events.recv() => event,
                Some(answered) = answers.next() => {
                    answered?;
                    continue;
                }
            };
            let event =
                event.ok_or_else(|| RenderError::Browser(self.tab.browser.failure_cause()))?;
            match event.method.as_str() {
                "Fetch.requestPaused" => answers.push(self.answer(event.params)),
                "Page.javascriptDialogOpening" => {
                    self.tab.notify("Page.handleJavaScriptDialog", json!({ "accept": false }));
                }
                "Inspector.targetCrashed" => {
                    return Err(RenderError::unrendered("its tab crashed, or ran out of memory"));
                }
                _ => {}
            }
        }
    }

    async fn answer(&self, paused: Value) -> Result<(), RenderError> {
        let (id, request) = (&paused["requestId"], &paused["request"]);
        let url = request["url"].as_str().and_then(|url| Url::parse(url).ok()).filter(is_web);
        let resource_type = match paused["resourceType"].as_str().unwrap_or_default() {
            "Document" if paused["frameId"] == self.tab.target => Some(ResourceType::Document),
            "Script" => Some(ResourceType::Script),
            "XHR" | "Fetch" => Some(ResourceType::Data),
            // Chromium has no type for a preloaded `fetch`, a JSON module or the site's icon.
            "Other" if is_needed_data(request) => Some(ResourceType::Data),
            "Stylesheet" if self.may_check_integrity.get() => Some(ResourceType::Style),
            "EventSource" => {
                let refusal = FetchStatus::new(Status::Excluded, "event streams are not opened");
                let url = url.as_ref().map(|url| self.loader.stored(url)).unwrap_or_default();
                self.log.borrow_mut().note(&url, refusal);
                None
            }
            _ => None,
        };
        let resource = match url.zip(resource_type) {
            Some((url, resource_type)) if request["method"] == "GET" => {
                let headers = if resource_type == ResourceType::Document {
                    HeaderMap::new()
                } else {
                    kept(request)
                };
                self.get(&ResourceRequest { url, resource_type, headers }).await?
            }
            Some((url, _)) => {
                let refusal = FetchStatus::new(Status::Excluded, "only GET requests are sent");
                self.log.borrow_mut().note(&self.loader.stored(&url), refusal);
                None
            }
            None => None,
        };
        // Styles change no text, but applications wait for them and give up if they fail.
        let is_style = paused["resourceType"] == "Stylesheet";
        let resource = resource.filter(|it| !is_style || it.head.status.as_u16() < 400);
        match resource.or_else(|| is_style.then(blank_style)) {
            Some(resource) => self.fulfil(id, &resource),
            // After any other error, a navigation would replace the page with a notice.
            None => {
                self.tab.notify(
                    "Fetch.failRequest",
                    json!({ "requestId": id, "errorReason": "Aborted" }),
                );
            }
        }
        Ok(())
    }

    async fn get(&self, wanted: &ResourceRequest) -> Result<Option<Arc<Resource>>, RenderError> {
        let url = self.loader.stored(&wanted.url);
        if wanted.resource_type == ResourceType::Document {
            let own = self.document.borrow_mut().get_or_insert_with(|| wanted.url.clone()).clone();
            // The crawl follows a page that leaves as it follows any redirect, under its rules.
            if own != wanted.url {
                let own = self.loader.stored(&own);
                return Err(RenderError::Page(login::redirect_or_denial(&own, url)));
            }
        }
        let is_new = self.asked.borrow_mut().insert(wanted.url.clone());
        if self.asked.borrow().len() > limits::TAB_REQUESTS {
            let most = limits::TAB_REQUESTS;
            return Err(RenderError::unrendered(format!("it asked for more than {most} URLs")));
        }
        self.open.update(|open| open + usize::from(is_new));
        let answer = self.loader.get(wanted).await;
        self.open.update(|open| open - usize::from(is_new));
        self.has_activity.update(|has_activity| has_activity || is_new);

        let fetch_status = answer.as_ref().map_or_else(
            |fetch_status| Some(fetch_status.clone()),
            |resource| match redirect_target(&wanted.url, &resource.head) {
                Some(next) => Some(login::redirect_or_denial(&url, self.loader.stored(&next))),
                None => resource.head.failure(),
            },
        );
        if let (Ok(code), ResourceType::Document | ResourceType::Script) =
            (&answer, wanted.resource_type)
        {
            self.may_check_integrity
                .update(|may| may || memmem::find(&code.body, b"integrity").is_some());
        }
        let mut log = self.log.borrow_mut();
        match (fetch_status, &answer, wanted.resource_type) {
            (Some(fetch_status), _, ResourceType::Document) => {
                return Err(RenderError::Page(fetch_status));
            }
            (Some(fetch_status), _, ResourceType::Style) => log.note_style(&url, &fetch_status),
            (Some(fetch_status), ..) => log.note(&url, fetch_status),
            (None, Ok(shell), ResourceType::Document) => {
                log.robots = media::robots_tag(&shell.head);
            }
            (None, _, ResourceType::Data) if is_new => log.data.push(url),
            (None, ..) => {}
        }
        Ok(answer.ok())
    }

    fn fulfil(&self, id: &Value, Resource { head, body }: &Resource) {
        let headers = head.headers.iter().filter_map(|(name, value)| {
            Some(json!({ "name": name.as_str(), "value": value.to_str().ok()? }))
        });
        let answer = json!({
            "requestId": id,
            "responseCode": head.status.as_u16(),
            "responsePhrase": head.status.canonical_reason().unwrap_or("Other"),
            "responseHeaders": headers.collect::<Vec<_>>(),
            "body": base64::engine::general_purpose::STANDARD.encode(body),
        });
        self.tab.notify("Fetch.fulfillRequest", answer);
    }
}

/// The headers of a request that choose among a server's answers. The fetcher sets all others.
fn kept(request: &Value) -> HeaderMap {
    let headers = request["headers"].as_object().into_iter().flatten();
    let kept = headers.filter_map(|(name, value)| {
        let mut names = [header::ACCEPT, header::ORIGIN].into_iter();
        let name = names.find(|kept| name.eq_ignore_ascii_case(kept.as_str()))?;
        Some((name, HeaderValue::try_from(value.as_str()?).ok()?))
    });
    kept.collect()
}

/// Whether a request of no known type is neither for a picture nor for a later page.
fn is_needed_data(request: &Value) -> bool {
    let mut headers = request["headers"].as_object().into_iter().flatten();
    !headers.any(|(name, value)| {
        let is_picture = value.as_str().is_some_and(|value| value.starts_with("image/"));
        name.eq_ignore_ascii_case("sec-purpose")
            || name.eq_ignore_ascii_case("accept") && is_picture
    })
}

fn blank_style() -> Arc<Resource> {
    let headers = [(header::CONTENT_TYPE, "text/css"), (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
    let headers = headers.map(|(name, value)| (name, HeaderValue::from_static(value)));
    Resource::new(StatusCode::OK, headers.into_iter().collect(), Vec::new())
}
