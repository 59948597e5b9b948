//! One run of one staged crawl: staging it, reading it alone, and making it fit to publish.

use std::net::IpAddr;
use std::ops::ControlFlow;
use std::time::Instant;

use trawline_corpus::SiteEntries;
use trawline_crawl::{Crawl, Credentials, Ending, Focus, Source, Tools};
use trawline_model::{CrawlId, Generation, Site, SiteSpec, Staged, Status, StoreWriter};
use trawline_store::OpenTo;
use trawline_topic::Topic;

use super::early::EarlyPublishes;
use super::known::{Known, Target};
use super::reconcile::{Reconciliation, reconcile};
use super::{CrawlEvent, CrawlRequest, CrawlSummary, Loss, Observer, focus, topic_of};
use crate::publish::{Change, Crawled, publish};
use crate::{Engine, Error, Unread};

pub(super) struct Run<'a> {
    pub request: &'a CrawlRequest,
    pub spec: SiteSpec,
    pub credentials: Credentials,
    pub crawl: CrawlId,
    pub focus: Option<Focus>,
    topic: Option<Topic>,
    tools: Tools,
    /// The site as an earlier crawl published it.
    pub before: Option<Site>,
    began: Instant,
}

/// A site as it is about to be published.
pub(super) struct Draft {
    crawled: Crawled,
    /// Whether ranks and index would come out as they are.
    is_unchanged: bool,
}

impl<'a> Run<'a> {
    /// Begins the crawl of a resolved request, or takes up the one that was left unfinished.
    pub fn stage(
        engine: &Engine,
        writer: &mut dyn StoreWriter,
        known: &mut Known,
        request: &'a CrawlRequest,
        Target { spec, credentials }: Target,
        observe: Observer<'_>,
    ) -> Result<Self, Error> {
        let (began, topic) = (Instant::now(), topic_of(&spec.options)?);
        let focus = topic.as_ref().map(|topic| engine.focus(writer, &spec, topic)).transpose()?;

        // Files may have changed since a run stopped, and reading them again is quick.
        // An archive must hold the pages that the earlier run fetched too.
        let may_resume = spec.is_web() && request.warc.is_none();
        let resumed = known.unfinished(&spec).filter(|_| may_resume);
        observe(CrawlEvent::Started { site: &spec.name, resumed: resumed.is_some() });
        let crawl = resumed.map_or_else(|| writer.stage(&spec), Ok)?;
        if resumed.is_some() {
            trawline_crawl::requeue_failures(writer, crawl)?;
        }
        known.staged.retain(|staged| staged.spec.name != spec.name);
        known.staged.push(Staged { crawl, spec: spec.clone() });
        let is_before = |site: &&Site| site.spec.name == spec.name && site.crawl != crawl;
        let before = known.sites.iter().find(is_before).cloned();
        let tools = Tools::new(request.browser.clone(), request.warc.clone());
        Ok(Self { request, spec, credentials, crawl, focus, topic, tools, before, began })
    }

    pub fn as_crawl(&self) -> Crawl<'_> {
        let (spec, credentials) = (&self.spec, &self.credentials);
        Crawl {
            spec,
            credentials,
            focus: self.focus.as_ref(),
            tools: &self.tools,
            stop: &self.request.stop,
        }
    }

    /// Whether the site has nothing to show before this crawl ends, unless it publishes early.
    pub fn publishes_early(&self) -> bool {
        self.before.is_none() && self.spec.is_web()
    }

    /// The workers of a cluster that would read the site as this process does.
    pub fn open_to(&self) -> OpenTo {
        let (options, credentials) = (&self.spec.options, &self.credentials);
        // Secrets are never stored, and a worker has neither this one's files nor its browser.
        let needs_tools =
            options.ca_cert.is_some() || options.render || self.request.warc.is_some();
        if credentials.is_secret() || credentials.proxy.is_some() || needs_tools {
            OpenTo::ThisProcess
        } else if is_on_this_machine(&self.spec.source) {
            OpenTo::ThisMachine
        } else {
            OpenTo::Anyone
        }
    }

    /// Fills the frontier with no help from other processes.
    pub fn fetch(
        &self,
        engine: &Engine,
        writer: &mut dyn StoreWriter,
        observe: Observer<'_>,
    ) -> Result<(), Error> {
        let (mut early, mut pages) = (EarlyPublishes::default(), 0);
        let mut spec = self.spec.clone();
        // A pipe is stored as standard input is, so only the request has its path.
        if spec.source == "-" {
            spec.source.clone_from(&self.request.source);
        }
        loop {
            let crawl = Crawl { spec: &spec, ..self.as_crawl() };
            let ending = crawl.run(&mut *writer.frontier(self.crawl)?, &mut |progress| {
                observe(CrawlEvent::Progress(progress));
                if let Some((url, fetch_status)) = progress.problem {
                    observe(CrawlEvent::Failed(&Unread::at(url, fetch_status)));
                }
                pages = progress.read;
                let is_due = self.publishes_early()
                    && progress.queued > 0
                    && early.is_due(self.began.elapsed(), pages);
                if is_due { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            match ending {
                Ending::Finished => return Ok(()),
                Ending::Stopped => return Err(Error::Stopped),
                Ending::Paused => {
                    let paused = self.began.elapsed();
                    let drafts = Vec::from_iter(self.so_far(writer)?);
                    engine.publish_drafts(writer, drafts, observe)?;
                    early.note(paused..self.began.elapsed(), pages);
                }
            }
        }
    }

    /// The pages that the unfinished crawl has read, if it has read any.
    pub fn so_far(&self, writer: &mut dyn StoreWriter) -> Result<Option<Draft>, Error> {
        let (site, reconciled) = self.reconcile(writer)?;
        Ok((site.pages > 0).then(|| self.draft(site, reconciled, false)))
    }

    /// The finished crawl, if it is fit to be published.
    pub fn conclude(&self, writer: &mut dyn StoreWriter) -> Result<(Draft, CrawlSummary), Error> {
        let (site, reconciled) = self.reconcile(writer)?;
        let summary = CrawlSummary::new(&site, &reconciled, &writer.counts(self.crawl)?);
        if let Some(loss) = reconciled.loss.clone().filter(|_| !self.request.accept_loss) {
            return Err(Error::Loss(Loss { site: site.spec.name, ..loss }));
        }
        let is_accepted_loss = reconciled.loss.is_some();
        if reconciled.read == 0 && !is_accepted_loss {
            return Err(Error::NoPages { origin: site.spec.source, why: summary.why_no_pages() });
        }
        Ok((self.draft(site, reconciled, true), summary))
    }

    /// Completes the summary of the crawl, which has been published.
    pub fn report(
        &self,
        writer: &dyn StoreWriter,
        mut summary: CrawlSummary,
    ) -> Result<CrawlSummary, Error> {
        if let Some(topic) = &self.topic {
            focus::report(writer, topic, self.request.explain, &mut summary)?;
        }
        Ok(CrawlSummary { seconds: self.began.elapsed().as_secs_f64(), ..summary })
    }

    /// Drops a crawl that ended in `error`, unless running it again can carry on from it.
    pub fn abandon(&self, writer: &mut dyn StoreWriter, error: &Error) {
        let has_pages = writer
            .counts(self.crawl)
            .is_ok_and(|counts| counts.by_status.contains_key(&Status::Indexed));
        let is_concluded = matches!(error, Error::Loss(_) | Error::NoPages { .. });
        if is_concluded || !has_pages || !self.spec.is_web() {
            // The error that ended the crawl is the one to report; the next crawl tidies up.
            let _ = writer.discard(self.crawl);
        }
    }

    fn reconcile(&self, writer: &mut dyn StoreWriter) -> Result<(Site, Reconciliation), Error> {
        let notes = writer.frontier(self.crawl)?.notes()?;
        let reconciled = reconcile(writer, self, &notes)?;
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
            crawled_at: jiff::Timestamp::now().as_second(),
        };
        Ok((site, reconciled))
    }

    fn draft(&self, site: Site, reconciled: Reconciliation, finished: bool) -> Draft {
        let is_same = |before: &Site| {
            (&before.notes.root, &before.notes.start) == (&site.notes.root, &site.notes.start)
        };
        let is_unchanged = reconciled.is_unchanged && self.before.as_ref().is_some_and(is_same);
        let site = SiteEntries { site, entries: reconciled.entries };
        Draft { crawled: Crawled { site, finished }, is_unchanged }
    }
}

impl Engine {
    /// Publishes any number of sites in one generation.
    pub(super) fn publish_drafts(
        &self,
        writer: &mut dyn StoreWriter,
        drafts: Vec<Draft>,
        observe: Observer<'_>,
    ) -> Result<(), Error> {
        if drafts.is_empty() {
            return Ok(());
        }
        observe(CrawlEvent::Publishing);
        let (index, generation) = (self.index()?, writer.generation()?);
        let is_unchanged = drafts.iter().all(|draft| draft.is_unchanged)
            && generation != Generation::default()
            && index.is_current(generation);
        let crawled = drafts.into_iter().map(|draft| draft.crawled).collect();
        let change = if is_unchanged { Change::Confirm(crawled) } else { Change::Put(crawled) };
        publish(writer, &self.backends, change)?;
        observe(CrawlEvent::Published);
        Ok(())
    }
}

/// Whether a URL would lead to another site from any other machine.
fn is_on_this_machine(source: &str) -> bool {
    let Ok(Source::Web(url)) = Source::parse(source) else { return false };
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.rsplit('.').next() == Some("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::is_on_this_machine;

    #[test]
    fn a_loopback_address_names_this_machine_however_it_is_written() {
        for host in ["localhost:8000", "Docs.LocalHost.", "127.0.0.9", "[::1]", "0.0.0.0:80"] {
            assert!(is_on_this_machine(&format!("http://{host}/")), "{host}");
        }
        for host in ["localhost.example.com", "10.0.0.1", "wiki"] {
            assert!(!is_on_this_machine(&format!("http://{host}/")), "{host}");
        }
    }
}
