//! Fetches one claimed URL, renders it if needed, and hands the response to the parser.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap, HeaderValue};
use tokio::sync::{OnceCell, Semaphore, oneshot};
use trawline_model::{FetchStatus, Status, StatusClass, StoreError};
use url::Url;

use super::response_parser::{FetchResult, ResponseParser, TaskResult};
use super::task::Task;
use crate::crawl::Crawl;
use crate::error::CrawlError;
use crate::fetch::fetcher::Fetcher;
use crate::fetch::hosts::Hosts;
use crate::fetch::request::Request;
use crate::fetch::response::{redirect_target, too_many_redirects};
use crate::frontier::discovery_path::UrlKind;
use crate::limits;
use crate::parse::media;
use crate::parse::page::RobotsTag;
use crate::render::loader::Resource;
use crate::render::renderer::Renderer;
use crate::render::routes::document_of;
use crate::render::web_loader::WebLoader;
use crate::uri::{Parts, login, parse_url, web_form};

/// How often a server may redirect to what is the same URL once normalised.
const MAX_SELF_REDIRECTS: usize = 3;
/// Room for many slow hosts, well within the usual limit of open files.
const REQUESTS_ACROSS_HOSTS: usize = 128;
const REMEMBERED_TARGETS: usize = 1024;

/// Reads URLs, many at a time on one thread.
pub(crate) struct UrlProcessor<'a> {
    crawl: Crawl<'a>,
    renderer: Option<Renderer>,
    pub fetcher: Fetcher,
    pub hosts: Hosts,
    pub response_parser: Arc<ResponseParser>,
    /// Once set, tasks that still wait for their host are dropped.
    pub is_pausing: Cell<bool>,
    /// Bounds the responses in memory, over all hosts.
    in_flight: Semaphore,
    /// What was found at each redirect target that might be a login page.
    targets: RefCell<HashMap<String, Rc<OnceCell<Target>>>>,
}

/// What a redirect leads to.
#[derive(Clone)]
enum Target {
    Login,
    Failure(FetchStatus),
    Other,
}

impl Target {
    fn login_if(is_login: bool) -> Self {
        if is_login { Self::Login } else { Self::Other }
    }
}

impl<'a> UrlProcessor<'a> {
    pub fn new(
        crawl: &Crawl<'a>,
        fetcher: Fetcher,
        response_parser: ResponseParser,
        slots_per_host: usize,
    ) -> Result<Self, CrawlError> {
        Ok(Self {
            crawl: *crawl,
            renderer: Renderer::of(&crawl.spec.options, crawl.resources.browser.as_deref())?,
            fetcher,
            hosts: Hosts::new(slots_per_host),
            response_parser: Arc::new(response_parser),
            is_pausing: Cell::new(false),
            in_flight: Semaphore::new(slots_per_host.max(REQUESTS_ACROSS_HOSTS)),
            targets: RefCell::default(),
        })
    }

    /// Fetches and parses a URL. Returns `None` if the run pauses before its turn.
    pub async fn process(&self, task: Task) -> Option<Result<TaskResult, StoreError>> {
        let host = self.hosts.of(&task.entry.url);
        let _slot = host.slots.acquire().await;
        let _under_way = self.in_flight.acquire().await;
        if self.is_pausing.get() {
            return None;
        }
        let is_route = document_of(&task.entry.url) != task.entry.url;
        if let Some(renderer) = self.renderer.as_ref().filter(|_| is_route) {
            return self.render(renderer, task, None).await;
        }
        let answer = match task.discovery_path.kind {
            UrlKind::Page => self.fetch_page(&task).await,
            UrlKind::Listing(_) | UrlKind::WellKnown => self.fetch_listing(&task).await,
        };
        let answer = answer.unwrap_or_else(FetchResult::FetchStatus);
        // Only parsing tells whether the page is an app shell, so the response is kept for the
        // browser.
        let spare = match (&self.renderer, &answer) {
            (Some(renderer), FetchResult::Body(response)) => Some((renderer, response.clone())),
            _ => None,
        };
        match (self.parse(task, answer).await?, spare) {
            (Ok(result), Some((renderer, shell)))
                if result.outcome.fetch_status.status == Status::NeedsJavaScript =>
            {
                self.render(renderer, result.task, Resource::of(shell).ok()).await
            }
            (result, _) => Some(result),
        }
    }

    async fn parse(
        &self,
        task: Task,
        answer: FetchResult,
    ) -> Option<Result<TaskResult, StoreError>> {
        let response_parser = Arc::clone(&self.response_parser);
        on_pool(move || response_parser.parse(task, answer)).await
    }

    async fn render(
        &self,
        renderer: &Renderer,
        task: Task,
        shell: Option<Arc<Resource>>,
    ) -> Option<Result<TaskResult, StoreError>> {
        let loader = WebLoader {
            fetcher: &self.fetcher,
            hosts: &self.hosts,
            cache: &self.crawl.resources.cache,
            options: &self.crawl.spec.options,
            scope: self.response_parser.candidates.scope(),
            page: &task.entry.url,
            shell,
        };
        // Boxed, or the future of every task would be as large as this rare one.
        let rendering = Box::pin(renderer.render(&task.entry.url, &loader)).await;
        let answer = rendering
            .map_or_else(FetchResult::FetchStatus, |it| FetchResult::Rendered(Box::new(it)));
        let kept = match (self.fetcher.warc(), &answer) {
            (Some(warc), FetchResult::Rendered(it)) => Some((warc, it.html.clone(), it.robots())),
            _ => None,
        };
        let result = self.parse(task, answer).await?;
        if let (Ok(TaskResult { task, outcome, .. }), Some((warc, html, robots))) = (&result, kept)
            && outcome.fetch_status.status.class() != StatusClass::Failed
        {
            warc.rendering(&task.entry.url, &html, robots.nofollow);
        }
        Some(result)
    }

    /// Checks that robots.txt lets `url` be fetched.
    async fn permit(&self, url: &str) -> Result<Url, FetchStatus> {
        self.hosts.of(url).permit(&self.fetcher, url).await?;
        parse_url(url)
    }

    /// Fetches a sitemap. Its redirects are followed here, since no link graph needs them.
    async fn fetch_listing(&self, task: &Task) -> Result<FetchResult, FetchStatus> {
        let is_probe = task.discovery_path.kind == UrlKind::WellKnown && task.known.is_none();
        let mut url = task.entry.url.clone();
        for _ in 0..=limits::REDIRECTS {
            let request = Request { retry: !is_probe, ..Request::get(self.permit(&url).await?) };
            let response = self.fetcher.send(&request).await?;
            let Some(target) = redirect_target(&request.url, &response) else {
                return response.failure().map_or(Ok(FetchResult::Body(response)), Err);
            };
            url = web_form(&target);
            if login::gains_login_name(&task.entry.url, &url) {
                return Err(login::denied(&url));
            }
            // Many sites send every unknown path to their home page.
            if is_probe
                && !["sitemap", ".xml", ".txt"].iter().any(|hint| target.path().contains(hint))
            {
                return Err(Status::NotFound.into());
            }
        }
        Err(too_many_redirects())
    }

    async fn fetch_page(&self, task: &Task) -> Result<FetchResult, FetchStatus> {
        let mut request = media::page_request(self.permit(&task.entry.url).await?);
        request.headers = self.conditions(task);
        let mut sets_cookie = false;
        for _ in 0..=MAX_SELF_REDIRECTS {
            let response = self.fetcher.send(&request).await?;
            if response.status == StatusCode::NOT_MODIFIED && !request.headers.is_empty() {
                if media::robots_tag(&response) == RobotsTag::default() {
                    return Ok(FetchResult::NotModified);
                }
                // The page is the same, but what the server asks of crawlers is not.
                request.headers.clear();
            } else if let Some(target) = redirect_target(&request.url, &response) {
                let stored = web_form(&target);
                if stored != task.entry.url {
                    return Err(self.redirect(task, stored).await);
                }
                sets_cookie |= response.headers.contains_key(header::SET_COOKIE);
                request.url = target;
            } else {
                return response.failure().map_or(Ok(FetchResult::Body(response)), Err);
            }
        }
        Err(if sets_cookie {
            let cause = "it sets a cookie and redirects to itself, even once that is sent; give a browser's cookies with --cookie";
            FetchStatus::new(Status::Denied, cause)
        } else {
            FetchStatus::new(Status::RedirectLoop, "it redirects to itself")
        })
    }

    /// The headers that let the server answer that the known copy is current.
    fn conditions(&self, task: &Task) -> HeaderMap {
        let reusable = self.response_parser.parser.reusable(task.known.as_ref());
        // An archive needs every body.
        let Some((_, copy)) = reusable.filter(|_| self.fetcher.warc().is_none()) else {
            return HeaderMap::new();
        };
        [
            (header::IF_NONE_MATCH, copy.validators.etag),
            (header::IF_MODIFIED_SINCE, copy.validators.last_modified),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, HeaderValue::try_from(value?).ok()?)))
        .collect()
    }

    /// The fetch status of a redirect. A redirect to a login page or to an error is reported as a
    /// failure of its source, so that the source's stored copy is not replaced by a redirect.
    async fn redirect(&self, task: &Task, target: String) -> FetchStatus {
        let source = &task.entry.url;
        let is_named = login::gains_login_name(source, &target);
        let comes_back = login::returns_to(source, &target);
        let was_page = task.known.as_ref().is_some_and(|known| known.capture.is_some());
        let host = |url| Parts::of(url).authority().split(':').next();
        let is_login = if comes_back && login::has_login_name(&target) {
            true
        } else if Parts::of(source).origin == Parts::of(&target).origin
            || (is_named && host(source) == host(&target))
        {
            let is_suspect = is_named || comes_back || was_page;
            match if is_suspect { self.probe_target(&target).await } else { None } {
                Some(Target::Failure(FetchStatus { status, detail })) if was_page => {
                    let Parts { origin, path, .. } = Parts::of(&target);
                    let detail = format!("{detail}, after a redirect to {origin}{path}");
                    return FetchStatus::new(status, detail);
                }
                Some(target) => matches!(target, Target::Login),
                None => is_named,
            }
        } else {
            // The target is on another host, which is not probed. A login word there means single
            // sign-on.
            is_named && !(task.is_start && Parts::of(&target).query.is_empty())
        };
        if is_login { login::denied(&target) } else { FetchStatus::new(Status::Redirect, target) }
    }

    /// Looks at a redirect's target, once for all that lead there. `None` if it can't be read.
    async fn probe_target(&self, url: &str) -> Option<Target> {
        let answer = {
            let mut pages = self.targets.borrow_mut();
            if pages.len() >= REMEMBERED_TARGETS {
                pages.clear();
            }
            Rc::clone(pages.entry(url.split('?').next()?.to_owned()).or_default())
        };
        let look = || async {
            let request = media::page_request(self.permit(url).await?);
            let response = self.fetcher.send(&request).await?;
            // A gateway may redirect once more, or refuse outright.
            if let Some(next) = redirect_target(&request.url, &response) {
                let is_login = login::has_login_name(next.as_str()) && next.query().is_some();
                return Ok(Target::login_if(is_login));
            }
            if let Some(fetch_status) = response.failure() {
                return Ok(match fetch_status.status {
                    Status::Denied => Target::Login,
                    status if status.class() == StatusClass::Failed => {
                        Target::Failure(fetch_status)
                    }
                    _ => Target::Other,
                });
            }
            let (response_parser, url) = (Arc::clone(&self.response_parser), url.to_owned());
            let is_login = on_pool(move || response_parser.is_login_page(&url, response)).await;
            Ok::<_, FetchStatus>(Target::login_if(is_login == Some(true)))
        };
        answer.get_or_try_init(look).await.ok().cloned()
    }
}

/// Runs `work` on rayon's pool, and leaves this thread to the network meanwhile.
async fn on_pool<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, receiver) = oneshot::channel();
    rayon::spawn(move || drop(sender.send(work())));
    receiver.await.ok()
}
