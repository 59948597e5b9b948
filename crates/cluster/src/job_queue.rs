//! The job queue: the staged crawls that workers may join.

use std::hash::{BuildHasher, RandomState};

use foldhash::HashMap;
use trawline_model::{CrawlId, Status, StoreError};
use trawline_store::PostgresStore;
use trawline_store::sql::{self, Columns, Connection, PooledConnection, json, key};

use crate::lease::hosts;

/// The id of one submission of a staged crawl.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CrawlJobId(pub i64);

/// What workers need to know of a staged crawl, beside its site's spec.
pub(crate) struct JobSpec<'a> {
    /// The crawl, whose frontier holds its seeds.
    pub crawl: CrawlId,
    pub affinity: Affinity,
    /// The pages that a topic crawl reads first.
    pub start_pages: &'a [String],
    pub max_pages: Option<u64>,
}

/// The workers that may join a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Affinity {
    AnyWorker,
    /// Those that reach PostgreSQL from the submitter's address, and so share its `localhost`.
    ThisMachine,
    /// Only the process that submits it, as when it needs credentials.
    ThisProcess,
}

/// How far a job has come.
pub(crate) struct CrawlJobStatus {
    /// The pages read.
    pub read: u64,
    /// The URLs that wait.
    pub queued: u64,
    /// The URLs that failed or are gone.
    pub failed: u64,
    /// Whether workers are done with it.
    pub has_ended: bool,
    /// Why it ended, if it could not be crawled.
    pub failure: Option<String>,
}

/// What one settled URL adds to a job's counts of pages read and of failures.
pub(crate) fn counts_of(status: Status) -> (i64, i64) {
    ((status == Status::Indexed).into(), status.is_problem().into())
}

/// Up to `limit` jobs, other than `joined`, in which a new session would find work: any that this
/// worker may join, or else any of `only`. This also ends the sessions that have expired.
pub(crate) fn available(
    store: &PostgresStore,
    only: Option<&[CrawlJobId]>,
    joined: &[CrawlJobId],
    limit: u32,
) -> Result<Vec<CrawlJobId>, StoreError> {
    let db = store.connection()?;
    hosts::end_expired_sessions(&db)?;
    // The order is random, so that workers that poll at the same moment seldom pick the same job.
    let sql = "SELECT id FROM crawl_jobs j,
            LATERAL (SELECT count(*) AS sessions, coalesce(sum(in_flight), 0) AS in_flight
                FROM lease_sessions WHERE job = j.id) s
        WHERE NOT ended AND id <> ALL($2) AND coalesce(id = ANY($1),
                NOT private AND coalesce(machine = concat(inet_client_addr()), true))
            AND (sessions = 0 OR coalesce(read + in_flight < max_pages, true))
            AND (sessions = 0 AND NOT EXISTS (SELECT FROM host_queues WHERE job = j.id)
                OR EXISTS (SELECT FROM host_queues q WHERE job = j.id
                    AND (SELECT session IS NULL FROM hosts WHERE host = q.host)))
        ORDER BY random() LIMIT $3";
    let ids = |ids: &[CrawlJobId]| ids.iter().map(|id| id.0).collect::<Vec<_>>();
    db.all(sql, &[&only.map(ids), &ids(joined), &i64::from(limit)], |row| row.get().map(CrawlJobId))
}

/// Cancels the job of a site, whoever submitted it. This waits for a heartbeat that is being
/// committed, and no later one is accepted.
pub(crate) fn cancel_site(store: &PostgresStore, site: &str) -> Result<(), StoreError> {
    let sql = "DELETE FROM crawl_jobs WHERE crawl IN (SELECT id FROM crawls WHERE site = $1)";
    store.connection()?.run(sql, &[&key(site)]).map(drop)
}

/// One command's handle on the queue. Its jobs are cancelled when it is dropped. If the process is
/// killed, workers finish them, for a later command to publish.
pub(crate) struct JobQueue<'a> {
    store: &'a PostgresStore,
    /// The name of the advisory lock that marks its jobs, and shows that the command is alive.
    owner_lock: String,
    /// Holds that lock.
    connection: Option<PooledConnection<'a>>,
}

impl<'a> JobQueue<'a> {
    pub fn new(store: &'a PostgresStore) -> Self {
        let owner_lock = format!("job owner {}", RandomState::new().hash_one(std::process::id()));
        Self { store, owner_lock, connection: None }
    }

    /// Whether no other command that is still running has a job for `site`.
    pub fn is_free(&mut self, site: &str) -> Result<bool, StoreError> {
        let (db, owner) = self.connected()?;
        // If the owner's lock can be taken, its command has ended.
        let sql = "SELECT owner = $2 OR pg_try_advisory_xact_lock(owner)
            FROM crawl_jobs JOIN crawls ON crawls.id = crawl WHERE site = $1";
        Ok(!db.all(sql, &[&key(site), &owner], Columns::get::<bool>)?.contains(&false))
    }

    /// Hands a staged crawl to the workers. Nothing else may write its frontier until it has ended.
    pub fn submit(&mut self, spec: &JobSpec<'_>) -> Result<CrawlJobId, StoreError> {
        let (db, owner) = self.connected()?;
        let counts = sql::counts(db, spec.crawl)?;
        let (mut read, mut failed) = (0, 0);
        for (&status, count) in &counts.by_status {
            read += counts_of(status).0 * count.cast_signed();
            failed += counts_of(status).1 * count.cast_signed();
        }
        let max_pages = spec.max_pages.map(|max| i64::try_from(max).unwrap_or(i64::MAX));
        db.transact(|db| {
            let id = db.one(
                "INSERT INTO crawl_jobs
                    (crawl, owner, private, start_pages, max_pages, read, queued, failed, machine)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8,
                    CASE WHEN $9 THEN concat(inet_client_addr()) END)
                 RETURNING id",
                &[
                    &spec.crawl.0,
                    &owner,
                    &(spec.affinity == Affinity::ThisProcess),
                    &json(&spec.start_pages)?,
                    &max_pages,
                    &read,
                    &counts.queued.cast_signed(),
                    &failed,
                    &(spec.affinity == Affinity::ThisMachine),
                ],
                Columns::get,
            )?;
            let sql = "SELECT host, max(priority) FROM visits WHERE crawl = $1 AND state = 0
                GROUP BY host";
            let queued = db.all(sql, &[&spec.crawl.0], Columns::pair)?;
            hosts::enqueue(db, id, &queued).map(|()| CrawlJobId(id))
        })
    }

    /// The status of its jobs. One that is missing has been cancelled by another command.
    pub fn statuses(&mut self) -> Result<HashMap<CrawlJobId, CrawlJobStatus>, StoreError> {
        let (db, owner) = self.connected()?;
        let sql =
            "SELECT id, read, queued, failed, ended, failure FROM crawl_jobs WHERE owner = $1";
        let statuses = db.all(sql, &[&owner], |row| {
            let id = CrawlJobId(row.get()?);
            let (read, queued, failed) = (row.number()?, row.number()?, row.number()?);
            let (has_ended, failure) = (row.get()?, row.optional_text()?);
            Ok((id, CrawlJobStatus { read, queued, failed, has_ended, failure }))
        })?;
        Ok(statuses.into_iter().collect())
    }

    /// Cancels one of its jobs, or else all. Their crawls stay staged.
    pub fn cancel(&mut self, only: Option<CrawlJobId>) -> Result<(), StoreError> {
        let (db, owner) = self.connected()?;
        let sql = "DELETE FROM crawl_jobs WHERE owner = $1 AND coalesce(id = $2, true)";
        db.run(sql, &[&owner, &only.map(|id| id.0)]).map(drop)
    }

    /// The connection and the key of its lock, both taken again after a restart of the server.
    fn connected(&mut self) -> Result<(&Connection, i64), StoreError> {
        let db = if let Some(db) = self.connection.take().filter(|db| db.is_usable()) {
            db
        } else {
            let mut db = self.store.long_lived_connection()?;
            if !db.try_lock(&self.owner_lock)? {
                return Err(StoreError::Busy("looking at this command's crawls".to_owned()));
            }
            db
        };
        let owner = db.lock_key(&self.owner_lock);
        Ok((self.connection.insert(db), owner))
    }
}

impl Drop for JobQueue<'_> {
    fn drop(&mut self) {
        // If the server is down, the jobs stay, as they do after a kill.
        if self.connection.is_some() {
            let _ = self.cancel(None);
        }
    }
}
