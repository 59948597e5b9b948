//! Crawling a source: stage, crawl, reconcile with what is published, publish.

mod focus;
mod loss;
mod merge;
mod outage;
mod reconcile;
mod request;
mod summary;

use std::ops::ControlFlow;
use std::time::{Duration, Instant, SystemTime};

use trawline_crawl::{Crawl, Credentials, Ending, Focus, Progress, Tools};
use trawline_model::{CrawlId, Generation, Site, SiteSpec, Status, StoreWriter};

pub(crate) use focus::topic_of;
pub use focus::{PageRelevance, read_relevance_rules};
pub use loss::Loss;
pub(crate) use request::is_same_source;
pub use request::{CrawlRequest, Tuning, is_site_name};
pub(crate) use summary::is_reported;
pub use summary::{CrawlSummary, Reason};

use crate::locate::shown_url;
use crate::publish::{Change, SiteEntries, publish};
use crate::topics::PageTopics;
use crate::{Engine, Error, Unread};
use reconcile::{Crawled, Reconciliation};

/// A site's first crawl publishes after this long, and again each time it has run
/// [`EARLY_PUBLISH_FACTOR`] times as long, so that those publishes cost a fixed share of it.
const FIRST_EARLY_PUBLISH: Duration = Duration::from_secs(15);
const EARLY_PUBLISH_FACTOR: u32 = 4;

/// What a crawl reports while it runs.
#[derive(Clone, Copy, Debug)]
pub enum CrawlEvent<'a> {
    /// The crawl of a site begins, or carries on where an earlier run stopped.
    Started {
        /// The site's name.
        site: &'a str,
        /// Whether it carries on.
        resumed: bool,
    },
    /// Pages have been read.
    Progress(Progress<'a>),
    /// The pages so far are being ranked and indexed.
    Publishing,
    /// They can be searched.
    Published,
    /// One page could not be read, and the crawl goes on.
    Failed(&'a Unread),
}

impl Engine {
    /// Crawls or recrawls one source, and publishes the result unless it loses too much.
    pub fn crawl(
        &self,
        request: &CrawlRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<CrawlSummary, Error> {
        let began = Instant::now();
        let source = trawline_crawl::Source::parse(&request.source)?;
        let mut writer = self.writer()?;
        // A wrong --index is to be found before the crawl, not after it.
        self.index()?;
        let (sites, staged) = (writer.sites()?, writer.staged()?);
        let known =
            sites.iter().map(|site| &site.spec).chain(staged.iter().map(|staged| &staged.spec));
        let (spec, credentials) = request.resolve(&source, &known.collect::<Vec<_>>())?;
        let topic = topic_of(&spec.options)?;
        let focus =
            topic.as_ref().map(|topic| self.focus(&mut *writer, &spec, topic)).transpose()?;

        // Files may have changed since a run stopped, and reading them again is quick.
        // An archive must hold the pages that the earlier run fetched too.
        let may_resume = spec.is_web() && request.warc.is_none();
        let resumed =
            staged.iter().find(|staged| may_resume && request::continues(&staged.spec, &spec));
        observe(CrawlEvent::Started { site: &spec.name, resumed: resumed.is_some() });
        let crawl = resumed.map_or_else(|| writer.stage(&spec), |staged| Ok(staged.crawl))?;
        if resumed.is_some() {
            trawline_crawl::requeue_failures(&mut *writer, crawl)?;
        }
        let before =
            sites.into_iter().find(|site| site.spec.name == spec.name && site.crawl != crawl);

        let mut run =
            Run { engine: self, writer: &mut *writer, request, spec, crawl, before, observe };
        let outcome =
            run.fetch(&credentials, focus.as_ref()).and_then(|()| run.conclude(&credentials));
        if let Err(error) = &outcome {
            run.abandon(error);
        }
        let mut summary = outcome?;
        if let Some(topic) = topic {
            focus::report(&*writer, &topic, request.explain, &mut summary)?;
        }
        Ok(CrawlSummary { seconds: began.elapsed().as_secs_f64(), ..summary })
    }

    /// A request like `template` for each stored site, or for the one that it names. Unfinished
    /// first crawls count; standard input, which can't be read again, does not.
    pub fn recrawls(&self, template: &CrawlRequest) -> Result<Vec<CrawlRequest>, Error> {
        let writer = self.store()?.write()?;
        let staged = writer.staged()?.into_iter().map(|staged| staged.spec);
        template
            .for_each(staged.chain(writer.sites()?.into_iter().map(|site| site.spec)))?
            .ok_or_else(|| self.nothing_stored())
    }

    /// Whether an earlier crawl of this source is published.
    pub fn has_source(&self, source: &str) -> bool {
        let (source, sites) =
            (trawline_crawl::Source::parse(source), self.sites().unwrap_or_default());
        source.is_ok_and(|source| {
            sites.iter().any(|site| request::is_same_source(&site.source, &source.canonical()))
        })
    }

    /// Removes a site, with any unfinished crawl of it. Returns the number of its pages.
    pub fn remove(&self, name: &str) -> Result<u64, Error> {
        let mut writer = self.store()?.write()?;
        if let Some(site) = writer.sites()?.iter().find(|site| site.spec.name == name) {
            publish(&mut *writer, self.index()?, Change::Remove(name))?;
            self.glossaries.forget(name);
            drop(writer);
            self.forget_vectors(name)?;
            PageTopics::forget(self.store()?.shelf(), name)?;
            return Ok(site.pages);
        }
        let staged = writer.staged()?.into_iter().find(|staged| staged.spec.name == name);
        writer.discard(staged.ok_or_else(|| Error::UnknownSite(name.to_owned()))?.crawl)?;
        Ok(0)
    }
}

/// One run of one staged crawl.
struct Run<'a, 'w> {
    engine: &'a Engine,
    writer: &'a mut (dyn StoreWriter + 'w),
    request: &'a CrawlRequest,
    spec: SiteSpec,
    crawl: CrawlId,
    /// The site as an earlier crawl published it.
    before: Option<Site>,
    observe: &'a mut dyn FnMut(CrawlEvent<'_>),
}

impl Run<'_, '_> {
    /// Fills the frontier, publishing now and then if the site has nothing to show yet.
    fn fetch(&mut self, credentials: &Credentials, focus: Option<&Focus>) -> Result<(), Error> {
        let began = Instant::now();
        let mut pause_at =
            (self.before.is_none() && self.spec.is_web()).then_some(FIRST_EARLY_PUBLISH);
        let mut spec = self.spec.clone();
        // A pipe is stored as standard input is, so only the request has its path.
        if spec.source == "-" {
            spec.source.clone_from(&self.request.source);
        }
        let tools = &Tools::new(self.request.browser.clone(), self.request.warc.clone());
        loop {
            let crawl = Crawl { spec: &spec, credentials, focus, tools, stop: &self.request.stop };
            let ending = crawl.run(&mut *self.writer.frontier(self.crawl)?, &mut |progress| {
                (self.observe)(CrawlEvent::Progress(progress));
                if let Some((url, verdict)) = progress.problem {
                    let document = shown_url(url);
                    (self.observe)(CrawlEvent::Failed(&Unread {
                        document,
                        verdict: verdict.clone(),
                    }));
                }
                let is_due =
                    pause_at.is_some_and(|at| began.elapsed() >= at) && progress.queued > 0;
                if is_due { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            match ending {
                Ending::Finished => return Ok(()),
                Ending::Stopped => return Err(Error::Stopped),
                Ending::Paused => {
                    let (site, reconciled) = self.reconcile(credentials)?;
                    if site.pages > 0 {
                        self.publish(site, reconciled, false)?;
                    }
                    pause_at = Some(began.elapsed() * EARLY_PUBLISH_FACTOR);
                }
            }
        }
    }

    /// Publishes the finished crawl, if it is fit to be.
    fn conclude(&mut self, credentials: &Credentials) -> Result<CrawlSummary, Error> {
        let (site, reconciled) = self.reconcile(credentials)?;
        let summary = CrawlSummary::new(&site, &reconciled, &self.writer.tally(self.crawl)?);
        if let Some(loss) = reconciled.loss.clone().filter(|_| !self.request.accept_loss) {
            return Err(Error::Loss(Loss { site: site.spec.name, ..loss }));
        }
        let is_accepted_loss = reconciled.loss.is_some();
        if reconciled.read == 0 && !is_accepted_loss {
            return Err(Error::NoPages { origin: site.spec.source, why: summary.why_no_pages() });
        }
        self.publish(site, reconciled, true)?;
        Ok(summary)
    }

    fn reconcile(&mut self, credentials: &Credentials) -> Result<(Site, Reconciliation), Error> {
        let notes = self.writer.frontier(self.crawl)?.notes()?;
        let crawled = Crawled {
            crawl: self.crawl,
            spec: &self.spec,
            notes: &notes,
            credentials,
            accepts_loss: self.request.accept_loss,
        };
        let reconciled = reconcile::reconcile(self.writer, &crawled, self.before.as_ref())?;
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let site = Site {
            crawl: self.crawl,
            spec: self.spec.clone(),
            notes,
            boilerplate: self
                .before
                .as_ref()
                .map(|site| site.boilerplate.clone())
                .unwrap_or_default(),
            pages: reconciled.pages,
            crawled_at: now.as_secs().cast_signed(),
        };
        Ok((site, reconciled))
    }

    fn publish(
        &mut self,
        site: Site,
        reconciled: Reconciliation,
        finished: bool,
    ) -> Result<(), Error> {
        (self.observe)(CrawlEvent::Publishing);
        let index = self.engine.index()?;
        let is_same = |before: &Site| {
            (&before.notes.root, &before.notes.start) == (&site.notes.root, &site.notes.start)
        };
        let generation = self.writer.generation()?;
        let is_unchanged = reconciled.is_unchanged
            && self.before.as_ref().is_some_and(is_same)
            && generation != Generation::default()
            && index.is_current(generation);
        let site = SiteEntries { site, entries: reconciled.entries };
        let crawled = vec![crate::publish::Crawled { site, finished }];
        let change = if is_unchanged { Change::Confirm(crawled) } else { Change::Put(crawled) };
        publish(self.writer, index, change)?;
        (self.observe)(CrawlEvent::Published);
        Ok(())
    }

    /// Drops a crawl that ended in `error`, unless running it again can carry on from it.
    fn abandon(&mut self, error: &Error) {
        let has_pages = self
            .writer
            .tally(self.crawl)
            .is_ok_and(|tally| tally.by_status.contains_key(&Status::Indexed));
        let is_concluded = matches!(error, Error::Loss(_) | Error::NoPages { .. });
        if is_concluded || !has_pages || !self.spec.is_web() {
            // The error that ended the crawl is the one to report; the next crawl tidies up.
            let _ = self.writer.discard(self.crawl);
        }
    }
}
