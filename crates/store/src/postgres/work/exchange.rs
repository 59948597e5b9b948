//! The one transaction in which a shift hands in what it has read, and takes more.
//!
//! It holds its assignment's row, so the commits of one crawl come one after another. They can't
//! deadlock over the URLs that they share, and the counts behind `--max-pages` are exact.

use std::cmp::Reverse;
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use trawline_model::{
    Ask, Claim, CrawlRecord, FrontierEntry, Grant, HostKey, Lease, StoreError, narrow,
};

use super::hosts::{self, Leased};
use super::shift::{InHand, State, lapse};
use crate::postgres::columns::{Columns, array, json, key};
use crate::postgres::connection::Connection;
use crate::postgres::published;

/// An assignment's row.
struct Assignment {
    max_pages: Option<i64>,
    read: i64,
    stage: u8,
    notes_revision: i64,
}

/// A queued URL, with what was found there if it is queued only for its new depth.
type Queued = (FrontierEntry, Option<CrawlRecord>);

pub(super) fn lapsed() -> StoreError {
    StoreError::Unavailable(
        "a lease on hosts has lapsed, so their latest pages will be read again; if this recurs, \
         raise --lease"
            .to_owned(),
    )
}

pub(super) fn exchange(
    db: &Connection,
    shift: &mut State,
    ask: &Ask,
) -> Result<Option<Grant>, StoreError> {
    shift.rests.clone_from(&ask.rests);
    shift.check_lease()?;
    let asked_at = Instant::now();
    // The server ends the transaction of a worker that freezes in it, before the others lapse.
    let timeout = shift.usage.as_millis() / 3;
    db.begin(&format!("BEGIN; SET LOCAL idle_in_transaction_session_timeout = {timeout}"))?;
    shift.batch.write_contents(db)?;
    let sql =
        "UPDATE shifts SET expires = clock_timestamp() + make_interval(secs => $2) WHERE id = $1";
    if db.run(sql, &[&shift.id, &shift.usage.as_secs_f64()])? == 0 {
        return Err(lapsed());
    }
    let Some(mut assignment) = lock(db, shift.assignment)? else { return Ok(None) };

    let mut queued = if shift.limits_depth { shift.batch.write_depths(db)? } else { Vec::new() };
    queued.extend(shift.batch.write(db)?);
    hosts::enqueue(db, shift.assignment, &queued)?;
    hosts::note_rests(db, shift.id, &shift.rests)?;
    let done = std::mem::take(&mut shift.done);
    assignment.read += done.read;

    let mut grant = Grant { stage: assignment.stage.max(ask.stage), ..Grant::default() };
    merge_notes(db, shift, &mut assignment, &mut grant)?;
    let frontier_entries = take_work(db, shift, ask, room(db, shift, &assignment)?, &mut grant)?;
    let is_capped = assignment.max_pages.is_some_and(|max| assignment.read >= max);
    db.run(
        "WITH shift AS (UPDATE shifts SET in_hand = $2 WHERE id = $1)
         UPDATE assignments SET read = $4, queued = greatest(0, queued + $5), failed = failed + $6,
            stage = $7, notes_revision = $8, ended = $9
         WHERE id = $3",
        &[
            &shift.id,
            &count(shift.in_hand.len()),
            &shift.assignment,
            &assignment.read,
            &(count(queued.len()) - done.urls),
            &done.failed,
            &i64::from(grant.stage),
            &assignment.notes_revision,
            &(is_capped || (grant.is_dry && ask.is_last_stage)),
        ],
    )?;
    db.commit()?;
    shift.lapses_at = lapse(asked_at, shift.usage);
    shift.rests.clear();
    add_claims(db, shift, frontier_entries)?;
    Ok(Some(grant))
}

/// Locks an assignment, unless it has ended or is gone.
fn lock(db: &Connection, assignment: i64) -> Result<Option<Assignment>, StoreError> {
    let sql = "SELECT max_pages, read, stage, notes_revision FROM assignments
        WHERE id = $1 AND NOT ended FOR NO KEY UPDATE";
    db.optional(sql, &[&assignment], |row| {
        let (max_pages, read) = (row.get()?, row.get()?);
        Ok(Assignment { max_pages, read, stage: row.number()?, notes_revision: row.get()? })
    })
}

/// Brings the shift's notes and the stored ones together.
fn merge_notes(
    db: &Connection,
    shift: &mut State,
    assignment: &mut Assignment,
    grant: &mut Grant,
) -> Result<(), StoreError> {
    let ((revision, stored), crawl) = (&mut shift.stored_notes, shift.batch.crawl.0);
    if *revision != assignment.notes_revision {
        let theirs = db.one("SELECT notes FROM crawls WHERE id = $1", &[&crawl], Columns::json)?;
        shift.notes.rebase(stored, &theirs);
        (*stored, grant.notes) = (theirs, Some(shift.notes.clone()));
    }
    if shift.notes != *stored {
        db.run("UPDATE crawls SET notes = $2 WHERE id = $1", &[&crawl, &json(&shift.notes)?])?;
        stored.clone_from(&shift.notes);
        assignment.notes_revision += 1;
    }
    *revision = assignment.notes_revision;
    Ok(())
}

/// How many more URLs `--max-pages` lets the shift take, if each in any hand turns out to be a page.
fn room(db: &Connection, shift: &State, assignment: &Assignment) -> Result<usize, StoreError> {
    let Some(max) = assignment.max_pages else { return Ok(usize::MAX) };
    let sql =
        "SELECT coalesce(sum(in_hand), 0)::bigint FROM shifts WHERE assignment = $1 AND id <> $2";
    let others: i64 = db.one(sql, &[&shift.assignment, &shift.id], Columns::get)?;
    Ok(usize::try_from(max - assignment.read - others - count(shift.in_hand.len())).unwrap_or(0))
}

/// Leases hosts, takes up to `room` of their URLs in hand, and gives back the hosts that are idle.
fn take_work(
    db: &Connection,
    shift: &mut State,
    ask: &Ask,
    room: usize,
    grant: &mut Grant,
) -> Result<Vec<FrontierEntry>, StoreError> {
    let wanted = ask.new_hosts.min(room);
    let leased =
        if wanted > 0 { hosts::lease(db, shift.assignment, shift.id, wanted)? } else { Vec::new() };
    shift.hosts.extend(leased.iter().map(|it| it.host));
    let (mut queued, exhausted) = next_urls(db, shift, ask)?;
    queued.sort_by_key(|(frontier_entry, _)| Reverse(frontier_entry.priority));
    queued.truncate(room);

    let (mut frontier_entries, mut a_url_of) = (Vec::new(), HashMap::default());
    for (frontier_entry, found) in queued {
        let (host, depth) = (HostKey::of(&frontier_entry.url), frontier_entry.depth);
        shift.in_hand.insert(
            key(&frontier_entry.url),
            InHand { host, depth, is_shortened: found.is_some() },
        );
        a_url_of.entry(host).or_insert_with(|| frontier_entry.url.clone());
        match found {
            Some(found) => grant.shortened.push((frontier_entry, found)),
            None => frontier_entries.push(frontier_entry),
        }
    }
    let is_new: HashSet<HostKey> = leased.iter().map(|it| it.host).collect();
    let lease =
        |Leased { host, idle, rest }| Some(Lease { url: a_url_of.remove(&host)?, idle, rest });
    grant.leases = leased.into_iter().filter_map(lease).collect();

    if !exhausted.is_empty() {
        let sql = "DELETE FROM queues WHERE assignment = $1 AND host = ANY($2)";
        db.run(sql, &[&shift.assignment, &exhausted])?;
    }
    let sql = "SELECT FROM queues WHERE assignment = $1 LIMIT 1";
    grant.is_dry = shift.in_hand.is_empty() && db.run(sql, &[&shift.assignment])? == 0;
    // The next stage mostly brings URLs of the same host, whose robots.txt this shift has read.
    let busy: HashSet<HostKey> = shift.in_hand.values().map(|it| it.host).collect();
    let stays = |host: &HostKey| busy.contains(host) || (grant.is_dry && !is_new.contains(host));
    grant.released = shift.hosts.extract_if(|host| !stays(host)).collect();
    hosts::release(db, shift.id, &grant.released)?;
    Ok(frontier_entries)
}

/// The best URLs of each host whose window is half empty, and the hosts that have none at all.
fn next_urls(
    db: &Connection,
    shift: &State,
    ask: &Ask,
) -> Result<(Vec<Queued>, Vec<i64>), StoreError> {
    let mut in_hand: HashMap<HostKey, Vec<i64>> = HashMap::default();
    for (&key, claim) in &shift.in_hand {
        in_hand.entry(claim.host).or_default().push(key);
    }
    let (mut hosts, mut limits, mut taken) = (Vec::new(), Vec::new(), Vec::<i64>::new());
    for host in shift.hosts.iter().filter(|host| ask.window > 0 && !ask.leaving.contains(host)) {
        let keys = in_hand.get(host).map_or(&[][..], Vec::as_slice);
        if keys.len() <= ask.window / 2 {
            hosts.push(host.0);
            limits.push(count(ask.window - keys.len()));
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
        db.all(sql, &[&shift.batch.crawl.0, &hosts, &limits, &taken], |row| {
            Ok((row.frontier_entry()?, row.record()?))
        })?;
    let busy: HashSet<HostKey> = queued
        .iter()
        .map(|(frontier_entry, _)| HostKey::of(&frontier_entry.url))
        .chain(in_hand.into_keys())
        .collect();
    hosts.retain(|&host| !busy.contains(&HostKey(host)));
    Ok((queued, hosts))
}

/// Looks up what is published for new leads, which needs no lock.
fn add_claims(
    db: &Connection,
    shift: &mut State,
    frontier_entries: Vec<FrontierEntry>,
) -> Result<(), StoreError> {
    shift.metadata_of_all.clear();
    if frontier_entries.is_empty() {
        return Ok(());
    }
    let mut known =
        published::known(db, shift.batch.site, &array(&frontier_entries, |it| key(&it.url)))?;
    let copies = known.values().filter_map(|it| Some(it.as_ref()?.capture.as_ref()?.content));
    let copies: Vec<_> = copies.collect();
    if !copies.is_empty() {
        shift
            .metadata_of_all
            .extend(copies.iter().copied().zip(published::metadata_of_all(db, &copies)?));
    }
    let claim = |frontier_entry: FrontierEntry| Claim {
        known: known.remove(&key(&frontier_entry.url)).flatten(),
        frontier_entry,
    };
    shift.claims.extend(frontier_entries.into_iter().map(claim));
    Ok(())
}

fn count(items: usize) -> i64 {
    narrow(items).into()
}
