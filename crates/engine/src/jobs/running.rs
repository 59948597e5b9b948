//! Running jobs, each in its turn.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, PoisonError};

use trawline_crawl::Source;

use super::board::Task;
use super::{JobError, JobKind, Jobs, shown};
use crate::backoff::Backoff;
use crate::crawl::all_failed;
use crate::{CrawlEvent, CrawlRequest, CrawlSummary, Engine, Error, Outcomes};

impl Jobs {
    /// Runs crawls of the operator's as jobs on this thread, once no other job runs, as
    /// [`Engine::crawl_together`] does.
    pub fn run(
        &self,
        requests: &[CrawlRequest],
        observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Outcomes {
        let shared_ids: Vec<_> = match requests.iter().map(|_| self.shared_id()).collect() {
            Ok(ids) => ids,
            Err(error) => return all_failed(error, requests),
        };
        let enter = |(id, it): (_, &CrawlRequest)| {
            self.board().enter(id, JobKind::Crawl, it.site.clone(), shown(&it.source)).id
        };
        let ids: Vec<u64> = shared_ids.into_iter().zip(requests).map(enter).collect();
        self.between_jobs(|engine| {
            let begin = |(&id, request): (_, &CrawlRequest)| CrawlRequest {
                stop: self.board().begin(id).unwrap_or_else(|| Arc::new(true.into())),
                ..request.clone()
            };
            let requests: Vec<_> = ids.iter().zip(requests).map(begin).collect();
            let outcomes = self.carry_out(&ids, &requests, observe);
            let _ = engine.warm_up();
            for (&id, outcome) in ids.iter().zip(&outcomes) {
                self.board().end(id, outcome.as_ref().map(Some));
            }
            self.try_to_post();
            outcomes
        })
    }

    /// Runs `work`, which may take the store's write lock, while no job runs.
    pub fn between_jobs<T>(&self, work: impl FnOnce(&Engine) -> T) -> T {
        let _turn = self.0.turn.lock().unwrap_or_else(PoisonError::into_inner);
        work(&self.0.engine)
    }

    /// Runs the queued jobs on this thread, until [`Jobs::close`].
    pub fn work(&self) {
        std::thread::scope(|scope| {
            scope.spawn(|| self.keep_posting());
            self.work_through_queue();
        });
        self.try_to_post();
    }

    fn work_through_queue(&self) {
        while let Some((id, task)) = self.next() {
            // The board has the outcome.
            let _ = self.in_turn(id, |stop| {
                let request = match task {
                    Task::Remove(site) => {
                        self.board().requests.remove(&site);
                        return remove(&self.0.engine, &site, &stop).map(|()| None);
                    }
                    Task::Crawl(request) => *request,
                    Task::Recrawl { site, accept_loss } => {
                        CrawlRequest { accept_loss, ..self.recrawl_request(site)? }
                    }
                };
                self.carry_out(&[id], &[CrawlRequest { stop, ..request }], &mut |_, _| {})
                    .pop()
                    .transpose()
            });
        }
    }

    fn next(&self) -> Option<(u64, Task)> {
        let mut board = self.board();
        while !board.is_closed {
            if let Some(next) = board.next() {
                return Some(next);
            }
            board = self.0.changed.wait(board).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// A site's last request serves again where the store has too little: secrets are never
    /// stored, and a first crawl that read nothing leaves no trace.
    fn recrawl_request(&self, site: String) -> Result<CrawlRequest, Error> {
        let last = self.board().requests.get(&site).cloned();
        let template = CrawlRequest { site: Some(site.clone()), ..CrawlRequest::new("") };
        match (self.0.engine.recrawls(&template), last) {
            (Err(Error::UnknownSite(_) | Error::NothingStored(_)), Some(last)) => Ok(last),
            (requests, last) => {
                let request = requests?.pop().ok_or(Error::UnknownSite(site))?;
                let last = last.filter(|last| last.source == request.source);
                let credentials = last.map(|last| last.credentials).unwrap_or_default();
                Ok(CrawlRequest { credentials, ..request })
            }
        }
    }

    fn in_turn(
        &self,
        id: u64,
        task: impl FnOnce(Arc<AtomicBool>) -> Result<Option<CrawlSummary>, Error>,
    ) -> Result<Option<CrawlSummary>, Error> {
        self.between_jobs(|engine| {
            let stop = self.board().begin(id);
            let outcome = stop.ok_or(Error::Stopped).and_then(|stop| {
                // One job's fault must not end the queue.
                catch_unwind(AssertUnwindSafe(|| task(stop))).map_err(|_| JobError::Crashed)?
            });
            // So that no search has to open the new generation. One that fails reports why.
            let _ = engine.warm_up();
            self.board().end(id, outcome.as_ref().map(Option::as_ref));
            self.try_to_post();
            outcome
        })
    }

    fn carry_out(
        &self,
        ids: &[u64],
        requests: &[CrawlRequest],
        observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Outcomes {
        let outcomes = self.0.engine.crawl_together(requests, &mut |at, event| {
            let (id, request) = (ids[at], &requests[at]);
            if let CrawlEvent::Started { site, .. } = event
                && let Ok(source) = Source::parse(&request.source)
            {
                let again = CrawlRequest {
                    source: source.canonical(),
                    site: Some(site.to_owned()),
                    credentials: request.credentials_for(&source),
                    accept_loss: false,
                    ..request.clone()
                };
                self.board().requests.insert(site.to_owned(), again);
            }
            if let Some(job) = self.board().get_mut(id) {
                job.follow(event);
            }
            observe(at, event);
        });
        for (request, outcome) in requests.iter().zip(&outcomes) {
            if let Ok(summary) = outcome {
                (self.0.on_crawled)(request, summary);
            }
        }
        outcomes
    }
}

/// Removes a site. In a cluster it waits, as a crawl does, for whoever is publishing.
fn remove(engine: &Engine, site: &str, stop: &AtomicBool) -> Result<(), Error> {
    let mut backoff = Backoff::default();
    loop {
        match engine.remove(site) {
            // A first crawl that failed has left nothing to remove.
            Ok(_) | Err(Error::UnknownSite(_) | Error::NothingStored(_)) => return Ok(()),
            Err(error) if !(engine.is_cluster() && error.may_pass()) => return Err(error),
            Err(_) if !backoff.wait(stop) => return Err(Error::Stopped),
            Err(_) => {}
        }
    }
}
