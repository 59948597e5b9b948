//! Leases on hosts, and the rest that each is owed. All times are by the server's clock.

use std::collections::BTreeMap;
use std::time::Duration;

use trawline_model::{HostKey, Rest, StoreError};

use crate::postgres::columns::{Columns, array, text};
use crate::postgres::connection::Connection;

/// Notes that an assignment has URLs of these hosts and priorities.
pub(super) fn enqueue(
    db: &Connection,
    assignment: i64,
    queued: &[(i64, i64)],
) -> Result<(), StoreError> {
    // In order, since crawls that meet the same new hosts wait for each other's rows.
    let mut best = BTreeMap::new();
    for &(host, priority) in queued {
        let held = best.entry(host).or_insert(priority);
        *held = priority.max(*held);
    }
    if best.is_empty() {
        return Ok(());
    }
    let (hosts, priorities): (Vec<i64>, Vec<i64>) = best.into_iter().unzip();
    let sql = "WITH met AS (
            INSERT INTO hosts (host) SELECT new FROM unnest($2::bigint[]) new
            WHERE (SELECT host FROM hosts WHERE host = new) IS NULL
            ON CONFLICT DO NOTHING
        )
        INSERT INTO queues SELECT $1, * FROM unnest($2::bigint[], $3::bigint[])
        ON CONFLICT (assignment, host) DO UPDATE SET priority = excluded.priority
        WHERE queues.priority < excluded.priority";
    db.run(sql, &[&assignment, &hosts, &priorities]).map(drop)
}

/// A host that has just been leased.
pub(super) struct Leased {
    pub host: HostKey,
    pub idle: Option<Duration>,
    pub rest: Rest,
}

/// Leases up to `count` free hosts, those with the assignment's best URLs first.
pub(super) fn lease(
    db: &Connection,
    assignment: i64,
    shift: i64,
    count: usize,
) -> Result<Vec<Leased>, StoreError> {
    let sql = "UPDATE hosts SET shift = $2 WHERE host = ANY(ARRAY(
            SELECT free.host
            FROM (SELECT host FROM queues WHERE assignment = $1 ORDER BY priority DESC) q,
                LATERAL (SELECT host FROM hosts WHERE host = q.host AND shift IS NULL
                    FOR UPDATE SKIP LOCKED) free
            LIMIT $3))
        RETURNING host, extract(epoch FROM clock_timestamp() - used_until)::float8, gap,
            extract(epoch FROM held_until - clock_timestamp())::float8,
            extract(epoch FROM shunned_until - clock_timestamp())::float8, shun_status, shun_detail";
    db.all(sql, &[&assignment, &shift, &i64::from(trawline_model::narrow(count))], |row| {
        let (host, idle) = (HostKey(row.get()?), time(row)?);
        let (gap, held) = (time(row)?.unwrap_or_default(), time(row)?.unwrap_or_default());
        let shunned = time(row)?.filter(|time| !time.is_zero()).zip(row.fetch_status()?);
        Ok(Leased { host, idle, rest: Rest { gap, held, shunned } })
    })
}

/// Reads a number of seconds, of which one in the past counts as none.
fn time(row: &mut Columns) -> Result<Option<Duration>, StoreError> {
    let seconds: Option<f64> = row.get()?;
    Ok(seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default()))
}

/// Records what a shift's hosts are owed.
pub(super) fn note_rests(
    db: &Connection,
    shift: i64,
    rests: &[(HostKey, Rest)],
) -> Result<(), StoreError> {
    if rests.is_empty() {
        return Ok(());
    }
    let sql = "UPDATE hosts h SET gap = new.gap,
            held_until = clock_timestamp() + make_interval(secs => held),
            shunned_until = clock_timestamp() + make_interval(secs => shunned),
            shun_status = status, shun_detail = detail
        FROM unnest($2::bigint[], $3::float8[], $4::float8[], $5::float8[], $6::text[], $7::text[])
            new (host, gap, held, shunned, status, detail)
        WHERE h.host = ANY($2) AND h.host = new.host AND shift = $1";
    let shunned = array(rests, |(_, rest)| rest.shunned.as_ref());
    db.run(
        sql,
        &[
            &shift,
            &array(rests, |(host, _)| host.0),
            &array(rests, |(_, rest)| rest.gap.as_secs_f64()),
            &array(rests, |(_, rest)| rest.held.as_secs_f64()),
            &array(&shunned, |it| it.map(|(time, _)| time.as_secs_f64())),
            &array(&shunned, |it| it.map(|(_, fetch_status)| fetch_status.status.name())),
            &array(&shunned, |it| it.map(|(_, fetch_status)| text(&fetch_status.detail))),
        ],
    )
    .map(drop)
}

/// Gives back some of a shift's hosts, none of which has a request under way.
pub(super) fn release(db: &Connection, shift: i64, hosts: &[HostKey]) -> Result<(), StoreError> {
    if hosts.is_empty() {
        return Ok(());
    }
    let sql = "UPDATE hosts SET shift = NULL, used_until = clock_timestamp()
        WHERE host = ANY($2) AND shift = $1";
    db.run(sql, &[&shift, &array(hosts, |host| host.0)]).map(drop)
}

/// Ends a shift, and gives back all its hosts.
pub(super) fn end(db: &Connection, shift: i64) -> Result<(), StoreError> {
    let sql = "WITH ended AS (DELETE FROM shifts WHERE id = $1 RETURNING id)
        UPDATE hosts SET shift = NULL, used_until = clock_timestamp()
        WHERE shift = (SELECT id FROM ended)";
    db.run(sql, &[&shift]).map(drop)
}

/// Ends the shifts that have lapsed. Each may have been fetching up to its last moment.
pub(super) fn reap(db: &Connection) -> Result<(), StoreError> {
    let sql = "WITH lapsed AS (
            DELETE FROM shifts WHERE id = ANY(ARRAY(
                SELECT id FROM shifts WHERE expires < clock_timestamp() FOR UPDATE SKIP LOCKED))
            RETURNING id, expires
        )
        UPDATE hosts SET shift = NULL, used_until = expires FROM lapsed WHERE shift = lapsed.id";
    db.run(sql, &[]).map(drop)
}
