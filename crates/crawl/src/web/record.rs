//! The store's side of reading one URL: claiming it, and recording its report.

use std::collections::VecDeque;

use foldhash::HashMap;
use trawline_model::{
    Appraisal, Claim, Finding, Lead, Outline, Status, StatusClass, StoreError, Verdict,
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
    fn task(&mut self, Claim { lead, known }: Claim) -> Result<Option<Task>, StoreError> {
        let (trail, guide) = (Trail::of(&lead), self.admission.guide.as_ref());
        if let Some(verdict) =
            guide.and_then(|guide| guide.give_up(&self.ledger.notes, trail.scent))
        {
            return self.ledger.settle(&lead.url, verdict.into()).map(|()| None);
        }
        let frontier = &mut *self.ledger.frontier;
        let copy = match known.as_ref().and_then(|known| known.capture.as_ref()) {
            Some(copy) if guide.is_some() => {
                Some(KnownCopy::Whole(frontier.content(copy.content)?))
            }
            Some(copy) => Some(KnownCopy::Outline(frontier.outline(copy.content)?)),
            None => None,
        };
        self.claimed.insert(lead.url.clone(), lead.depth);
        Ok(Some(Task { lead, trail, known, copy, is_start: self.admission.scope().is_none() }))
    }

    pub fn record(&mut self, report: Report) -> Result<(), CrawlError> {
        let Report { task, mut outcome, mut leads, boosts, is_relevant, warning, shortfall } =
            report;
        let url = &task.lead.url;
        let least_depth = self.claimed.remove(url).unwrap_or(task.lead.depth);
        if outcome.verdict.status == Status::Redirect
            && self.leads_back(url, &outcome.verdict.detail)?
        {
            let detail = format!("{} redirects back to it", outcome.verdict.detail);
            outcome.verdict = Verdict::new(Status::RedirectLoop, detail);
        }
        if task.is_start {
            self.record_start(&task, &outcome.verdict)?;
        }
        if let Some(warning) = warning {
            self.ledger.warn(warning);
        }
        if let Some(reason) = shortfall {
            self.ledger.mark_incomplete(reason);
        }
        if Parts::of(url).file == "llms.txt" {
            leads = self.without_markdown_twins(leads)?;
        }
        if task.trail.role == Role::Page || outcome.verdict.status == Status::Listing {
            self.ledger.settle(url, outcome)?;
        } else {
            self.record_missing_listing(&task, &outcome.verdict)?;
        }
        if least_depth < task.lead.depth {
            leads.extend(self.shorten(url, least_depth)?);
        }
        self.offer(leads)?;
        for boost in boosts {
            self.ledger.frontier.promote(&boost.url, boost.gain, boost.trail.as_deref())?;
        }
        if let (Some(guide), Some(is_relevant)) = (&self.admission.guide, is_relevant) {
            guide.note(&mut self.ledger.notes, is_relevant);
        }
        Ok(())
    }

    /// Offers leads, and passes on any shorter path that they open to pages already read.
    pub fn offer(&mut self, leads: Vec<Lead>) -> Result<(), StoreError> {
        let mut leads = VecDeque::from(leads);
        while let Some(lead) = leads.pop_front() {
            // A sitemap may be forgotten again, which the cache would not learn of.
            let is_listing = Trail::of(&lead).role != Role::Page;
            if !(is_listing || self.admission.is_news(&lead)) || self.ledger.offer(&lead)? {
                continue;
            }
            if self.admission.limits_depth() && lead.refusal.is_none() {
                match self.claimed.get_mut(&lead.url) {
                    Some(depth) => *depth = lead.depth.min(*depth),
                    None => leads.extend(self.shorten(&lead.url, lead.depth)?),
                }
            }
        }
        Ok(())
    }

    /// Lowers a URL's depth. If it has been read, returns its leads again from there.
    fn shorten(&mut self, url: &str, depth: u32) -> Result<Vec<Lead>, StoreError> {
        let found = self.ledger.frontier.shorten(url, depth)?;
        self.leads_again(url, depth, found.as_ref())
    }

    /// Passes on a shorter path that some worker has found to a URL that was read.
    pub fn settle_again(&mut self, lead: &Lead, found: &Finding) -> Result<(), StoreError> {
        let leads = self.leads_again(&lead.url, lead.depth, Some(found))?;
        self.ledger.frontier.settle(&lead.url, found)?;
        self.offer(leads)
    }

    fn leads_again(
        &mut self,
        url: &str,
        depth: u32,
        found: Option<&Finding>,
    ) -> Result<Vec<Lead>, StoreError> {
        let from = Lead { url: url.to_owned(), depth, ..Lead::default() };
        Ok(match found {
            Some(Finding { capture: Some(copy), .. }) => {
                let outline = Outline::unpack(&self.ledger.frontier.outline(copy.content)?)?;
                let (suspect, scent) = (Suspect::unknown(url), Scent::default());
                let origin =
                    Origin { lead: &from, suspect, scent, appraisal: Appraisal::default() };
                let mut leads = self.admission.links(&origin, &outline.links);
                leads.extend(
                    outline.canonical.and_then(|url| self.admission.canonical(&origin, &url)),
                );
                leads
            }
            Some(Finding { verdict, .. }) if verdict.status == Status::Redirect => {
                Vec::from_iter(self.admission.redirect(&from, &Trail::default(), &verdict.detail))
            }
            _ => Vec::new(),
        })
    }

    /// Whether the redirects recorded so far lead from `target` back to `url`.
    fn leads_back(&mut self, url: &str, target: &str) -> Result<bool, StoreError> {
        let mut at = target.to_owned();
        for _ in 0..limits::REDIRECTS {
            match self.ledger.frontier.sighting(&at)?.and_then(|sighting| sighting.verdict) {
                Some(verdict) if verdict.status == Status::Redirect => at = verdict.detail,
                _ => break,
            }
        }
        Ok(at == url)
    }

    fn record_start(&mut self, task: &Task, verdict: &Verdict) -> Result<(), CrawlError> {
        use Status::{PrivateAddress, RedirectLoop, Robots, Timeout, Unreachable, Unsupported};
        // On a recrawl, the server's answer is a finding like any other, for publishing to weigh.
        let is_fatal = matches!(
            verdict.status,
            Robots | PrivateAddress | Unreachable | Timeout | RedirectLoop | Unsupported
        ) || (task.known.is_none()
            && matches!(verdict.status.class(), StatusClass::Failed | StatusClass::Gone));
        if is_fatal {
            return Err(CrawlError::Start { url: task.lead.url.clone(), verdict: verdict.clone() });
        }
        if let Some(scope) = self.admission.scope() {
            self.ledger.notes.root.clone_from(&scope.root);
            self.ledger.notes.start.clone_from(&scope.start);
        }
        Ok(())
    }

    /// A sitemap that can't be read is no page, so it never counts as one that failed.
    fn record_missing_listing(&mut self, task: &Task, verdict: &Verdict) -> Result<(), StoreError> {
        let url = &task.lead.url;
        let (is_named, was_read) = (
            task.trail.role != Role::Guess,
            task.known.as_ref().is_some_and(|known| known.verdict.status == Status::Listing),
        );
        let is_own = Parts::of(url).origin == Parts::of(&self.ledger.notes.root).origin;
        // Many servers deny what they don't have.
        let may_exist = is_own
            && (is_named || !matches!(verdict.status, Status::Denied | Status::RedirectLoop));
        let hides_pages = verdict.status.class() == StatusClass::Failed && (was_read || may_exist);
        let problem = format!(
            "the sitemap {url} was not read: {} ({})",
            verdict.status.meaning(),
            verdict.detail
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
            Verdict::new(Status::Listing, format!("{NOT_READ}: {}", verdict.detail)).into(),
        )
    }

    /// An llms.txt mostly names Markdown copies of pages that the crawl has met as HTML.
    fn without_markdown_twins(&mut self, leads: Vec<Lead>) -> Result<Vec<Lead>, StoreError> {
        let mut kept = Vec::new();
        'leads: for lead in leads {
            if let Some(stem) = lead.url.strip_suffix(".md") {
                let folder = stem.trim_end_matches(".html").trim_end_matches("index");
                for twin in [stem, folder, &format!("{stem}/"), &format!("{stem}.html")] {
                    if self.ledger.frontier.sighting(twin)?.is_some() {
                        continue 'leads;
                    }
                }
            }
            kept.push(lead);
        }
        Ok(kept)
    }
}
