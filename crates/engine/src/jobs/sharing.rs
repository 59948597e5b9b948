//! The jobs of a cluster, which any of its servers can list, follow and stop.
//!
//! A job runs on the server that took it, which alone has its request and any secrets. That server
//! keeps the job's record on the store's bulletin, and finds there whether it is to stop.

use std::sync::PoisonError;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use trawline_store::Bulletin;

use super::board::outdated;
use super::{Job, JobError, JobState, Jobs};
use crate::{Error, Loss};

/// How often the jobs that have yet to end are posted.
const POST_EVERY: Duration = Duration::from_millis(250);

/// A job, and what its JSON may leave out: its source and its loss.
type Record = (Job, String, Option<Loss>);

impl Jobs {
    /// The jobs that have yet to end, the latest that have, and each site's last good crawl.
    /// Newest first. In a cluster, those of every server.
    pub fn list(&self) -> Result<Vec<Job>, Error> {
        let Some(bulletin) = self.bulletin()? else { return Ok(self.own()) };
        self.post()?;
        Ok(read(bulletin)?.into_iter().rev().collect())
    }

    /// A number for a new job, where the servers must agree on one.
    pub(super) fn shared_id(&self) -> Result<Option<u64>, Error> {
        Ok(self.bulletin()?.map(Bulletin::next_id).transpose()?)
    }

    /// Stops the jobs that `is_meant` picks, on whichever server they are.
    pub(super) fn stop_everywhere(&self, is_meant: impl Fn(&Job) -> bool) -> Result<(), Error> {
        self.board().stop(&is_meant);
        let Some(bulletin) = self.bulletin()? else { return Ok(()) };
        for job in read(bulletin)?.iter().filter(|job| job.state.is_active() && is_meant(job)) {
            bulletin.ask_to_stop(job.id)?;
        }
        Ok(())
    }

    /// Posts this server's jobs again and again, until the queue is closed.
    pub(super) fn keep_posting(&self) {
        while self.0.engine.is_cluster() && !self.board().is_closed {
            std::thread::sleep(POST_EVERY);
            self.try_to_post();
        }
    }

    /// What can't be posted now is posted with the next try.
    pub(super) fn try_to_post(&self) {
        let _ = self.post();
    }

    /// Posts the jobs that go on or have just ended, and stops those that were asked to.
    fn post(&self) -> Result<(), Error> {
        let Some(bulletin) = self.bulletin()? else { return Ok(()) };
        // Held throughout, so that an older state can't be written over a newer one.
        let mut posted_ends = self.0.posted_ends.lock().unwrap_or_else(PoisonError::into_inner);
        let own = self.own();
        let record = |job: &Job| (job.id, (job.clone(), job.source.clone(), job.loss.clone()));
        let news = own.iter().filter(|job| !posted_ends.contains(&job.id));
        let news: Vec<(u64, Record)> = news.map(record).collect();
        if news.is_empty() {
            return Ok(());
        }
        let to_stop = bulletin.post(&news, self.0.engine.workload.lease)?;
        self.board().stop(|job| to_stop.contains(&job.id));
        *posted_ends = own.iter().filter(|job| !job.state.is_active()).map(|job| job.id).collect();
        if news.iter().any(|(id, _)| posted_ends.contains(id)) {
            bulletin.take_down(&outdated(read(bulletin)?.iter()))?;
        }
        Ok(())
    }

    fn bulletin(&self) -> Result<Option<Bulletin<'_>>, Error> {
        let cluster = self.0.engine.backends.as_cluster();
        cluster.map(|cluster| Ok(cluster.store()?.bulletin())).transpose()
    }
}

/// Oldest first. A job whose server has fallen silent has failed.
fn read(bulletin: Bulletin<'_>) -> Result<Vec<Job>, Error> {
    let restore = |((job, source, loss), lapsed): (Record, Option<SystemTime>)| {
        let mut job = Job { source, loss, ..job };
        if let Some(lapsed) = lapsed.filter(|_| job.state.is_active()) {
            (job.state, job.error) = (JobState::Failed, Some(JobError::Abandoned.to_string()));
            job.ended_at = Timestamp::try_from(lapsed).ok();
        }
        job
    };
    Ok(bulletin.read()?.into_iter().map(restore).collect())
}
