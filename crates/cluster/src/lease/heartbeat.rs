//! The heartbeat: the one transaction in which a session commits its work, renews its leases and
//! takes more URLs.
//!
//! It locks the row of its job, so the heartbeats of one crawl commit one after another. They can't
//! deadlock over the URLs that they share, and the counts behind `--max-pages` are exact.

use std::cmp::Reverse;
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use trawline_model::{
    Claim, CrawlNotes, CrawlRecord, DepthChange, FrontierEntry, HeartbeatRequest,
    HeartbeatResponse, HostKey, Lease, StoreError, narrow,
};
use trawline_store::sql::{self, Columns, Connection, array, json, key};

use super::hosts::{self, LeasedHost};
use super::state::{InFlight, State, lease_expired, local_expiry};

/// A row of `crawl_jobs`.
struct JobRow {
    max_pages: Option<i64>,
    read: i64,
    seed_phase: u8,
    notes_revision: i64,
}

/// A queued URL, with what was found there if it is queued only for its new depth.
type Queued = (FrontierEntry, Option<CrawlRecord>);

/// Returns `None`, and commits nothing, if the job has ended or was cancelled.
pub(super) fn heartbeat(
    db: &Connection,
    session: &mut State,
    request: &HeartbeatRequest,
    notes: &CrawlNotes,
) -> Result<Option<HeartbeatResponse>, StoreError> {
    session.delays.clone_from(&request.delays);
    session.check_lease()?;
    let asked_at = Instant::now();
    // If this worker freezes here, the server ends the transaction before other leases expire.
    let timeout = session.lease_term.as_millis() / 3;
    db.begin(&format!("BEGIN; SET LOCAL idle_in_transaction_session_timeout = {timeout}"))?;
    session.batch.write_contents(db)?;
    let sql = "UPDATE lease_sessions SET expires = clock_timestamp() + make_interval(secs => $2) WHERE id = $1";
    if db.run(sql, &[&session.id, &session.lease_term.as_secs_f64()])? == 0 {
        return Err(lease_expired());
    }
    let Some(mut job) = lock(db, session.job)? else { return Ok(None) };

    let mut queued =
        if session.limits_depth { session.batch.write_depths(db)? } else { Vec::new() };
    queued.extend(session.batch.write(db)?);
    hosts::enqueue(db, session.job, &queued)?;
    hosts::save_politeness(db, session.id, &session.delays)?;
    let completed = std::mem::take(&mut session.completed);
    job.read += completed.read;

    let mut response = HeartbeatResponse {
        seed_phase: job.seed_phase.max(request.seed_phase),
        ..HeartbeatResponse::default()
    };
    response.notes = merge_notes(db, session, &mut job, notes.clone())?;
    let frontier_entries =
        take_work(db, session, request, remaining_pages(db, session, &job)?, &mut response)?;
    let is_capped = job.max_pages.is_some_and(|max| job.read >= max);
    db.run(
        "WITH session AS (UPDATE lease_sessions SET in_flight = $2 WHERE id = $1)
         UPDATE crawl_jobs SET read = $4, queued = greatest(0, queued + $5), failed = failed + $6,
            stage = $7, notes_revision = $8, ended = $9
         WHERE id = $3",
        &[
            &session.id,
            &count(session.in_flight.len()),
            &session.job,
            &job.read,
            &(count(queued.len()) - completed.urls),
            &completed.failed,
            &i64::from(response.seed_phase),
            &job.notes_revision,
            &(is_capped || (response.is_drained && request.is_last_phase)),
        ],
    )?;
    db.commit()?;
    session.expires_at = local_expiry(asked_at, session.lease_term);
    session.delays.clear();
    add_claims(db, session, frontier_entries)?;
    Ok(Some(response))
}

/// Locks the row of a job, unless the job has ended or was cancelled.
fn lock(db: &Connection, job: i64) -> Result<Option<JobRow>, StoreError> {
    let sql = "SELECT max_pages, read, stage, notes_revision FROM crawl_jobs
        WHERE id = $1 AND NOT ended FOR NO KEY UPDATE";
    db.optional(sql, &[&job], |row| {
        let (max_pages, read) = (row.get()?, row.get()?);
        Ok(JobRow { max_pages, read, seed_phase: row.number()?, notes_revision: row.get()? })
    })
}

/// Merges the session's `notes` with the stored ones. Returns the result if another session had
/// changed those.
fn merge_notes(
    db: &Connection,
    session: &mut State,
    job: &mut JobRow,
    mut notes: CrawlNotes,
) -> Result<Option<CrawlNotes>, StoreError> {
    let ((revision, stored), crawl) = (&mut session.stored_notes, session.batch.crawl.0);
    let is_outdated = *revision != job.notes_revision;
    if is_outdated {
        let theirs = db.one("SELECT notes FROM crawls WHERE id = $1", &[&crawl], Columns::json)?;
        notes.rebase(stored, &theirs);
        *stored = theirs;
    }
    if notes != *stored {
        db.run("UPDATE crawls SET notes = $2 WHERE id = $1", &[&crawl, &json(&notes)?])?;
        stored.clone_from(&notes);
        job.notes_revision += 1;
    }
    *revision = job.notes_revision;
    Ok(is_outdated.then_some(notes))
}

/// How many more URLs `--max-pages` lets the session take, if every URL in flight becomes a page.
fn remaining_pages(db: &Connection, session: &State, job: &JobRow) -> Result<usize, StoreError> {
    let Some(max) = job.max_pages else { return Ok(usize::MAX) };
    let sql = "SELECT coalesce(sum(in_flight), 0)::bigint FROM lease_sessions WHERE job = $1 AND id <> $2";
    let others: i64 = db.one(sql, &[&session.job, &session.id], Columns::get)?;
    Ok(usize::try_from(max - job.read - others - count(session.in_flight.len())).unwrap_or(0))
}

/// Leases hosts, claims up to `remaining_pages` of their URLs, and releases the hosts that are idle.
fn take_work(
    db: &Connection,
    session: &mut State,
    request: &HeartbeatRequest,
    remaining_pages: usize,
    response: &mut HeartbeatResponse,
) -> Result<Vec<FrontierEntry>, StoreError> {
    let wanted = request.new_hosts.min(remaining_pages);
    let leased =
        if wanted > 0 { hosts::lease(db, session.job, session.id, wanted)? } else { Vec::new() };
    session.hosts.extend(leased.iter().map(|it| it.host));
    let (mut queued, exhausted) = next_urls(db, session, request)?;
    queued.sort_by_key(|(frontier_entry, _)| Reverse(frontier_entry.priority));
    queued.truncate(remaining_pages);

    let (mut frontier_entries, mut sample_urls) = (Vec::new(), HashMap::default());
    for (frontier_entry, found) in queued {
        let (host, depth) = (HostKey::of(&frontier_entry.url), frontier_entry.depth);
        session.in_flight.insert(
            key(&frontier_entry.url),
            InFlight { host, depth, is_depth_change: found.is_some() },
        );
        sample_urls.entry(host).or_insert_with(|| frontier_entry.url.clone());
        match found {
            Some(record) => {
                session.depth_changes.push(DepthChange { url: frontier_entry.url, depth, record });
            }
            None => frontier_entries.push(frontier_entry),
        }
    }
    let is_new: HashSet<HostKey> = leased.iter().map(|it| it.host).collect();
    let lease = |LeasedHost { host, idle, delay }| {
        Some(Lease { url: sample_urls.remove(&host)?, idle, delay })
    };
    response.leases = leased.into_iter().filter_map(lease).collect();

    if !exhausted.is_empty() {
        let sql = "DELETE FROM host_queues WHERE job = $1 AND host = ANY($2)";
        db.run(sql, &[&session.job, &exhausted])?;
    }
    let sql = "SELECT FROM host_queues WHERE job = $1 LIMIT 1";
    response.is_drained = session.in_flight.is_empty() && db.run(sql, &[&session.job])? == 0;
    // The next phase mostly brings URLs of the same host, whose robots.txt this session has read.
    let busy: HashSet<HostKey> = session.in_flight.values().map(|it| it.host).collect();
    let stays =
        |host: &HostKey| busy.contains(host) || (response.is_drained && !is_new.contains(host));
    response.released = session.hosts.extract_if(|host| !stays(host)).collect();
    hosts::release(db, session.id, &response.released)?;
    Ok(frontier_entries)
}

/// The best URLs of each host whose window is half empty, and the hosts that have none at all.
fn next_urls(
    db: &Connection,
    session: &State,
    request: &HeartbeatRequest,
) -> Result<(Vec<Queued>, Vec<i64>), StoreError> {
    let mut in_flight: HashMap<HostKey, Vec<i64>> = HashMap::default();
    for (&key, claim) in &session.in_flight {
        in_flight.entry(claim.host).or_default().push(key);
    }
    let (mut hosts, mut limits, mut taken) = (Vec::new(), Vec::new(), Vec::<i64>::new());
    for host in
        session.hosts.iter().filter(|host| request.window > 0 && !request.releasing.contains(host))
    {
        let keys = in_flight.get(host).map_or(&[][..], Vec::as_slice);
        if keys.len() <= request.window / 2 {
            hosts.push(host.0);
            limits.push(count(request.window - keys.len()));
            taken.extend(keys);
        }
    }
    if hosts.is_empty() {
        return Ok((Vec::new(), hosts));
    }
    let sql =
        "SELECT next.* FROM unnest($2::bigint[], $3::bigint[]) wanted (host, count), LATERAL (
            SELECT url, depth, priority, referrer, trail, status, detail, content, validators FROM visits
            WHERE crawl = $1 AND host = wanted.host AND state = 0 AND key <> ALL($4)
            ORDER BY priority DESC, arrival LIMIT wanted.count
        ) next";
    let queued: Vec<Queued> =
        db.all(sql, &[&session.batch.crawl.0, &hosts, &limits, &taken], |row| {
            Ok((row.frontier_entry()?, row.record()?))
        })?;
    let busy: HashSet<HostKey> = queued
        .iter()
        .map(|(frontier_entry, _)| HostKey::of(&frontier_entry.url))
        .chain(in_flight.into_keys())
        .collect();
    hosts.retain(|&host| !busy.contains(&HostKey(host)));
    Ok((queued, hosts))
}

/// Looks up what is published at the new URLs. This needs no lock.
fn add_claims(
    db: &Connection,
    session: &mut State,
    frontier_entries: Vec<FrontierEntry>,
) -> Result<(), StoreError> {
    session.prefetched_metadata.clear();
    if frontier_entries.is_empty() {
        return Ok(());
    }
    let mut known =
        sql::known(db, session.batch.site, &array(&frontier_entries, |it| key(&it.url)))?;
    let copies = known.values().filter_map(|it| Some(it.as_ref()?.capture.as_ref()?.content));
    let copies: Vec<_> = copies.collect();
    if !copies.is_empty() {
        session
            .prefetched_metadata
            .extend(copies.iter().copied().zip(sql::metadata_of_all(db, &copies)?));
    }
    let claim = |frontier_entry: FrontierEntry| Claim {
        known: known.remove(&key(&frontier_entry.url)).flatten(),
        frontier_entry,
    };
    session.claims.extend(frontier_entries.into_iter().map(claim));
    Ok(())
}

fn count(items: usize) -> i64 {
    narrow(items).into()
}
