//! Recrawls, pauses and resumed crawls.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::Ordering;

use trawline_crawl::RunOutcome;
use trawline_model::Status;

use crate::harness::{Bench, assert_says};
use crate::mock::{Hit, Mock, Reply, html, leaf, page, redirect, site, status, stream};

const LONG_AGO: &str = "Mon, 01 Jan 2024 00:00:00 GMT";

/// A tree of pages numbered below `size`.
fn tree(size: usize) -> impl Fn(&Hit) -> Option<Reply> {
    move |hit| {
        let number: usize = if hit.path == "/" { 0 } else { hit.path[1..].parse().ok()? };
        let children = (3 * number + 1..=3 * number + 3).filter(|&child| child < size);
        Some(page(&format!("Page {number}"), children.map(|child| child.to_string())))
    }
}

#[test]
fn unchanged_pages_keep_their_copies_and_still_give_their_links() {
    let mock = Mock::new(site! { hit;
        "/" if hit.header("if-none-match") == Some("\"1\"") => status(304),
        "/dated" if hit.header("if-modified-since") == Some(LONG_AGO) => status(304),
        "/" => page("Home", ["dated"]).with("ETag", "\"1\""),
        "/dated" => page("Dated", ["plain"]).with("Last-Modified", LONG_AGO),
        "/plain" => leaf("Plain"),
    });
    let bench = Bench::new(&mock.url("/"));
    assert_eq!(bench.crawl().entries, bench.crawl().entries);
    let is_conditional = |hit: &&Hit| hit.headers.iter().any(|line| line.starts_with("if-"));
    assert_eq!(mock.hits().iter().filter(is_conditional).count(), 2);
}

#[test]
fn validators_from_the_second_of_the_last_change_are_not_trusted() {
    let mock = Mock::new(
        site! { "/" => leaf("Fresh").with("Date", LONG_AGO).with("Last-Modified", LONG_AGO).with("ETag", "\"1\"") },
    );
    let found = Bench::new(&mock.url("/")).crawl();
    let validators = &found.capture("/").validators;
    assert_eq!((&validators.etag, &validators.last_modified), (&None, &None));
}

#[test]
fn a_robots_header_that_comes_or_goes_counts_though_the_page_is_unchanged() {
    let serve = |tag: &'static str| {
        site! { hit;
            "/" if hit.header("if-none-match").is_some() => status(304).with("X-Robots-Tag", tag),
            "/" => leaf("Home").with("ETag", "\"1\"").with("X-Robots-Tag", tag),
        }
    };
    let mock = Mock::new(|_| None);
    let bench = Bench::new(&mock.url("/"));
    for (tag, expected) in
        [("all", Status::Indexed), ("noindex", Status::NoIndex), ("all", Status::Indexed)]
    {
        mock.change(serve(tag));
        assert_eq!(bench.crawl().status("/"), expected);
    }
}

#[test]
fn a_recrawl_tells_what_is_gone_from_what_failed_and_looks_behind_failures() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["404", "410", "401", "403", "500", "edited"]),
        "/500" => page("Hub", ["behind"]),
        "/401" => redirect("moved"),
        "/404" | "/410" | "/403" | "/edited" | "/behind" | "/moved" => leaf("Before"),
    });
    let bench = Bench::new(&mock.url("/"));
    bench.crawl();
    mock.change(|hit| match hit.path.as_str() {
        "/" => Some(status(502)),
        "/edited" | "/behind" | "/moved" => Some(leaf("After")),
        path => path[1..].parse().ok().map(status),
    });
    let found = bench.crawl();
    assert_eq!(found.ids(Status::NotFound), ["404", "410"]);
    assert_eq!(found.ids(Status::Denied), ["401", "403"]);
    assert_eq!(found.ids(Status::ServerError), ["/", "500"]);
    assert_eq!(found.indexed(), ["behind", "edited", "moved"]);
    assert!(found.page("edited").body.text.starts_with("After"));
}

#[test]
fn a_missing_start_page_is_an_error_at_first_and_a_finding_later() {
    let mock = Mock::new(|_| None);
    let bench = Bench::new(&mock.url("/"));
    assert_says(&bench.error(), &["404", "check the address"]);
    mock.change(tree(20));
    assert_eq!(bench.crawl().indexed().len(), 20);
    mock.change(site! { "/" => html("") });
    assert_eq!(bench.crawl().status("/"), Status::Empty);
    mock.change(|_| None);
    assert_eq!(bench.crawl().status("/"), Status::NotFound);
}

#[test]
fn a_crawl_that_pauses_often_reads_each_page_once() {
    let mock = Mock::new(tree(60));
    let bench = Bench::new(&mock.url("/"));
    let pauses = (0..).take_while(|_| {
        bench.run(|progress| if progress.read < 50 { Break(()) } else { Continue(()) }).unwrap().1
            == RunOutcome::Paused
    });
    assert!(pauses.count() > 3);
    assert_eq!(bench.crawl().indexed().len(), 60);
    assert!((1..60).all(|number| mock.count(&format!("/{number}")) == 1));
}

#[test]
fn max_pages_is_exact_across_runs() {
    let mock = Mock::new(tree(200));
    let bench = Bench::new(&mock.url("/")).with(|o| o.max_pages = Some(25));
    let (_, ending) =
        bench.run(|progress| if progress.read == 5 { Break(()) } else { Continue(()) }).unwrap();
    assert_eq!(ending, RunOutcome::Paused);
    let found = bench.crawl();
    assert_eq!(found.indexed().len(), 25);
    assert_eq!(mock.paths().iter().filter(|path| *path != "/robots.txt").count(), 25);
    assert_says(&found.notes.incomplete.unwrap(), &["--max-pages 25"]);
}

#[test]
fn a_stop_does_not_wait_for_a_request_that_hangs_and_the_crawl_resumes() {
    let mock = Mock::new(|hit| match hit.path.as_str() {
        "/3" => Some(stream(|_| {
            loop {
                std::thread::park();
            }
        })),
        _ => tree(13)(hit),
    });
    let bench = Bench::new(&mock.url("/")).with(|o| o.timeout = Some(3600.0));
    let stop_at_the_hang = |progress: trawline_crawl::Progress| {
        bench.stop.store(progress.read == 9, Ordering::Relaxed);
        Continue(())
    };
    assert_eq!(bench.run(stop_at_the_hang).unwrap().1, RunOutcome::Stopped);
    bench.stop.store(false, Ordering::Relaxed);
    mock.change(tree(13));
    assert_eq!(bench.crawl().indexed().len(), 13);
    assert_eq!((mock.count("/2"), mock.count("/3")), (0, 1));
}

#[test]
fn a_resumed_crawl_tries_again_what_had_failed() {
    let mock = Mock::new(|hit| if hit.path == "/1" { Some(status(403)) } else { tree(13)(hit) });
    let bench = Bench::new(&mock.url("/"));
    let (crawl, _) =
        bench.run(|progress| if progress.failed > 0 { Break(()) } else { Continue(()) }).unwrap();
    mock.change(tree(13));
    bench.resume(crawl);
    assert_eq!(bench.crawl().indexed().len(), 13);
}
