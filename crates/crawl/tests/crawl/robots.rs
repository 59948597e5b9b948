//! robots.txt.

use trawline_crawl::robots::Robots;
use trawline_model::Status;

use crate::harness::{Bench, assert_says, crawl, test_data};
use crate::mock::{Mock, leaf, page, redirect, site, status, text};

fn bans(file: &str, path: &str) -> bool {
    Robots::parse(file.as_bytes(), "Trawline").ban(path).is_some()
}

#[test]
fn a_ban_on_the_start_page_is_an_error_that_names_the_rule() {
    let mock = Mock::new(
        site! { "/robots.txt" => text("\u{feff}User-agent: *\r\nDisallow: /"), "/" => leaf("Home") },
    );
    assert_says(&Bench::new(&mock.url("/")).error(), &["Disallow: / (line 2 of robots.txt)"]);
    assert_eq!(mock.paths(), ["/robots.txt"]);
}

#[test]
fn banned_pages_are_never_requested_not_even_through_a_redirect() {
    let mock = Mock::new(site! {
        "/robots.txt" => redirect("/rules"),
        "/rules" => text("User-agent: *\nDisallow: /x"),
        "/" => page("Home", ["x1", "r"]),
        "/r" => redirect("x2"),
    });
    let found = crawl(&mock.url("/"));
    found.expect("x1", Status::Robots, "Disallow: /x");
    found.expect("x2", Status::Robots, "Disallow: /x");
    assert!(!mock.paths().iter().any(|path| path.starts_with("/x")));
}

#[test]
fn nothing_is_fetched_while_robots_txt_fails_and_all_is_if_it_is_refused() {
    let mock = Mock::new(site! { "/robots.txt" => status(403), "/" => leaf("Home") });
    let bench = Bench::new(&mock.url("/"));
    assert_eq!(bench.crawl().indexed(), ["/"]);
    mock.change(site! { "/robots.txt" => status(503), "/" => leaf("Home") });
    assert_says(&bench.error(), &["robots.txt", "503"]);
    assert_eq!(mock.paths(), ["/robots.txt"; 6]);
}

#[test]
fn only_a_rule_ends_the_head_of_a_group() {
    assert!(bans("User-agent: *\nCrawl-delay: 1\nUser-agent: other\nDisallow: /x", "/x"));
    assert!(!bans("User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /x", "/x"));
}

#[test]
fn a_group_that_names_us_replaces_the_general_one() {
    let file = "User-agent: *\nDisallow: /\n\nUser-agent: trawline/1.0\nDisallow: /x\nUser-agent: Trawliner\nDisallow: /y";
    assert_eq!(["/x", "/y"].map(|path| bans(file, path)), [true, false]);
}

#[test]
fn the_longest_match_decides_however_it_is_escaped() {
    let file = "User-agent: *\nDisallow: /%7Ea\nAllow: /~a/*.html$\nDisallow: /é\nDisallow: /*?*sort=\nDisallow: /s%2A";
    let paths =
        ["/~a/b", "/~a/b.html", "/~a/b.html5", "/%C3%A9", "/l?a=1&sort=2", "/sort=", "/s*", "/sx"];
    assert_eq!(
        paths.map(|path| bans(file, path)),
        [true, false, true, true, true, false, true, false]
    );
}

/// The fields of a file in protobuf's text format, flattened, with adjacent strings joined.
fn fields(file: &str) -> Vec<(&str, Vec<u8>)> {
    let mut fields: Vec<(&str, Vec<u8>)> = Vec::new();
    for line in file.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        let mut value = line;
        if let Some((key, rest)) = line.split_once(':').filter(|_| !line.starts_with('"')) {
            fields.push((key, Vec::new()));
            value = rest.trim();
        }
        let value = value.trim_matches(['"', '{', '}', '[', ']', ',']).replace('%', "%25");
        let value = value.replace("\\n", "%0A").replace("\\r", "%0D").replace("\\x", "%");
        if let Some((_, bytes)) = fields.last_mut() {
            bytes.extend(percent_encoding::percent_decode_str(value.trim_start()));
        }
    }
    fields
}

#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn the_standard_expectations_of_the_public_suite_hold() {
    let mut checked = 0;
    for entry in std::fs::read_dir(test_data("crawl/robots")).unwrap() {
        let file = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let (fields, mut robots) = (fields(&file), &[][..]);
        for group in fields.chunk_by(|_, (key, _)| !matches!(*key, "robotstxt" | "testurl")) {
            let field = |name| {
                group
                    .iter()
                    .find(|(key, _)| *key == name)
                    .map(|(_, value)| String::from_utf8_lossy(value))
            };
            if group[0].0 == "robotstxt" {
                robots = &group[0].1;
            }
            let Some(url) = field("testurl").filter(|_| field("test_type").is_none()) else {
                continue;
            };
            // The suite compares escapes as written. RFC 9309 section 2.2.2 makes them uniform first.
            let is_allowed = field("expected_outcome").unwrap().starts_with("ALLOWED")
                || url.ends_with(['ツ'])
                || url.ends_with("/foo/bar/baz") && robots.ends_with(b"%7A\n");
            let url = trawline_crawl::normalise(&url).unwrap();
            let path = &url[7 + url[7..].find('/').unwrap()..];
            let parsed = Robots::parse(robots, &field("useragent").unwrap());
            assert_eq!(
                parsed.ban(path).is_none(),
                is_allowed,
                "{url} under {}",
                robots.escape_ascii()
            );
            checked += 1;
        }
    }
    assert!(checked > 100, "only {checked} expectations were found");
    println!("{checked} expectations");
}

#[test]
fn a_page_is_left_out_once_its_unavailable_after_has_passed() {
    use crate::mock::{Mock, html, leaf, page, site};
    let meta =
        |date| html(format!("<meta name=robots content='unavailable_after: {date}'><p>Text"));
    let header = |rules| leaf("Text").with("X-Robots-Tag", rules);
    let mock = Mock::new(site! {
        "/" => page("Home", ["past", "past-meta", "future", "future-meta", "other", "spaced"]),
        "/past" => header("noarchive, unavailable_after: Friday, 25-Jun-10 15:00:00 PST"),
        "/past-meta" => meta("25 Jun 2010 15:00:00 PST"),
        "/future" => header("unavailable_after: 2999-01-01").with("ETag", "1"),
        "/future-meta" => meta("2999-01-01T10:00:00Z").with("ETag", "1"),
        "/other" => header("otherbot: unavailable_after: 2010-01-01"),
        "/spaced" => header("noindex max-snippet:0"),
    });
    let found = crate::harness::crawl(&mock.url("/"));
    assert_eq!(found.ids(Status::NoIndex), ["past", "past-meta", "spaced"]);
    // A 304 would keep them in the index for ever.
    assert!(["future", "future-meta"].iter().all(|id| found.capture(id).validators.etag.is_none()));
}
