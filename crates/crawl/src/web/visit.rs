//! The network's side of reading one URL.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap, HeaderValue};
use tokio::sync::{OnceCell, Semaphore, oneshot};
use trawline_model::{
    CrawlRecord, FetchStatus, FrontierEntry, PackedPage, Status, StatusClass, StoreError,
};
use url::Url;

use super::digest::{Answer, Digester, Report};
use super::hosts::Hosts;
use super::trail::{Role, Trail};
use super::{login, media, parse};
use crate::address::{Parts, web_form};
use crate::fetch::{self, Fetcher, Request};
use crate::reader::RobotsTag;
use crate::render::{Renderer, Resource, WebSupply, document_of};
use crate::{Crawl, CrawlError, limits};

/// How often a server may redirect to what is the same URL once normalised.
const RESPELLINGS: usize = 3;
/// Room for many slow hosts, well within the usual limit of open files.
const VISITS_ACROSS_HOSTS: usize = 128;
const REMEMBERED_TARGETS: usize = 1024;

/// A claimed URL, with all that is needed to read it away from the store.
pub(super) struct Task {
    pub frontier_entry: FrontierEntry,
    pub trail: Trail,
    pub known: Option<CrawlRecord>,
    /// What is needed of the known copy.
    pub copy: Option<KnownCopy>,
    /// Whether it is the start URL, or where that redirects to.
    pub is_start: bool,
}

/// The packed copy of a page that may not have changed.
pub(super) enum KnownCopy {
    PageMetadata(Vec<u8>),
    /// A topic crawl judges links by the text around them.
    Whole(PackedPage),
}

/// Reads URLs, many at a time on one thread.
pub(super) struct Visitor<'a> {
    crawl: Crawl<'a>,
    renderer: Option<Renderer>,
    pub fetcher: Fetcher,
    pub hosts: Hosts,
    pub digester: Arc<Digester>,
    /// Once set, visits that still wait for their host give up.
    pub is_winding_down: Cell<bool>,
    /// Bounds the responses in memory, over all hosts.
    under_way: Semaphore,
    /// What stands at each suspect target of a redirect.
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

impl<'a> Visitor<'a> {
    pub fn new(
        crawl: &Crawl<'a>,
        fetcher: Fetcher,
        digester: Digester,
        lane_width: usize,
    ) -> Result<Self, CrawlError> {
        Ok(Self {
            crawl: *crawl,
            renderer: Renderer::of(crawl)?,
            fetcher,
            hosts: Hosts::new(lane_width),
            digester: Arc::new(digester),
            is_winding_down: Cell::new(false),
            under_way: Semaphore::new(lane_width.max(VISITS_ACROSS_HOSTS)),
            targets: RefCell::default(),
        })
    }

    /// Reads a URL, unless the run winds down before its turn.
    pub async fn visit(&self, task: Task) -> Option<Result<Report, StoreError>> {
        let host = self.hosts.of(&task.frontier_entry.url);
        let _lane = host.lane.acquire().await;
        let _under_way = self.under_way.acquire().await;
        if self.is_winding_down.get() {
            return None;
        }
        let is_route = document_of(&task.frontier_entry.url) != task.frontier_entry.url;
        if let Some(renderer) = self.renderer.as_ref().filter(|_| is_route) {
            return self.render(renderer, task, None).await;
        }
        let answer = match task.trail.role {
            Role::Page => self.fetch_page(&task).await,
            Role::Listing(_) | Role::Guess => self.fetch_listing(&task).await,
        };
        let answer = answer.unwrap_or_else(Answer::FetchStatus);
        // Only reading it tells whether it is a shell, which the browser must then be given.
        let spare = match (&self.renderer, &answer) {
            (Some(renderer), Answer::Body(response)) => Some((renderer, response.clone())),
            _ => None,
        };
        match (self.digest(task, answer).await?, spare) {
            (Ok(report), Some((renderer, shell)))
                if report.outcome.fetch_status.status == Status::NeedsJavaScript =>
            {
                self.render(renderer, report.task, Resource::of(shell).ok()).await
            }
            (report, _) => Some(report),
        }
    }

    async fn digest(&self, task: Task, answer: Answer) -> Option<Result<Report, StoreError>> {
        let digester = Arc::clone(&self.digester);
        on_pool(move || digester.digest(task, answer)).await
    }

    async fn render(
        &self,
        renderer: &Renderer,
        task: Task,
        shell: Option<Arc<Resource>>,
    ) -> Option<Result<Report, StoreError>> {
        let supply = WebSupply {
            fetcher: &self.fetcher,
            hosts: &self.hosts,
            cache: &self.crawl.tools.cache,
            options: &self.crawl.spec.options,
            scope: self.digester.admission.scope(),
            page: &task.frontier_entry.url,
            shell,
        };
        // Boxed, as every visit would otherwise be as large as this rare kind.
        let rendering = Box::pin(renderer.render(&task.frontier_entry.url, &supply)).await;
        let answer =
            rendering.map_or_else(Answer::FetchStatus, |it| Answer::Rendered(Box::new(it)));
        let kept = match (self.fetcher.warc(), &answer) {
            (Some(warc), Answer::Rendered(it)) => Some((warc, it.html.clone(), it.robots())),
            _ => None,
        };
        let report = self.digest(task, answer).await?;
        if let (Ok(Report { task, outcome, .. }), Some((warc, html, robots))) = (&report, kept)
            && outcome.fetch_status.status.class() != StatusClass::Failed
        {
            warc.rendering(&task.frontier_entry.url, &html, robots.nofollow);
        }
        Some(report)
    }

    /// Checks that robots.txt lets `url` be fetched.
    async fn permit(&self, url: &str) -> Result<Url, FetchStatus> {
        self.hosts.of(url).permit(&self.fetcher, url).await?;
        parse(url)
    }

    /// Fetches a sitemap. Its redirects are followed here, since no link graph needs them.
    async fn fetch_listing(&self, task: &Task) -> Result<Answer, FetchStatus> {
        let is_mere_guess = task.trail.role == Role::Guess && task.known.is_none();
        let mut url = task.frontier_entry.url.clone();
        for _ in 0..=limits::REDIRECTS {
            let request =
                Request { retry: !is_mere_guess, ..Request::get(self.permit(&url).await?) };
            let response = self.fetcher.send(&request).await?;
            let Some(target) = fetch::redirect_target(&request.url, &response) else {
                return response.failure().map_or(Ok(Answer::Body(response)), Err);
            };
            url = web_form(&target);
            if login::gains_login_name(&task.frontier_entry.url, &url) {
                return Err(login::denied(&url));
            }
            // Many sites send every unknown path to their home page.
            if is_mere_guess
                && !["sitemap", ".xml", ".txt"].iter().any(|hint| target.path().contains(hint))
            {
                return Err(Status::NotFound.into());
            }
        }
        Err(fetch::too_many_redirects())
    }

    async fn fetch_page(&self, task: &Task) -> Result<Answer, FetchStatus> {
        let mut request = media::page_request(self.permit(&task.frontier_entry.url).await?);
        request.headers = self.conditions(task);
        let mut sets_cookie = false;
        for _ in 0..=RESPELLINGS {
            let response = self.fetcher.send(&request).await?;
            if response.status == StatusCode::NOT_MODIFIED && !request.headers.is_empty() {
                if media::robots_tag(&response) == RobotsTag::default() {
                    return Ok(Answer::NotModified);
                }
                // The page is the same, but what the server asks of crawlers is not.
                request.headers.clear();
            } else if let Some(target) = fetch::redirect_target(&request.url, &response) {
                let stored = web_form(&target);
                if stored != task.frontier_entry.url {
                    return Err(self.redirect(task, stored).await);
                }
                sets_cookie |= response.headers.contains_key(header::SET_COOKIE);
                request.url = target;
            } else {
                return response.failure().map_or(Ok(Answer::Body(response)), Err);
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
        let reusable = self.digester.reader.reusable(task.known.as_ref());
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

    /// The verdict on a redirect. One to a login page or a failure must be told now, while the
    /// page that it hides can still keep its last good copy.
    async fn redirect(&self, task: &Task, target: String) -> FetchStatus {
        let source = &task.frontier_entry.url;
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
            match if is_suspect { self.look_at(&target).await } else { None } {
                Some(Target::Failure(FetchStatus { status, detail })) if was_page => {
                    let Parts { origin, path, .. } = Parts::of(&target);
                    let detail = format!("{detail}, after a redirect to {origin}{path}");
                    return FetchStatus::new(status, detail);
                }
                Some(target) => matches!(target, Target::Login),
                None => is_named,
            }
        } else {
            // Single sign-on, on a host that is not ours to ask.
            is_named && !(task.is_start && Parts::of(&target).query.is_empty())
        };
        if is_login { login::denied(&target) } else { FetchStatus::new(Status::Redirect, target) }
    }

    /// Looks at a redirect's target, once for all that lead there. `None` if it can't be read.
    async fn look_at(&self, url: &str) -> Option<Target> {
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
            // A gateway may pass the visitor on once more, or refuse outright.
            if let Some(next) = fetch::redirect_target(&request.url, &response) {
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
            let (digester, url) = (Arc::clone(&self.digester), url.to_owned());
            let is_login = on_pool(move || digester.is_login_page(&url, response)).await;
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
