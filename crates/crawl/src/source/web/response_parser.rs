//! Parses a response into a page and its outlinks. This runs on rayon's pool.

use reqwest::header::CONTENT_LENGTH;
use trawline_model::{
    FetchStatus, FrontierEntry, Page, PageMetadata, Status, StatusClass, StoreError,
};

use super::task::{KnownCopy, Task};
use crate::fetch::response::{Response, too_many_redirects};
use crate::frontier::candidates::{CandidateFilter, SourcePage, listing};
use crate::frontier::discovery_path::UrlKind;
use crate::frontier::focus::PriorityBoost;
use crate::frontier::traps::{self, QueryVariants, TrapDetector};
use crate::limits;
use crate::parse::content_check::{content_only, is_login_page};
use crate::parse::media;
use crate::parse::page::{Content, Outcome, PageParser, ParsedPage, RawDocument, RobotsTag};
use crate::parse::sitemap::Sitemap;
use crate::render::rendering::Rendering;
use crate::uri::Parts;

/// How a request ended.
pub(crate) enum FetchResult {
    Body(Response),
    NotModified,
    Rendered(Box<Rendering>),
    /// A redirect, a refusal or a failure.
    FetchStatus(FetchStatus),
}

/// The result of one task.
pub(crate) struct TaskResult {
    pub task: Task,
    pub outcome: Outcome,
    pub entries: Vec<FrontierEntry>,
    pub boosts: Vec<PriorityBoost>,
    /// Whether it was relevant, if it was a page of a focused crawl.
    pub is_relevant: Option<bool>,
    pub warning: Option<String>,
    /// Why pages that it should have led to are missing.
    pub incomplete_reason: Option<String>,
}

/// An outcome and its outlinks.
struct ParsedResponse {
    outcome: Outcome,
    outlinks: Outlinks,
    session_parameter: Option<String>,
}

enum Outlinks {
    Nowhere,
    Target(String),
    /// A page that has just been read, or all of its known copy.
    Page(Box<Page>),
    /// The metadata of a page's known copy.
    Known(Box<PageMetadata>),
    List(Sitemap),
}

impl ParsedResponse {
    fn new(outcome: impl Into<Outcome>, outlinks: Outlinks) -> Self {
        Self { outcome: outcome.into(), outlinks, session_parameter: None }
    }
}

/// The state that the parsing threads share.
pub(crate) struct ResponseParser {
    pub parser: PageParser,
    pub candidates: CandidateFilter,
    pub variants: QueryVariants,
}

impl ResponseParser {
    pub fn parse(&self, task: Task, answer: FetchResult) -> Result<TaskResult, StoreError> {
        let warning =
            if let FetchResult::Rendered(it) = &answer { it.warning.clone() } else { None };
        let parsed_response = match answer {
            FetchResult::Body(response) => self.read(&task, response)?,
            FetchResult::NotModified => match self.parser.reusable(task.known.as_ref()) {
                Some((fetch_status, copy)) => ParsedResponse::new(
                    Outcome { fetch_status, content: Content::Kept(copy) },
                    known(&task)?,
                ),
                None => without_content(
                    &task,
                    FetchStatus::new(Status::ServerError, "HTTP 304, unasked"),
                )?,
            },
            FetchResult::Rendered(rendering) => self.read_rendered(&task, &rendering)?,
            FetchResult::FetchStatus(fetch_status) => without_content(&task, fetch_status)?,
        };
        let result = self.task_result(task, parsed_response);
        Ok(TaskResult { warning: warning.or(result.warning), ..result })
    }

    pub fn is_login_page(&self, url: &str, mut response: Response) -> bool {
        let parsed = response
            .take_body()
            .and_then(|bytes| self.parser.parse(&media::raw(url, &response, &bytes)?));
        parsed.is_ok_and(|parsed| is_login_page(url, &parsed))
    }

    fn read(&self, task: &Task, mut response: Response) -> Result<ParsedResponse, StoreError> {
        let url = &task.entry.url;
        let bytes = match response.take_body() {
            Ok(bytes) => bytes,
            Err(fetch_status) => return without_content(task, fetch_status),
        };
        if task.discovery_path.kind != UrlKind::Page || media::is_listing(url, &response, &bytes) {
            return match Sitemap::parse(bytes, url) {
                Ok(list) => Ok(ParsedResponse::new(
                    FetchStatus::from(Status::Listing),
                    Outlinks::List(list),
                )),
                Err(fetch_status) => without_content(task, fetch_status),
            };
        }
        match media::raw(url, &response, &bytes) {
            Ok(raw) => self.read_page(task, &raw, &response),
            // The type of an empty body says nothing about the page.
            Err(_) if response.header(&CONTENT_LENGTH) == Some("0") => {
                without_content(task, Status::Empty.into())
            }
            Err(fetch_status) => without_content(task, fetch_status),
        }
    }

    fn read_page(
        &self,
        task: &Task,
        raw: &RawDocument,
        response: &Response,
    ) -> Result<ParsedResponse, StoreError> {
        let hash = raw.hash();
        // A 304 need not say that an X-Robots-Tag is gone, so such pages are always fetched whole.
        let mut keeps_validators = raw.robots == RobotsTag::default();
        let mut parsed_response = if let Some(outcome) =
            self.parser.unchanged(task.known.as_ref(), hash)
        {
            ParsedResponse::new(outcome, known(task)?)
        } else {
            let parsed = match self.parser.parse(raw).and_then(|parsed| task.content_only(parsed)) {
                Ok(parsed) => parsed,
                Err(fetch_status) => return without_content(task, fetch_status),
            };
            // The trap rules need this page's text on every crawl, or each recrawl would go further
            // into the trap. Storing the inverted hash makes it look changed each time, while its
            // stored copy is still reused.
            let is_watched = traps::needs_text(raw.url, &parsed.page.metadata.links);
            keeps_validators &= !is_watched && !parsed.is_volatile;
            ParsedResponse {
                outcome: self.parser.store(
                    &parsed,
                    if is_watched { !hash } else { hash },
                    task.known.as_ref(),
                )?,
                outlinks: Outlinks::Page(Box::new(parsed.page)),
                session_parameter: parsed.session_parameter,
            }
        };
        if let Some(validators) =
            parsed_response.outcome.validators_mut().filter(|_| keeps_validators)
        {
            (validators.etag, validators.last_modified) = response.validators();
        }
        Ok(parsed_response)
    }

    /// The copy gets no validators: what a shell shows changes while the shell stays the same.
    fn read_rendered(
        &self,
        task: &Task,
        rendering: &Rendering,
    ) -> Result<ParsedResponse, StoreError> {
        let (url, known) = (&task.entry.url, task.known.as_ref());
        match rendering.read(&self.parser, url, known).and_then(|it| task.content_only(it)) {
            Ok(parsed) => Ok(ParsedResponse::new(
                self.parser.store(&parsed, rendering.raw(url).hash(), known)?,
                Outlinks::Page(Box::new(parsed.page)),
            )),
            Err(fetch_status) => without_content(task, fetch_status),
        }
    }

    fn task_result(
        &self,
        task: Task,
        ParsedResponse { outcome, outlinks, session_parameter }: ParsedResponse,
    ) -> TaskResult {
        let mut result = TaskResult {
            task,
            outcome,
            entries: Vec::new(),
            boosts: Vec::new(),
            is_relevant: None,
            warning: None,
            incomplete_reason: None,
        };
        let url = &result.task.entry.url;
        if result.task.is_start && !matches!(outlinks, Outlinks::Target(_)) {
            let metadata = match &outlinks {
                Outlinks::Page(page) => Some(&page.metadata),
                Outlinks::Known(metadata) => Some(&**metadata),
                _ => None,
            };
            self.candidates.choose_scope(url, metadata.map(|metadata| &metadata.links));
            result.entries = self.candidates.start_pages(&self.candidates.seeds);
        }
        if let Some(scope) = self.candidates.scope() {
            // The start page is read for its links even if a glob excludes it.
            let left_out = || scope.excluded(url).or_else(|| scope.not_included(url));
            if let Some(fetch_status) =
                (result.outcome.fetch_status.status == Status::Indexed).then(left_out).flatten()
            {
                result.outcome.fetch_status = fetch_status;
            }
            result.entries.extend(session_parameter.map(|name| FrontierEntry {
                url: format!("{}?{name}=*", scope.root),
                refusal: Some(traps::session_id(&name)),
                ..FrontierEntry::default()
            }));
        }
        match outlinks {
            Outlinks::Nowhere => {}
            Outlinks::Target(url) => {
                let Task { entry, discovery_path, .. } = &result.task;
                result.entries.extend(self.candidates.redirect(entry, discovery_path, &url));
                result.boosts.extend(self.candidates.redirect_boost(entry, url));
            }
            Outlinks::Page(page) => self.follow_links(&mut result, &page.metadata, Some(&page)),
            Outlinks::Known(metadata) => self.follow_links(&mut result, &metadata, None),
            Outlinks::List(list) => self.follow_entries(&mut result, list),
        }
        result
    }

    fn follow_links(&self, result: &mut TaskResult, metadata: &PageMetadata, page: Option<&Page>) {
        let text = page.map(|page| page.body.text.as_str());
        let (entry, links) = (&result.task.entry, &metadata.links);
        let history = result.task.discovery_path.history.clone();
        let traps = match result.outcome.validators_mut() {
            Some(validators) => {
                TrapDetector::new(&entry.url, history, validators, text, links, &self.variants)
            }
            None => TrapDetector::unknown(&entry.url),
        };
        let page_scores = (self.candidates.focus_policy.as_ref().zip(page))
            .map(|(focus_policy, page)| focus_policy.scorer.score_page(&entry.url, page));
        result.is_relevant = page_scores.as_ref().map(|page_scores| page_scores.is_relevant);
        let (focus_score, page_scores) =
            (result.task.discovery_path.focus_score, page_scores.unwrap_or_default());
        let origin = SourcePage { entry, traps, focus_score, page_scores };
        result.entries.append(&mut self.candidates.links(&origin, links));
        result.boosts = self.candidates.boosts(&origin, links);
        if let Some(canonical) = &metadata.canonical {
            result.entries.extend(self.candidates.canonical(&origin, canonical));
            let (named, own) =
                (Parts::of(canonical).authority(), Parts::of(&entry.url).authority());
            result.warning = (named != own).then(|| {
                format!("pages name a canonical URL on another host, {named}; they are indexed where they were found")
            });
        }
        // Other pages name a feed for each tag and each post's comments, which list nothing new.
        if result.task.is_start && !self.candidates.limits_depth() {
            let first_listing =
                links.items.iter().map(|link| link.target as usize + 1).max().unwrap_or(0);
            let is_own = |url: &&String| Parts::of(url).origin == Parts::of(&entry.url).origin;
            let listings = links.targets.iter().skip(first_listing).filter(is_own);
            result.entries.extend(listings.map(|url| listing(url.clone(), UrlKind::Listing(0))));
        }
    }

    fn follow_entries(&self, result: &mut TaskResult, mut list: Sitemap) {
        let task = &result.task;
        if self.candidates.limits_depth()
            && !task.is_start
            && task.discovery_path.kind == UrlKind::Page
        {
            return;
        }
        let nesting =
            if let UrlKind::Listing(nesting) = task.discovery_path.kind { nesting } else { 0 };
        if nesting >= limits::SITEMAP_NESTING && !list.sitemaps.is_empty() {
            list.sitemaps.clear();
            list.damage = Some(format!("sitemap indexes are nested more than {nesting} deep"));
        }
        result.warning = list.damage.as_ref().map(|damage| {
            format!("only part of the sitemap {} was read: {damage}", task.entry.url)
        });
        result.incomplete_reason.clone_from(&result.warning);
        result.entries.append(&mut self.candidates.entries(&task.entry, nesting, &list));
    }
}

impl Task {
    fn content_only(&self, parsed: ParsedPage) -> Result<ParsedPage, FetchStatus> {
        let url = self.entry.url.as_str();
        let redirected_from =
            self.entry.referrer.as_deref().filter(|_| self.discovery_path.redirects > 0);
        let asked = redirected_from.or(self.is_start.then_some(url));
        content_only(url, self.known.as_ref(), asked, parsed)
    }
}

/// The result for a URL that gave no page. If it failed, the links of its last good copy are still
/// followed.
fn without_content(
    task: &Task,
    mut fetch_status: FetchStatus,
) -> Result<ParsedResponse, StoreError> {
    if fetch_status.status == Status::Redirect && task.discovery_path.redirects >= limits::REDIRECTS
    {
        fetch_status = too_many_redirects();
    }
    let outlinks = if fetch_status.status == Status::Redirect {
        Outlinks::Target(fetch_status.detail.clone())
    } else if fetch_status.status.class() == StatusClass::Failed {
        known(task)?
    } else {
        Outlinks::Nowhere
    };
    Ok(ParsedResponse::new(fetch_status, outlinks))
}

/// The outlinks that the URL had in the last crawl.
fn known(task: &Task) -> Result<Outlinks, StoreError> {
    Ok(match (&task.copy, &task.known) {
        (Some(KnownCopy::Whole(packed)), _) => Outlinks::Page(Box::new(packed.unpack()?)),
        (Some(KnownCopy::PageMetadata(packed)), _) => {
            Outlinks::Known(Box::new(PageMetadata::unpack(packed)?))
        }
        (_, Some(known)) if known.fetch_status.status == Status::Redirect => {
            Outlinks::Target(known.fetch_status.detail.clone())
        }
        _ => Outlinks::Nowhere,
    })
}
