//! A shift: its beginning and end, and the frontier that gathers its changes between exchanges.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use trawline_model::{
    Ask, Claim, ContentId, CrawlCounts, CrawlId, CrawlNotes, CrawlRecord, Frontier, FrontierEntry,
    Grant, HostKey, LeaseSession, PackedPage, Rest, SiteSpec, StoreError, UrlState,
};

use super::{AssignmentId, counts, exchange, hosts};
use crate::postgres::batch::Batch;
use crate::postgres::columns::{key, text};
use crate::postgres::connection::PooledConnection;
use crate::postgres::{PostgresStore, TIMEOUT, published};

/// One worker's part in one assignment. Dropping it gives its hosts back.
pub struct PostgresShift<'a> {
    store: &'a PostgresStore,
    /// What is crawled.
    pub spec: SiteSpec,
    /// The pages that a topic crawl reads first.
    pub start_pages: Vec<String>,
    state: RefCell<State>,
}

pub(super) struct State {
    pub id: i64,
    pub assignment: i64,
    pub usage: Duration,
    pub lapses_at: Instant,
    pub limits_depth: bool,
    pub batch: Batch,
    pub hosts: HashSet<HostKey>,
    /// Claims leave no mark in the store: its lease keeps every other shift away from a host's URLs.
    pub in_hand: HashMap<i64, InHand>,
    /// The claims that the frontier has yet to hand out, and the outlines of their known copies.
    pub claims: Vec<Claim>,
    pub metadata_of_all: HashMap<ContentId, Vec<u8>>,
    /// The notes as the store last had them, with their revision, and as this shift has them.
    pub stored_notes: (i64, CrawlNotes),
    pub notes: CrawlNotes,
    pub rests: Vec<(HostKey, Rest)>,
    pub done: Done,
}

pub(super) struct InHand {
    pub host: HostKey,
    pub depth: u32,
    /// Whether it was read, and so counted, before.
    pub is_shortened: bool,
}

/// What has left the queue since the last exchange.
#[derive(Default)]
pub(super) struct Done {
    pub urls: i64,
    pub read: i64,
    pub failed: i64,
}

impl PostgresStore {
    /// Begins a shift whose leases last for `usage` after each exchange, unless the assignment is gone.
    pub fn begin_shift(
        &self,
        assignment: AssignmentId,
        usage: Duration,
    ) -> Result<Option<PostgresShift<'_>>, StoreError> {
        let sql = "WITH shift AS (
                INSERT INTO shifts (assignment, expires)
                SELECT id, clock_timestamp() + make_interval(secs => $2) FROM assignments WHERE id = $1
                RETURNING id
            )
            SELECT shift.id, crawl, site, spec, start_pages, notes_revision, notes
            FROM shift, assignments a JOIN crawls ON crawls.id = crawl WHERE a.id = $1";
        let db = self.pool.brief(TIMEOUT)?;
        let asked_at = Instant::now();
        db.optional(sql, &[&assignment.0, &usage.as_secs_f64()], |row| {
            let (id, batch) = (row.get()?, Batch::new(CrawlId(row.get()?), row.get()?));
            let (spec, start_pages): (SiteSpec, _) = (row.json()?, row.json()?);
            let stored_notes: (_, CrawlNotes) = (row.get()?, row.json()?);
            let state = State {
                id,
                assignment: assignment.0,
                usage,
                lapses_at: lapse(asked_at, usage),
                limits_depth: spec.options.max_depth.is_some(),
                batch,
                hosts: HashSet::default(),
                in_hand: HashMap::default(),
                claims: Vec::new(),
                metadata_of_all: HashMap::default(),
                notes: stored_notes.1.clone(),
                stored_notes,
                rests: Vec::new(),
                done: Done::default(),
            };
            Ok(PostgresShift { store: self, spec, start_pages, state: RefCell::new(state) })
        })
    }
}

/// When a worker must stop relying on a renewal that it asked for at `asked_at`. The server counts
/// from later than that, and the margin is for clocks that differ in rate and requests on their way.
pub(super) fn lapse(asked_at: Instant, usage: Duration) -> Instant {
    asked_at + usage.mul_f64(0.9)
}

impl PostgresShift<'_> {
    /// Ends the whole assignment, since its site can't be crawled. A shift that has lapsed has no say.
    pub fn fail(&self, cause: &str) -> Result<(), StoreError> {
        let state = self.state.borrow();
        state.check_lease()?;
        let sql = "UPDATE assignments SET ended = true, failure = $3
            WHERE id = $1 AND NOT ended AND EXISTS (SELECT FROM shifts WHERE id = $2)";
        self.db()?.run(sql, &[&state.assignment, &state.id, &text(cause)]).map(drop)
    }

    fn db(&self) -> Result<PooledConnection<'_>, StoreError> {
        self.store.pool.brief(TIMEOUT)
    }
}

impl State {
    pub fn check_lease(&self) -> Result<(), StoreError> {
        if Instant::now() < self.lapses_at { Ok(()) } else { Err(exchange::lapsed()) }
    }

    fn hand_in(&mut self, url: &str) -> Option<InHand> {
        self.in_hand.remove(&key(url)).inspect(|_| self.done.urls += 1)
    }
}

impl LeaseSession for PostgresShift<'_> {
    fn frontier(&self) -> Box<dyn Frontier + '_> {
        Box::new(self)
    }

    fn exchange(&self, ask: &Ask) -> Result<Option<Grant>, StoreError> {
        let state = &mut *self.state.borrow_mut();
        let grant = self.db().and_then(|db| exchange::exchange(&db, state, ask));
        if !matches!(grant, Ok(Some(_))) {
            // Changes have been dropped, and no later ones may be committed without them.
            state.lapses_at = Instant::now();
        }
        grant
    }

    fn lapses_at(&self) -> Instant {
        self.state.borrow().lapses_at
    }
}

impl Drop for PostgresShift<'_> {
    fn drop(&mut self) {
        let State { id, rests, .. } = &*self.state.borrow();
        // If this fails, the leases lapse.
        let _ = self.db().and_then(|db| {
            hosts::note_rests(&db, *id, rests)?;
            hosts::end(&db, *id)
        });
    }
}

impl Frontier for &PostgresShift<'_> {
    fn offer(&mut self, frontier_entry: &FrontierEntry) -> Result<bool, StoreError> {
        self.state.borrow_mut().batch.offer(frontier_entry);
        Ok(frontier_entry.refusal.is_none())
    }

    fn promote(&mut self, url: &str, gain: i64, trail: Option<&[u8]>) -> Result<(), StoreError> {
        self.state.borrow_mut().batch.promote(url, gain, trail);
        Ok(())
    }

    fn claim(&mut self, limit: usize) -> Result<Vec<Claim>, StoreError> {
        let claims = &mut self.state.borrow_mut().claims;
        Ok(claims.drain(..limit.min(claims.len())).collect())
    }

    fn put(&mut self, page: &PackedPage) -> Result<ContentId, StoreError> {
        let batch = &mut self.state.borrow_mut().batch;
        if batch.needs_ids() {
            batch.reserve_ids(&*self.db()?)?;
        }
        Ok(batch.put(page))
    }

    fn metadata(&mut self, content: ContentId) -> Result<Vec<u8>, StoreError> {
        let fetched = self.state.borrow_mut().metadata_of_all.remove(&content);
        fetched.map_or_else(|| published::metadata(&*self.db()?, content), Ok)
    }

    fn content(&mut self, content: ContentId) -> Result<PackedPage, StoreError> {
        published::content(&*self.db()?, content)
    }

    fn settle(&mut self, url: &str, record: &CrawlRecord) -> Result<(), StoreError> {
        let state = &mut *self.state.borrow_mut();
        let Some(claim) = state.hand_in(url) else { return Ok(()) };
        if !claim.is_shortened {
            let (read, failed) = counts(record.fetch_status.status);
            state.done.read += read;
            state.done.failed += failed;
        }
        state.batch.settle(url, record, Some(claim.depth));
        Ok(())
    }

    fn url_state(&mut self, url: &str) -> Result<Option<UrlState>, StoreError> {
        let batch = &self.state.borrow().batch;
        Ok(batch.overlay(url, published::url_state(&*self.db()?, batch.crawl, url)?))
    }

    fn shorten(&mut self, url: &str, depth: u32) -> Result<Option<CrawlRecord>, StoreError> {
        self.offer(&FrontierEntry { url: url.to_owned(), depth, ..FrontierEntry::default() })
            .map(|_| None)
    }

    fn forget(&mut self, url: &str) -> Result<(), StoreError> {
        let state = &mut *self.state.borrow_mut();
        if state.hand_in(url).is_some() {
            state.batch.forget(url);
        }
        Ok(())
    }

    fn notes(&mut self) -> Result<CrawlNotes, StoreError> {
        Ok(self.state.borrow().notes.clone())
    }

    fn set_notes(&mut self, notes: &CrawlNotes) -> Result<(), StoreError> {
        self.state.borrow_mut().notes.clone_from(notes);
        Ok(())
    }

    fn counts(&mut self) -> Result<CrawlCounts, StoreError> {
        published::counts(&*self.db()?, self.state.borrow().batch.crawl)
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        self.state.borrow().check_lease()
    }
}
