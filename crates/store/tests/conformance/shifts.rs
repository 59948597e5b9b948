//! Leases, fences and the outbox.

use std::time::Duration;

use trawline_model::{
    Ask, CrawlId, CrawlRecord, Grant, HostKey, LeaseSession, Rest, SiteSpec, Status, Store,
};
use trawline_store::{AssignmentId, Desk, OpenTo, PostgresShift, PostgresStore, Posting};

use crate::frontier_entry;
use crate::postgres::{administer, fresh, open};

const HOUR: Duration = Duration::from_hours(1);

fn post(
    store: &PostgresStore,
    desk: &mut Desk,
    site: &str,
    urls: &[&str],
) -> (CrawlId, AssignmentId) {
    let mut writer = store.write().unwrap();
    let crawl = writer.stage(&SiteSpec { name: site.into(), ..SiteSpec::default() }).unwrap();
    let mut frontier = writer.frontier(crawl).unwrap();
    for url in urls {
        frontier.offer(&frontier_entry(url, 0)).unwrap();
    }
    frontier.commit().unwrap();
    let posting =
        Posting { crawl, open_to: OpenTo::ThisMachine, start_pages: &[], max_pages: None };
    (crawl, desk.post(&posting).unwrap())
}

fn begin(store: &PostgresStore, assignment: AssignmentId) -> PostgresShift<'_> {
    store.begin_shift(assignment, HOUR).unwrap().unwrap()
}

fn ask() -> Ask {
    Ask { window: 8, new_hosts: 8, ..Ask::default() }
}

/// Makes an exchange, and returns the URLs that it brings too.
fn exchange(shift: &dyn LeaseSession, ask: &Ask) -> (Grant, Vec<String>) {
    let grant = shift.exchange(ask).unwrap().unwrap();
    let claims = shift.frontier().claim(usize::MAX).unwrap();
    (grant, claims.into_iter().map(|claim| claim.frontier_entry.url).collect())
}

fn gone() -> CrawlRecord {
    CrawlRecord { fetch_status: Status::NotFound.into(), capture: None }
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_host_has_one_holder_over_all_crawls_and_passes_on_with_its_rest() {
    let store = open();
    let mut desk = store.desk();
    let (_, one) = post(&store, &mut desk, "one", &["http://a/1"]);
    let (_, two) = post(&store, &mut desk, "two", &["http://a/2", "http://b/2"]);
    let (first, second) = (begin(&store, one), begin(&store, two));
    assert_eq!(exchange(&first, &ask()).1, ["http://a/1"]);
    assert_eq!(exchange(&second, &ask()).1, ["http://b/2"]);
    assert!(store.vacancies(None, &[], 9).unwrap().is_empty());

    let rest = Rest { gap: Duration::from_secs(7), held: HOUR, shunned: None };
    exchange(&first, &Ask { rests: vec![(HostKey::of("http://a/"), rest)], ..ask() });
    drop(first);
    let (grant, urls) = exchange(&second, &ask());
    assert_eq!(urls, ["http://a/2"]);
    let lease = &grant.leases[0];
    assert!(lease.idle.is_some() && lease.rest.gap.as_secs() == 7 && lease.rest.held > HOUR / 2);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_shift_whose_lease_has_passed_on_writes_nothing_though_its_own_clock_stood_still() {
    let (url, schema) = fresh();
    let store = PostgresStore::open(&url).unwrap();
    let mut desk = store.desk();
    let (crawl, id) = post(&store, &mut desk, "one", &["http://a/1"]);
    let frozen = begin(&store, id);
    exchange(&frozen, &ask());
    administer(&format!("UPDATE {schema}.shifts SET expires = now() - interval '1 s'"));
    assert_eq!(store.vacancies(None, &[], 9).unwrap(), [id]);
    let heir = begin(&store, id);
    assert_eq!(exchange(&heir, &ask()).1, ["http://a/1"]);

    frozen.fail("too late").unwrap();
    frozen.frontier().settle("http://a/1", &gone()).unwrap();
    frozen.frontier().offer(&frontier_entry("http://a/late", 0)).unwrap();
    assert!(frozen.exchange(&ask()).is_err_and(|error| error.may_pass()));
    drop(frozen);
    let counts = store.read().unwrap().counts(crawl).unwrap();
    assert!(counts.queued == 1 && counts.by_status.is_empty());
    assert!(store.vacancies(None, &[], 9).unwrap().is_empty(), "the heir keeps the host");

    heir.frontier().settle("http://a/1", &gone()).unwrap();
    assert!(exchange(&heir, &Ask { is_last_stage: true, ..ask() }).0.is_dry);
    let standing = &desk.standings().unwrap()[&id];
    assert!(standing.has_ended && standing.failure.is_none() && standing.failed == 1);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_site_has_one_command_at_a_time_and_a_withdrawn_crawl_takes_no_writes() {
    let store = open();
    let (mut desk, mut rival) = (store.desk(), store.desk());
    let (crawl, id) = post(&store, &mut desk, "one", &["http://a/1"]);
    assert_eq!(["one", "two"].map(|site| rival.make_way(site).unwrap()), [false, true]);
    let shift = begin(&store, id);
    exchange(&shift, &ask());
    drop(desk);
    shift.frontier().settle("http://a/1", &gone()).unwrap();
    assert!(shift.exchange(&ask()).unwrap().is_none() && rival.make_way("one").unwrap());
    assert_eq!(store.read().unwrap().counts(crawl).unwrap().queued, 1);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_parcel_is_handed_out_again_until_it_is_acknowledged() {
    let store = open();
    let outbox = store.outbox();
    outbox.post("build", b"pages").unwrap();
    assert!(outbox.take(HOUR, "build").unwrap().is_none());
    let parcel = outbox.take(HOUR, "").unwrap().unwrap();
    assert!(outbox.take(HOUR, "").unwrap().is_none() && !outbox.is_done("build").unwrap());
    assert_eq!(outbox.take(Duration::ZERO, "").unwrap().unwrap().bytes, b"pages");
    outbox.acknowledge(&parcel).unwrap();
    assert!(outbox.is_done("build").unwrap());
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_site_on_one_machines_loopback_is_offered_to_no_worker_of_another() {
    let (url, schema) = fresh();
    let store = PostgresStore::open(&url).unwrap();
    let mut desk = store.desk();
    let (_, id) = post(&store, &mut desk, "one", &["http://localhost/"]);
    assert_eq!(store.vacancies(None, &[], 9).unwrap(), [id]);
    administer(&format!("UPDATE {schema}.assignments SET machine = machine || ' elsewhere'"));
    assert!(store.vacancies(None, &[], 9).unwrap().is_empty());
    assert_eq!(store.vacancies(Some(&[id]), &[], 9).unwrap(), [id]);
}
