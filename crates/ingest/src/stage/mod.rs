//! Staging: beginning or resuming the crawl of a site, whose writes no reader sees until it is
//! published.

mod edit_scan;
mod focus;
mod registry;
pub(crate) mod unfinished;

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::Instant;

use trawline_corpus::SiteEntries;
use trawline_crawl::{Crawl, CrawlResources, Focus, Progress, RunOutcome};
use trawline_model::{CrawlId, CrawlNotes, KeyValueStore, Site, SiteSpec, Status, StoreWriter};
use trawline_topic::Topic;

use edit_scan::Amendment;
pub use focus::topic_of;
use registry::ResolvedSite;
pub use registry::SiteRegistry;
pub use unfinished::{UnfinishedCrawl, UnfinishedState};

use crate::commit::{CrawlExtent, ReconciledSite};
use crate::reconcile::{Reconciliation, ShownLoss, reconcile};
use crate::{CrawlEvent, CrawlRequest, CrawlSummary, IngestError, ReadPath, Unread};

/// One run of a staged crawl.
pub struct StagedCrawl {
    /// Its id in the store.
    pub id: CrawlId,
    /// The request, with all the credentials that the crawl uses.
    pub request: CrawlRequest,
    /// What it crawls, and how.
    pub spec: SiteSpec,
    /// What steers it, if it has a topic.
    pub focus: Option<Focus>,
    /// The site as an earlier crawl published it.
    pub(crate) previous: Option<Site>,
    /// Whether the store had the site before this run.
    is_known: bool,
    /// The loss that the request accepts, if one was held back.
    shown_loss: Option<ShownLoss>,
    topic: Option<Topic>,
    resources: CrawlResources,
    began: Instant,
    /// Set if it has read no more than the pages that were edited.
    amendment: OnceLock<Amendment>,
}

impl StagedCrawl {
    /// Begins the crawl of a resolved request, or resumes the one that was left unfinished.
    pub(crate) fn begin(
        read_path: &dyn ReadPath,
        writer: &mut dyn StoreWriter,
        registry: &mut SiteRegistry,
        request: &CrawlRequest,
        ResolvedSite { spec, credentials }: ResolvedSite,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<Self, IngestError> {
        let (began, topic) = (Instant::now(), topic_of(&spec.options)?);
        let focus = topic.as_ref().map(|topic| focus::focus(read_path, writer, &spec, topic));
        let focus = focus.transpose()?;

        let (backend, published) = (read_path.backend(), registry.published(&spec.name).cloned());
        let is_known = registry.spec(&spec.name).is_some();
        let is_first = published.as_ref().is_none_or(|site| site.notes.is_partial);
        // Files may have changed since a run stopped, and reading them again is quick.
        // An archive must hold the pages that the earlier run fetched too.
        let may_resume =
            request.resume.unwrap_or(is_first) && spec.is_web() && request.warc.is_none();
        let resumed = registry.resumable(&spec).filter(|_| may_resume);
        observe(CrawlEvent::Started { site: &spec.name, resumed: resumed.is_some() });
        backend.cancel_crawl(&spec.name)?;
        let id = resumed.map_or_else(|| stage_new(writer, &spec, published.as_ref()), Ok)?;
        tracing::debug!(site = ?spec.name, crawl = id.0, resumed = resumed.is_some(), "staged");
        registry.set_staged(id, &spec);
        let previous = published.filter(|site| site.crawl != id);
        if resumed.is_some() {
            trawline_crawl::requeue_doubtful(writer, id, previous.as_ref())?;
        }

        let key_values = backend.store()?.key_values();
        let shown_loss = (previous.as_ref().filter(|_| request.accept_loss))
            .and_then(|site| unfinished::shown_loss(key_values, &spec.name, site.crawl));
        let is_shown = |id| shown_loss.as_ref().is_some_and(|shown| shown.id == id);
        let accept_loss = request.accept_loss && request.loss_id.is_none_or(is_shown);
        let resources = CrawlResources::new(request.browser.clone(), request.warc.clone());
        let request = CrawlRequest { credentials, accept_loss, ..request.clone() };
        Ok(Self {
            id,
            request,
            spec,
            focus,
            previous,
            is_known,
            shown_loss,
            topic,
            resources,
            began,
            amendment: OnceLock::new(),
        })
    }

    /// The crawler's view of it.
    #[must_use]
    pub fn crawler(&self) -> Crawl<'_> {
        Crawl {
            spec: &self.spec,
            credentials: &self.request.credentials,
            focus: self.focus.as_ref(),
            resources: &self.resources,
            stop: &self.request.stop,
        }
    }

    /// Whether it is a site's first web crawl, which publishes while it runs.
    pub(crate) fn publishes_early(&self) -> bool {
        self.previous.is_none() && self.spec.is_web()
    }

    /// Reads the source in this process, until it is finished or `should_pause` says so.
    pub(crate) fn fetch(
        &self,
        writer: &mut dyn StoreWriter,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
        should_pause: &mut dyn FnMut(Progress<'_>) -> bool,
    ) -> Result<RunOutcome, IngestError> {
        if let Some(amendment) = self.stage_edits(writer, observe)? {
            self.amendment.get_or_init(|| amendment);
            return Ok(RunOutcome::Finished);
        }
        let mut spec = self.spec.clone();
        // A pipe is stored as standard input is, so only the request has its path.
        if spec.source == "-" {
            spec.source.clone_from(&self.request.source);
        }
        let crawler = Crawl { spec: &spec, ..self.crawler() };
        let ending = crawler.run(&mut *writer.open_crawl(self.id)?, &mut |progress| {
            observe(CrawlEvent::Progress(progress));
            if let Some((url, fetch_status)) = progress.problem {
                observe(CrawlEvent::Failed(&Unread::at(url, fetch_status)));
            }
            if should_pause(progress) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if ending == RunOutcome::Stopped { Err(IngestError::Stopped) } else { Ok(ending) }
    }

    /// The pages that the unfinished crawl has read, if it has read any.
    pub(crate) fn reconcile_so_far(
        &self,
        writer: &mut dyn StoreWriter,
    ) -> Result<Option<ReconciledSite>, IngestError> {
        let (site, reconciled) = self.reconcile(writer)?;
        Ok((site.pages > 0).then(|| self.to_publish(site, reconciled, CrawlExtent::SoFar)))
    }

    /// The finished crawl, if it is fit to be published.
    pub(crate) fn reconcile_finished(
        &self,
        writer: &mut dyn StoreWriter,
    ) -> Result<(ReconciledSite, CrawlSummary), IngestError> {
        if let Some((site, amendment)) = self.previous.clone().zip(self.amendment.get()) {
            return Ok(self.amend(site, amendment.clone()));
        } else if self.spec.is_web() {
            self.crawler().finish(&mut *writer.open_crawl(self.id)?)?;
        }
        let (mut site, reconciled) = self.reconcile(writer)?;
        let mut summary = CrawlSummary::new(&site, &reconciled, &writer.counts(self.id)?);
        if let Some(loss) = &reconciled.loss {
            let exceeds_shown = self.shown_loss.as_ref().is_some_and(|shown| loss.exceeds(shown));
            if !self.request.accept_loss || exceeds_shown {
                let failure = summary.commonest_failure().map(|it| it.status);
                let loss =
                    crate::Loss { failure, ..loss.clone() }.describe(writer, &self.spec.name)?;
                return Err(IngestError::Loss(loss));
            }
        }
        let is_accepted_loss = reconciled.loss.is_some();
        if reconciled.read == 0 && !is_accepted_loss {
            let why = summary.why_no_pages();
            return Err(IngestError::NoPages { origin: site.spec.source, why });
        }
        summary.mostly_failed &= !self.request.accept_loss;
        let left_out = summary.reasons.iter().map(|it| (it.status, it.count, it.examples.clone()));
        site.notes.left_out = Some(left_out.collect());
        Ok((self.to_publish(site, reconciled, CrawlExtent::Whole), summary))
    }

    /// The published `site`, with the pages that this crawl has read anew.
    fn amend(
        &self,
        mut site: Site,
        Amendment { entries, edits }: Amendment,
    ) -> (ReconciledSite, CrawlSummary) {
        site.crawled_at = jiff::Timestamp::now().as_second();
        site.notes.started_at =
            Some(site.crawled_at - self.began.elapsed().as_secs().cast_signed());
        site.notes.reread_by = Some(self.id.0);
        if !edits.is_empty() {
            site.notes.amended_by = Some(self.id.0);
        }
        let mut summary = CrawlSummary::of_amendment(&site, edits.len() as u64);
        summary.mostly_failed &= !self.request.accept_loss;
        let (site, extent) = (SiteEntries { site, entries }, CrawlExtent::Amendment);
        (ReconciledSite { site, extent, edits: Some(edits) }, summary)
    }

    /// Whether it changes its site in place, and so leaves no crawl of its own once it is published.
    pub(crate) fn is_amendment(&self) -> bool {
        self.amendment.get().is_some()
    }

    /// Completes the summary of the crawl, which has been published.
    pub(crate) fn complete(
        &self,
        writer: &dyn StoreWriter,
        key_values: &dyn KeyValueStore,
        mut summary: CrawlSummary,
    ) -> Result<CrawlSummary, IngestError> {
        unfinished::delete(key_values, &self.spec.name);
        if let Some(topic) = &self.topic {
            focus::report(writer, topic, self.request.explain, &mut summary)?;
        }
        Ok(CrawlSummary { seconds: self.began.elapsed().as_secs_f64(), ..summary })
    }

    /// Records that the crawl ended in `error`, and discards it unless another run can resume it.
    pub(crate) fn abandon(
        &self,
        writer: &mut dyn StoreWriter,
        key_values: &dyn KeyValueStore,
        error: &IngestError,
    ) {
        let has_pages = writer
            .counts(self.id)
            .is_ok_and(|counts| counts.by_status.contains_key(&Status::Indexed));
        let is_finished = matches!(error, IngestError::Loss(_) | IngestError::NoPages { .. });
        let is_resumable = !is_finished && has_pages && self.spec.is_web();
        // A mistyped source on the command line is to leave nothing behind.
        if is_resumable || self.is_known || self.request.keep_if_failed {
            unfinished::save(key_values, self.id, &self.spec, error);
        }
        if !is_resumable {
            // The error that ended the crawl is the one to report. The next crawl tidies up.
            let _ = writer.discard(self.id);
        }
    }

    fn reconcile(
        &self,
        writer: &mut dyn StoreWriter,
    ) -> Result<(Site, Reconciliation), IngestError> {
        let notes = writer.open_crawl(self.id)?.notes()?;
        let (previous, accept_loss) = (self.previous.as_ref(), self.request.accept_loss);
        let (spec, topic) = (&self.spec, self.topic.as_ref());
        let reconciled = reconcile(writer, self.id, spec, previous, &notes, accept_loss, topic)?;
        let Reconciliation { pages, read, kept, removed, .. } = reconciled;
        tracing::debug!(site = ?self.spec.name, pages, read, kept, removed, "reconciled");
        let boilerplate = self.previous.as_ref().map(|site| site.boilerplate.clone());
        let site = Site {
            crawl: self.id,
            spec: self.spec.clone(),
            notes: CrawlNotes {
                kept_pages: reconciled.kept,
                oldest_copy_at: reconciled.oldest_copy_at,
                boilerplate_headroom: previous.map_or(0, |site| site.notes.boilerplate_headroom),
                ..notes
            },
            boilerplate: boilerplate.unwrap_or_default(),
            pages: reconciled.pages,
            crawled_at: jiff::Timestamp::now().as_second(),
        };
        Ok((site, reconciled))
    }

    fn to_publish(
        &self,
        mut site: Site,
        reconciled: Reconciliation,
        extent: CrawlExtent,
    ) -> ReconciledSite {
        site.notes.is_partial = extent == CrawlExtent::SoFar;
        let is_indexed_alike = |previous: &Site| {
            let (before, now) = (&previous.spec.options, &site.spec.options);
            (&previous.notes.root, &previous.notes.start) == (&site.notes.root, &site.notes.start)
                && (&before.boosts, &before.pins) == (&now.boosts, &now.pins)
                && previous.spec.options.default_version == site.spec.options.default_version
        };
        let edits =
            reconciled.edits.filter(|_| self.previous.as_ref().is_some_and(is_indexed_alike));
        let site = SiteEntries { site, entries: reconciled.entries };
        ReconciledSite { site, extent, edits }
    }
}

/// Stages a crawl from nothing, and notes when it began.
fn stage_new(
    writer: &mut dyn StoreWriter,
    spec: &SiteSpec,
    published: Option<&Site>,
) -> Result<CrawlId, IngestError> {
    let (id, started_at) = (writer.stage(spec)?, Some(jiff::Timestamp::now().as_second()));
    let ignores_validators =
        published.is_some_and(|site| site.spec.needs_credentials != spec.needs_credentials);
    let mut frontier = writer.open_crawl(id)?;
    frontier.set_notes(&CrawlNotes { started_at, ignores_validators, ..CrawlNotes::default() })?;
    Ok(frontier.commit().map(|()| id)?)
}
