//! Claims URLs from the frontier, and records the result of each.

use std::collections::VecDeque;

use foldhash::HashMap;
use trawline_model::{
    Claim, ContentStore, CrawlRecord, DepthChange, FetchStatus, Frontier, FrontierEntry,
    PageMetadata, PageScores, Status, StatusClass, StoreError,
};

use super::response_parser::TaskResult;
use super::task::{KnownCopy, Task};
use crate::error::CrawlError;
use crate::frontier::candidates::{CandidateFilter, SourcePage};
use crate::frontier::discovery_path::{DiscoveryPath, UrlKind};
use crate::frontier::focus::FocusScore;
use crate::frontier::recorder::CrawlRecorder;
use crate::frontier::traps::TrapDetector;
use crate::limits;
use crate::parse::by_product;
use crate::uri::Parts;

pub(crate) struct Disposition<'a, 'b, F: ?Sized> {
    pub recorder: &'a mut CrawlRecorder<'b, F>,
    candidates: &'a CandidateFilter,
    /// The least depth of each claimed URL, which can fall while the URL is being read.
    claimed: HashMap<String, u32>,
}

impl<'a, 'b, F: Frontier + ContentStore + ?Sized> Disposition<'a, 'b, F> {
    pub fn new(recorder: &'a mut CrawlRecorder<'b, F>, candidates: &'a CandidateFilter) -> Self {
        Self { recorder, candidates, claimed: HashMap::default() }
    }

    /// Claims up to `limit` URLs, and none only if the queue is empty.
    pub fn claim(&mut self, limit: usize) -> Result<Vec<Task>, StoreError> {
        let mut tasks = Vec::new();
        loop {
            let claims = self.recorder.frontier.claim(limit)?;
            let is_empty = claims.is_empty();
            for claim in claims {
                tasks.extend(self.task(claim)?);
            }
            if is_empty || !tasks.is_empty() {
                return Ok(tasks);
            }
        }
    }

    /// The task for a claim, unless a focused crawl has given up on it.
    fn task(
        &mut self,
        Claim { frontier_entry: entry, mut known }: Claim,
    ) -> Result<Option<Task>, StoreError> {
        let (discovery_path, focus_policy) =
            (DiscoveryPath::of(&entry), self.candidates.focus_policy.as_ref());
        if let Some(fetch_status) = focus_policy.and_then(|focus_policy| {
            focus_policy.prune(&self.recorder.notes, discovery_path.focus_score)
        }) {
            return self.recorder.settle(&entry.url, fetch_status.into()).map(|()| None);
        }
        let frontier = &mut *self.recorder.frontier;
        let copy = match known.as_ref().and_then(|known| known.capture.as_ref()) {
            Some(copy) if focus_policy.is_some() => {
                Some(KnownCopy::Whole(frontier.content(copy.content)?))
            }
            Some(copy) => Some(KnownCopy::PageMetadata(frontier.metadata(copy.content)?)),
            None => None,
        };
        if self.recorder.notes.ignores_validators
            && let Some(copy) = known.as_mut().and_then(|known| known.capture.as_mut())
        {
            (copy.validators.etag, copy.validators.last_modified) = (None, None);
        }
        self.claimed.insert(entry.url.clone(), entry.depth);
        Ok(Some(Task {
            entry,
            discovery_path,
            known,
            copy,
            is_start: self.candidates.scope().is_none(),
        }))
    }

    pub fn record(&mut self, result: TaskResult) -> Result<(), CrawlError> {
        let TaskResult {
            task,
            mut outcome,
            mut entries,
            boosts,
            is_relevant,
            warning,
            incomplete_reason,
        } = result;
        let url = &task.entry.url;
        let least_depth = self.claimed.remove(url).unwrap_or(task.entry.depth);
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
            self.recorder.warn(warning);
        }
        if let Some(reason) = incomplete_reason {
            self.recorder.mark_incomplete(reason);
        }
        if matches!(outcome.fetch_status.status, Status::Indexed | Status::Listing) {
            entries = self.without_markdown_twins(url, entries)?;
        }
        if task.discovery_path.kind == UrlKind::Page
            || outcome.fetch_status.status == Status::Listing
        {
            self.recorder.settle(url, outcome)?;
        } else {
            self.record_missing_listing(&task, &outcome.fetch_status)?;
        }
        if least_depth < task.entry.depth {
            entries.extend(self.lower_depth(url, least_depth)?);
        }
        self.offer(entries)?;
        for boost in boosts {
            self.recorder.frontier.raise_priority(
                &boost.url,
                boost.gain,
                boost.discovery_path.as_deref(),
            )?;
        }
        if let (Some(focus_policy), Some(is_relevant)) =
            (&self.candidates.focus_policy, is_relevant)
        {
            focus_policy.note(&mut self.recorder.notes, is_relevant);
        }
        Ok(())
    }

    /// Offers entries, and passes on any shorter path that they open to pages already read.
    pub fn offer(&mut self, entries: Vec<FrontierEntry>) -> Result<(), StoreError> {
        let mut entries = VecDeque::from(entries);
        while let Some(entry) = entries.pop_front() {
            // A sitemap can be removed from the frontier again, so the URL-seen cache is not used
            // for sitemaps.
            let is_listing = DiscoveryPath::of(&entry).kind != UrlKind::Page;
            if !(is_listing || self.candidates.is_new(&entry)) || self.recorder.offer(&entry)? {
                continue;
            }
            if self.candidates.limits_depth() && entry.refusal.is_none() {
                match self.claimed.get_mut(&entry.url) {
                    Some(depth) => *depth = entry.depth.min(*depth),
                    None => entries.extend(self.lower_depth(&entry.url, entry.depth)?),
                }
            }
        }
        Ok(())
    }

    /// Lowers a URL's depth. If it has been read, returns its frontier entries again from there.
    fn lower_depth(&mut self, url: &str, depth: u32) -> Result<Vec<FrontierEntry>, StoreError> {
        self.recorder.frontier.lower_depth(url, depth)?;
        Ok(self.outlinks_at_new_depths()?.unwrap_or_default())
    }

    /// The outlinks, at their new depth, of the crawled URLs to which a shorter path has been
    /// found. `None` if there are no such URLs.
    pub fn outlinks_at_new_depths(&mut self) -> Result<Option<Vec<FrontierEntry>>, StoreError> {
        let mut entries = None::<Vec<_>>;
        for DepthChange { url, depth, record } in self.recorder.frontier.claim_depth_changes() {
            entries.get_or_insert_default().extend(self.outlinks(&url, depth, &record)?);
            self.recorder.frontier.settle(&url, &record)?;
        }
        Ok(entries)
    }

    fn outlinks(
        &mut self,
        url: &str,
        depth: u32,
        found: &CrawlRecord,
    ) -> Result<Vec<FrontierEntry>, StoreError> {
        let from = FrontierEntry { url: url.to_owned(), depth, ..FrontierEntry::default() };
        Ok(match found {
            CrawlRecord { capture: Some(copy), .. } => {
                let metadata =
                    PageMetadata::unpack(&self.recorder.frontier.metadata(copy.content)?)?;
                let (traps, focus_score) = (TrapDetector::unknown(url), FocusScore::default());
                let origin = SourcePage {
                    entry: &from,
                    traps,
                    focus_score,
                    page_scores: PageScores::default(),
                };
                let mut entries = self.candidates.links(&origin, &metadata.links);
                entries.extend(
                    metadata.canonical.and_then(|url| self.candidates.canonical(&origin, &url)),
                );
                entries
            }
            CrawlRecord { fetch_status, .. } if fetch_status.status == Status::Redirect => {
                Vec::from_iter(self.candidates.redirect(
                    &from,
                    &DiscoveryPath::default(),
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
            match self
                .recorder
                .frontier
                .url_state(&at)?
                .and_then(|url_state| url_state.fetch_status)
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
        // On a recrawl, an error status of the start page is recorded like any other, and the loss
        // guard decides.
        let is_fatal = matches!(
            fetch_status.status,
            Robots | PrivateAddress | Unreachable | Timeout | RedirectLoop | Unsupported
        ) || (task.known.is_none()
            && matches!(fetch_status.status.class(), StatusClass::Failed | StatusClass::Gone));
        if is_fatal {
            return Err(CrawlError::Start {
                url: task.entry.url.clone(),
                fetch_status: fetch_status.clone(),
            });
        }
        if let Some(scope) = self.candidates.scope() {
            self.recorder.notes.root.clone_from(&scope.root);
            self.recorder.notes.start.clone_from(&scope.start);
            self.recorder.notes.second_root.clone_from(&scope.second_root);
        }
        Ok(())
    }

    /// A sitemap that can't be read is no page, so it never counts as one that failed.
    fn record_missing_listing(
        &mut self,
        task: &Task,
        fetch_status: &FetchStatus,
    ) -> Result<(), StoreError> {
        let url = &task.entry.url;
        let (is_named, was_read) = (
            task.discovery_path.kind != UrlKind::WellKnown,
            task.known.as_ref().is_some_and(|known| known.fetch_status.status == Status::Listing),
        );
        let is_own = Parts::of(url).origin == Parts::of(&self.recorder.notes.root).origin;
        // Many servers answer 403 for a file that does not exist.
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
            self.recorder.mark_incomplete(&problem);
        }
        if !(is_named || hides_pages) {
            return self.recorder.forget(url);
        }
        self.recorder.warn(problem);
        self.recorder.settle(
            url,
            FetchStatus::new(Status::Listing, format!("not read: {}", fetch_status.detail)).into(),
        )
    }

    /// Leaves out the Markdown copies of pages: that of the page at `from`, or, if that is an
    /// llms.txt, those of all pages that the crawl has met.
    fn without_markdown_twins(
        &mut self,
        from: &str,
        entries: Vec<FrontierEntry>,
    ) -> Result<Vec<FrontierEntry>, StoreError> {
        let (is_list, mut kept) = (Parts::of(from).file == "llms.txt", Vec::new());
        'candidates: for entry in entries {
            for twin in by_product::twins_of(&entry.url) {
                if twin == from || (is_list && self.recorder.frontier.url_state(&twin)?.is_some()) {
                    continue 'candidates;
                }
            }
            kept.push(entry);
        }
        Ok(kept)
    }
}
