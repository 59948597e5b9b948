//! Running jobs, one at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, PoisonError};

use trawline_crawl::Source;

use super::table::Task;
use super::{JobKind, Jobs, RecrawlOptions, shown};
use crate::coordinator::fail_all;
use crate::{
    Backoff, CrawlEvent, CrawlRequest, CrawlSummary, IngestError, JobError, Outcomes, ReadPath,
};

impl Jobs {
    /// Runs [`crawl`](crate::crawl) on this thread, once no other job runs, with a job for each request.
    pub fn run(
        &self,
        requests: &[CrawlRequest],
        observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Outcomes {
        let shared_ids: Vec<_> = match requests.iter().map(|_| self.shared_id()).collect() {
            Ok(ids) => ids,
            Err(error) => return fail_all(error, requests),
        };
        let insert = |(id, it): (_, &CrawlRequest)| {
            self.table().insert(id, JobKind::Crawl, it.site.clone(), shown(&it.source)).id
        };
        let ids: Vec<u64> = shared_ids.into_iter().zip(requests).map(insert).collect();
        self.between_jobs(|| {
            let begin = |(&id, request): (_, &CrawlRequest)| CrawlRequest {
                stop: self.table().begin(id).unwrap_or_else(|| Arc::new(true.into())),
                ..request.clone()
            };
            let requests: Vec<_> = ids.iter().zip(requests).map(begin).collect();
            let outcomes = self.crawl_as_jobs(&ids, &requests, observe);
            self.0.read_path.open_latest();
            for (&id, outcome) in ids.iter().zip(&outcomes) {
                self.table().end(id, outcome.as_ref().map(Some));
            }
            self.try_to_share();
            outcomes
        })
    }

    /// Runs `work`, which may take the store's write lock, while no job runs.
    pub fn between_jobs<T>(&self, work: impl FnOnce() -> T) -> T {
        let _running = self.0.running.lock().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Runs the queued jobs on this thread, until [`Jobs::close`].
    pub fn work(&self) {
        std::thread::scope(|scope| {
            scope.spawn(|| self.keep_sharing());
            self.work_through_queue();
        });
        self.try_to_share();
    }

    fn work_through_queue(&self) {
        while let Some((id, task)) = self.next() {
            // The job table has the outcome.
            let _ = self.run_job(id, |stop| {
                let request = match task {
                    Task::Remove(site) => {
                        self.table().requests.remove(&site);
                        return remove(&*self.0.read_path, &site, &stop).map(|()| None);
                    }
                    Task::Crawl(request) => *request,
                    Task::Recrawl {
                        site,
                        options: RecrawlOptions { accept_loss, loss_id, resume },
                        tuning,
                    } => {
                        let request = CrawlRequest {
                            accept_loss,
                            loss_id,
                            resume,
                            ..self.recrawl_request(site)?
                        };
                        request.tuned(move |options| tuning.iter().for_each(|tune| tune(options)))
                    }
                };
                self.crawl_as_jobs(&[id], &[CrawlRequest { stop, ..request }], &mut |_, _| {})
                    .pop()
                    .transpose()
            });
        }
    }

    fn next(&self) -> Option<(u64, Task)> {
        let mut table = self.table();
        while !table.is_closed {
            if let Some(next) = table.next() {
                return Some(next);
            }
            table = self.0.changed.wait(table).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// The request that recrawls a site. The last request supplies what the store lacks: secrets
    /// are never stored, and a first crawl from the command line that read nothing leaves no trace.
    fn recrawl_request(&self, site: String) -> Result<CrawlRequest, IngestError> {
        let last = self.table().requests.get(&site).cloned();
        let template = CrawlRequest { site: Some(site.clone()), ..CrawlRequest::new("") };
        match (self.registry()?.recrawls(&template), last) {
            (Err(IngestError::UnknownSite(_)), Some(last)) => Ok(last),
            (requests, last) => {
                let request = requests?
                    .and_then(|mut all| all.pop())
                    .ok_or(IngestError::UnknownSite(site))?;
                let last = last.filter(|last| last.source == request.source);
                let credentials = last.map(|last| last.credentials).unwrap_or_default();
                Ok(CrawlRequest { credentials, existing_only: true, ..request })
            }
        }
    }

    fn run_job(
        &self,
        id: u64,
        task: impl FnOnce(Arc<AtomicBool>) -> Result<Option<CrawlSummary>, IngestError>,
    ) -> Result<Option<CrawlSummary>, IngestError> {
        self.between_jobs(|| {
            let stop = self.table().begin(id);
            let outcome = stop.ok_or(IngestError::Stopped).and_then(|stop| {
                // A panic in one job must not end the queue.
                catch_unwind(AssertUnwindSafe(|| task(stop))).map_err(|_| JobError::Crashed)?
            });
            self.0.read_path.open_latest();
            self.table().end(id, outcome.as_ref().map(Option::as_ref));
            self.try_to_share();
            outcome
        })
    }

    fn crawl_as_jobs(
        &self,
        ids: &[u64],
        requests: &[CrawlRequest],
        observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Outcomes {
        let outcomes = crate::crawl(&*self.0.read_path, requests, &mut |at, event| {
            let (id, request) = (ids[at], &requests[at]);
            if let CrawlEvent::Started { site, .. } = event
                && let Ok(source) = Source::parse(&request.source)
            {
                let again = CrawlRequest {
                    source: source.canonical(),
                    site: Some(site.to_owned()),
                    credentials: request.credentials_for(&source),
                    changed_files: None,
                    ..request.clone()
                };
                self.table().requests.insert(site.to_owned(), again);
            }
            if let Some(job) = self.table().get_mut(id) {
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

/// Removes a site, retrying after the same errors as a crawl does.
fn remove(read_path: &dyn ReadPath, site: &str, stop: &AtomicBool) -> Result<(), IngestError> {
    let mut backoff = Backoff::default();
    loop {
        match crate::remove(read_path, site) {
            // A first crawl that failed has left nothing to remove.
            Ok(_) | Err(IngestError::UnknownSite(_)) => return Ok(()),
            Err(error)
                if !error
                    .as_store_error()
                    .is_some_and(|it| read_path.backend().should_retry(it)) =>
            {
                return Err(error);
            }
            Err(_) if !backoff.wait(stop) => return Err(IngestError::Stopped),
            Err(_) => {}
        }
    }
}
