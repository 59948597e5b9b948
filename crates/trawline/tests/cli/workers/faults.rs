//! Workers and servers that fail, and addresses that are wrong.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use trawline_services::{OpenSearch, Postgres, request};

use super::relay::Relay;
use super::{EVERYWHERE, Gate, Web, address, in_cluster, results, signal, start, worker};
use crate::harness::{Project, Ran, eventually};
use crate::jobs::slow_site;

#[test]
#[ignore = "needs PostgreSQL and micromamba"]
fn the_pages_equal_an_unbroken_runs_whatever_fails_in_mid_crawl() {
    const LEASE: Duration = Duration::from_secs(4);
    let mut postgres = Postgres::start(&["fsync=off"]).unwrap();
    let mut opensearch = OpenSearch::start(2, 512).unwrap();
    let (project, unbroken) =
        (Project::new().on(&postgres.url(), &opensearch.url()), Project::new());
    for project in [&project, &unbroken] {
        project.write("notes/a.md", "# Notes\n\nThese make the index, with a replica to lose.");
        project.ok(&["crawl", "notes"]);
    }
    let health = format!("{}/_cluster/health?wait_for_status=green", opensearch.node_url(0));
    eventually(|| request("GET", &health, &[]).is_ok_and(|(status, _)| status == 200));

    let gate = Arc::new(Gate::default());
    let at_gate = Arc::clone(&gate);
    let web = Web::new(120, 5, move |_| at_gate.pass());
    let (front, options) = (web.start(), ["--lease", "4s", "--connections", "3"]);
    let args = [&["crawl", &front, "--timeout", "600"], &options[..], &EVERYWHERE].concat();
    let [killed, frozen, mut steady] = ["a", "b", "c"].map(|log| worker(&project, log, &options));
    let mut crawl = start(&project, "crawl", &args);

    // Every connection of every process is in use, so each has leases.
    gate.open_for(100, 12);
    drop(killed);
    signal(&frozen, "STOP");
    gate.open_for(200, 1);
    std::thread::sleep(LEASE);
    gate.open_for(300, 1);
    signal(&frozen, "CONT");
    eventually(|| project.read("b").contains("waiting: "));
    gate.open_for(400, 1);
    postgres.stop();
    eventually(|| project.read("crawl").contains("PostgreSQL does not answer"));
    postgres.restart().unwrap();
    gate.open_for(500, 1);
    opensearch.kill(1);
    gate.open();
    assert!(crawl.0.wait().unwrap().success(), "{}", project.read("crawl"));
    unbroken.ok(&args);
    assert_eq!(results(&project), results(&unbroken));
    assert!(steady.0.try_wait().unwrap().is_none(), "{}", project.read("c"));

    let server = project.serve(&[]);
    let statuses = || ["/api/search?q=serves", "/?q=serves"].map(|path| server.get(path).status);
    assert_eq!(statuses(), [200, 200]);
    postgres.stop();
    assert_eq!(statuses(), [503, 503]);
    postgres.restart().unwrap();
    eventually(|| statuses() == [200, 200]);
    opensearch.kill(0);
    assert_eq!(statuses(), [503, 503]);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_crawl_says_that_it_waits_for_opensearch_and_can_be_stopped_meanwhile() {
    let ((mock, is_released), project) = (slow_site(), in_cluster());
    let relay = Relay::to(&address(&project, "index"));
    let mut crawl = start(&project, "crawl", &["crawl", &mock.url("/"), "--index", &relay.url]);
    eventually(|| mock.count("/slow") == 1);
    relay.set_cut(true);
    is_released.store(true, Ordering::Relaxed);
    eventually(|| project.read("crawl").contains("OpenSearch is unavailable"));
    signal(&crawl, "INT");
    eventually(|| crawl.0.try_wait().unwrap().is_some());
    assert_eq!(project.json(&["crawl", &mock.url("/")])["pages"], 2);
    assert_eq!(mock.count("/"), 1);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_store_refuses_any_index_but_the_one_that_it_was_published_to() {
    let project = in_cluster();
    project.write("site/a.md", "# Otters");
    project.ok(&["crawl", "site"]);
    let own = address(&project, "index");
    let remedy = format!("9200/{}", own.rsplit('/').next().unwrap());
    for command in [&["search", "otters"][..], &["crawl"], &["worker"]] {
        let error = project.fails(1, &[command, &["--index", &format!("{own}-typo")]].concat());
        assert!(error.trim_end().ends_with(&remedy), "{error}");
    }
    assert_eq!(project.find(&["otters"]), ["a.md"]);
}

#[test]
fn a_server_that_does_not_answer_is_named_without_its_password() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let (store, index) =
        (format!("postgres://ann:s3cret@{address}/docs"), format!("http://{address}"));
    let project = Project::new();
    project.write("site/a.md", "# A");
    let run = |args: &[&str]| {
        let variables = [("TRAWLINE_STORE", &store), ("TRAWLINE_INDEX", &index)];
        let ran = Ran::of(project.command(args).envs(variables));
        assert!(!format!("{}{}", ran.out, ran.err).contains("s3cret"), "{args:?}");
        ran
    };
    for args in [&["search", "a"][..], &["crawl", "site"], &["sites"]] {
        let Ran { code, err, .. } = run(args);
        let cause = format!("PostgreSQL does not answer at postgres://{address}/docs");
        assert!(code == Some(1) && err.contains(&cause), "{err}");
    }
    assert!(run(&["worker", "--help"]).out.contains("--store"));
    assert_eq!(run(&["extract", "site"]).code, Some(0));
    assert!(!project.path(".trawline").exists());
}

#[test]
fn a_store_and_an_index_need_each_other_and_a_worker_needs_both() {
    let project = Project::new();
    assert!(project.fails(2, &["sites", "--store", "x"]).contains("needs --index"));
    assert!(project.fails(2, &["sites", "--index", "x"]).contains("needs --store"));
    assert!(project.fails(2, &["worker"]).contains("--store"));
    assert!(project.fails(1, &["worker", "--store", "x", "--index", "x"]).contains("postgres://"));
}
