//! The table of a server's jobs: those that wait, the one that runs, and the latest that have ended.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{Job, JobKind, JobProgress, JobState, RecrawlOptions};
use crate::{CrawlRequest, CrawlSummary, IngestError, JobError};

const MAX_WAITING: usize = 100;
/// Of the jobs that have ended, this many are kept, and beyond them each site's last.
const HISTORY: usize = 50;

/// What a job is to do.
pub(super) enum Task {
    Crawl(Box<CrawlRequest>),
    /// The site's source and options are read when the job starts.
    Recrawl {
        site: String,
        options: RecrawlOptions,
        /// Changes to the options that the site remembers.
        tuning: Option<crate::request::Tuning>,
    },
    Remove(String),
}

impl Task {
    fn recrawl_options(&self) -> RecrawlOptions {
        if let Self::Recrawl { options, .. } = self { *options } else { RecrawlOptions::default() }
    }
}

#[derive(Default)]
pub(super) struct JobTable {
    /// Oldest first, each with the flag that stops it.
    jobs: VecDeque<(Job, Arc<AtomicBool>)>,
    waiting: VecDeque<(u64, Task)>,
    last_id: u64,
    pub is_closed: bool,
    /// For each site that this process has crawled, the last request.
    pub requests: HashMap<String, CrawlRequest>,
}

impl JobTable {
    /// Adds a job without queueing it. Without an `id`, it gets the next one.
    pub fn insert(
        &mut self,
        id: Option<u64>,
        kind: JobKind,
        site: Option<String>,
        source: String,
    ) -> Job {
        self.last_id = id.unwrap_or(self.last_id + 1);
        let job = Job {
            id: self.last_id,
            kind,
            site,
            source,
            state: JobState::Queued,
            progress: JobProgress::default(),
            queued_at: Timestamp::now(),
            ended_at: None,
            summary: None,
            error: None,
            loss: None,
        };
        self.jobs.push_back((job.clone(), Arc::default()));
        job
    }

    /// Queues a task. If the site's latest job is the same and still waits, returns that one instead.
    pub fn enqueue(
        &mut self,
        id: Option<u64>,
        task: Task,
        source: String,
    ) -> Result<Job, IngestError> {
        let (kind, site) = match &task {
            _ if self.is_closed => return Err(IngestError::Stopped),
            Task::Crawl(request) => (JobKind::Crawl, request.site.clone()),
            Task::Recrawl { site, .. } => (JobKind::Crawl, Some(site.clone())),
            Task::Remove(site) => (JobKind::Remove, Some(site.clone())),
        };
        let is_alike = |job: &&Job| job.site == site && (site.is_some() || job.source == source);
        let last = self.all().rev().find(is_alike);
        let is_same_task = |job: &&Job| {
            let waiting = self.waiting.iter().find(|(id, _)| *id == job.id);
            let options = waiting.map(|(_, task)| task.recrawl_options());
            job.kind == kind && options.is_none_or(|options| options == task.recrawl_options())
        };
        if let Some(job) =
            last.filter(|job| job.state == JobState::Queued).filter(is_same_task).cloned()
        {
            // The job that waits already must not lose the options that this one brings.
            if let Task::Recrawl { tuning: Some(_), .. } = task
                && let Some((_, waiting @ Task::Recrawl { .. })) =
                    self.waiting.iter_mut().find(|(id, _)| *id == job.id)
            {
                *waiting = task;
            }
            return Ok(job);
        }
        if self.waiting.len() >= MAX_WAITING {
            return Err(JobError::QueueFull(MAX_WAITING).into());
        }
        let job = self.insert(id, kind, site, source);
        self.waiting.push_back((job.id, task));
        Ok(job)
    }

    pub fn next(&mut self) -> Option<(u64, Task)> {
        self.waiting.pop_front()
    }

    /// Marks a job as running, and gives the flag that stops it; none if it was stopped already.
    pub fn begin(&mut self, id: u64) -> Option<Arc<AtomicBool>> {
        let (job, stop) = self.jobs.iter_mut().find(|(job, _)| job.id == id)?;
        (job.state == JobState::Queued && !self.is_closed).then(|| {
            job.state = JobState::Running;
            Arc::clone(stop)
        })
    }

    pub fn end(&mut self, id: u64, outcome: Result<Option<&CrawlSummary>, &IngestError>) {
        let Some(job) = self.get_mut(id) else { return };
        job.ended_at = Some(Timestamp::now());
        match outcome {
            Ok(summary) => {
                (job.summary, job.error) =
                    (summary.cloned(), summary.and_then(CrawlSummary::failure));
                job.state = if job.error.is_some() { JobState::Failed } else { JobState::Done };
            }
            Err(IngestError::Stopped) => job.state = JobState::Stopped,
            Err(error) => (job.state, job.error) = (JobState::Failed, Some(error.to_string())),
        }
        if let Err(IngestError::Loss(loss)) = outcome {
            job.loss = Some(loss.clone());
        }
        self.forget_old();
    }

    /// Stops the jobs that `is_chosen` picks: one that waits at once, one that runs when it notices.
    pub fn stop(&mut self, is_chosen: impl Fn(&Job) -> bool) {
        for (job, stop) in self.jobs.iter_mut().filter(|(job, _)| is_chosen(job)) {
            stop.store(true, Ordering::Relaxed);
            if job.state == JobState::Queued {
                (job.state, job.ended_at) = (JobState::Stopped, Some(Timestamp::now()));
                self.waiting.retain(|(id, _)| *id != job.id);
            }
        }
        self.forget_old();
    }

    /// Oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Job> {
        self.jobs.iter().map(|(job, _)| job)
    }

    pub fn get_mut(&mut self, id: u64) -> Option<&mut Job> {
        self.jobs.iter_mut().rev().map(|(job, _)| job).find(|job| job.id == id)
    }

    fn forget_old(&mut self) {
        let old = outdated(self.all());
        self.jobs.retain(|(job, _)| !old.contains(&job.id));
    }
}

/// Those of `jobs`, which come oldest first, that are not kept any longer.
pub(super) fn outdated<'a>(jobs: impl DoubleEndedIterator<Item = &'a Job>) -> Vec<u64> {
    let mut crawled = HashSet::default();
    let mut is_last_of_site = |job: &'a Job| job.summary.is_some() && crawled.insert(&job.site);
    let spare = jobs.rev().filter(|job| !job.state.is_active() && !is_last_of_site(job));
    spare.skip(HISTORY).map(|job| job.id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recrawl(table: &mut JobTable, site: &str) -> Result<u64, IngestError> {
        table
            .enqueue(
                None,
                Task::Recrawl {
                    site: site.into(),
                    options: RecrawlOptions::default(),
                    tuning: None,
                },
                String::new(),
            )
            .map(|job| job.id)
    }

    #[test]
    fn a_task_is_merged_with_a_waiting_job_but_not_with_a_running_one() {
        let mut table = JobTable::default();
        let first = recrawl(&mut table, "a").unwrap();
        assert_eq!(recrawl(&mut table, "a").unwrap(), first);
        table.next();
        table.begin(first).unwrap();
        assert_ne!(recrawl(&mut table, "a").unwrap(), first);
    }

    #[test]
    fn the_queue_and_the_history_are_bounded_and_each_site_keeps_its_last_summary() {
        let mut table = JobTable::default();
        let quiet = recrawl(&mut table, "quiet").unwrap();
        table.next();
        table.end(quiet, Ok(Some(&CrawlSummary::default())));
        for site in 0..MAX_WAITING {
            recrawl(&mut table, &site.to_string()).unwrap();
        }
        assert!(matches!(
            recrawl(&mut table, "more"),
            Err(IngestError::Job(JobError::QueueFull(_)))
        ));
        table.stop(|_| true);
        assert!(table.next().is_none());
        assert_eq!(table.all().count(), HISTORY + 1);
        assert!(table.get_mut(quiet).is_some());
    }
}
