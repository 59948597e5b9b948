//! Redirects of every kind.

use trawline_crawl::{Credentials, Source, read_each};
use trawline_model::{CrawlOptions, Status};

use crate::harness::{Bench, assert_says, crawl};
use crate::mock::{Mock, html, leaf, page, redirect, site, text};

#[test]
fn a_target_is_fetched_once_however_many_urls_lead_to_it() {
    let mock = Mock::new(site! {
        "/docs/" => page("Home", ["old", "meta", "new", "away", "tracked"]),
        "/docs/old" => redirect("new#top"),
        "/docs/meta" => html("<meta http-equiv=refresh content='0; url=new'>"),
        "/docs/away" => redirect("/blog"),
        "/docs/tracked" => redirect("tracked?utm_source=self"),
        "/docs/new" | "/docs/tracked?utm_source=self" => leaf("New"),
    });
    let found = crawl(&mock.url("/docs/"));
    assert_eq!(found.indexed(), ["/", "new", "tracked"]);
    assert_eq!(
        [&found.fetch_status("old").detail, &found.fetch_status("meta").detail],
        [&mock.url("/docs/new"); 2]
    );
    assert_eq!(found.status(&mock.url("/blog")), Status::OutOfScope);
    assert_eq!((mock.count("/docs/new"), mock.count("/blog")), (1, 0));
}

#[test]
fn loops_and_endless_chains_are_named() {
    let mock = Mock::new(site! { hit;
        "/" => page("Home", ["a", "b", "self", "n"]),
        "/a" => redirect("b"),
        "/b" => redirect("a"),
        "/self" => redirect("self"),
        path if path.starts_with("/n") => redirect(&format!("{path}n")),
    });
    let found = crawl(&mock.url("/"));
    assert_eq!(found.ids(Status::RedirectLoop).len(), 3);
    found.expect(&"n".repeat(21), Status::RedirectLoop, "more than 20");
    assert_says(&Bench::new(&mock.url("/a")).error(), &["redirected without end"]);
}

#[test]
fn the_scope_follows_the_start_url() {
    let new = Mock::new(site! {
        "/docs" | "/docs/" => redirect("/docs/intro/welcome"),
        "/v2/" => html("<meta http-equiv=refresh content='0; url=/docs/api/'>"),
        "/docs/intro/welcome" | "/docs/api/" => page("Welcome", ["/docs/api/x", "/blog"]),
        "/docs/api/x" => leaf("X"),
    });
    let moved = new.url("/docs/");
    let old = Mock::new(site! { "/docs/" => redirect(&moved) });
    for (start, root) in [
        (new.url("/docs"), "/docs/"),
        (old.url("/docs/"), "/docs/"),
        (new.url("/v2/"), "/docs/api/"),
    ] {
        let found = crawl(&start);
        assert_eq!((found.indexed().len(), &found.notes.root), (2, &new.url(root)));
    }
}

#[test]
fn read_each_reads_the_one_page_that_a_url_leads_to() {
    let mock = Mock::new(site! {
        "/a" => redirect("b"),
        "/b" => html("<meta http-equiv=refresh content='0; url=c'>"),
        "/c" => page("Here", ["d"]),
    });
    let read = |path| {
        let (source, mut pages) = (Source::parse(&mock.url(path)).unwrap(), Vec::new());
        read_each(&source, &CrawlOptions::default(), &Credentials::default(), &mut |id, page| {
            pages.push((id, page));
        })
        .unwrap();
        assert_eq!((pages.len(), &pages[0].0), (1, &mock.url(path)));
        pages.remove(0).1
    };
    assert_eq!(read("/a").unwrap().metadata.links.targets, [mock.url("/d")]);
    assert_eq!(mock.paths(), ["/robots.txt", "/a", "/b", "/c"]);
    assert_eq!(read("/gone").unwrap_err().status, Status::NotFound);
}

#[test]
fn a_site_that_no_cookie_of_its_own_satisfies_is_told_from_a_loop() {
    let mock = Mock::new(site! { "/" => redirect("/").with("Set-Cookie", "seen=1") });
    assert_says(&Bench::new(&mock.url("/")).error(), &["sets a cookie", "--cookie"]);
}

#[test]
fn a_cookie_that_a_site_insists_on_is_sent_back_and_no_other() {
    let mock = Mock::new(site! { hit;
        path if hit.header("cookie") != Some("mine=1; seen=yes") => {
            redirect(path).with("Set-Cookie", "seen=yes; Path=/").with("Set-Cookie", "mine=2")
        },
        "/robots.txt" => text("User-agent: *\nDisallow: /banned"),
        "/" => page("Home", ["german", "banned"]).with("Set-Cookie", "theme=dark"),
        "/german" => redirect("guide").with("Set-Cookie", "language=de"),
        "/guide" => leaf("Guide"),
    });
    let mut bench = Bench::new(&mock.url("/"));
    bench.credentials.cookies = vec!["mine=1".into()];
    let found = bench.crawl();
    assert_eq!(found.indexed(), ["/", "guide"]);
    assert_eq!((found.status("banned"), mock.count("/guide")), (Status::Robots, 1));
}

#[test]
fn a_refresh_header_is_a_redirect_if_it_is_prompt_and_leads_elsewhere() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["moved", "session", "live"]),
        "/moved" => html("<base href=/other/>").with("Refresh", "0;url=new"),
        "/session" => leaf("Session").with("Refresh", "900; URL=/expired"),
        "/live" => leaf("Live").with("Refresh", "2"),
        "/new" => leaf("New"),
    });
    let found = crawl(&mock.url("/"));
    assert_eq!(found.indexed(), ["/", "live", "new", "session"]);
    found.expect("moved", Status::Redirect, &mock.url("/new"));
}
