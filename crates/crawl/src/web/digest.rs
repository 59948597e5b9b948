//! The processor's side of reading one URL: from a server's answer to an outcome and new leads.

use reqwest::header::CONTENT_LENGTH;
use trawline_model::{
    CrawlRecord, FetchStatus, FrontierEntry, Page, PageMetadata, Status, StatusClass, StoreError,
};

use super::admission::{Admission, Origin};
use super::guide::Boost;
use super::trail::Role;
use super::traps::{self, Suspect, Variants};
use super::visit::{KnownCopy, Task};
use super::{login, media};
use crate::address::Parts;
use crate::fetch::{self, Response};
use crate::limits;
use crate::reader::{Content, Outcome, Raw, Reader, Reading, RobotsTag};
use crate::render::Rendering;
use crate::sitemap::Sitemap;

/// How a request ended.
pub(super) enum Answer {
    Body(Response),
    NotModified,
    Rendered(Box<Rendering>),
    /// A redirect, a refusal or a failure.
    FetchStatus(FetchStatus),
}

/// All that reading a URL has brought.
pub(super) struct Report {
    pub task: Task,
    pub outcome: Outcome,
    pub frontier_entries: Vec<FrontierEntry>,
    pub boosts: Vec<Boost>,
    /// Whether it was relevant, if it was a page of a topic crawl.
    pub is_relevant: Option<bool>,
    pub warning: Option<String>,
    /// Why pages that it should have led to are missing.
    pub shortfall: Option<String>,
}

/// An outcome, and what it leads on to.
struct Digest {
    outcome: Outcome,
    onward: Onward,
    session_parameter: Option<String>,
}

enum Onward {
    Nowhere,
    Target(String),
    /// A page that has just been read, or all of its known copy.
    Page(Box<Page>),
    /// The outline of a page's known copy.
    Known(Box<PageMetadata>),
    List(Sitemap),
}

impl Digest {
    fn new(outcome: impl Into<Outcome>, onward: Onward) -> Self {
        Self { outcome: outcome.into(), onward, session_parameter: None }
    }
}

/// What the workers share.
pub(super) struct Digester {
    pub reader: Reader,
    pub admission: Admission,
    pub variants: Variants,
}

impl Digester {
    pub fn digest(&self, task: Task, answer: Answer) -> Result<Report, StoreError> {
        let warning = if let Answer::Rendered(it) = &answer { it.warning.clone() } else { None };
        let digest = match answer {
            Answer::Body(response) => self.read(&task, response)?,
            Answer::NotModified => match self.reader.reusable(task.known.as_ref()) {
                Some((fetch_status, copy)) => Digest::new(
                    Outcome { fetch_status, content: Content::Kept(copy) },
                    known(&task)?,
                ),
                None => without_content(
                    &task,
                    FetchStatus::new(Status::ServerError, "HTTP 304, unasked"),
                )?,
            },
            Answer::Rendered(rendering) => self.read_rendered(&task, &rendering)?,
            Answer::FetchStatus(fetch_status) => without_content(&task, fetch_status)?,
        };
        let report = self.report(task, digest);
        Ok(Report { warning: warning.or(report.warning), ..report })
    }

    pub fn is_login_page(&self, url: &str, mut response: Response) -> bool {
        let reading = response
            .take_body()
            .and_then(|bytes| self.reader.read(&media::raw(url, &response, &bytes)?));
        reading.is_ok_and(|reading| login::is_login_page(url, &reading))
    }

    fn read(&self, task: &Task, mut response: Response) -> Result<Digest, StoreError> {
        let url = &task.frontier_entry.url;
        let bytes = match response.take_body() {
            Ok(bytes) => bytes,
            Err(fetch_status) => return without_content(task, fetch_status),
        };
        if task.trail.role != Role::Page || media::is_listing(url, &response) {
            return match Sitemap::parse(bytes, url) {
                Ok(list) => Ok(Digest::new(FetchStatus::from(Status::Listing), Onward::List(list))),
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

    fn read_page(&self, task: &Task, raw: &Raw, response: &Response) -> Result<Digest, StoreError> {
        let hash = raw.hash();
        // A 304 need not say that an X-Robots-Tag is gone, so such pages are always fetched whole.
        let mut keeps_validators = raw.robots == RobotsTag::default();
        let mut digest = if let Some(outcome) = self.reader.unchanged(task.known.as_ref(), hash) {
            Digest::new(outcome, known(task)?)
        } else {
            let reading = match self.reader.read(raw).and_then(|reading| task.content_only(reading))
            {
                Ok(reading) => reading,
                Err(fetch_status) => return without_content(task, fetch_status),
            };
            // Were such a page ever skipped as unchanged, each recrawl would go further into its
            // trap. Under the inverted hash it is read each time, and still keeps its stored copy.
            let is_watched = traps::needs_text(raw.url, &reading.page.metadata.links);
            keeps_validators &= !is_watched;
            Digest {
                outcome: self.reader.store(
                    &reading,
                    if is_watched { !hash } else { hash },
                    task.known.as_ref(),
                )?,
                onward: Onward::Page(Box::new(reading.page)),
                session_parameter: reading.session_parameter,
            }
        };
        if let Some(validators) = digest.outcome.validators_mut().filter(|_| keeps_validators) {
            (validators.etag, validators.last_modified) = response.validators();
        }
        Ok(digest)
    }

    /// The copy gets no validators: what a shell shows changes while the shell stays the same.
    fn read_rendered(&self, task: &Task, rendering: &Rendering) -> Result<Digest, StoreError> {
        let (url, known) = (&task.frontier_entry.url, task.known.as_ref());
        match rendering.read(&self.reader, url, known).and_then(|it| task.content_only(it)) {
            Ok(reading) => Ok(Digest::new(
                self.reader.store(&reading, rendering.raw(url).hash(), known)?,
                Onward::Page(Box::new(reading.page)),
            )),
            Err(fetch_status) => without_content(task, fetch_status),
        }
    }

    fn report(&self, task: Task, Digest { outcome, onward, session_parameter }: Digest) -> Report {
        let mut report = Report {
            task,
            outcome,
            frontier_entries: Vec::new(),
            boosts: Vec::new(),
            is_relevant: None,
            warning: None,
            shortfall: None,
        };
        let url = &report.task.frontier_entry.url;
        if report.task.is_start && !matches!(onward, Onward::Target(_)) {
            let metadata = match &onward {
                Onward::Page(page) => Some(&page.metadata),
                Onward::Known(metadata) => Some(&**metadata),
                _ => None,
            };
            self.admission.choose_scope(url, metadata.map(|metadata| &metadata.links));
            report.frontier_entries = self.admission.start_pages(&self.admission.hits);
        }
        if let Some(scope) = self.admission.scope() {
            // The start page is read for its links even if a glob excludes it.
            let left_out = || scope.excluded(url).or_else(|| scope.not_included(url));
            if let Some(fetch_status) =
                (report.outcome.fetch_status.status == Status::Indexed).then(left_out).flatten()
            {
                report.outcome.fetch_status = fetch_status;
            }
            report.frontier_entries.extend(session_parameter.map(|name| FrontierEntry {
                url: format!("{}?{name}=*", scope.root),
                refusal: Some(traps::session_id(&name)),
                ..FrontierEntry::default()
            }));
        }
        match onward {
            Onward::Nowhere => {}
            Onward::Target(url) => {
                let Task { frontier_entry, trail, .. } = &report.task;
                report.frontier_entries.extend(self.admission.redirect(
                    frontier_entry,
                    trail,
                    &url,
                ));
                report.boosts.extend(self.admission.inheritance(frontier_entry, url));
            }
            Onward::Page(page) => self.follow_links(&mut report, &page.metadata, Some(&page)),
            Onward::Known(metadata) => self.follow_links(&mut report, &metadata, None),
            Onward::List(list) => self.follow_entries(&mut report, list),
        }
        report
    }

    fn follow_links(&self, report: &mut Report, metadata: &PageMetadata, page: Option<&Page>) {
        let text = page.map(|page| page.body.text.as_str());
        let (frontier_entry, links) = (&report.task.frontier_entry, &metadata.links);
        let history = report.task.trail.history.clone();
        let suspect = match report.outcome.validators_mut() {
            Some(validators) => {
                Suspect::new(&frontier_entry.url, history, validators, text, links, &self.variants)
            }
            None => Suspect::unknown(&frontier_entry.url),
        };
        let appraisal = (self.admission.guide.as_ref().zip(page))
            .map(|(guide, page)| guide.scorer.appraise(&frontier_entry.url, page));
        report.is_relevant = appraisal.as_ref().map(|appraisal| appraisal.is_relevant);
        let (scent, appraisal) = (report.task.trail.scent, appraisal.unwrap_or_default());
        let origin = Origin { frontier_entry, suspect, scent, appraisal };
        report.frontier_entries.append(&mut self.admission.links(&origin, links));
        report.boosts = self.admission.boosts(&origin, links);
        if let Some(canonical) = &metadata.canonical {
            report.frontier_entries.extend(self.admission.canonical(&origin, canonical));
            let (named, own) =
                (Parts::of(canonical).authority(), Parts::of(&frontier_entry.url).authority());
            report.warning = (named != own).then(|| {
                format!("pages name a canonical URL on another host, {named}; they are indexed where they were found")
            });
        }
        // Other pages name a feed for each tag and each post's comments, which list nothing new.
        if report.task.is_start && !self.admission.limits_depth() {
            let first_listing =
                links.items.iter().map(|link| link.target as usize + 1).max().unwrap_or(0);
            let is_own =
                |url: &&String| Parts::of(url).origin == Parts::of(&frontier_entry.url).origin;
            let listings = links.targets.iter().skip(first_listing).filter(is_own);
            report.frontier_entries.extend(
                listings.map(|url| super::admission::listing(url.clone(), Role::Listing(0))),
            );
        }
    }

    fn follow_entries(&self, report: &mut Report, mut list: Sitemap) {
        let task = &report.task;
        if self.admission.limits_depth() && !task.is_start && task.trail.role == Role::Page {
            return;
        }
        let nesting = if let Role::Listing(nesting) = task.trail.role { nesting } else { 0 };
        if nesting >= limits::SITEMAP_NESTING && !list.sitemaps.is_empty() {
            list.sitemaps.clear();
            list.damage = Some(format!("sitemap indexes are nested more than {nesting} deep"));
        }
        report.warning = list.damage.as_ref().map(|damage| {
            format!("only part of the sitemap {} was read: {damage}", task.frontier_entry.url)
        });
        report.shortfall.clone_from(&report.warning);
        report.frontier_entries.append(&mut self.admission.entries(
            &task.frontier_entry,
            nesting,
            &list,
        ));
    }
}

impl Task {
    fn content_only(&self, reading: Reading) -> Result<Reading, FetchStatus> {
        let url = self.frontier_entry.url.as_str();
        let redirected_from =
            self.frontier_entry.referrer.as_deref().filter(|_| self.trail.redirects > 0);
        let asked = redirected_from.or(self.is_start.then_some(url));
        content_only(url, self.known.as_ref(), asked, reading)
    }
}

/// Passes on the reading of `url`, unless the page stands in for what was asked for. `asked` is
/// the URL that redirected here, or the start URL, if no link led to this one.
pub(crate) fn content_only(
    url: &str,
    known: Option<&CrawlRecord>,
    asked: Option<&str>,
    reading: Reading,
) -> Result<Reading, FetchStatus> {
    let old_text = known.and_then(|known| Some(known.capture.as_ref()?.validators.text_hash));
    let is_unexpected = || {
        asked.is_some()
            || login::has_login_name(url)
            || old_text.is_some_and(|old| old != reading.text_hash)
    };
    if reading.fetch_status.status == Status::Redirect {
        Err(login::redirect_or_denial(url, reading.fetch_status.detail))
    } else if reading.has_login_form && is_unexpected() {
        Err(login::denied(url))
    } else if traps::is_soft_404(asked.unwrap_or(url), &reading.page) {
        Err(FetchStatus::new(Status::SoftNotFound, reading.page.metadata.title))
    } else {
        Ok(reading)
    }
}

/// The digest of a URL that gave no page. If it failed, what lay behind it is checked all the same.
fn without_content(task: &Task, mut fetch_status: FetchStatus) -> Result<Digest, StoreError> {
    if fetch_status.status == Status::Redirect && task.trail.redirects >= limits::REDIRECTS {
        fetch_status = fetch::too_many_redirects();
    }
    let onward = if fetch_status.status == Status::Redirect {
        Onward::Target(fetch_status.detail.clone())
    } else if fetch_status.status.class() == StatusClass::Failed {
        known(task)?
    } else {
        Onward::Nowhere
    };
    Ok(Digest::new(fetch_status, onward))
}

/// Where the URL led when it was last read.
fn known(task: &Task) -> Result<Onward, StoreError> {
    Ok(match (&task.copy, &task.known) {
        (Some(KnownCopy::Whole(packed)), _) => Onward::Page(Box::new(packed.unpack()?)),
        (Some(KnownCopy::PageMetadata(packed)), _) => {
            Onward::Known(Box::new(PageMetadata::unpack(packed)?))
        }
        (_, Some(known)) if known.fetch_status.status == Status::Redirect => {
            Onward::Target(known.fetch_status.detail.clone())
        }
        _ => Onward::Nowhere,
    })
}
