//! Leases on hosts, and each host's politeness state. All times are by PostgreSQL's clock.

use std::collections::BTreeMap;
use std::time::Duration;

use trawline_model::{HostDelay, HostKey, StoreError};
use trawline_store::sql::{Columns, Connection, array, text};

/// Records that a job has queued URLs of these hosts and priorities.
pub(crate) fn enqueue(db: &Connection, job: i64, queued: &[(i64, i64)]) -> Result<(), StoreError> {
    // Sorted, so that crawls that insert the same new hosts can't deadlock.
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
        INSERT INTO host_queues SELECT $1, * FROM unnest($2::bigint[], $3::bigint[])
        ON CONFLICT (job, host) DO UPDATE SET priority = excluded.priority
        WHERE host_queues.priority < excluded.priority";
    db.run(sql, &[&job, &hosts, &priorities]).map(drop)
}

/// A host that has just been leased.
pub(super) struct LeasedHost {
    pub host: HostKey,
    pub idle: Option<Duration>,
    pub delay: HostDelay,
}

/// Leases up to `count` free hosts, those with the job's best URLs first.
pub(super) fn lease(
    db: &Connection,
    job: i64,
    session: i64,
    count: usize,
) -> Result<Vec<LeasedHost>, StoreError> {
    let sql = "UPDATE hosts SET session = $2 WHERE host = ANY(ARRAY(
            SELECT free.host
            FROM (SELECT host FROM host_queues WHERE job = $1 ORDER BY priority DESC) q,
                LATERAL (SELECT host FROM hosts WHERE host = q.host AND session IS NULL
                    FOR UPDATE SKIP LOCKED) free
            LIMIT $3))
        RETURNING host, extract(epoch FROM clock_timestamp() - used_until)::float8, delay,
            extract(epoch FROM paused_until - clock_timestamp())::float8,
            extract(epoch FROM refused_until - clock_timestamp())::float8, refusal_status, refusal_detail";
    db.all(sql, &[&job, &session, &i64::from(trawline_model::narrow(count))], |row| {
        let (host, idle) = (HostKey(row.get()?), time(row)?);
        let (interval, pause) = (time(row)?.unwrap_or_default(), time(row)?.unwrap_or_default());
        let suspended = time(row)?.filter(|time| !time.is_zero()).zip(row.fetch_status()?);
        Ok(LeasedHost { host, idle, delay: HostDelay { interval, pause, suspended } })
    })
}

/// Reads a number of seconds, of which one in the past counts as none.
fn time(row: &mut Columns) -> Result<Option<Duration>, StoreError> {
    let seconds: Option<f64> = row.get()?;
    Ok(seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default()))
}

/// Stores the delays and pauses of a session's hosts, for their next holder.
pub(super) fn save_politeness(
    db: &Connection,
    session: i64,
    delays: &[(HostKey, HostDelay)],
) -> Result<(), StoreError> {
    if delays.is_empty() {
        return Ok(());
    }
    let sql = "UPDATE hosts h SET delay = new.delay,
            paused_until = clock_timestamp() + make_interval(secs => paused),
            refused_until = clock_timestamp() + make_interval(secs => refused),
            refusal_status = status, refusal_detail = detail
        FROM unnest($2::bigint[], $3::float8[], $4::float8[], $5::float8[], $6::text[], $7::text[])
            new (host, delay, paused, refused, status, detail)
        WHERE h.host = ANY($2) AND h.host = new.host AND session = $1";
    let suspended = array(delays, |(_, delay)| delay.suspended.as_ref());
    db.run(
        sql,
        &[
            &session,
            &array(delays, |(host, _)| host.0),
            &array(delays, |(_, delay)| delay.interval.as_secs_f64()),
            &array(delays, |(_, delay)| delay.pause.as_secs_f64()),
            &array(&suspended, |it| it.map(|(time, _)| time.as_secs_f64())),
            &array(&suspended, |it| it.map(|(_, fetch_status)| fetch_status.status.name())),
            &array(&suspended, |it| it.map(|(_, fetch_status)| text(&fetch_status.detail))),
        ],
    )
    .map(drop)
}

/// Releases some of a session's hosts, none of which has a request under way.
pub(super) fn release(db: &Connection, session: i64, hosts: &[HostKey]) -> Result<(), StoreError> {
    if hosts.is_empty() {
        return Ok(());
    }
    let sql = "UPDATE hosts SET session = NULL, used_until = clock_timestamp()
        WHERE host = ANY($2) AND session = $1";
    db.run(sql, &[&session, &array(hosts, |host| host.0)]).map(drop)
}

/// Ends a session, and releases all its hosts.
pub(super) fn end_session(db: &Connection, session: i64) -> Result<(), StoreError> {
    let sql = "WITH ended AS (DELETE FROM lease_sessions WHERE id = $1 RETURNING id)
        UPDATE hosts SET session = NULL, used_until = clock_timestamp()
        WHERE session = (SELECT id FROM ended)";
    db.run(sql, &[&session]).map(drop)
}

/// Ends the sessions that have expired. Their hosts count as used up to the moment of expiry.
pub(crate) fn end_expired_sessions(db: &Connection) -> Result<(), StoreError> {
    let sql = "WITH expired AS (
            DELETE FROM lease_sessions WHERE id = ANY(ARRAY(
                SELECT id FROM lease_sessions WHERE expires < clock_timestamp() FOR UPDATE SKIP LOCKED))
            RETURNING id, expires
        )
        UPDATE hosts SET session = NULL, used_until = expires FROM expired WHERE session = expired.id";
    db.run(sql, &[]).map(drop)
}
