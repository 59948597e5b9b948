//! The record of jobs: those that wait, the one that runs, and the latest that have ended.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{Job, JobError, JobKind, JobProgress, JobState};
use crate::{CrawlRequest, CrawlSummary, Error};

const MAX_WAITING: usize = 100;
/// Of the jobs that have ended, this many are kept, and beyond them each site's last.
const HISTORY: usize = 50;

/// What a job is to do.
pub(super) enum Task {
    Crawl(Box<CrawlRequest>),
    /// The site's source is read when the job starts, since the store's writer has it.
    Recrawl {
        site: String,
        accept_loss: bool,
    },
    Remove(String),
}

#[derive(Default)]
pub(super) struct Board {
    /// Oldest first, each with the flag that stops it.
    jobs: VecDeque<(Job, Arc<AtomicBool>)>,
    waiting: VecDeque<(u64, Task)>,
    last_id: u64,
    pub is_closed: bool,
    /// For each site that this process has crawled, the last request.
    pub requests: HashMap<String, CrawlRequest>,
}

impl Board {
    /// Enters a job, which the caller is to run or to [`Board::enqueue`]. Without an `id`, it gets the next.
    pub fn enter(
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

    /// Queues a task, unless its like is the last to wait for that site: then that job stands for it.
    pub fn enqueue(&mut self, id: Option<u64>, task: Task, source: String) -> Result<Job, Error> {
        let (kind, site) = match &task {
            _ if self.is_closed => return Err(Error::Stopped),
            Task::Crawl(request) => (JobKind::Crawl, request.site.clone()),
            Task::Recrawl { site, .. } => (JobKind::Crawl, Some(site.clone())),
            Task::Remove(site) => (JobKind::Remove, Some(site.clone())),
        };
        let is_alike = |job: &&Job| job.site == site && (site.is_some() || job.source == source);
        let last = self.all().rev().find(is_alike);
        if let Some(job) = last.filter(|job| job.state == JobState::Queued && job.kind == kind) {
            return Ok(job.clone());
        }
        if self.waiting.len() >= MAX_WAITING {
            return Err(JobError::QueueFull(MAX_WAITING).into());
        }
        let job = self.enter(id, kind, site, source);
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

    pub fn end(&mut self, id: u64, outcome: Result<Option<&CrawlSummary>, &Error>) {
        let Some(job) = self.get_mut(id) else { return };
        job.ended_at = Some(Timestamp::now());
        match outcome {
            Ok(summary) => (job.state, job.summary) = (JobState::Done, summary.cloned()),
            Err(Error::Stopped) => job.state = JobState::Stopped,
            Err(error) => (job.state, job.error) = (JobState::Failed, Some(error.to_string())),
        }
        if let Err(Error::Loss(loss)) = outcome {
            job.loss = Some(loss.clone());
        }
        self.forget_old();
    }

    /// Stops the jobs that `is_meant` picks: one that waits at once, one that runs when it notices.
    pub fn stop(&mut self, is_meant: impl Fn(&Job) -> bool) {
        for (job, stop) in self.jobs.iter_mut().filter(|(job, _)| is_meant(job)) {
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

    fn recrawl(board: &mut Board, site: &str) -> Result<u64, Error> {
        board
            .enqueue(None, Task::Recrawl { site: site.into(), accept_loss: false }, String::new())
            .map(|job| job.id)
    }

    #[test]
    fn a_waiting_job_stands_for_its_like_but_a_running_one_does_not() {
        let mut board = Board::default();
        let first = recrawl(&mut board, "a").unwrap();
        assert_eq!(recrawl(&mut board, "a").unwrap(), first);
        board.next();
        board.begin(first).unwrap();
        assert_ne!(recrawl(&mut board, "a").unwrap(), first);
    }

    #[test]
    fn the_queue_and_the_history_are_bounded_and_each_site_keeps_its_last_summary() {
        let mut board = Board::default();
        let quiet = recrawl(&mut board, "quiet").unwrap();
        board.next();
        board.end(quiet, Ok(Some(&CrawlSummary::default())));
        for site in 0..MAX_WAITING {
            recrawl(&mut board, &site.to_string()).unwrap();
        }
        assert!(matches!(recrawl(&mut board, "more"), Err(Error::Job(JobError::QueueFull(_)))));
        board.stop(|_| true);
        assert!(board.next().is_none());
        assert_eq!(board.all().count(), HISTORY + 1);
        assert!(board.get_mut(quiet).is_some());
    }
}
