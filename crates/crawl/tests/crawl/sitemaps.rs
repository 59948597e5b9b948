//! Sitemaps, feeds and llms.txt.

use std::ops::ControlFlow::Break;

use trawline_crawl::RunOutcome;
use trawline_crawl::sitemap::Sitemap;
use trawline_model::Status;

use crate::harness::{Bench, assert_says, crawl, test_data};
use crate::mock::{Mock, Reply, gzip, html, leaf, page, redirect, site, status, text, typed};

fn xml(body: impl Into<Vec<u8>>) -> Reply {
    typed("application/xml", body)
}

fn urlset(location: &str) -> String {
    format!("<?xml version='1.0'?><urlset><url><loc>{location}</loc></url></urlset>")
}

fn index(locations: &[&str]) -> Reply {
    let entries: Vec<_> =
        locations.iter().map(|at| format!("<sitemap><loc>{at}</loc></sitemap>")).collect();
    xml(format!("<sitemapindex>{}</sitemapindex>", entries.concat()))
}

fn indexed_site() -> Mock {
    Mock::new(site! { hit;
        "/robots.txt" => text(format!("Sitemap: http://{}/index.xml", hit.header("host").unwrap())),
        "/index.xml" => index(&["/a.xml.gz", "/missing.xml", "/b.xml", "/index.xml"]),
        "/a.xml.gz" => typed("application/gzip", urlset("<![CDATA[ /a?x=1&y=2 ]]>")),
        "/b.xml" => xml(gzip(urlset("/b?x=1&amp;y=2"))),
        "/" | "/a?x=1&y=2" | "/b?x=1&y=2" => leaf(&hit.path),
    })
}

#[test]
fn an_index_gives_the_pages_of_its_good_sitemaps_and_one_warning() {
    let found = crawl(&indexed_site().url("/"));
    assert_eq!(found.indexed(), ["/", "a?x=1&y=2", "b?x=1&y=2"]);
    assert_eq!(found.notes.warnings.len(), 1);
    assert_says(&found.notes.warnings[0], &["missing.xml", "404"]);
    assert_eq!((found.ids(Status::NotFound).len(), &found.notes.incomplete), (0, &None));
}

#[test]
fn sitemaps_survive_a_pause_at_any_point() {
    let mock = indexed_site();
    let bench = Bench::new(&mock.url("/"));
    while bench.run(|_| Break(())).unwrap().1 == RunOutcome::Paused {}
    assert_eq!(bench.crawl().indexed().len(), 3);
    assert_eq!((mock.count("/index.xml"), mock.count("/missing.xml")), (1, 1));
}

#[test]
fn the_usual_places_and_the_start_pages_feed_are_read_on_every_crawl() {
    let mock = Mock::new(site! { hit;
        "/docs/" if hit.header("if-none-match").is_some() => status(304),
        "/docs/" => html("<link rel=alternate type=application/atom+xml href=/feed><a href=guide/>Guide</a>").with("ETag", "\"1\""),
        "/feed" => xml("<feed><link href='/docs/no'/><entry><link href='/docs/news'/><link rel='edit' href='/docs/no'/></entry></feed>"),
        "/sitemap.xml" => redirect("/moved.txt"),
        "/moved.txt" => text(format!("\u{feff}http://{0}/docs/listed\r\nhttp://{0}/outside", hit.header("host").unwrap())),
        "/docs/sitemap.xml" => xml("<rss><channel><item><link>/docs/item</link></item></channel></rss>"),
        "/docs/llms.txt" => text("<!-- Generated -->\n# Docs\n1. [Twin](guide.md): a copy\n2. [Own](<own_(1).md>): nowhere else"),
        "/docs/news" | "/docs/listed" | "/docs/item" | "/docs/guide/" | "/docs/guide.md" | "/docs/own_(1).md" => leaf(&hit.path),
    });
    let bench = Bench::new(&mock.url("/docs/"));
    for found in [bench.crawl(), bench.crawl()] {
        assert_eq!(found.indexed(), ["/", "guide/", "item", "listed", "news", "own_(1).md"]);
        assert!(found.notes.warnings.is_empty() && found.ids(Status::OutOfScope).is_empty());
    }
}

#[test]
fn the_links_of_a_feed_are_relative_to_the_nearest_xml_base() {
    let feed = "<feed xml:base='../blog/'>\
        <entry xml:base='2026/'><link href='a'/></entry>\
        <entry><link xml:base='https://b.test/' href='b'/></entry>\
        <entry><link href='c'/></entry></feed>";
    assert_eq!(
        Sitemap::parse(feed.into(), "https://a.test/feeds/all").unwrap().pages,
        ["https://a.test/blog/2026/a", "https://b.test/b", "https://a.test/blog/c"]
    );
}

#[test]
fn a_sitemap_can_be_the_start_url() {
    let mock = Mock::new(site! { "/docs/map.xml" => xml(urlset("a")), "/docs/a" => leaf("A") });
    assert_eq!(crawl(&mock.url("/docs/map.xml")).indexed(), ["a"]);
}

#[test]
fn a_sitemap_that_fails_or_breaks_off_makes_the_crawl_incomplete() {
    let mock = Mock::new(site! { "/" => leaf("Home"), "/sitemap.xml" => status(503) });
    assert_says(&crawl(&mock.url("/")).notes.incomplete.unwrap(), &["sitemap.xml", "503"]);
    mock.change(site! { "/" | "/a" => leaf("Page"), "/sitemap.xml" => xml("<urlset><url><loc>/a</loc></url><url><loc>/b") });
    let found = crawl(&mock.url("/"));
    assert_eq!(found.indexed(), ["/", "a"]);
    assert!(found.notes.incomplete.is_some());
}

#[test]
fn guesses_that_meet_a_page_or_a_redirect_to_one_leave_no_trace() {
    let mock = Mock::new(site! {
        "/docs/" => page("Home", ["/"]),
        "/" | "/docs/sitemap.xml" => leaf("Welcome"),
        "/sitemap.xml" | "/docs/llms.txt" => redirect("/"),
    });
    let found = crawl(&mock.url("/docs/"));
    assert_eq!(found.entries.keys().collect::<Vec<_>>(), ["/", &mock.url("/")]);
    assert_eq!(found.status(&mock.url("/")), Status::OutOfScope);
    assert_eq!(found.notes.warnings, [""; 0]);
}

#[test]
fn endlessly_nested_indexes_are_cut_off() {
    let mock = Mock::new(
        site! { hit; "/" => leaf("Home"), path if path.starts_with("/sitemap.xml") => index(&[&format!("{path}x")]) },
    );
    let found = crawl(&mock.url("/"));
    assert_eq!(found.ids(Status::Listing).len(), 6);
    assert_says(&found.notes.warnings[0], &["nested"]);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn every_public_sample_gives_its_addresses() {
    for entry in std::fs::read_dir(test_data("crawl/sitemaps")).unwrap() {
        let path = entry.unwrap().path();
        let bytes = std::fs::read(&path).unwrap();
        let plain = String::from_utf8_lossy(&bytes).into_owned();
        let entries: usize = ["<url>", "<sit:url>", "<sitemap>", "hreflang="]
            .iter()
            .map(|tag| plain.matches(tag).count())
            .sum();
        let list = Sitemap::parse(bytes, "https://a.test/").unwrap();
        let addresses = [list.pages, list.sitemaps].concat();
        assert!(
            list.damage.is_none() && !addresses.is_empty(),
            "{}: {:?}",
            path.display(),
            list.damage
        );
        assert!(entries == 0 || entries == addresses.len(), "{}", path.display());
        assert!(addresses.iter().all(|address| trawline_crawl::normalise(address).is_some()));
    }
}
