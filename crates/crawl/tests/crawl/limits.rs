//! Responses that would never end, or would fill the memory.

use std::time::Duration;

use trawline_model::{CrawlOptions, Status};

use crate::harness::{Bench, assert_says, crawl};
use crate::mock::{Mock, gzip, html, leaf, page, site, stream};

#[test]
fn oversized_responses_are_dropped_and_the_crawl_goes_on() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["endless", "huge", "bomb", "nested", "video", "fine"]),
        "/endless" => stream(|out| loop { out.write_all(&[b'a'; 1 << 14])? }),
        "/huge" => html("").with("Content-Length", "9000000000"),
        "/bomb" => html(gzip(vec![b' '; 1 << 20]).repeat(100)).with("Content-Encoding", "gzip"),
        "/nested" => html("<div>".repeat(100_000)),
        "/video" => stream(|out| loop { out.write_all(&[0; 1 << 14])? }).with("Content-Type", "video/mp4"),
        "/fine" => leaf("Fine"),
    });
    let found = crawl(&mock.url("/"));
    assert_eq!(found.ids(Status::TooLarge), ["bomb", "endless", "huge", "nested"]);
    found.expect("video", Status::Unsupported, "video/mp4");
    assert_eq!(found.indexed(), ["/", "fine"]);
}

#[test]
fn dripping_and_broken_off_responses_are_failures_not_pages() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["drip", "cut"]),
        "/drip" => stream(|out| loop { out.write_all(b"a")?; std::thread::sleep(Duration::from_millis(20)) }),
        "/cut" => html("<p>Half").with("Content-Length", "100"),
    });
    let found = Bench::new(&mock.url("/")).with(|o| o.timeout = Some(1.0)).crawl();
    assert_eq!((found.status("drip"), found.status("cut")), (Status::Timeout, Status::Unreachable));
    assert_eq!(mock.count("/drip"), 1);
}

#[test]
fn absurd_numbers_are_refused_before_any_request() {
    let mock = Mock::new(|_| None);
    let error = |change: fn(&mut CrawlOptions)| Bench::new(&mock.url("/")).with(change).error();
    assert_says(&error(|o| o.concurrency = Some(0)), &["--concurrency", "1 to 256"]);
    assert_says(&error(|o| o.delay = Some(f64::NAN)), &["--delay"]);
    assert_says(&error(|o| o.timeout = Some(-1.0)), &["--timeout"]);
    assert!(mock.hits().is_empty());
}

#[test]
fn brotli_and_zstandard_are_unpacked_within_the_limit() {
    let zstd = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    let packed = |coding, bytes: &[u8]| html(bytes).with("Content-Encoding", coding);
    let mock = Mock::new(site! {
        "/" => page("Home", ["br", "zstd", "cut", "wide", "bomb"]),
        "/br" => packed("br", b"\x0b\x04\x80<p>Brotli\x03"),
        "/cut" => packed("br", b"\x0b\x04\x80<p>Bro"),
        "/wide" => packed("br", b"\x11\x1e"),
        "/zstd" => packed("zstd", &zstd(b"<p>Zstandard")),
        "/bomb" => packed("zstd", &zstd(&vec![b' '; 1 << 20]).repeat(100)),
    });
    let found = crawl(&mock.url("/"));
    assert_eq!(["br", "zstd"].map(|id| found.page(id).body.text.trim()), ["Brotli", "Zstandard"]);
    assert_eq!(found.ids(Status::Unreadable), ["cut", "wide"]);
    assert_eq!(found.status("bomb"), Status::TooLarge);
}
