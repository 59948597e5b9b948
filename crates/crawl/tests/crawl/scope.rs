//! Which pages of a site are read, and in what order.

use trawline_crawl::judge;
use trawline_model::{Status, Strategy};

use crate::harness::{Bench, crawl};
use crate::mock::{Mock, html, leaf, page, site, text, typed};

#[test]
fn a_crawl_stays_in_the_folder_of_its_start_page_and_asks_for_each_url_once() {
    let mock = Mock::new(site! {
        "/ref/overview" => page("Overview", ["/ref/auth", "auth#top", "./auth?utm_source=x", "/blog/x"]),
        "/ref/auth" => page("Auth", ["overview", "mailto:a@example.com", "local://site/x"]),
    });
    let bench = Bench::new(&mock.url("/ref/overview"));
    let found = bench.crawl();
    assert_eq!(found.indexed(), ["auth", "overview"]);
    assert_eq!(found.ids(Status::OutOfScope), [mock.url("/blog/x")]);
    assert_eq!(found.entries.len(), 3, "guesses at sitemaps are not counted");
    let mut paths = mock.paths();
    paths.sort();
    assert_eq!(
        paths,
        [
            "/ref/auth",
            "/ref/llms.txt",
            "/ref/overview",
            "/ref/sitemap.xml",
            "/robots.txt",
            "/sitemap.xml"
        ]
    );
    assert!(
        mock.hits().iter().all(|hit| hit.header("user-agent").unwrap().starts_with("Trawline/"))
    );
    assert_eq!(
        judge(&bench.spec, &found.notes, &mock.url("/blog/y")).unwrap().status,
        Status::OutOfScope
    );
    assert_eq!(judge(&bench.spec, &found.notes, &mock.url("/ref/new")), None);
}

#[test]
fn a_start_page_whose_links_lie_mostly_below_it_is_a_book() {
    let mock = Mock::new(site! {
        "/wiki/Book" => page("Book", ["Book/One", "Book/Two", "Other"]).with("ETag", "\"1\""),
        "/wiki/Book/One" | "/wiki/Book/Two" | "/wiki/Other" => leaf("Chapter"),
    });
    let bench = Bench::new(&mock.url("/wiki/Book"));
    for found in [bench.crawl(), bench.crawl()] {
        assert_eq!(found.indexed(), ["One", "Two", &mock.url("/wiki/Book")]);
    }
    assert_eq!(mock.count("/wiki/Other"), 0);
}

#[test]
fn links_are_relative_to_the_base_element() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["/x/y/p.html"]),
        "/x/y/p.html" => html("<base href='/kb/'><a href='vpn'>VPN</a>"),
    });
    crawl(&mock.url("/"));
    assert_eq!((mock.count("/kb/vpn"), mock.count("/x/y/vpn")), (1, 0));
}

#[test]
fn only_pages_with_the_same_text_share_a_hash() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["g", "g/", "g.html", "g/index.html", "h", "h/", "t1", "t2"]),
        "/g" | "/g/" | "/g.html" | "/g/index.html" => page("The guide", ["/g/", "/g/index.html"]),
        "/h" => leaf("Returns the first item"),
        "/h/" => leaf("Returns the last item"),
        "/t1" => html("<title>One</title><p>To do"),
        "/t2" => html("<title>Two</title><p>To do"),
    });
    let found = crawl(&mock.url("/"));
    let hash = |id| found.capture(id).validators.text_hash;
    assert_eq!(found.indexed().len(), 9);
    assert_eq!(["g/", "g.html", "g/index.html"].map(hash), [hash("g"); 3]);
    assert_ne!(hash("h"), hash("h/"));
    assert_ne!(hash("t1"), hash("t2"));
}

#[test]
fn a_canonical_url_is_a_hint() {
    let other = Mock::new(|_| None);
    let elsewhere = other.url("");
    let mock = Mock::new(site! { hit;
        "/" => page("Home", ["a", "b", "c", "self", "alias"]),
        "/a" | "/b" | "/c" => html(format!("<link rel=canonical href='{elsewhere}{0}'><p>Page {0}", hit.path)),
        "/self" => html("<link rel=canonical href=self><link rel=canonical href=./self><p>Self"),
        "/alias" | "/real" => html("<link rel=canonical href=real><p>Real"),
    });
    let found = Bench::new(&mock.url("/")).with(|o| o.follow_external = true).crawl();
    assert_eq!(found.indexed(), ["/", "a", "alias", "b", "c", "real", "self"]);
    assert_eq!(found.page("alias").metadata.canonical, Some(mock.url("/real")));
    assert_eq!(found.notes.warnings.len(), 1);
    assert_eq!((other.hits().len(), mock.count("/self")), (0, 1));
}

#[test]
fn excluded_pages_give_no_links_but_pages_that_are_not_included_do() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["hub", "api/old.html?v=1"]),
        "/hub" => page("Hub", ["api/new.html"]),
        "/api/new.html" => leaf("New"),
    });
    let bench = Bench::new(&mock.url("/"))
        .with(|o| (o.include, o.exclude) = (vec!["api/*".into()], vec!["*old.html".into()]));
    let found = bench.crawl();
    assert_eq!(found.indexed(), ["api/new.html"]);
    found.expect("hub", Status::Excluded, "--include");
    found.expect("api/old.html?v=1", Status::Excluded, "*old.html");
    assert_eq!(mock.count("/api/old.html?v=1"), 0);
    assert_eq!(bench.with(|o| o.include.clear()).crawl().indexed(), ["/", "api/new.html", "hub"]);
}

#[test]
fn pages_can_ask_not_to_be_indexed_or_followed() {
    let mock = Mock::new(site! {
        "/" => html("<a href=meta>a</a> <a href=header>b</a> <a href=theirs>c</a> <a href=ad rel=nofollow>d</a> <a href=late rel=nofollow>e</a>"),
        "/meta" => html("<meta name=robots content=noindex><a href=late>late</a>"),
        "/header" => page("Header", ["hidden"]).with("X-Robots-Tag", "max-snippet: 5, NONE"),
        "/theirs" => leaf("Theirs").with("X-Robots-Tag", "otherbot: nofollow, noindex"),
        "/late" => leaf("Late"),
    });
    let found = crawl(&mock.url("/"));
    assert_eq!(found.indexed(), ["/", "late", "theirs"]);
    assert_eq!(found.ids(Status::NoIndex), ["header", "meta"]);
    assert_eq!(found.ids(Status::NoFollow), ["ad", "hidden"]);
}

#[test]
fn a_response_is_read_by_its_type_and_encoding() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["a.md", "b.md", "jp", "ru", "koi", "packed", "data", "logo.PNG", "app"]),
        "/a.md" => text("# Title"),
        "/b.md" => typed("application/octet-stream", "# Title"),
        "/jp" => html(*b"<meta charset=shift_jis><p>\x93\xFA\x96\x7B"),
        "/ru" => html(*b"<p>\xCC\xEE\xF1\xEA\xE2\xE0 \xF1\xF2\xEE\xEB\xE8\xF6\xE0 \xE8 \xE1\xEE\xEB\xFC\xF8\xEE\xE9 \xE3\xEE\xF0\xEE\xE4"),
        "/koi" => typed("text/html; Charset=\"koi8-r\"", *b"<p>\xC4\xC1"),
        "/packed" => html(crate::mock::gzip("<p>Packed")).with("Content-Encoding", "gzip"),
        "/data" => typed("application/json", "{}"),
        "/app" => html("<div id=root></div><script src=app.js></script>"),
    });
    let found = crawl(&mock.url("/"));
    let texts =
        ["a.md", "b.md", "jp", "ru", "koi", "packed"].map(|id| found.page(id).body.text.trim());
    assert_eq!(texts, ["Title", "Title", "日本", "Москва столица и большой город", "да", "Packed"]);
    assert_eq!(found.ids(Status::Unsupported), ["data", "logo.PNG"]);
    assert_eq!(found.status("app"), Status::NeedsJavaScript);
    assert_eq!(mock.count("/logo.PNG"), 0);
}

/// `/` leads to `c` both directly and by a longer way, which depth first takes first.
fn shortcut_site() -> Mock {
    Mock::new(site! {
        "/" => page("Home", ["a", "short"]),
        "/a" => page("A", ["b"]),
        "/b" => page("B", ["c"]),
        "/short" => crate::mock::redirect("c"),
        "/c" => page("C", ["d"]),
        "/d" => page("D", ["e"]),
        "/e" => page("E", ["f"]),
        "/f" => leaf("F"),
    })
}

#[test]
fn the_strategy_decides_the_order() {
    for (strategy, order) in [
        (Strategy::Bfs, "/ /a /short /c /b /d /e /f"),
        (Strategy::Dfs, "/ /a /b /c /d /e /f /short"),
    ] {
        let mock = shortcut_site();
        Bench::new(&mock.url("/"))
            .with(|o| (o.strategy, o.concurrency) = (strategy, Some(1)))
            .crawl();
        assert_eq!(mock.paths()[1..9].join(" "), order);
    }
}

#[test]
fn max_depth_gives_the_same_pages_in_any_order_of_reading() {
    for (strategy, connections) in [(Strategy::Bfs, 4), (Strategy::Dfs, 1), (Strategy::Dfs, 2)] {
        let mock = shortcut_site();
        let bench = Bench::new(&mock.url("/"));
        let found = bench
            .with(|o| {
                (o.strategy, o.concurrency, o.max_depth) = (strategy, Some(connections), Some(3));
            })
            .crawl();
        assert_eq!(found.indexed(), ["/", "a", "b", "c", "d", "e"]);
        assert_eq!(found.ids(Status::TooDeep), ["f"]);
        assert_eq!(mock.count("/c"), 1);
        assert!(found.notes.incomplete.is_some());
    }
}

#[test]
fn follow_external_goes_one_link_beyond_the_scope() {
    let other = Mock::new(site! { "/near" => page("Near", ["far"]), "/far" => leaf("Far") });
    let near = other.url("/near");
    let mock = Mock::new(site! { "/" => page("Home", [&near]) });
    let bench = Bench::new(&mock.url("/")).with(|o| o.follow_external = true);
    assert_eq!(bench.crawl().indexed(), ["/", &other.url("/near")]);
    assert_eq!(other.paths(), ["/robots.txt", "/near"]);
    assert_eq!(bench.with(|o| o.max_depth = Some(2)).crawl().indexed().len(), 3);
}
