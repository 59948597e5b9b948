//! A host is treated alike however many workers there are. Only lower bounds of time are asserted.

use std::time::Duration;

use trawline_mock::{Mock, leaf, page, site, status, text};

use super::{EVERYWHERE, Web, in_cluster, signal, start, worker};
use crate::harness::eventually;

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn two_hundred_hosts_keep_their_delay_and_their_robots_txt_among_four_workers() {
    const DELAY: Duration = Duration::from_millis(200);
    let web = Web::new(200, 3, |_| std::thread::sleep(Duration::from_millis(50)));
    let project = in_cluster();
    let _workers = ["a", "b", "c"].map(|log| worker(&project, log, &["--connections", "8"]));
    let options =
        ["crawl", &web.start(), "--connections", "8", "--delay", "0.2", "--concurrency", "1"];
    assert_eq!(project.json(&[&options[..], &EVERYWHERE].concat())["pages"], 600);
    for host in &web.0 {
        assert_eq!(["/", "/p1", "/p2", "/private"].map(|path| host.count(path)), [1, 1, 1, 0]);
        // A request can arrive late, but not after the next has started.
        assert!(host.hits().windows(3).all(|hits| hits[2].at - hits[0].at >= DELAY));
    }
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_crawl_delay_is_handed_on_with_its_host_even_to_another_site() {
    let mock = Mock::new(site! {
        "/robots.txt" => text("User-agent: *\nCrawl-delay: 2"),
        "/one/" => page("One", ["a", "b", "c", "d", "e"]),
    });
    let project = in_cluster();
    let mut first = start(&project, "first", &["crawl", &mock.url("/one/")]);
    eventually(|| mock.count("/one/") > 0);
    signal(&first, "INT");
    first.0.wait().unwrap();
    let _second = start(&project, "second", &["crawl", &mock.url("/two/"), "--site", "two"]);
    eventually(|| mock.count("/robots.txt") > 1);
    let hits = mock.hits();
    let handed_on = hits.iter().rposition(|hit| hit.path == "/robots.txt").unwrap();
    assert!(hits[handed_on].at - hits[handed_on - 1].at >= Duration::from_secs(2));
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_host_that_asks_for_a_long_pause_gets_it_from_every_process() {
    let mock = Mock::new(site! {
        "/one/" => status(429).with("Retry-After", "3600"),
        "/two/" => leaf("Two"),
    });
    let project = in_cluster();
    project.fails(1, &["crawl", &mock.url("/one/")]);
    let requests = mock.hits().len();
    assert!(project.fails(1, &["crawl", &mock.url("/two/")]).contains("a pause of 3600 s"));
    assert_eq!(mock.hits().len(), requests);
}
