//! Pace, retries and hosts that are down. Only lower bounds of time are asserted.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use trawline_model::Status;

use crate::harness::{Bench, assert_says, crawl};
use crate::mock::{Mock, Reply, leaf, page, site, status, text};

fn hub(pages: usize) -> Reply {
    page("Home", (0..pages).map(|number| format!("p{number}")))
}

/// Asserts that a crawl's requests took at least `gap` each.
#[track_caller]
fn assert_paced(mock: &Mock, bench: &Bench, gap: Duration) {
    let started = Instant::now();
    bench.crawl();
    for (hit, earlier) in mock.hits().iter().zip(0..) {
        assert!(hit.at - started >= gap * earlier, "{} came early", hit.path);
    }
}

#[test]
fn a_host_gets_four_connections() {
    let (open, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let (seen, all_four) = (Arc::clone(&most), Barrier::new(4));
    let mock = Mock::new(site! { hit;
        "/" => hub(16),
        path if path.starts_with("/p") => {
            seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
            all_four.wait();
            open.fetch_sub(1, SeqCst);
            leaf(path)
        }
    });
    assert_eq!(crawl(&mock.url("/")).indexed().len(), 17);
    assert_eq!(most.load(SeqCst), 4);
}

#[test]
fn the_delays_of_the_site_and_of_the_operator_are_kept() {
    let mock = Mock::new(
        site! { "/" => hub(4), "/robots.txt" => text("User-agent: *\nCrawl-delay: 0.05") },
    );
    assert_paced(&mock, &Bench::new(&mock.url("/")), Duration::from_millis(50));
    mock.change(site! { "/" => hub(4) });
    assert_paced(
        &mock,
        &Bench::new(&mock.url("/")).with(|o| o.delay = Some(0.05)),
        Duration::from_millis(50),
    );
}

#[test]
fn a_slow_server_gets_pauses() {
    let mock = Mock::new(|hit| {
        std::thread::sleep(Duration::from_millis(40));
        (hit.path == "/").then(|| hub(4))
    });
    let bench = Bench::new(&mock.url("/")).with(|o| (o.delay, o.concurrency) = (None, Some(1)));
    assert_paced(&mock, &bench, Duration::from_millis(60));
}

#[test]
fn a_passing_failure_is_retried_no_sooner_than_the_server_asks() {
    for wait in ["1", "Mon, 01 Jan 2024 00:00:01 GMT"] {
        let tries = AtomicUsize::new(0);
        let mock = Mock::new(site! {
            "/" if tries.fetch_add(1, SeqCst) == 0 => status(429).with("Retry-After", wait).with("Date", "Mon, 01 Jan 2024 00:00:00 GMT"),
            "/" => leaf("Home"),
        });
        assert_eq!(crawl(&mock.url("/")).indexed(), ["/"]);
        let hits = mock.hits();
        assert!(hits[2].at - hits[1].at >= Duration::from_secs(1));
    }
}

#[test]
fn a_host_that_keeps_failing_is_left_alone() {
    let mock =
        Mock::new(site! { hit; "/" => hub(1000), path if path.starts_with("/p") => status(503) });
    let found = crawl(&mock.url("/"));
    assert_eq!(found.ids(Status::ServerError).len(), 1000);
    found.expect("p999", Status::ServerError, "left alone");
    assert!(mock.hits().len() < 400);
}

#[test]
fn a_host_that_asks_for_an_hour_is_left_alone_at_once() {
    let mock = Mock::new(
        site! { hit; "/" => hub(50), path if path.starts_with("/p") => status(429).with("Retry-After", "3600") },
    );
    crawl(&mock.url("/")).expect("p49", Status::ServerError, "3600 s");
    assert!(mock.hits().len() <= 6);
}

#[test]
fn a_few_broken_pages_do_not_cost_the_rest() {
    let mock = Mock::new(site! { hit;
        "/" => hub(100),
        path if path.len() == 3 => status(503),
        path if path.starts_with("/p") => leaf(path),
    });
    assert_eq!(crawl(&mock.url("/")).indexed().len(), 91);
}

#[test]
fn a_slow_host_does_not_hold_up_another() {
    let both_ready = Arc::new(Barrier::new(2));
    let waiting = Arc::clone(&both_ready);
    let slow = Mock::new(move |hit| {
        (hit.path == "/robots.txt").then(|| waiting.wait());
        None
    });
    let quick = Mock::new(site! { "/last" => { both_ready.wait(); leaf("Last") } });
    let links: Vec<_> = (0..200)
        .map(|number| slow.url(&format!("/{number}")))
        .chain([quick.url("/last")])
        .collect();
    let mock = Mock::new(site! { "/" => page("Home", &links) });
    let found = Bench::new(&mock.url("/")).with(|o| o.follow_external = true).crawl();
    assert_eq!((found.indexed().len(), found.ids(Status::NotFound).len()), (2, 200));
}

#[test]
fn a_host_that_hangs_up_is_an_error_with_a_remedy() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    assert_says(&Bench::new(&url).error(), &[&url, "unreachable", "check the address"]);
}
