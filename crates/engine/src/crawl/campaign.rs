//! Crawling any number of sources in a cluster: post them all, work on them along with whatever
//! workers there are, and publish them together.
//!
//! The write lock is held only to stage and to publish, so commands on other sites run meanwhile.
//! Each step can be done again, which is how the command outlasts a server that goes down.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use trawline_crawl::{Ending, Progress};
use trawline_index::OpenSearchIndex;
use trawline_model::StoreWriter;
use trawline_store::{AssignmentId, Desk, PostgresStore, Posting};

use super::early::EarlyPublishes;
use super::known::Known;
use super::run::{Draft, Run};
use super::{CrawlEvent, CrawlRequest, CrawlSummary, Outcomes};
use crate::backoff::Backoff;
use crate::worker::{Crew, Notice, StopOnDrop};
use crate::{Engine, Error};

/// How often the assignments are looked at.
const POLL: Duration = Duration::from_millis(50);

pub(super) struct Campaign<'a> {
    engine: &'a Engine,
    store: &'a PostgresStore,
    index: &'a OpenSearchIndex,
    desk: Desk<'a>,
    requests: &'a [CrawlRequest],
    /// For each request.
    phases: Vec<Phase<'a>>,
    observe: &'a mut dyn FnMut(usize, CrawlEvent<'_>),
}

enum Phase<'a> {
    Pending,
    Posted(Run<'a>, AssignmentId),
    /// All is read. The summary is there once a publish has been tried.
    Read(Run<'a>, Option<CrawlSummary>),
    /// It failed or was stopped, and what it staged has yet to be looked at.
    Failed(Run<'a>, Error),
    Over(Result<CrawlSummary, Error>),
}

impl<'a> Phase<'a> {
    fn run(&self) -> Option<&Run<'a>> {
        match self {
            Self::Posted(run, _) | Self::Read(run, _) | Self::Failed(run, _) => Some(run),
            Self::Pending | Self::Over(_) => None,
        }
    }

    /// Moves a posted crawl on.
    fn end(&mut self, failure: Option<Error>) {
        *self = match (std::mem::replace(self, Self::Pending), failure) {
            (Self::Posted(run, _), None) => Self::Read(run, None),
            (Self::Posted(run, _) | Self::Read(run, _), Some(error)) => Self::Failed(run, error),
            (other, _) => other,
        };
    }
}

impl<'a> Campaign<'a> {
    pub fn run(
        engine: &'a Engine,
        store: &'a PostgresStore,
        index: &'a OpenSearchIndex,
        requests: &'a [CrawlRequest],
        observe: &'a mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Outcomes {
        let phases = requests.iter().map(|_| Phase::Pending).collect();
        let mut campaign =
            Self { engine, store, index, desk: store.desk(), requests, phases, observe };
        let mut failure = None;
        // A second request for a site waits for the next round.
        while failure.is_none() && campaign.phases.iter().any(|it| matches!(it, Phase::Pending)) {
            failure = campaign.round().err();
        }
        let outcome = |phase| match phase {
            Phase::Over(outcome) => outcome,
            Phase::Failed(_, error) => Err(error),
            _ => Err(failure.take().unwrap_or(Error::Stopped)),
        };
        campaign.phases.into_iter().map(outcome).collect()
    }

    fn round(&mut self) -> Result<(), Error> {
        self.patiently(Self::stage)?;
        let posted = self.phases.iter().filter_map(|phase| match phase {
            Phase::Posted(run, id) => Some((
                *id,
                CrawlRequest { credentials: run.credentials.clone(), ..run.request.clone() },
            )),
            _ => None,
        });
        let crew = Crew::new(self.engine, self.store, Some(posted.collect()));
        let (stop, (sender, notices)) = (AtomicBool::new(false), channel());
        std::thread::scope(|scope| {
            let _stop = StopOnDrop(&stop);
            scope.spawn(|| crew.run(&stop, &sender));
            self.follow(&notices)
        })?;
        self.patiently(Self::call_off)?;
        self.patiently(Self::publish)
    }

    /// Does `step` again for as long as a server is down or another process has the write lock.
    fn patiently<T>(&mut self, step: fn(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let mut backoff = Backoff::default();
        loop {
            let error = match step(self) {
                Err(error) if error.may_pass() => error,
                outcome => return outcome,
            };
            let is_wanted = |&at: &usize| {
                !matches!(self.phases[at], Phase::Over(_)) && !is_stopped(&self.requests[at])
            };
            let at = (0..self.phases.len()).find(is_wanted).ok_or(Error::Stopped)?;
            if backoff.is_news(&error) {
                (self.observe)(at, CrawlEvent::Waiting(&error));
            }
            backoff.wait(&self.requests[at].stop);
        }
    }

    fn stage(&mut self) -> Result<(), Error> {
        let mut writer = self.engine.writer()?;
        let mut known = Known::load(&*writer)?;
        for at in 0..self.phases.len() {
            if matches!(self.phases[at], Phase::Pending) {
                self.phases[at] = match self.begin(at, &mut *writer, &mut known) {
                    Err(error) if error.may_pass() => return Err(error),
                    begun => begun.unwrap_or_else(|error| Phase::Over(Err(error))),
                };
            }
        }
        Ok(())
    }

    /// Posts a web site, or reads any other source, which only this process can.
    fn begin(
        &mut self,
        at: usize,
        writer: &mut dyn StoreWriter,
        known: &mut Known,
    ) -> Result<Phase<'a>, Error> {
        let request = &self.requests[at];
        let target = known.resolve(request)?;
        let name = &target.spec.name;
        if self.phases.iter().filter_map(Phase::run).any(|run| run.spec.name == *name) {
            return Ok(Phase::Pending);
        } else if is_stopped(request) {
            return Err(Error::Stopped);
        } else if !self.desk.make_way(name)? {
            return Err(Error::BeingCrawled(name.clone()));
        }
        let observe = &mut |event: CrawlEvent<'_>| (self.observe)(at, event);
        let run = Run::stage(self.engine, writer, known, request, target, observe)?;
        let posted = if run.spec.is_web() {
            post(&mut self.desk, writer, &run).map(Some)
        } else {
            run.fetch(self.engine, writer, observe).map(|()| None)
        };
        Ok(match posted {
            Ok(Some(id)) => Phase::Posted(run, id),
            Ok(None) => Phase::Read(run, None),
            // What came through a pipe can't be read again.
            Err(error) if error.may_pass() && run.spec.source != "-" => return Err(error),
            Err(error) => Phase::Failed(run, error),
        })
    }

    /// Waits until no crawl is left to the workers, publishing now and then.
    fn follow(&mut self, notices: &Receiver<Notice>) -> Result<(), Error> {
        let (began, mut early, mut pages) = (Instant::now(), EarlyPublishes::default(), 0);
        let is_wanted =
            |it: &Phase| matches!(it, Phase::Posted(run, _) if !is_stopped(run.request));
        while self.phases.iter().any(is_wanted) {
            let run = began.elapsed();
            if early.is_due(run, pages) {
                self.patiently(Self::publish)?;
                early.note(run..began.elapsed(), pages);
            }
            std::thread::sleep(POLL);
            pages = self.patiently(Self::poll)?;
            for notice in notices.try_iter() {
                self.pass_on(&notice);
            }
        }
        Ok(())
    }

    /// Withdraws the crawls that were stopped.
    fn call_off(&mut self) -> Result<(), Error> {
        for phase in &mut self.phases {
            if let Phase::Posted(run, id) = phase
                && is_stopped(run.request)
            {
                self.desk.withdraw(Some(*id))?;
                phase.end(Some(Error::Stopped));
            }
        }
        Ok(())
    }

    /// Reports and moves on the posted crawls. Returns how many pages they have read.
    fn poll(&mut self) -> Result<u64, Error> {
        let (standings, mut pages) = (self.desk.standings()?, 0);
        for (at, phase) in self.phases.iter_mut().enumerate() {
            let Phase::Posted(run, id) = phase else { continue };
            let Some(standing) = standings.get(id) else {
                *phase = Phase::Over(Err(Error::Superseded(run.spec.name.clone())));
                continue;
            };
            let (read, queued, failed) = (standing.read, standing.queued, standing.failed);
            pages += read;
            (self.observe)(
                at,
                CrawlEvent::Progress(Progress { read, queued, failed, problem: None }),
            );
            if standing.has_ended {
                phase.end(standing.failure.clone().map(Error::Reported));
            }
        }
        // If all were stopped, this process first hands in what it has read.
        if !self.requests.iter().all(is_stopped) {
            self.call_off()?;
        }
        Ok(pages)
    }

    fn pass_on(&mut self, notice: &Notice) {
        let (assignment, event) = match notice {
            Notice::Unread(assignment, unread) => (Some(assignment), CrawlEvent::Failed(unread)),
            Notice::Trouble(error) => (None, CrawlEvent::Waiting(error)),
            Notice::Joined(_) | Notice::Indexing => return,
        };
        let is_meant = |it: &Phase| matches!(it, Phase::Posted(_, id) if Some(id) == assignment);
        (self.observe)(self.phases.iter().position(is_meant).unwrap_or(0), event);
    }

    /// Publishes the crawls that are read, and what the first crawls that go on have so far.
    fn publish(&mut self) -> Result<(), Error> {
        let has_news = |it: &Phase| !matches!(it, Phase::Posted(run, _) if !run.publishes_early());
        if !self.phases.iter().any(|phase| phase.run().is_some() && has_news(phase)) {
            return Ok(());
        }
        // A build would wait for OpenSearch with the write lock and deaf to a stop.
        self.index.check()?;
        let mut writer = self.engine.writer()?;
        let known = Known::load(&*writer)?;
        let (mut drafts, mut drafted) = (Vec::new(), Vec::new());
        for (at, phase) in self.phases.iter_mut().enumerate() {
            match draft(phase, &mut *writer, &known) {
                Ok(Some(draft)) => {
                    drafts.push(draft);
                    drafted.push(at);
                }
                Ok(None) => {}
                Err(error) if error.of_storage().is_some() => return Err(error),
                Err(error) => phase.end(Some(error)),
            }
        }
        let observe = &mut |event: CrawlEvent<'_>| {
            for &at in &drafted {
                (self.observe)(at, event);
            }
        };
        self.engine.publish_drafts(&mut *writer, drafts, observe)?;
        for phase in &mut self.phases {
            *phase = match std::mem::replace(phase, Phase::Pending) {
                Phase::Read(run, Some(summary)) => Phase::Over(run.report(&*writer, summary)),
                Phase::Failed(run, error) => {
                    if !matches!(error, Error::Superseded(_)) {
                        run.abandon(&mut *writer, &error);
                    }
                    Phase::Over(Err(error))
                }
                other => other,
            };
        }
        Ok(())
    }
}

fn is_stopped(request: &CrawlRequest) -> bool {
    request.stop.load(Ordering::Relaxed)
}

fn post(
    desk: &mut Desk<'_>,
    writer: &mut dyn StoreWriter,
    run: &Run<'_>,
) -> Result<AssignmentId, Error> {
    if run.as_crawl().seed(&mut *writer.frontier(run.crawl)?)? == Ending::Stopped {
        return Err(Error::Stopped);
    }
    Ok(desk.post(&Posting {
        crawl: run.crawl,
        open_to: run.open_to(),
        start_pages: run.focus.as_ref().map_or(&[], |focus| &focus.start_pages),
        max_pages: run.spec.options.max_pages,
    })?)
}

/// What a crawl has to publish now, if anything.
fn draft(
    phase: &mut Phase<'_>,
    writer: &mut dyn StoreWriter,
    known: &Known,
) -> Result<Option<Draft>, Error> {
    let Some(crawl) = phase.run().map(|run| run.crawl) else { return Ok(None) };
    let is_staged = known.staged.iter().any(|staged| staged.crawl == crawl);
    match phase {
        Phase::Posted(run, _) if is_staged && run.publishes_early() => run.so_far(writer),
        Phase::Read(run, summary) if is_staged => {
            if run.spec.is_web() {
                run.as_crawl().finish(&mut *writer.frontier(crawl)?)?;
            }
            let (draft, concluded) = run.conclude(writer)?;
            *summary = Some(concluded);
            Ok(Some(draft))
        }
        // The server committed the last try, and went down before it could say so.
        Phase::Read(_, Some(_)) if known.sites.iter().any(|site| site.crawl == crawl) => Ok(None),
        Phase::Read(run, _) => Err(Error::Superseded(run.spec.name.clone())),
        _ => Ok(None),
    }
}
