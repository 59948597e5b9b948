//! The store's side of reading one URL: claiming it, and recording its report.

use std::collections::VecDeque;

use foldhash::HashMap;
use trawline_model::{
    Appraisal, Claim, CrawlRecord, FetchStatus, FrontierEntry, PageMetadata, Status, StatusClass,
    StoreError,
};

use super::admission::{Admission, Origin};
use super::digest::Report;
use super::guide::Scent;
use super::trail::{Role, Trail};
use super::traps::Suspect;
use super::visit::{KnownCopy, Task};
use crate::address::Parts;
use crate::ledger::Ledger;
use crate::{CrawlError, limits};

/// How the detail begins of a sitemap that could not be read.
pub(super) const NOT_READ: &str = "not read";

pub(super) struct Recorder<'a, 'b> {
    pub ledger: &'a mut Ledger<'b>,
    admission: &'a Admission,
    /// The least depth of each claimed URL, which can fall while the URL is being read.
    claimed: HashMap<String, u32>,
}

impl<'a, 'b> Recorder<'a, 'b> {
    pub fn new(ledger: &'a mut Ledger<'b>, admission: &'a Admission) -> Self {
        Self { ledger, admission, claimed: HashMap::default() }
    }

    /// Claims up to `limit` URLs, and none only if the queue is empty.
    pub fn claim(&mut self, limit: usize) -> Result<Vec<Task>, StoreError> {
        let mut tasks = Vec::new();
        loop {
            let claims = self.ledger.frontier.claim(limit)?;
            let is_empty = claims.is_empty();
            for claim in claims {
                tasks.extend(self.task(claim)?);
            }
            if is_empty || !tasks.is_empty() {
                return Ok(tasks);
            }
        }
    }

    /// The task for a claim, unless a topic crawl has given up on it.
    fn task(&mut self, Claim { frontier_entry, known }: Claim) -> Result<Option<Task>, StoreError> {
        let (trail, guide) = (Trail::of(&frontier_entry), self.admission.guide.as_ref());
        if let Some(fetch_status) =
            guide.and_then(|guide| guide.give_up(&self.ledger.notes, trail.scent))
        {
            return self.ledger.settle(&frontier_entry.url, fetch_status.into()).map(|()| None);
        }
        let frontier = &mut *self.ledger.frontier;
        let copy = match known.as_ref().and_then(|known| known.capture.as_ref()) {
            Some(copy) if guide.is_some() => {
                Some(KnownCopy::Whole(frontier.content(copy.content)?))
            }
            Some(copy) => Some(KnownCopy::PageMetadata(frontier.metadata(copy.content)?)),
            None => None,
        };
        self.claimed.insert(frontier_entry.url.clone(), frontier_entry.depth);
        Ok(Some(Task {
            frontier_entry,
            trail,
            known,
            copy,
            is_start: self.admission.scope().is_none(),
        }))
    }

    pub fn record(&mut self, report: Report) -> Result<(), CrawlError> {
        let Report {
            task,
            mut outcome,
            mut frontier_entries,
            boosts,
            is_relevant,
            warning,
            shortfall,
        } = report;
        let url = &task.frontier_entry.url;
        let least_depth = self.claimed.remove(url).unwrap_or(task.frontier_entry.depth);
        if outcome.fetch_status.status == Status::Redirect
            && self.leads_back(url, &outcome.fetch_status.detail)?
        {
            let detail = format!("{} redirects back to it", outcome.fetch_status.detail);
            outcome.fetch_status = FetchStatus::new(Status::RedirectLoop, detail);
        }
        if task.is_start {
            self.record_start(&task, &outcome.fetch_status)?;
        }
        if let Some(warning) = warning {
            self.ledger.warn(warning);
        }
        if let Some(reason) = shortfall {
            self.ledger.mark_incomplete(reason);
        }
        if Parts::of(url).file == "llms.txt" {
            frontier_entries = self.without_markdown_twins(frontier_entries)?;
        }
        if task.trail.role == Role::Page || outcome.fetch_status.status == Status::Listing {
            self.ledger.settle(url, outcome)?;
        } else {
            self.record_missing_listing(&task, &outcome.fetch_status)?;
        }
        if least_depth < task.frontier_entry.depth {
            frontier_entries.extend(self.shorten(url, least_depth)?);
        }
        self.offer(frontier_entries)?;
        for boost in boosts {
            self.ledger.frontier.promote(&boost.url, boost.gain, boost.trail.as_deref())?;
        }
        if let (Some(guide), Some(is_relevant)) = (&self.admission.guide, is_relevant) {
            guide.note(&mut self.ledger.notes, is_relevant);
        }
        Ok(())
    }

    /// Offers leads, and passes on any shorter path that they open to pages already read.
    pub fn offer(&mut self, frontier_entries: Vec<FrontierEntry>) -> Result<(), StoreError> {
        let mut frontier_entries = VecDeque::from(frontier_entries);
        while let Some(frontier_entry) = frontier_entries.pop_front() {
            // A sitemap may be forgotten again, which the cache would not learn of.
            let is_listing = Trail::of(&frontier_entry).role != Role::Page;
            if !(is_listing || self.admission.is_news(&frontier_entry))
                || self.ledger.offer(&frontier_entry)?
            {
                continue;
            }
            if self.admission.limits_depth() && frontier_entry.refusal.is_none() {
                match self.claimed.get_mut(&frontier_entry.url) {
                    Some(depth) => *depth = frontier_entry.depth.min(*depth),
                    None => frontier_entries
                        .extend(self.shorten(&frontier_entry.url, frontier_entry.depth)?),
                }
            }
        }
        Ok(())
    }

    /// Lowers a URL's depth. If it has been read, returns its leads again from there.
    fn shorten(&mut self, url: &str, depth: u32) -> Result<Vec<FrontierEntry>, StoreError> {
        let found = self.ledger.frontier.shorten(url, depth)?;
        self.leads_again(url, depth, found.as_ref())
    }

    /// Passes on a shorter path that some worker has found to a URL that was read.
    pub fn settle_again(
        &mut self,
        frontier_entry: &FrontierEntry,
        found: &CrawlRecord,
    ) -> Result<(), StoreError> {
        let frontier_entries =
            self.leads_again(&frontier_entry.url, frontier_entry.depth, Some(found))?;
        self.ledger.frontier.settle(&frontier_entry.url, found)?;
        self.offer(frontier_entries)
    }

    fn leads_again(
        &mut self,
        url: &str,
        depth: u32,
        found: Option<&CrawlRecord>,
    ) -> Result<Vec<FrontierEntry>, StoreError> {
        let from = FrontierEntry { url: url.to_owned(), depth, ..FrontierEntry::default() };
        Ok(match found {
            Some(CrawlRecord { capture: Some(copy), .. }) => {
                let metadata = PageMetadata::unpack(&self.ledger.frontier.metadata(copy.content)?)?;
                let (suspect, scent) = (Suspect::unknown(url), Scent::default());
                let origin = Origin {
                    frontier_entry: &from,
                    suspect,
                    scent,
                    appraisal: Appraisal::default(),
                };
                let mut frontier_entries = self.admission.links(&origin, &metadata.links);
                frontier_entries.extend(
                    metadata.canonical.and_then(|url| self.admission.canonical(&origin, &url)),
                );
                frontier_entries
            }
            Some(CrawlRecord { fetch_status, .. }) if fetch_status.status == Status::Redirect => {
                Vec::from_iter(self.admission.redirect(
                    &from,
                    &Trail::default(),
                    &fetch_status.detail,
                ))
            }
            _ => Vec::new(),
        })
    }

    /// Whether the redirects recorded so far lead from `target` back to `url`.
    fn leads_back(&mut self, url: &str, target: &str) -> Result<bool, StoreError> {
        let mut at = target.to_owned();
        for _ in 0..limits::REDIRECTS {
            match self.ledger.frontier.url_state(&at)?.and_then(|url_state| url_state.fetch_status)
            {
                Some(fetch_status) if fetch_status.status == Status::Redirect => {
                    at = fetch_status.detail;
                }
                _ => break,
            }
        }
        Ok(at == url)
    }

    fn record_start(&mut self, task: &Task, fetch_status: &FetchStatus) -> Result<(), CrawlError> {
        use Status::{PrivateAddress, RedirectLoop, Robots, Timeout, Unreachable, Unsupported};
        // On a recrawl, the server's answer is a finding like any other, for publishing to weigh.
        let is_fatal = matches!(
            fetch_status.status,
            Robots | PrivateAddress | Unreachable | Timeout | RedirectLoop | Unsupported
        ) || (task.known.is_none()
            && matches!(fetch_status.status.class(), StatusClass::Failed | StatusClass::Gone));
        if is_fatal {
            return Err(CrawlError::Start {
                url: task.frontier_entry.url.clone(),
                fetch_status: fetch_status.clone(),
            });
        }
        if let Some(scope) = self.admission.scope() {
            self.ledger.notes.root.clone_from(&scope.root);
            self.ledger.notes.start.clone_from(&scope.start);
        }
        Ok(())
    }

    /// A sitemap that can't be read is no page, so it never counts as one that failed.
    fn record_missing_listing(
        &mut self,
        task: &Task,
        fetch_status: &FetchStatus,
    ) -> Result<(), StoreError> {
        let url = &task.frontier_entry.url;
        let (is_named, was_read) = (
            task.trail.role != Role::Guess,
            task.known.as_ref().is_some_and(|known| known.fetch_status.status == Status::Listing),
        );
        let is_own = Parts::of(url).origin == Parts::of(&self.ledger.notes.root).origin;
        // Many servers deny what they don't have.
        let may_exist = is_own
            && (is_named || !matches!(fetch_status.status, Status::Denied | Status::RedirectLoop));
        let hides_pages =
            fetch_status.status.class() == StatusClass::Failed && (was_read || may_exist);
        let problem = format!(
            "the sitemap {url} was not read: {} ({})",
            fetch_status.status.meaning(),
            fetch_status.detail
        );
        if hides_pages {
            self.ledger.mark_incomplete(&problem);
        }
        if !(is_named || hides_pages) {
            return self.ledger.forget(url);
        }
        self.ledger.warn(problem);
        self.ledger.settle(
            url,
            FetchStatus::new(Status::Listing, format!("{NOT_READ}: {}", fetch_status.detail))
                .into(),
        )
    }

    /// An llms.txt mostly names Markdown copies of pages that the crawl has met as HTML.
    fn without_markdown_twins(
        &mut self,
        frontier_entries: Vec<FrontierEntry>,
    ) -> Result<Vec<FrontierEntry>, StoreError> {
        let mut kept = Vec::new();
        'frontier_entries: for frontier_entry in frontier_entries {
            if let Some(stem) = frontier_entry.url.strip_suffix(".md") {
                let folder = stem.trim_end_matches(".html").trim_end_matches("index");
                for twin in [stem, folder, &format!("{stem}/"), &format!("{stem}.html")] {
                    if self.ledger.frontier.url_state(twin)?.is_some() {
                        continue 'frontier_entries;
                    }
                }
            }
            kept.push(frontier_entry);
        }
        Ok(kept)
    }
}
