//! A crawl publishes nothing on an old or a failed answer, and says what state it left a site in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use trawline_mock::{Hit, Mock, Reply, html, leaf, page, redirect, site, status};

use crate::harness::{Project, Server, eventually};
use crate::jobs::{ended, start};

const ALLOWED: [&str; 2] = ["--allow-host", "127.0.0.1"];

/// A start page that links to `/p0` and on, each with a word of its own, but for `changes`.
fn pages(
    count: usize,
    changes: impl Fn(usize) -> Option<Reply> + Send + Sync,
) -> impl Fn(&Hit) -> Option<Reply> + Send + Sync {
    move |hit| match hit.path.strip_prefix("/p").and_then(|n| n.parse().ok()) {
        Some(n) => {
            changes(n).or_else(|| Some(leaf(&format!("Common text about word{n} and more"))))
        }
        None => (hit.path == "/").then(|| page("Start", (0..count).map(|n| format!("/p{n}")))),
    }
}

fn crawled(count: usize) -> (Project, Mock) {
    let (project, mock) = (Project::new(), Mock::new(pages(count, |_| None)));
    project.ok(&["crawl", &mock.url("/"), "--site", "zoo", "--concurrency", "1"]);
    (project, mock)
}

fn total(project: &Project, word: &str) -> Value {
    project.json(&["search", word, "--all"])["total"].take()
}

fn recrawl(server: &Server, query: &str) -> Value {
    ended(server, &server.post(&format!("/api/sites/zoo/recrawl{query}"), ""))
}

/// Makes `mock` answer with `answers`, and stops the job that `begin` starts once it asks for `path`.
fn stop_at(
    server: &Server,
    (mock, path): (&Mock, &'static str),
    answers: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static,
    begin: impl FnOnce() -> crate::harness::Reply,
) {
    let is_released = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_released);
    mock.change(move |hit| {
        eventually(|| hit.path != path || flag.load(Ordering::Relaxed));
        answers(hit)
    });
    let accepted = begin();
    eventually(|| mock.count(path) == 1);
    server.post(&format!("{}/stop", accepted.header("location").unwrap()), "");
    assert_eq!(ended(server, &accepted)["state"], "stopped");
    is_released.store(true, Ordering::Relaxed);
}

#[test]
fn a_page_that_its_site_withdraws_leaves_search_and_one_that_fails_stays_with_its_age() {
    let (project, mock) = crawled(60);
    let first = project.json(&["sites"])["oldest_content_at"].take();
    mock.change(pages(60, |n| match n {
        0..3 => Some(status([401, 403, 451][n])),
        3 => Some(redirect("/login?next=/p3")),
        4 => Some(status(500)),
        _ => None,
    }));
    for removed in [4, 0] {
        assert_eq!(project.json(&["crawl"])["removed"], removed);
        let found: Vec<_> = (0..5).map(|n| total(&project, &format!("word{n}"))).collect();
        assert_eq!(found, [0, 0, 0, 0, 1]);
        let site = project.json(&["sites"]);
        assert_eq!((&site["kept_pages"], &site["oldest_content_at"]), (&json!(1), &first));
        assert_eq!(project.json(&["explain", &mock.url("/p4")])["read_at"], first);
    }
    assert_eq!(project.json(&["explain", &mock.url("/p1")])["status"], "denied");
    assert!(project.ok(&["sites"]).contains("1 page kept from an earlier crawl"));
    let server = project.serve(&[]);
    assert!(server.get("/metrics").body.contains("trawline_site_kept_pages{site=\"zoo\"} 1"));
    assert!(server.get("/sites").body.contains("search has older copies"));

    mock.change(pages(60, |_| None));
    project.ok(&["crawl"]);
    assert_eq!(project.json(&["sites"])["kept_pages"], 0);
}

#[test]
fn a_site_that_withdraws_its_start_page_first_can_still_lose_the_rest() {
    let (project, mock) = crawled(8);
    let leaves = pages(8, |_| None);
    mock.change(move |hit| if hit.path == "/" { Some(status(403)) } else { leaves(hit) });
    assert_eq!(project.json(&["crawl"])["removed"], 1);
    mock.change(|_| Some(status(403)));
    assert!(project.fails(1, &["crawl"]).contains("8 of its 8 pages"));
    assert_eq!(project.json(&["crawl", "--accept-loss"])["removed"], 8);
}

#[test]
fn a_recrawl_in_which_most_pages_fail_is_held_back_until_the_loss_is_accepted() {
    for code in [403, 500] {
        let (project, mock) = crawled(8);
        let before = project.json(&["sites"]);
        mock.change(pages(8, move |_| Some(status(code).with("Retry-After", "0"))));
        assert!(project.fails(1, &["crawl"]).contains("8 of its 9 pages"));
        let site = project.json(&["sites"]);
        assert_eq!(
            (total(&project, "common"), &site["crawled_at"]),
            (json!(8), &before["crawled_at"])
        );
        assert_eq!(site["unfinished_crawl"]["state"], "held_back");
        assert!(project.ok(&["sites"]).contains("oldest content was read"));

        assert_eq!(project.json(&["crawl", "--accept-loss"])["removed"], 8);
        assert_eq!(project.json(&["sites"])["unfinished_crawl"], json!(null));
    }
}

#[test]
fn a_first_crawl_in_which_most_pages_fail_publishes_the_rest_and_exits_with_1() {
    let (project, mock) = (Project::new(), Mock::new(pages(8, |n| (n > 0).then(|| status(403)))));
    assert!(project.fails(1, &["crawl", &mock.url("/")]).contains("most pages"));
    assert_eq!(total(&project, "common"), 1);
}

#[test]
fn an_accepted_loss_is_the_one_that_was_shown() {
    let (project, mock) = crawled(20);
    let lose = |count| mock.change(pages(20, move |n| (n < count).then(|| status(404))));
    lose(8);
    assert!(project.fails(1, &["crawl"]).contains(&mock.url("/p0")));
    lose(20);
    assert!(project.fails(1, &["crawl", "--accept-loss"]).contains("20 of its 21 pages"));

    let server = project.serve(&[]);
    lose(8);
    let shown = recrawl(&server, "")["loss"].take();
    assert_eq!(shown["urls"].as_array().unwrap().len(), 8);
    assert!(server.get("/sites").body.contains(&mock.url("/p7")));
    // Another crawl is held back before the operator answers the first notice.
    lose(20);
    assert_eq!(recrawl(&server, "")["loss"]["lost_pages"], 20);
    let job = recrawl(&server, &format!("?accept_loss={}", shown["id"]));
    assert_eq!((&job["state"], total(&project, "common")), (&json!("failed"), json!(20)));

    lose(9);
    assert_eq!(recrawl(&server, &format!("?accept_loss={}", job["loss"]["id"]))["state"], "done");
    assert_eq!(total(&project, "common"), 11);
}

#[test]
fn accepting_a_loss_keeps_the_options_that_caused_it() {
    let (project, _mock) = crawled(12);
    project.fails(1, &["crawl", "--exclude", "p?"]);
    assert_eq!(project.json(&["crawl", "--accept-loss"])["removed"], 10);
}

#[test]
fn a_resumed_crawl_asks_again_before_it_removes_anything() {
    let with_hub = |n| (n == 3).then(|| page("Common hub", ["/p99"]));
    let (project, mock) = (Project::new(), Mock::new(pages(60, with_hub)));
    project.ok(&["crawl", &mock.url("/"), "--site", "zoo", "--concurrency", "1"]);
    let server = project.serve(&[]);
    let mid_deploy = pages(60, |n| match n {
        0 => Some(status(404)),
        1 => Some(html("<meta name=robots content=noindex><p>Staging")),
        2 => Some(redirect("/")),
        3 => Some(leaf("Common hub")),
        _ => None,
    });
    stop_at(&server, (&mock, "/p30"), mid_deploy, || server.post("/api/sites/zoo/recrawl", ""));

    mock.change(pages(60, with_hub));
    let summary = recrawl(&server, "?resume=true")["summary"].take();
    assert_eq!((&summary["pages"], &summary["removed"]), (&json!(62), &json!(0)));
    assert_eq!(["/p0", "/p3", "/p10"].map(|path| mock.count(path)), [1, 1, 0]);
}

#[test]
fn a_stopped_recrawl_shows_after_a_restart_and_the_next_reads_afresh() {
    let (project, mock) = crawled(20);
    let server = project.serve(&[]);
    stop_at(&server, (&mock, "/p15"), pages(20, |_| None), || {
        server.post("/api/sites/zoo/recrawl", "")
    });
    drop(server);
    mock.change(pages(20, |n| Some(leaf(&format!("Second edition of word{n} and more")))));

    let server = project.serve(&[]);
    let screen = server.get("/sites").body;
    assert!(["Stopped", ">Carry on<", ">Recrawl<"].iter().all(|text| screen.contains(text)));
    assert!(project.ok(&["sites"]).contains("--resume"));
    assert_eq!(recrawl(&server, "")["summary"]["changed"], 20);
    assert!(server.get("/sites").body.contains("Ready"));
}

#[test]
fn a_first_crawl_that_failed_keeps_its_options_through_a_restart_and_every_retry() {
    let (project, mock) = (Project::new(), Mock::new(site! { "/" => status(404) }));
    let server = project.serve(&ALLOWED);
    let request = json!({ "url": mock.url("/"), "site": "zoo", "exclude": ["p0"], "max_pages": 4 });
    assert_eq!(ended(&server, &start(&server, &request))["state"], "failed");
    assert_eq!(ended(&server, &start(&server, &json!({ "url": mock.url("/") })))["site"], "zoo");
    drop(server);

    let server = project.serve(&ALLOWED);
    let form = server.get("/").body;
    assert!(["zoo", "p0", "4"].iter().all(|text| form.contains(&format!("value=\"{text}\""))));
    assert_eq!(server.get("/api/unfinished-crawls").json()[0]["state"], "failed");
    mock.change(pages(8, |_| None));
    assert_eq!(recrawl(&server, "")["summary"]["pages"], 4);
    assert_eq!(mock.count("/p0"), 0);
}

#[test]
fn another_address_under_the_name_of_a_stopped_first_crawl_has_its_own_options() {
    let (project, old, new) = (Project::new(), Mock::new(|_| None), Mock::new(pages(3, |_| None)));
    let server = project.serve(&ALLOWED);
    let request = json!({ "url": old.url("/"), "site": "zoo", "exclude": ["p0"] });
    stop_at(&server, (&old, "/p2"), pages(3, |_| None), || start(&server, &request));
    let job = ended(&server, &start(&server, &json!({ "url": new.url("/"), "site": "zoo" })));
    assert_eq!(job["summary"]["pages"], 4);
}

#[test]
fn a_mistyped_source_on_the_command_line_leaves_no_site() {
    let (project, mock) = crawled(1);
    project.fails(1, &["crawl", &mock.url("/typo/")]);
    assert_eq!(project.serve(&[]).get("/api/unfinished-crawls").json(), json!([]));
}

#[test]
fn no_copy_that_was_read_with_credentials_is_kept_by_a_crawl_without() {
    let (project, mock) = (Project::new(), Mock::new(pages(20, |_| None)));
    project.ok(&["crawl", &mock.url("/"), "--cookie", "staff=1"]);
    mock.change(pages(20, |n| (n == 0).then(|| status(500).with("Retry-After", "0"))));
    project.ok(&["crawl", &mock.url("/"), "--reset-options"]);
    assert_eq!(total(&project, "word0"), 0);
}

#[test]
fn a_copy_is_not_confirmed_by_a_304_once_credentials_are_dropped_or_added() {
    let mock = Mock::new(|hit| {
        let reply = match (hit.header("if-none-match"), hit.header("cookie")) {
            (Some(_), _) => status(304),
            (None, Some(_)) => leaf("Text for staff members"),
            (None, None) => leaf("Text for all the others"),
        };
        (hit.path == "/").then(|| reply.with("ETag", "\"same\""))
    });
    let (project, url) = (Project::new(), mock.url("/"));
    let (cookie, reset) = (&["--cookie", "id=1"][..], &["--reset-options"][..]);
    for (options, found) in [(cookie, 1), (reset, 0), (cookie, 1)] {
        project.ok(&[&["crawl", &url], options].concat());
        assert_eq!(total(&project, "staff"), found);
    }
}

#[test]
fn another_sites_links_have_no_bearing_on_a_sites_hits() {
    let (alone, public) = crawled(6);
    let links = [4, 5].map(|n| public.url(&format!("/p{n}")));
    let private = Mock::new(move |hit| match &*hit.path {
        "/" => Some(page("Staff", (0..9).map(|n| format!("/s{n}")))),
        path => path.starts_with("/s").then(|| page(&format!("Secret {path}"), &links)),
    });
    let together = Project::new();
    together.ok(&["crawl", &public.url("/"), "--site", "zoo"]);
    together.ok(&["crawl", &private.url("/"), "--cookie", "staff=1"]);
    let servers = [&alone, &together].map(|project| project.serve(&["--public", "zoo"]));
    for query in ["q=common&site=zoo", "q=common&site=zoo&all=true&order=rank"] {
        let [alone, together] =
            servers.each_ref().map(|it| it.get(&format!("/api/search?{query}")).json());
        assert_eq!(alone["total"], 6);
        assert_eq!(alone["hits"], together["hits"], "{query}");
    }
    let inlinks = together.lines(&["pages", "--site", "zoo"]);
    assert!(inlinks.iter().all(|page| page["inlinks"].as_u64() <= Some(1)));
}
