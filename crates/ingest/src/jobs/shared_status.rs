//! Sharing jobs among servers, so that any of them can list, follow and stop any job.
//!
//! A job runs on the server that took it, which alone has its request and any secrets. That server
//! keeps the job's status in the back end's [`JobStatusStore`], and learns there whether to stop.

use std::sync::PoisonError;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use trawline_model::StoreError;

use super::table::outdated;
use super::{Job, JobState, Jobs};
use crate::{IngestError, JobError, JobStatusStore, Loss};

/// How often the status of active jobs is written.
const SHARE_INTERVAL: Duration = Duration::from_millis(250);

/// A job, and what its JSON may leave out: its source and its loss.
type SharedJob = (Job, String, Option<Loss>);

impl Jobs {
    /// The jobs that have yet to end, the latest that have, and each site's last good crawl.
    /// Newest first. In a cluster, those of every server.
    pub fn list(&self) -> Result<Vec<Job>, IngestError> {
        let Some(statuses) = self.statuses() else { return Ok(self.own()) };
        self.share()?;
        Ok(read(statuses)?.into_iter().rev().collect())
    }

    /// An id for a new job, if several servers must agree on one.
    pub(super) fn shared_id(&self) -> Result<Option<u64>, IngestError> {
        Ok(self.statuses().map(JobStatusStore::next_id).transpose()?)
    }

    /// Stops the chosen jobs, on whichever server they are.
    pub(super) fn stop_everywhere(
        &self,
        is_chosen: impl Fn(&Job) -> bool,
    ) -> Result<(), IngestError> {
        self.table().stop(&is_chosen);
        let Some(statuses) = self.statuses() else { return Ok(()) };
        for job in read(statuses)?.iter().filter(|job| job.state.is_active() && is_chosen(job)) {
            statuses.request_stop(job.id)?;
        }
        Ok(())
    }

    /// Shares this server's jobs at intervals, until the queue is closed.
    pub(super) fn keep_sharing(&self) {
        while self.statuses().is_some() && !self.table().is_closed {
            std::thread::sleep(SHARE_INTERVAL);
            self.try_to_share();
        }
    }

    /// A failure is ignored, since the next try writes the same jobs.
    pub(super) fn try_to_share(&self) {
        let _ = self.share();
    }

    /// Writes the jobs that are active or have just ended, and stops those that were asked to.
    fn share(&self) -> Result<(), StoreError> {
        let Some(statuses) = self.statuses() else { return Ok(()) };
        // The lock is held throughout, so that an older status can't be written over a newer one.
        let mut ended = self.0.reported_ended.lock().unwrap_or_else(PoisonError::into_inner);
        let own = self.own();
        let encode =
            |job: &Job| Ok((job.id, serde_json::to_string(&(job, &job.source, &job.loss))?));
        let changed = own.iter().filter(|job| !ended.contains(&job.id)).map(encode);
        let changed: Vec<_> =
            changed.collect::<serde_json::Result<_>>().map_err(StoreError::backend)?;
        if changed.is_empty() {
            return Ok(());
        }
        let to_stop = statuses.put(&changed)?;
        self.table().stop(|job| to_stop.contains(&job.id));
        *ended = own.iter().filter(|job| !job.state.is_active()).map(|job| job.id).collect();
        if changed.iter().any(|(id, _)| ended.contains(id)) {
            statuses.delete(&outdated(read(statuses)?.iter()))?;
        }
        Ok(())
    }

    fn statuses(&self) -> Option<&dyn JobStatusStore> {
        Some(self.0.read_path.backend().shared_work()?)
    }
}

/// Every server's jobs, oldest first. An active job whose status has expired counts as failed.
fn read(statuses: &dyn JobStatusStore) -> Result<Vec<Job>, StoreError> {
    let decode = |(json, expired_at): (String, Option<SystemTime>)| {
        let (job, source, loss): SharedJob =
            serde_json::from_str(&json).map_err(StoreError::damaged)?;
        let mut job = Job { source, loss, ..job };
        if let Some(expired_at) = expired_at.filter(|_| job.state.is_active()) {
            (job.state, job.error) = (JobState::Failed, Some(JobError::Abandoned.to_string()));
            job.ended_at = Timestamp::try_from(expired_at).ok();
        }
        Ok(job)
    };
    statuses.list()?.into_iter().map(decode).collect()
}
