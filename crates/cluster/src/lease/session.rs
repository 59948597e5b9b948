//! A lease session, which buffers its changes to the frontier between heartbeats.

use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use trawline_model::{
    Claim, ContentId, ContentKey, ContentStore, CrawlId, CrawlNotes, CrawlRecord, DepthChange,
    Frontier, FrontierEntry, HeartbeatRequest, HeartbeatResponse, LeaseSession, PackedPage,
    SiteSpec, StoreError, UrlState,
};
use trawline_store::PostgresStore;
use trawline_store::sql::{self, Batch, text};

use super::state::{Completed, State, local_expiry};
use super::{heartbeat, hosts};
use crate::job_queue::{CrawlJobId, counts_of};

/// One worker's part in one crawl job. Dropping it releases its hosts.
pub(crate) struct PostgresLeaseSession<'a> {
    store: &'a PostgresStore,
    /// What is crawled.
    pub spec: SiteSpec,
    /// The pages that a topic crawl reads first.
    pub start_pages: Vec<String>,
    state: State,
}

impl<'a> PostgresLeaseSession<'a> {
    /// Begins a session whose leases last for `lease_term` after each heartbeat, unless the job is gone.
    pub fn begin(
        store: &'a PostgresStore,
        job: CrawlJobId,
        lease_term: Duration,
    ) -> Result<Option<Self>, StoreError> {
        let sql = "WITH session AS (
                INSERT INTO lease_sessions (job, expires)
                SELECT id, clock_timestamp() + make_interval(secs => $2) FROM crawl_jobs WHERE id = $1
                RETURNING id
            )
            SELECT session.id, crawl, site, spec, start_pages, notes_revision, notes
            FROM session, crawl_jobs j JOIN crawls ON crawls.id = crawl WHERE j.id = $1";
        let db = store.connection()?;
        let asked_at = Instant::now();
        db.optional(sql, &[&job.0, &lease_term.as_secs_f64()], |row| {
            let (id, batch) = (row.get()?, Batch::new(CrawlId(row.get()?), row.get()?));
            let (spec, start_pages): (SiteSpec, _) = (row.json()?, row.json()?);
            let stored_notes: (_, CrawlNotes) = (row.get()?, row.json()?);
            let state = State {
                id,
                job: job.0,
                lease_term,
                expires_at: local_expiry(asked_at, lease_term),
                limits_depth: spec.options.max_depth.is_some(),
                batch,
                hosts: HashSet::default(),
                in_flight: HashMap::default(),
                claims: Vec::new(),
                depth_changes: Vec::new(),
                prefetched_metadata: HashMap::default(),
                stored_notes,
                delays: Vec::new(),
                completed: Completed::default(),
            };
            Ok(Self { store, spec, start_pages, state })
        })
    }
}

impl PostgresLeaseSession<'_> {
    /// Ends the whole job, since its site can't be crawled. An expired session changes nothing.
    pub fn fail_job(&self, cause: &str) -> Result<(), StoreError> {
        let state = &self.state;
        state.check_lease()?;
        let sql = "UPDATE crawl_jobs SET ended = true, failure = $3
            WHERE id = $1 AND NOT ended AND EXISTS (SELECT FROM lease_sessions WHERE id = $2)";
        self.store.connection()?.run(sql, &[&state.job, &state.id, &text(cause)]).map(drop)
    }
}

impl LeaseSession for PostgresLeaseSession<'_> {
    fn notes(&self) -> &CrawlNotes {
        &self.state.stored_notes.1
    }

    fn heartbeat(
        &mut self,
        request: &HeartbeatRequest,
        notes: &CrawlNotes,
    ) -> Result<Option<HeartbeatResponse>, StoreError> {
        let state = &mut self.state;
        let response =
            self.store.connection().and_then(|db| heartbeat::heartbeat(&db, state, request, notes));
        if !matches!(response, Ok(Some(_))) {
            // Changes have been dropped, and no later ones may be committed without them.
            state.expires_at = Instant::now();
        }
        response
    }

    fn expires_at(&self) -> Instant {
        self.state.expires_at
    }
}

impl Drop for PostgresLeaseSession<'_> {
    fn drop(&mut self) {
        let State { id, delays, .. } = &self.state;
        // If this fails, the leases expire by themselves.
        let _ = self.store.connection().and_then(|db| {
            hosts::save_politeness(&db, *id, delays)?;
            hosts::end_session(&db, *id)
        });
    }
}

impl Frontier for PostgresLeaseSession<'_> {
    fn offer(&mut self, frontier_entry: &FrontierEntry) -> Result<bool, StoreError> {
        self.state.batch.offer(frontier_entry);
        Ok(frontier_entry.refusal.is_none())
    }

    fn raise_priority(
        &mut self,
        url: &str,
        gain: i64,
        discovery_path: Option<&[u8]>,
    ) -> Result<(), StoreError> {
        self.state.batch.raise_priority(url, gain, discovery_path);
        Ok(())
    }

    fn claim(&mut self, limit: usize) -> Result<Vec<Claim>, StoreError> {
        let claims = &mut self.state.claims;
        Ok(claims.drain(..limit.min(claims.len())).collect())
    }

    fn settle(&mut self, url: &str, record: &CrawlRecord) -> Result<(), StoreError> {
        let state = &mut self.state;
        let Some(claim) = state.complete(url) else { return Ok(()) };
        if !claim.is_depth_change {
            let (read, failed) = counts_of(record.fetch_status.status);
            state.completed.read += read;
            state.completed.failed += failed;
        }
        state.batch.settle(url, record, Some(claim.depth));
        Ok(())
    }

    fn url_state(&mut self, url: &str) -> Result<Option<UrlState>, StoreError> {
        let batch = &self.state.batch;
        Ok(batch.overlay(url, sql::url_state(&*self.store.connection()?, batch.crawl, url)?))
    }

    /// The next heartbeat lowers the depth of every URL that was offered again. If the URL is
    /// settled, it then comes back to whichever session has its host.
    fn lower_depth(&mut self, url: &str, depth: u32) -> Result<(), StoreError> {
        self.state.batch.offer(&FrontierEntry {
            url: url.into(),
            depth,
            ..FrontierEntry::default()
        });
        Ok(())
    }

    fn claim_depth_changes(&mut self) -> Vec<DepthChange> {
        std::mem::take(&mut self.state.depth_changes)
    }

    fn forget(&mut self, url: &str) -> Result<(), StoreError> {
        let state = &mut self.state;
        if state.complete(url).is_some() {
            state.batch.forget(url);
        }
        Ok(())
    }
}

impl ContentStore for PostgresLeaseSession<'_> {
    fn put(&mut self, page: &PackedPage, key: ContentKey) -> Result<ContentId, StoreError> {
        let batch = &mut self.state.batch;
        if batch.needs_ids() {
            batch.reserve_ids(&*self.store.connection()?)?;
        }
        Ok(batch.put(page, key))
    }

    fn metadata(&mut self, content: ContentId) -> Result<Vec<u8>, StoreError> {
        let fetched = self.state.prefetched_metadata.remove(&content);
        fetched.map_or_else(|| sql::metadata(&*self.store.connection()?, content), Ok)
    }

    fn content(&mut self, content: ContentId) -> Result<PackedPage, StoreError> {
        sql::content(&*self.store.connection()?, content)
    }
}
