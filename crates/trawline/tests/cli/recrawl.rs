//! Crawling a web site again never harms search.

use std::sync::Mutex;
use std::sync::mpsc::channel;

use serde_json::{Value, json};
use trawline_mock::{Hit, Mock, Reply, html, leaf, page, redirect, site, status};

use crate::harness::{Project, Running, sorted, strings};

/// A start page that links to `/p0` and on, each with a word of its own, but for `changes`.
fn pages(
    count: usize,
    changes: impl Fn(&str) -> Option<Reply> + Send + Sync,
) -> impl Fn(&Hit) -> Option<Reply> + Send + Sync {
    move |hit| {
        changes(&hit.path).or_else(|| match hit.path.strip_prefix("/p") {
            Some(n) => Some(leaf(&format!("Common text about word{n} and more"))),
            None => (hit.path == "/").then(|| page("Start", (0..count).map(|n| format!("/p{n}")))),
        })
    }
}

fn crawled(count: usize) -> (Project, Mock) {
    let (project, mock) = (Project::new(), Mock::new(pages(count, |_| None)));
    assert_eq!(project.json(&["crawl", &mock.url("/")])["added"], count + 1);
    (project, mock)
}

fn counts(summary: &Value) -> [u64; 5] {
    ["pages", "added", "changed", "removed", "failed"].map(|field| summary[field].as_u64().unwrap())
}

fn total(project: &Project) -> Value {
    project.json(&["search", "common"])["total"].take()
}

#[test]
fn gone_and_changed_pages_leave_search_which_then_equals_a_fresh_crawl() {
    let (project, mock) = crawled(30);
    mock.change(pages(30, |path| match path {
        "/p1" => Some(status(404)),
        "/p2" => Some(status(410)),
        "/p3" => Some(html("<meta name=robots content=noindex><p>Common word3")),
        "/p4" => Some(leaf("Common, rewritten")),
        _ => None,
    }));
    assert_eq!(counts(&project.json(&["crawl"])), [28, 0, 1, 3, 2]);
    for word in ["word1", "word2", "word3", "word4"] {
        assert!(project.find(&[word, "--all"]).is_empty(), "{word}");
    }
    let fresh = Project::new();
    fresh.ok(&["crawl", &mock.url("/")]);
    for args in [&["search", "common text", "-n", "50"][..], &["pages"], &["complete", "word"]] {
        assert_eq!(project.lines(args), fresh.lines(args));
    }
}

#[test]
fn many_small_recrawls_end_with_the_hits_of_one_crawl() {
    let (project, mock) = crawled(12);
    for round in 0..12 {
        mock.change(pages(12, move |path| {
            let n: usize = path.strip_prefix("/p")?.parse().ok()?;
            (n <= round).then(|| leaf(&format!("Common text, edition {n} of the page")))
        }));
        assert_eq!(project.json(&["crawl"])["changed"], 1);
    }
    let fresh = Project::new();
    fresh.ok(&["crawl", &mock.url("/")]);
    let search = ["search", "edition of the page", "-n", "50"];
    assert_eq!(project.json(&search), fresh.json(&search));
}

#[test]
fn an_unchanged_site_keeps_its_index() {
    let (project, _mock) = crawled(3);
    assert_eq!(counts(&project.json(&["crawl"])), [4, 0, 0, 0, 0]);
    assert!(project.path(".trawline/store.index/1").exists());
}

#[test]
fn a_crawl_that_loses_too_much_publishes_only_with_accept_loss_for_that_run() {
    let (project, mock) = crawled(19);
    mock.change(site!("/" => html("")));
    let error = project.fails(1, &["crawl"]);
    assert!(error.contains("20 of its 20 pages") && error.contains("--accept-loss"), "{error}");
    assert_eq!(total(&project), 19);

    mock.change(pages(10, |_| None));
    assert_eq!(project.json(&["crawl", "--accept-loss"])["removed"], 9);
    mock.change(pages(5, |_| None));
    assert!(project.fails(1, &["crawl"]).contains("5 of its 11 pages"));
}

#[test]
fn pages_that_all_turn_into_one_notice_or_lose_their_text_are_a_loss() {
    let (project, mock) = crawled(8);
    mock.change(pages(8, |path| {
        path.starts_with("/p").then(|| leaf("We are moving, and will be back soon"))
    }));
    assert!(project.fails(1, &["crawl"]).contains("--accept-loss"));
    mock.change(pages(8, |path| path.strip_prefix("/p").map(|n| html(format!("<p>{n}")))));
    assert!(project.fails(1, &["crawl"]).contains("0 of its 9 pages"));
}

#[test]
fn pages_that_only_move_are_no_loss() {
    let (project, mock) = crawled(8);
    mock.change(pages(8, |path| match path.strip_prefix("/new") {
        Some(n) => Some(leaf(&format!("Common text about word{n}, revised a little"))),
        None => path.strip_prefix("/p").map(|n| redirect(&format!("/new{n}"))),
    }));
    assert_eq!(counts(&project.json(&["crawl"])), [9, 8, 0, 8, 0]);
    assert_eq!(project.json(&["show", &mock.url("/p3")])["id"], "new3");
}

#[test]
fn failures_and_caps_remove_nothing() {
    let (project, mock) = crawled(8);
    mock.change(pages(8, |path| match path {
        "/" | "/p1" => Some(status(500).with("Retry-After", "0")),
        _ => None,
    }));
    assert_eq!(counts(&project.json(&["crawl"])), [9, 0, 0, 0, 2]);
    assert!(project.ok(&["explain", &mock.url("/p1")]).contains("last good copy"));

    mock.change(pages(8, |_| None));
    assert_eq!(counts(&project.json(&["crawl", "--max-pages", "2"])), [9, 0, 0, 0, 0]);
    assert_eq!(total(&project), 8);
}

#[test]
fn a_failing_robots_txt_fetches_nothing_and_removes_nothing() {
    let (project, mock) = crawled(3);
    mock.change(pages(3, |path| {
        (path == "/robots.txt").then(|| status(503).with("Retry-After", "0"))
    }));
    assert!(project.fails(1, &["crawl"]).contains("robots.txt"));
    assert!(mock.paths().iter().all(|path| path == "/robots.txt"));
    assert_eq!(total(&project), 3);
}

#[test]
fn a_killed_recrawl_changes_nothing_and_the_next_finishes_it() {
    let (project, mock) = crawled(6);
    let ((arrived, has_arrived), (_release, released)) = (channel(), channel::<()>());
    let released = Mutex::new(released);
    let edition = |path: &str| {
        path.strip_prefix("/p").map(|n| leaf(&format!("Second edition of word{n} and more")))
    };
    mock.change(pages(6, move |path| {
        if path == "/p5" {
            let _ = (arrived.send(()), released.lock().unwrap().recv());
        }
        edition(path)
    }));
    let crawl = Running(project.command(&["crawl"]).spawn().unwrap());
    has_arrived.recv().unwrap();
    assert_eq!(total(&project), 6);
    drop(crawl);
    assert_eq!(total(&project), 6);

    mock.change(pages(6, edition));
    assert_eq!(counts(&project.json(&["crawl"])), [7, 0, 6, 0, 0]);
    assert_eq!(project.find(&["edition"]).len(), 6);
}

#[test]
fn copies_of_a_page_merge_with_their_links_and_near_copies_do_not() {
    let mock = Mock::new(site! {
        "/" => page("Start", ["/a", "/b", "/h", "/h/"]),
        "/a" => page("First", ["/g/", "/g.html"]),
        "/b" => page("Second", ["/g", "/g/index.html"]),
        "/g" | "/g/" | "/g.html" | "/g/index.html" => leaf("Twin text"),
        "/h" => leaf("Twin text one"),
        "/h/" => leaf("Twin text two"),
    });
    let project = Project::new();
    project.ok(&["crawl", &mock.url("/")]);
    assert_eq!(sorted(project.find(&["twin"])), ["g", "h", "h/"]);
    assert!(project.lines(&["pages"]).iter().any(|page| page["id"] == "g" && page["inlinks"] == 2));
}

#[test]
fn explain_names_the_reason_for_any_url() {
    let mock = Mock::new(site! {
        "/robots.txt" => trawline_mock::text("User-agent: *\nDisallow: /docs/private"),
        "/docs/" => page("Start", ["a", "copy", "old", "gone", "private", "skip", "app", "/blog"]),
        "/docs/a" | "/docs/copy" => leaf("Page a"),
        "/docs/old" => redirect("a"),
        "/docs/app" => html("<div id=root></div><script src=app.js></script>"),
    });
    let project = Project::new();
    let summary = project.json(&["crawl", &mock.url("/docs/"), "--exclude", "skip"]);
    assert_eq!((&summary["failed"], &summary["skipped"]), (&json!(1), &json!(4)));
    assert!(
        strings(summary["sites"][0]["reasons"].as_array().unwrap(), "remedy")
            .concat()
            .contains("--follow-external")
    );
    let cases = [
        ("/docs/a#top", "indexed", "indexed"),
        ("/docs/copy", "duplicate", "/docs/a"),
        ("/docs/old", "redirect", "/docs/a"),
        ("/docs/gone", "not_found", "404"),
        ("/docs/private", "robots", "Disallow: /docs/private"),
        ("/docs/skip", "excluded", "skip"),
        ("/docs/app", "needs_javascript", "JavaScript"),
        ("/blog", "out_of_scope", "scope"),
        ("/elsewhere", "out_of_scope", "scope"),
        ("/docs/orphan", "never_linked", "never linked"),
    ];
    for (path, status, words) in cases {
        let why = project.json(&["explain", &mock.url(path)]);
        assert!(
            why["status"] == status && why["reason"].as_str().unwrap().contains(words),
            "{why}"
        );
    }
}

#[test]
fn credentials_are_never_stored_and_go_to_no_other_site() {
    let private = Mock::new(|hit| match hit.header("x-key") {
        Some("s3cret") => (hit.path == "/").then(|| leaf("Private")),
        _ => Some(status(401)),
    });
    let (project, public) = crawled(1);
    let header = ["--header", "X-Key: s3cret"];
    project.ok(&[&["crawl", &private.url("/")], &header[..]].concat());
    assert!(project.fails(1, &["crawl"]).contains("credentials"));
    project.ok(&[&["crawl"], &header[..]].concat());
    project.fails(2, &[&["crawl", &private.url("/"), &public.url("/")], &header[..]].concat());
    assert!(public.hits().iter().all(|hit| hit.header("x-key").is_none()));
    let stored = std::fs::read(project.path(".trawline/store.sqlite")).unwrap();
    assert!(!stored.windows(6).any(|bytes| bytes == b"s3cret"));
}

/// A site of 32 pages, in which only `/p1` links to `/p99`.
fn with_a_page_behind(
    changes: impl Fn(&str) -> Option<Reply> + Send + Sync,
) -> impl Fn(&Hit) -> Option<Reply> + Send + Sync {
    pages(30, move |path| {
        changes(path).or_else(|| (path == "/p1").then(|| page("Common hub", ["/p99"])))
    })
}

#[test]
fn pages_and_those_behind_them_outlast_an_outage_however_it_is_served() {
    let (project, mock) = (Project::new(), Mock::new(with_a_page_behind(|_| None)));
    project.ok(&["crawl", &mock.url("/")]);
    let outages: [fn(&str) -> Option<Reply>; 6] = [
        |path| match path {
            "/down" => Some(status(503).with("Retry-After", "0")),
            _ => (path.len() == 3 && path.starts_with("/p")).then(|| redirect("/down")),
        },
        |path| match path {
            "/p1" | "/p1/" => Some(redirect(&format!("{path}/"))),
            _ => (path == "/p1//").then(|| status(500)),
        },
        |path| (path == "/p1").then(|| status(202)),
        |path| matches!(path, "/p1" | "/p2" | "/p3").then(|| leaf("Down for maintenance")),
        |path| match path {
            "/down" => Some(leaf("Down for maintenance")),
            _ => matches!(path, "/p1" | "/p2" | "/p3").then(|| redirect("/down")),
        },
        |path| matches!(path, "/p1" | "/p2" | "/p3").then(|| redirect("https://status.invalid/")),
    ];
    for (case, outage) in outages.into_iter().enumerate() {
        mock.change(with_a_page_behind(outage));
        assert_eq!(counts(&project.json(&["crawl"]))[..4], [32, 0, 0, 0], "case {case}");
        assert!(project.ok(&["explain", &mock.url("/p1")]).contains("last good copy"));
    }
    assert_eq!(project.json(&["crawl", "--accept-loss"])["removed"], 4);
}

#[test]
fn a_small_site_that_redirects_to_one_new_page_has_not_moved() {
    let (project, mock) = crawled(3);
    let notice = "We are at work on the servers. ".repeat(50);
    mock.change(move |hit| match hit.path.as_str() {
        "/status/" => Some(leaf(&notice)),
        path => (!path.contains('.')).then(|| redirect("/status/")),
    });
    assert!(project.fails(1, &["crawl"]).contains("4 of its 4 pages"));
}

#[test]
fn rules_hold_for_the_pages_that_a_capped_crawl_does_not_reach() {
    let (project, mock) = crawled(8);
    mock.change(pages(8, |path| {
        (path == "/robots.txt").then(|| trawline_mock::text("User-agent: *\nDisallow: /p6"))
    }));
    let summary = project.json(&["crawl", "--max-pages", "1", "--exclude", "p7"]);
    assert_eq!(counts(&summary), [7, 0, 0, 2, 0]);
}

#[test]
fn a_limit_of_depth_keeps_only_the_unreached_pages_beyond_it() {
    let (project, mock) = (Project::new(), Mock::new(with_a_page_behind(|_| None)));
    project.ok(&["crawl", &mock.url("/")]);
    mock.change(with_a_page_behind(|path| {
        (path == "/").then(|| page("Start", (1..30).map(|n| format!("/p{n}"))))
    }));
    assert_eq!(project.json(&["crawl", "--max-depth", "1"])["removed"], 1);
    assert_eq!(project.find(&["word99", "--all"]), ["p99"]);
}

#[test]
fn a_deleted_file_goes_whatever_the_caps() {
    let names = ["a.md", "b.md", "c.md", "deep/d.md", "deep/e.md"];
    let project = Project::with_site(names.map(|name| (name, format!("Common {name}"))));
    for (name, cap) in [("b.md", "--max-depth=0"), ("deep/e.md", "--max-pages=1")] {
        std::fs::remove_file(project.path(&format!("site/{name}"))).unwrap();
        assert_eq!(project.json(&["crawl", cap])["removed"], 1);
    }
    assert_eq!(sorted(project.find(&["common"])), ["a.md", "c.md", "deep/d.md"]);
}

#[test]
fn a_lasting_bad_line_keeps_its_own_document_and_no_other() {
    let lines = |ids: &[u8]| {
        let line = |id| format!("{{\"id\": {id}, \"text\": \"Common text\"}}\n");
        ids.iter().map(line).collect::<String>()
    };
    let project = Project::with_site([("d.jsonl", lines(&[1, 2, 3, 4, 5]))]);
    for (ids, removed) in [(&[1, 2, 3, 4][..], 0), (&[1, 2, 4], 1)] {
        project.write("site/d.jsonl", lines(ids) + "{\"id\": 5, \"text\": \"Comm");
        assert_eq!(project.json(&["crawl"])["removed"], removed);
    }
    assert_eq!(sorted(project.find(&["common"])), ["1", "2", "4", "5"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read_once_like_standard_input() {
    use std::io::Write;
    let project = Project::with_site([("a.md", "Filed")]);
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(br#"{"id": "x", "text": "Piped"}"#).unwrap();
    drop(writer);
    assert!(
        project.command(&["crawl", "/dev/fd/0"]).stdin(reader).output().unwrap().status.success()
    );
    project.ok(&["crawl"]);
    assert_eq!(project.find(&["piped", "--site", "stdin"]), ["x"]);
}
