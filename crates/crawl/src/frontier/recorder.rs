//! The crawl recorder, which writes results to the frontier and keeps the counts.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use trawline_model::CrawlGaps;
use trawline_model::IncompleteReason;
use trawline_model::{
    Capture, ContentKey, ContentStore, CrawlCounts, CrawlNotes, CrawlRecord, CrawlWriter,
    FetchStatus, Frontier, FrontierEntry, Status, StoreError,
};

use crate::parse::page::{Content, Outcome};
use crate::progress::{Progress, RunOutcome};

/// The most work that a crash can cost.
const COMMIT_EVERY: Duration = Duration::from_secs(1);

/// Records a running crawl. With a [`CrawlWriter`] it commits about once a second, and with a lease
/// session the heartbeats commit.
pub(crate) struct CrawlRecorder<'a, F: ?Sized = dyn CrawlWriter + 'a> {
    pub frontier: &'a mut F,
    pub notes: CrawlNotes,
    /// Whether the caller has asked for a pause.
    pub is_pausing: bool,
    on_progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    max_pages: Option<u64>,
    counts: Progress<'static>,
    uncommitted_since: Option<Instant>,
}

impl<'a, F: Frontier + ContentStore + ?Sized> CrawlRecorder<'a, F> {
    pub fn counting_from(
        counts: &CrawlCounts,
        notes: CrawlNotes,
        frontier: &'a mut F,
        on_progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
        max_pages: Option<u64>,
    ) -> Self {
        let count = |wanted: fn(Status) -> bool| {
            counts
                .by_status
                .iter()
                .filter(|(status, _)| wanted(**status))
                .map(|(_, count)| count)
                .sum()
        };
        let counts = Progress {
            read: count(|status| matches!(status, Status::Indexed | Status::Duplicate)),
            queued: counts.queued,
            failed: count(Status::is_problem),
            problem: None,
        };
        let (is_pausing, uncommitted_since) = (false, None);
        Self { frontier, notes, is_pausing, on_progress, max_pages, counts, uncommitted_since }
    }

    /// How many more pages `--max-pages` allows.
    pub fn room(&self) -> usize {
        let room = self.max_pages.map_or(u64::MAX, |max| max.saturating_sub(self.counts.read));
        usize::try_from(room).unwrap_or(usize::MAX)
    }

    /// Returns whether the frontier entry joined the queue.
    pub fn offer(&mut self, entry: &FrontierEntry) -> Result<bool, StoreError> {
        let is_queued = self.frontier.offer(entry)?;
        self.counts.queued += u64::from(is_queued);
        Ok(is_queued)
    }

    /// Records a URL that is not going to be read.
    pub fn refuse(&mut self, url: String, fetch_status: FetchStatus) -> Result<(), StoreError> {
        self.offer(&FrontierEntry { url, refusal: Some(fetch_status), ..FrontierEntry::default() })
            .map(drop)
    }

    /// Records what became of a claimed URL.
    pub fn settle(&mut self, url: &str, outcome: Outcome) -> Result<(), StoreError> {
        let capture = match outcome.content {
            Content::None => None,
            Content::Kept(capture) => Some(capture),
            Content::New(page, validators) => {
                let content = self.frontier.put(&page, ContentKey::new(url, &validators))?;
                Some(Capture { content, validators })
            }
        };
        let record = CrawlRecord { fetch_status: outcome.fetch_status, capture };
        self.frontier.settle(url, &record)?;

        let failed = record.fetch_status.status.is_problem();
        self.counts.queued = self.counts.queued.saturating_sub(1);
        self.counts.read += u64::from(record.fetch_status.status == Status::Indexed);
        self.counts.failed += u64::from(failed);
        let progress =
            Progress { problem: failed.then_some((url, &record.fetch_status)), ..self.counts };
        self.is_pausing |= (self.on_progress)(progress).is_break();
        self.uncommitted_since.get_or_insert_with(Instant::now);
        Ok(())
    }

    /// Replaces the record of a URL that has one already.
    pub fn resettle(&mut self, url: &str, outcome: Outcome) -> Result<(), StoreError> {
        self.counts.read = self.counts.read.saturating_sub(self.is_indexed(url)?.into());
        self.counts.queued += 1;
        self.settle(url, outcome)
    }

    pub fn is_indexed(&mut self, url: &str) -> Result<bool, StoreError> {
        let fetch_status =
            self.frontier.url_state(url)?.and_then(|url_state| url_state.fetch_status);
        Ok(fetch_status.is_some_and(|fetch_status| fetch_status.status == Status::Indexed))
    }

    /// Drops a claimed URL from the record, so that no count includes it.
    pub fn forget(&mut self, url: &str) -> Result<(), StoreError> {
        self.counts.queued = self.counts.queued.saturating_sub(1);
        self.frontier.forget(url)
    }

    pub fn warn(&mut self, warning: String) {
        self.notes.warn(warning);
    }

    /// Notes that pages which still exist may not have been reached.
    pub fn mark_incomplete(&mut self, reason: impl Into<String>) {
        self.notes.incomplete.get_or_insert_with(|| reason.into());
    }

    pub fn mark_capped(&mut self) {
        self.notes.incomplete = Some(format!("it stopped at --max-pages {}", self.counts.read));
        self.notes.gaps.reason = IncompleteReason::PageLimit;
    }

    /// Whether any URL has been settled since this was last asked, for a caller that commits itself.
    pub fn take_settled(&mut self) -> bool {
        self.uncommitted_since.take().is_some()
    }
}

impl<'a> CrawlRecorder<'a> {
    pub fn open(
        frontier: &'a mut dyn CrawlWriter,
        on_progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
        max_pages: Option<u64>,
    ) -> Result<Self, StoreError> {
        let (counts, notes) = (frontier.counts()?, frontier.notes()?);
        Ok(Self::counting_from(&counts, notes, frontier, on_progress, max_pages))
    }

    /// Commits if the oldest uncommitted page has waited long enough. Call it only between pages:
    /// a page must not become durable without its links.
    pub fn commit_if_due(&mut self) -> Result<(), StoreError> {
        let is_due = self.uncommitted_since.is_some_and(|since| since.elapsed() >= COMMIT_EVERY);
        if is_due { self.commit() } else { Ok(()) }
    }

    /// Commits if any page waits for it.
    pub fn commit_if_needed(&mut self) -> Result<(), StoreError> {
        if self.uncommitted_since.is_some() { self.commit() } else { Ok(()) }
    }

    pub fn commit(&mut self) -> Result<(), StoreError> {
        self.uncommitted_since = None;
        self.frontier.set_notes(&self.notes)?;
        self.frontier.commit()
    }

    pub fn close(mut self, ending: RunOutcome) -> Result<(), StoreError> {
        // A URL that was refused as too deep can still be reached by a shorter path until the crawl
        // ends. Any that is left now makes the crawl incomplete.
        if ending == RunOutcome::Finished
            && self.notes.incomplete.is_none()
            && self.frontier.counts()?.by_status.contains_key(&Status::TooDeep)
        {
            self.mark_incomplete("some pages lie beyond --max-depth");
            self.notes.gaps.reason = IncompleteReason::DepthLimit;
        }
        if ending == RunOutcome::Finished && self.notes.incomplete.is_none() {
            self.notes.gaps = CrawlGaps::default();
        }
        self.commit()
    }
}
