//! Leases, fencing and the two queues, on a real PostgreSQL. Each test has a schema of its own.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use trawline_model::{
    CrawlId, CrawlNotes, CrawlRecord, Frontier, FrontierEntry, HeartbeatRequest, HeartbeatResponse,
    HostDelay, HostKey, LeaseSession, SiteSpec, Status, Store,
};
use trawline_store::PostgresStore;

use crate::index_batches::BatchQueue;
use crate::job_queue::{Affinity, CrawlJobId, JobQueue, JobSpec, available, cancel_site};
use crate::lease::PostgresLeaseSession;

const HOUR: Duration = Duration::from_hours(1);

fn open() -> PostgresStore {
    let server = std::env::var("TRAWLINE_TEST_POSTGRES").expect("TRAWLINE_TEST_POSTGRES");
    let separator = if server.contains('?') { '&' } else { '?' };
    let schema = RandomState::new().hash_one(0);
    PostgresStore::open(&format!("{server}{separator}schema=test_{schema:x}")).unwrap()
}

fn entry(url: &str) -> FrontierEntry {
    FrontierEntry { url: url.into(), ..FrontierEntry::default() }
}

fn submit(
    store: &PostgresStore,
    queue: &mut JobQueue,
    site: &str,
    urls: &[&str],
) -> (CrawlId, CrawlJobId) {
    let mut writer = store.write().unwrap();
    let crawl = writer.stage(&SiteSpec { name: site.into(), ..SiteSpec::default() }).unwrap();
    let mut frontier = writer.open_crawl(crawl).unwrap();
    for url in urls {
        frontier.offer(&entry(url)).unwrap();
    }
    frontier.commit().unwrap();
    let spec =
        JobSpec { crawl, affinity: Affinity::ThisMachine, start_pages: &[], max_pages: None };
    (crawl, queue.submit(&spec).unwrap())
}

fn begin(store: &PostgresStore, job: CrawlJobId) -> PostgresLeaseSession<'_> {
    PostgresLeaseSession::begin(store, job, HOUR).unwrap().unwrap()
}

fn request() -> HeartbeatRequest {
    HeartbeatRequest { window: 8, new_hosts: 8, ..HeartbeatRequest::default() }
}

/// Sends a heartbeat, and returns the URLs that it claims too.
fn heartbeat(
    session: &mut dyn LeaseSession,
    request: &HeartbeatRequest,
) -> (HeartbeatResponse, Vec<String>) {
    let response = session.heartbeat(request, &CrawlNotes::default()).unwrap().unwrap();
    let claims = session.claim(usize::MAX).unwrap();
    (response, claims.into_iter().map(|claim| claim.frontier_entry.url).collect())
}

fn gone() -> CrawlRecord {
    CrawlRecord { fetch_status: Status::NotFound.into(), capture: None }
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_host_has_one_holder_over_all_crawls_and_passes_on_with_its_delay() {
    let store = open();
    let mut queue = JobQueue::new(&store);
    let (_, one) = submit(&store, &mut queue, "one", &["http://a/1"]);
    let (_, two) = submit(&store, &mut queue, "two", &["http://a/2", "http://b/2"]);
    let (mut first, mut second) = (begin(&store, one), begin(&store, two));
    assert_eq!(heartbeat(&mut first, &request()).1, ["http://a/1"]);
    assert_eq!(heartbeat(&mut second, &request()).1, ["http://b/2"]);
    assert!(available(&store, None, &[], 9).unwrap().is_empty());

    let delay = HostDelay { interval: Duration::from_secs(7), pause: HOUR, suspended: None };
    heartbeat(
        &mut first,
        &HeartbeatRequest { delays: vec![(HostKey::of("http://a/"), delay)], ..request() },
    );
    drop(first);
    let (response, urls) = heartbeat(&mut second, &request());
    assert_eq!(urls, ["http://a/2"]);
    let lease = &response.leases[0];
    assert!(
        lease.idle.is_some() && lease.delay.interval.as_secs() == 7 && lease.delay.pause > HOUR / 2
    );
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_session_whose_lease_has_passed_on_writes_nothing_though_its_own_clock_stood_still() {
    let store = open();
    let mut queue = JobQueue::new(&store);
    let (crawl, id) = submit(&store, &mut queue, "one", &["http://a/1"]);
    let mut frozen = begin(&store, id);
    heartbeat(&mut frozen, &request());
    store
        .connection()
        .unwrap()
        .run("UPDATE lease_sessions SET expires = now() - interval '1 s'", &[])
        .unwrap();
    assert_eq!(available(&store, None, &[], 9).unwrap(), [id]);
    let mut successor = begin(&store, id);
    assert_eq!(heartbeat(&mut successor, &request()).1, ["http://a/1"]);

    frozen.fail_job("too late").unwrap();
    frozen.settle("http://a/1", &gone()).unwrap();
    frozen.offer(&entry("http://a/late")).unwrap();
    assert!(
        frozen
            .heartbeat(&request(), &CrawlNotes::default())
            .is_err_and(|error| error.is_transient())
    );
    drop(frozen);
    let counts = store.read().unwrap().counts(crawl).unwrap();
    assert!(counts.queued == 1 && counts.by_status.is_empty());
    assert!(available(&store, None, &[], 9).unwrap().is_empty(), "the successor keeps the host");

    successor.settle("http://a/1", &gone()).unwrap();
    assert!(
        heartbeat(&mut successor, &HeartbeatRequest { is_last_phase: true, ..request() })
            .0
            .is_drained
    );
    let status = &queue.statuses().unwrap()[&id];
    assert!(status.has_ended && status.failure.is_none() && status.failed == 1);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_site_has_one_command_at_a_time_and_a_cancelled_job_takes_no_writes() {
    let store = open();
    let (mut queue, mut rival) = (JobQueue::new(&store), JobQueue::new(&store));
    let (crawl, id) = submit(&store, &mut queue, "one", &["http://a/1"]);
    assert_eq!(["one", "two"].map(|site| rival.is_free(site).unwrap()), [false, true]);
    let mut session = begin(&store, id);
    heartbeat(&mut session, &request());
    drop(queue);
    session.settle("http://a/1", &gone()).unwrap();
    assert!(
        session.heartbeat(&request(), &CrawlNotes::default()).unwrap().is_none()
            && rival.is_free("one").unwrap()
    );
    assert_eq!(store.read().unwrap().counts(crawl).unwrap().queued, 1);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_batch_is_handed_out_again_until_it_is_acknowledged() {
    let store = open();
    let queue = BatchQueue(&store);
    queue.push("build", b"pages").unwrap();
    assert!(queue.take(HOUR, "build").unwrap().is_none());
    let batch = queue.take(HOUR, "").unwrap().unwrap();
    assert!(queue.take(HOUR, "").unwrap().is_none() && !queue.is_done("build").unwrap());
    assert_eq!(queue.take(Duration::ZERO, "").unwrap().unwrap().pages, b"pages");
    queue.acknowledge(&batch).unwrap();
    assert!(queue.is_done("build").unwrap());
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_site_on_one_machines_loopback_is_offered_to_no_worker_of_another() {
    let store = open();
    let mut queue = JobQueue::new(&store);
    let (_, id) = submit(&store, &mut queue, "one", &["http://localhost/"]);
    assert_eq!(available(&store, None, &[], 9).unwrap(), [id]);
    store
        .connection()
        .unwrap()
        .run("UPDATE crawl_jobs SET machine = machine || ' elsewhere'", &[])
        .unwrap();
    assert!(available(&store, None, &[], 9).unwrap().is_empty());
    assert_eq!(available(&store, Some(&[id]), &[], 9).unwrap(), [id]);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn cancelling_a_site_ends_its_job_whoever_submitted_it() {
    let store = open();
    let mut queue = JobQueue::new(&store);
    let (_, one) = submit(&store, &mut queue, "one", &["http://a/1"]);
    let (_, two) = submit(&store, &mut queue, "two", &["http://b/1"]);
    let mut session = begin(&store, one);
    cancel_site(&store, "one").unwrap();
    assert!(session.heartbeat(&request(), &CrawlNotes::default()).unwrap().is_none());
    assert_eq!(queue.statuses().unwrap().into_keys().collect::<Vec<_>>(), [two]);
}
