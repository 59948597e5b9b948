//! Workers give what one process gives.

use std::sync::Arc;

use trawline_mock::{Mock, leaf, page, redirect, site, status, text, typed};

use super::{EVERYWHERE, Gate, Web, in_cluster, results, signal, start, worker};
use crate::harness::{Project, eventually, sorted, strings};

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn many_sources_are_read_at_once_by_each_process_within_its_connections() {
    let gate = Arc::new(Gate::default());
    let at_gate = Arc::clone(&gate);
    let web = Web::new(12, 3, move |_| at_gate.pass());
    let (project, missing) = (in_cluster(), Mock::new(|_| None));
    let _workers = ["a", "b"].map(|log| worker(&project, log, &["--connections", "2"]));
    let mut sources: Vec<String> = web.0.iter().map(|host| host.url("/")).collect();
    sources.extend([missing.url("/"), web.start()]);
    let sources = sources.iter().map(String::as_str);
    let args: Vec<_> = ["crawl", "--connections", "1"].into_iter().chain(sources).collect();
    let mut crawl = start(&project, "crawl", &args);

    gate.open_for(0, 5);
    assert_eq!(web.0.iter().map(|host| host.hits().len()).sum::<usize>(), 5);
    assert!(project.fails(1, &["crawl", &web.start()]).contains("another trawline process is"));
    gate.open();
    assert_eq!(crawl.0.wait().unwrap().code(), Some(1));
    assert!(project.read("crawl").contains(&format!("can't crawl {}", missing.url("/"))));
    assert_eq!((project.lines(&["sites"]).len(), project.lines(&["pages"]).len()), (12, 36));
    assert!(!project.path(".trawline").exists());
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn max_pages_holds_over_all_workers_and_no_page_is_fetched_beyond_it() {
    let (web, project) = (Web::new(20, 10, |_| {}), in_cluster());
    let _workers = ["a", "b"].map(|log| worker(&project, log, &["--connections", "4"]));
    let options = ["crawl", &web.start(), "--connections", "4", "--max-pages", "77"];
    let summary = project.json(&[&options[..], &EVERYWHERE].concat());
    assert_eq!(summary["pages"], 77);
    assert_eq!(summary["sites"][0]["incomplete"], "it stopped at --max-pages 77");
    let paths = web.0.iter().flat_map(Mock::paths);
    assert_eq!(paths.filter(|path| path != "/robots.txt").count(), 77);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_shorter_path_that_is_found_late_brings_pages_within_the_depth() {
    let near = Mock::new(|_| None);
    let (gate, shortcut) = (Arc::new(Gate::default()), near.url("/c"));
    let at_gate = Arc::clone(&gate);
    let slow = Mock::on(2, site! { "/" => { at_gate.pass(); page("Slow", [&shortcut]) } });
    let detour = slow.url("/");
    near.change(site! {
        "/" => page("Home", ["a", &detour]),
        "/a" => page("One", ["b"]),
        "/b" => page("Two", ["c"]),
        "/c" => page("Three", ["d"]),
        "/d" => page("Four", ["e"]),
        "/e" => leaf("Five"),
    });
    let project = in_cluster();
    let _worker = worker(&project, "a", &[]);
    let options = ["--follow-external", "--max-depth", "3", "--allow-host", "127.0.0.2"];
    let mut crawl = start(&project, "crawl", &[&["crawl", &near.url("/")], &options[..]].concat());
    eventually(|| near.count("/c") == 1);
    gate.open();
    assert!(crawl.0.wait().unwrap().success(), "{}", project.read("crawl"));
    assert_eq!(["/c", "/d", "/e"].map(|path| near.count(path)), [1, 1, 0]);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn workers_finish_a_killed_commands_crawl_with_its_sitemaps_and_traps() {
    let gate = Arc::new(Gate::default());
    let at_gate = Arc::clone(&gate);
    let mock = Mock::new(site! { hit;
        "/robots.txt" => text("Sitemap: /map.xml"),
        "/map.xml" => typed("text/xml", "<urlset><url><loc>/docs/listed</loc></url></urlset>"),
        "/docs/" => { at_gate.pass(); page("Home", ["moved", "broken", "loop/"]) },
        "/docs/moved" => redirect("/docs/new"),
        "/docs/broken" => status(404),
        "/docs/new" | "/docs/listed" => leaf(&hit.path),
        path if path.ends_with("loop/") => page("Round and round", ["loop/"]),
    });
    let (project, args) = (in_cluster(), ["crawl", &mock.url("/docs/"), "--lease", "4s"]);
    let crawl = start(&project, "crawl", &args);
    gate.open_for(0, 1);
    drop(crawl);
    gate.open();
    let _worker = worker(&project, "a", &[]);
    eventually(|| mock.count("/docs/llms.txt") > 0);

    let shared = project.json(&args);
    assert_eq!(mock.count("/docs/listed"), 1);
    let alone = Project::new();
    assert_eq!(shared["sites"][0]["reasons"], alone.json(&args)["sites"][0]["reasons"]);
    assert_eq!(project.lines(&["pages"]), alone.lines(&["pages"]));
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_crawl_with_credentials_is_read_only_by_the_process_that_has_them() {
    let mock =
        Mock::new(site! { hit; "/" => page("Home", ["a", "b"]), "/a" | "/b" => leaf(&hit.path) });
    let project = in_cluster();
    let _worker = worker(&project, "a", &[]);
    project.ok(&["crawl", &mock.url("/"), "--header", "X-Key: s3cret", "--delay", "0.1"]);
    assert_eq!(
        sorted(strings(&project.lines(&["pages"]), "url")),
        ["/", "/a", "/b"].map(|it| mock.url(it))
    );
    assert!(mock.hits().iter().all(|hit| hit.header("x-key") == Some("s3cret")));
    assert_eq!(project.read("a"), "");
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn an_interrupted_worker_or_command_gives_its_leases_back() {
    let gate = Arc::new(Gate::default());
    let at_gate = Arc::clone(&gate);
    let (web, project) = (Web::new(30, 3, move |_| at_gate.pass()), in_cluster());
    let (front, options) = (web.start(), ["--lease", "1h", "--connections", "2"]);
    let args = [&["crawl", &front], &options[..], &EVERYWHERE].concat();
    let mut helper = worker(&project, "a", &options);
    let mut crawl = start(&project, "crawl", &args);
    gate.open_for(12, 4);
    signal(&helper, "INT");
    assert!(helper.0.wait().unwrap().success());
    signal(&crawl, "INT");
    assert_eq!(crawl.0.wait().unwrap().code(), Some(1));
    gate.open();

    let mut crawl = start(&project, "crawl", &args);
    eventually(|| crawl.0.try_wait().unwrap().is_some());
    assert!(project.read("crawl").contains("Carrying on"));
    let alone = Project::new();
    alone.ok(&args);
    assert_eq!(results(&project), results(&alone));
}
