//! Asks servers whether addresses lead anywhere, and reads no page.
//!
//! Each request is a GET whose body is left unread, since many servers answer HEAD wrongly.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use futures_util::{StreamExt, stream};
use reqwest::header::HeaderName;
use trawline_model::{CrawlOptions, FetchStatus, SiteSpec, Status};
use url::Url;

use crate::error::CrawlError;
use crate::fetch::credentials::Credentials;
use crate::fetch::fetcher::Fetcher;
use crate::fetch::hosts::Hosts;
use crate::fetch::request::Request;
use crate::fetch::response::{Response, redirect_target, too_many_redirects};
use crate::limits;
use crate::progress::Progress;
use crate::stop::stopped;
use crate::uri::{Parts, login, parse_url, web_form};

/// The hosts that are asked at a time.
const HOSTS: usize = 32;
/// The requests that are open at a time to a host that is not the site's own.
const EXTERNAL_CONNECTIONS: usize = 2;

/// An address to check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkToCheck {
    /// Its http(s) URL.
    pub url: String,
    /// Whether the site's credentials may go with it. A `nofollow` link may be an action.
    pub takes_credentials: bool,
}

/// What became of an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckedLink {
    /// The addresses that it was redirected to, in order.
    pub redirects: Vec<String>,
    /// Why it led nowhere, if it did not. [`Status::Denied`] and [`Status::Robots`] mean that its
    /// host refuses robots, which says nothing about the address.
    pub failure: Option<FetchStatus>,
}

/// Checks the links of one site, under robots.txt, each host's politeness and the address guard.
pub struct LinkChecker {
    origin: String,
    own: Fetcher,
    anonymous: Fetcher,
    hosts: Hosts,
    /// The origins that have asked for fewer requests although they were given time.
    throttled: RefCell<BTreeMap<String, FetchStatus>>,
}

impl LinkChecker {
    /// A checker for the site of `spec`, whose pages lie below `root`.
    ///
    /// # Errors
    /// If an option or credential is malformed.
    pub fn new(spec: &SiteSpec, root: &str, credentials: &Credentials) -> Result<Self, CrawlError> {
        let start = Url::parse(if spec.is_web() { &spec.source } else { root })
            .map_err(|error| CrawlError::option("--base-url", error.to_string()))?;
        // The operator has named no host for a folder.
        let guard_start = spec.options.guard_start || !spec.is_web();
        let options = CrawlOptions { guard_start, ..spec.options.clone() };
        let own = Fetcher::new(&start, &options, credentials)?;
        let proxy = Credentials { proxy: credentials.proxy.clone(), ..Credentials::default() };
        let options = CrawlOptions { concurrency: Some(EXTERNAL_CONNECTIONS), ..options };
        Ok(Self {
            origin: if spec.is_web() { Parts::of(root).origin.to_owned() } else { String::new() },
            own,
            anonymous: Fetcher::new(&start, &options, &proxy)?,
            hosts: Hosts::new(1),
            throttled: RefCell::default(),
        })
    }

    /// What becomes of each link, by URL; `None` if `stop` is set first.
    pub fn check_all(
        &self,
        links: &[LinkToCheck],
        stop: &AtomicBool,
        report: &mut dyn FnMut(Progress<'_>),
    ) -> Option<BTreeMap<String, CheckedLink>> {
        let mut by_origin: BTreeMap<&str, Vec<&LinkToCheck>> = BTreeMap::new();
        let ends_session = |url: Parts<'_>| url.origin == self.origin && login::logs_out(url);
        for link in links.iter().filter(|link| !ends_session(Parts::of(&link.url))) {
            by_origin.entry(Parts::of(&link.url).origin).or_default().push(link);
        }
        let total = by_origin.values().map(|links| links.len() as u64).sum::<u64>();
        let (read, report) = (Cell::new(0), RefCell::new(report));
        let check_origin = async |(origin, links): (&str, Vec<&LinkToCheck>)| {
            let fetcher = if origin == self.origin { &self.own } else { &self.anonymous };
            let checks = stream::iter(links).map(async |link| {
                let checked = self.check(link).await;
                read.set(read.get() + 1);
                let (read, queued) = (read.get(), total - read.get());
                (report.borrow_mut())(Progress { read, queued, failed: 0, problem: None });
                (link.url.clone(), checked)
            });
            checks.buffer_unordered(fetcher.connections()).collect::<Vec<_>>().await
        };
        let all = stream::iter(by_origin).map(check_origin).buffer_unordered(HOSTS).concat();
        trawline_runtime::block_on(async {
            tokio::select! {
                () = stopped(stop) => None,
                checked = all => Some(checked.into_iter().collect()),
            }
        })
    }

    async fn check(&self, link: &LinkToCheck) -> CheckedLink {
        let mut redirects: Vec<String> = Vec::new();
        let mut url = parse_url(&link.url);
        let failure = loop {
            let next = match url {
                Ok(url) => self.step(url, link.takes_credentials).await,
                Err(failure) => Err(failure),
            };
            match next {
                Ok(None) => break None,
                Err(failure) => break Some(failure),
                Ok(Some(_)) if redirects.len() == usize::from(limits::REDIRECTS) => {
                    break Some(too_many_redirects());
                }
                Ok(Some(next)) => {
                    redirects.push(web_form(&next));
                    url = Ok(next);
                }
            }
        };
        CheckedLink { redirects, failure }
    }

    /// Sends one request, and returns where it redirects to, if it does.
    async fn step(&self, url: Url, takes_credentials: bool) -> Result<Option<Url>, FetchStatus> {
        let address = web_form(&url);
        let origin = Parts::of(&address).origin;
        let is_own = takes_credentials && origin == self.origin;
        let fetcher = if is_own { &self.own } else { &self.anonymous };
        self.throttled.borrow().get(origin).cloned().map_or(Ok(()), Err)?;
        self.hosts.of(&address).permit(fetcher, &address).await?;
        let request = Request { wants_body: |_| false, ..Request::get(url) };
        let response = fetcher.send(&request).await.map_err(|failure| {
            // The fetcher fails the requests that were waiting when their host asked for a long pause.
            self.throttled.borrow().get(origin).cloned().unwrap_or(failure)
        })?;
        if let Some(target) = redirect_target(&request.url, &response) {
            let status = login::redirect_or_denial(&address, web_form(&target));
            return if status.status == Status::Denied { Err(status) } else { Ok(Some(target)) };
        }
        let Some(mut failure) = response.failure() else { return Ok(None) };
        if is_refusal(&response) {
            failure.status = Status::Denied;
        }
        if response.status == 429 {
            self.throttled.borrow_mut().insert(origin.to_owned(), failure.clone());
        }
        Err(failure)
    }
}

/// Whether a failure is about who asks, and not about the address. Hosts turn robots away with
/// many client errors, with statuses of their own such as 999, and with Cloudflare's challenges.
fn is_refusal(response: &Response) -> bool {
    match response.status.as_u16() {
        404 | 407 | 408 | 410 => false,
        500..=599 => response.header(&HeaderName::from_static("cf-mitigated")).is_some(),
        _ => true,
    }
}
