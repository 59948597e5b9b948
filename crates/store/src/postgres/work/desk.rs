//! Where a `crawl` command posts its crawls for workers, and follows them.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use trawline_model::{CrawlId, StoreError};

use super::{counts, hosts};
use crate::postgres::columns::{Columns, json, key};
use crate::postgres::connection::{Connection, PooledConnection};
use crate::postgres::{PostgresStore, TIMEOUT, published};

/// The id of one posting of a staged crawl.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AssignmentId(pub(super) i64);

/// What workers need to know of a staged crawl, beside its spec.
pub struct Posting<'a> {
    /// The crawl, whose frontier holds its first leads.
    pub crawl: CrawlId,
    /// Who can read it.
    pub open_to: OpenTo,
    /// The pages that a topic crawl reads first.
    pub start_pages: &'a [String],
    /// The most pages to read.
    pub max_pages: Option<u64>,
}

/// The workers that can take on an assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenTo {
    /// All.
    Anyone,
    /// Those that reach the server from the poster's address, and so share its `localhost`.
    ThisMachine,
    /// The process that posts it alone, as when it needs credentials.
    ThisProcess,
}

/// How far an assignment has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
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

/// One command's assignments. They are withdrawn when it is dropped; if the process is killed,
/// workers finish them, for the next command to publish.
pub struct Desk<'a> {
    store: &'a PostgresStore,
    lock: String,
    /// Holds the lock that shows the command to be alive.
    connection: Option<PooledConnection<'a>>,
}

impl PostgresStore {
    /// An empty desk.
    #[must_use]
    pub fn desk(&self) -> Desk<'_> {
        let lock = format!("desk {}", RandomState::new().hash_one(std::process::id()));
        Desk { store: self, lock, connection: None }
    }

    /// Up to `limit` assignments, other than `taken`, that a new shift would find work in: any that
    /// are open to it, or else any of `only`. This also ends the shifts that have lapsed.
    pub fn vacancies(
        &self,
        only: Option<&[AssignmentId]>,
        taken: &[AssignmentId],
        limit: u32,
    ) -> Result<Vec<AssignmentId>, StoreError> {
        let db = self.pool.brief(TIMEOUT)?;
        hosts::reap(&db)?;
        // At random, so that workers that look at the same moment seldom go for the same one.
        let sql = "SELECT id FROM assignments a,
                LATERAL (SELECT count(*) AS shifts, coalesce(sum(in_hand), 0) AS in_hand
                    FROM shifts WHERE assignment = a.id) s
            WHERE NOT ended AND id <> ALL($2) AND coalesce(id = ANY($1),
                    NOT private AND coalesce(machine = concat(inet_client_addr()), true))
                AND (shifts = 0 OR coalesce(read + in_hand < max_pages, true))
                AND (shifts = 0 AND NOT EXISTS (SELECT FROM queues WHERE assignment = a.id)
                    OR EXISTS (SELECT FROM queues q WHERE assignment = a.id
                        AND (SELECT shift IS NULL FROM hosts WHERE host = q.host)))
            ORDER BY random() LIMIT $3";
        let ids = |ids: &[AssignmentId]| ids.iter().map(|id| id.0).collect::<Vec<_>>();
        db.all(sql, &[&only.map(ids), &ids(taken), &i64::from(limit)], |row| {
            row.get().map(AssignmentId)
        })
    }
}

impl Desk<'_> {
    /// Withdraws the assignment that an ended command has left for a site, if there is one.
    /// Returns false if a command that is still running has one.
    pub fn make_way(&mut self, site: &str) -> Result<bool, StoreError> {
        let (db, owner) = self.connected()?;
        // A lock that can be taken is this desk's own, or nobody's.
        let sql = "SELECT a.id, owner = $2 OR pg_try_advisory_xact_lock(owner)
            FROM assignments a JOIN crawls ON crawls.id = crawl WHERE site = $1";
        for (id, is_left) in db.all(sql, &[&key(site), &owner], Columns::pair::<i64, bool>)? {
            if !is_left {
                return Ok(false);
            }
            db.run("DELETE FROM assignments WHERE id = $1", &[&id])?;
        }
        Ok(true)
    }

    /// Hands a staged crawl to the workers. Nothing else may write its frontier until it has ended.
    pub fn post(&mut self, posting: &Posting<'_>) -> Result<AssignmentId, StoreError> {
        let (db, owner) = self.connected()?;
        let totals = published::counts(db, posting.crawl)?;
        let (mut read, mut failed) = (0, 0);
        for (&status, count) in &totals.by_status {
            read += counts(status).0 * count.cast_signed();
            failed += counts(status).1 * count.cast_signed();
        }
        let max_pages = posting.max_pages.map(|max| i64::try_from(max).unwrap_or(i64::MAX));
        db.transact(|db| {
            let id = db.one(
                "INSERT INTO assignments
                    (crawl, owner, private, start_pages, max_pages, read, queued, failed, machine)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8,
                    CASE WHEN $9 THEN concat(inet_client_addr()) END)
                 RETURNING id",
                &[
                    &posting.crawl.0,
                    &owner,
                    &(posting.open_to == OpenTo::ThisProcess),
                    &json(&posting.start_pages)?,
                    &max_pages,
                    &read,
                    &totals.queued.cast_signed(),
                    &failed,
                    &(posting.open_to == OpenTo::ThisMachine),
                ],
                Columns::get,
            )?;
            let sql = "SELECT host, max(priority) FROM visits WHERE crawl = $1 AND state = 0
                GROUP BY host";
            let queued = db.all(sql, &[&posting.crawl.0], Columns::pair)?;
            hosts::enqueue(db, id, &queued).map(|()| AssignmentId(id))
        })
    }

    /// Its assignments. One that is missing was taken over by another command, or its site removed.
    pub fn standings(&mut self) -> Result<HashMap<AssignmentId, Standing>, StoreError> {
        let (db, owner) = self.connected()?;
        let sql =
            "SELECT id, read, queued, failed, ended, failure FROM assignments WHERE owner = $1";
        let standings = db.all(sql, &[&owner], |row| {
            let id = AssignmentId(row.get()?);
            let (read, queued, failed) = (row.number()?, row.number()?, row.number()?);
            let (has_ended, failure) = (row.get()?, row.optional_text()?);
            Ok((id, Standing { read, queued, failed, has_ended, failure }))
        })?;
        Ok(standings.into_iter().collect())
    }

    /// Calls off one of its assignments, or else all. Their crawls stay staged.
    pub fn withdraw(&mut self, only: Option<AssignmentId>) -> Result<(), StoreError> {
        let (db, owner) = self.connected()?;
        let sql = "DELETE FROM assignments WHERE owner = $1 AND coalesce(id = $2, true)";
        db.run(sql, &[&owner, &only.map(|id| id.0)]).map(drop)
    }

    /// The connection and the key of its lock, both taken again after a restart of the server.
    fn connected(&mut self) -> Result<(&Connection, i64), StoreError> {
        let db = if let Some(db) = self.connection.take().filter(|db| db.is_usable()) {
            db
        } else {
            let mut db = self.store.pool.long()?;
            if !db.try_lock(&self.lock)? {
                return Err(StoreError::Busy("looking at this command's crawls".to_owned()));
            }
            db
        };
        let owner = db.lock_key(&self.lock);
        Ok((self.connection.insert(db), owner))
    }
}

impl Drop for Desk<'_> {
    fn drop(&mut self) {
        // If the server is down, they are left as a kill leaves them.
        let _ = self.withdraw(None);
    }
}
