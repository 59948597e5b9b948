//! What holds for a URL that the operator has typed: its secrets, robots.txt and its redirects.

use std::time::{Duration, Instant};

use trawline_crawl::{Credentials, Source, read_each};
use trawline_model::{CrawlOptions, Status};

use crate::harness::{Bench, crawl, folder, name};
use crate::mock::{Mock, gzip, html, leaf, page, redirect, status, text};

const TOKEN: &str = "s3cr3t-t0ken";

fn with_url_credentials(url: &str) -> Bench {
    let source = Source::parse(url).unwrap();
    let mut bench = Bench::new(&source.canonical());
    bench.credentials = source.credentials();
    assert!(bench.credentials.is_secret());
    bench
}

#[test]
fn a_token_in_the_start_url_goes_to_its_origin_and_is_kept_nowhere() {
    let other = Mock::new(|_| Some(leaf("Another site")));
    let outside = other.url(&format!("/?access_token={TOKEN}"));
    let mock = Mock::new(move |hit| {
        let Some(path) = hit.path.strip_suffix(&format!("access_token={TOKEN}")) else {
            return Some(status(401));
        };
        let links = format!(
            "<p>Signed in as {TOKEN}. <a href='/old?v=1&amp;access_token={TOKEN}'>a</a> \
             <a href='/b?next=%2F%3Faccess_token%3D{TOKEN}'>b</a> <a href='{outside}'>c</a>"
        );
        match path {
            "/?" => Some(html(gzip(links)).with("Content-Encoding", "gzip")),
            "/old?v=1&" => Some(redirect(&format!("/new?access_token={TOKEN}"))),
            "/new?" => Some(leaf("Moved here")),
            _ => None,
        }
    });
    let bench = with_url_credentials(&mock.url(&format!("/?access_token={TOKEN}")));
    let found = bench.with(|o| o.follow_external = true).crawl();
    assert_eq!(found.indexed(), ["/", &other.url("/"), "new"]);
    let stored = format!("{:?} {:?} {:?}", found.entries, found.notes, found.page("/"));
    assert!(!stored.contains(TOKEN), "{stored}");
    assert_eq!(other.paths(), ["/robots.txt", "/"]);
}

#[test]
fn a_token_that_the_server_exchanges_for_a_cookie_is_sent_no_more() {
    let mock = Mock::new(|hit| match (hit.path.split_once("?token="), hit.header("cookie")) {
        (Some((path, _)), _) => Some(redirect(path).with("Set-Cookie", "in=1")),
        (None, Some(_)) => (hit.path == "/").then(|| leaf("Inside")),
        (None, None) => Some(status(401)),
    });
    assert_eq!(with_url_credentials(&mock.url("/?token=X")).crawl().indexed(), ["/"]);
}

#[test]
fn robots_txt_holds_on_every_hop_to_a_single_page() {
    let mock = Mock::new(|hit| match hit.path.as_str() {
        "/robots.txt" => Some(text("User-agent: *\nDisallow: /banned")),
        "/moved" => Some(redirect("/banned")),
        "/refreshed" => Some(html("<meta http-equiv=refresh content='0; url=/banned'>")),
        _ => Some(leaf("Text")),
    });
    let read = |path: &str| {
        let (source, mut result) = (Source::parse(&mock.url(path)).unwrap(), None);
        let mut each = |_, page: Result<_, _>| result = Some(page.map(drop));
        read_each(&source, &CrawlOptions::default(), &Credentials::default(), &mut each).unwrap();
        result.unwrap().map_err(|failure| failure.status)
    };
    assert_eq!(["/banned", "/moved", "/refreshed"].map(read), [Err(Status::Robots); 3]);
    assert_eq!((read("/open"), mock.count("/banned")), (Ok(()), 0));
}

#[test]
fn a_host_whose_robots_txt_fails_for_a_while_is_asked_again() {
    let recovers_at = Instant::now() + Duration::from_secs(3);
    let other = Mock::new(move |hit| match hit.path.as_str() {
        "/robots.txt" if hit.at < recovers_at => Some(status(503)),
        "/robots.txt" => Some(text("User-agent: *\nDisallow: /b")),
        _ => Some(leaf("Elsewhere")),
    });
    let links = [other.url("/a"), other.url("/b")];
    let mock = Mock::new(move |hit| (hit.path == "/").then(|| page("Home", &links)));
    let found = Bench::new(&mock.url("/")).with(|o| o.follow_external = true).crawl();
    assert_eq!(found.status(&other.url("/a")), Status::Indexed);
    assert_eq!(found.status(&other.url("/b")), Status::Robots);
}

#[test]
fn links_back_into_the_folder_that_was_asked_for_are_in_scope() {
    let site = |links: &'static [&str]| {
        let mock = Mock::new(move |hit| match hit.path.as_str() {
            "/help/" => Some(redirect("/help-91/")),
            "/help-91/" => Some(page("Help", links)),
            "/help/a" | "/help-91/b" | "/shop" => Some(leaf(&hit.path)),
            _ => None,
        });
        crawl(&mock.url("/help/")).indexed().join(" ").replace(&mock.url(""), "")
    };
    assert_eq!(site(&["/help/a", "/shop"]), "a /help-91/");
    assert_eq!(site(&["/help/a", "b", "/shop"]), "/ b /help/a");
}

#[test]
fn a_link_to_the_markdown_of_the_same_page_or_to_a_dump_is_not_followed() {
    let mock = Mock::new(|hit| match hit.path.as_str() {
        "/" => Some(page("Home", ["/guide/", "/llms-full.txt"])),
        "/guide/" => Some(page("Guide", ["/guide.md", "/notes.md"])),
        "/guide.md" | "/notes.md" | "/llms-full.txt" => Some(text("More text")),
        _ => None,
    });
    assert_eq!(crawl(&mock.url("/")).indexed(), ["/", "guide/", "notes.md"]);
}

/// A WARC record of an HTTP message.
fn record(kind: &str, (id, concurrent): (&str, &str), url: &str, message: &str) -> String {
    format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <{id}>\r\nWARC-Concurrent-To: <{concurrent}>\r\n\
         WARC-Target-URI: http://a.test{url}\r\nContent-Length: {}\r\n\r\n{message}\r\n\r\n",
        message.len()
    )
}

#[test]
fn an_archive_gives_only_answers_to_get_and_not_the_token_that_it_was_made_with() {
    let ok = |body: &str| format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{body}");
    let (start, form) = (format!("/?token={TOKEN}"), format!("/form?token={TOKEN}"));
    let archive = [
        record("response", ("1", ""), &start, &ok(&format!("<a href='{form}'>Write</a>"))),
        record("response", ("2", ""), &form, &ok("The form")),
        record("response", ("3", ""), &form, &ok("Thank you")),
        record("request", ("4", "3"), &form, "POST /form HTTP/1.1\r\n\r\n"),
        record("request", ("5", ""), &start, "HEAD / HTTP/1.1\r\n\r\n"),
        record("response", ("6", "5"), &start, &ok("")),
    ];
    let folder = folder(&[("site.warc", archive.concat())]);
    let found = crawl(&name(folder.path().join("site.warc")));
    assert_eq!(found.indexed(), ["/", "form"]);
    assert_eq!(found.page("form").body.text, "The form\n");
    assert_eq!(found.page("/").metadata.links.targets, ["http://a.test/form"]);
}
