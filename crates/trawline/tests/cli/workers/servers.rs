//! Several servers on one cluster, as behind a balancer.

use std::sync::atomic::Ordering;

use serde_json::json;
use trawline_mock::{Mock, leaf, site};
use trawline_model::Store;
use trawline_store::PostgresStore;

use super::relay::Relay;
use super::{address, in_cluster};
use crate::harness::eventually;
use crate::jobs::{ended, slow_site, start};
use crate::semantic::{CRAWL, unembedded};

const ALLOWED: [&str; 2] = ["--allow-host", "127.0.0.1"];

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_job_is_followed_stopped_and_carried_on_through_any_server() {
    let ((mock, is_released), other) = (slow_site(), Mock::new(site! { "/" => leaf("Minks") }));
    let project = in_cluster();
    let [one, two] = [(); 2].map(|()| project.serve(&ALLOWED));
    let slow = start(&one, &json!({ "url": mock.url("/"), "site": "zoo" }));
    let quick = start(&two, &json!({ "url": other.url("/") }));
    assert_eq!(ended(&one, &quick)["summary"]["pages"], 1);
    eventually(|| mock.count("/slow") > 0);
    let stop = format!("/jobs/{}/stop", slow.json()["id"]);
    assert!(two.get("/sites").body.contains(&stop));
    assert_eq!(start(&two, &json!({ "url": other.url("/a"), "site": "zoo" })).status, 409);

    two.post(&stop, "");
    assert_eq!(ended(&two, &slow)["state"], "stopped");
    is_released.store(true, Ordering::Relaxed);
    assert_eq!(ended(&one, &two.post("/api/sites/zoo/recrawl", ""))["summary"]["pages"], 2);
    assert_eq!(one.get("/api/jobs").json(), two.get("/api/jobs").json());
    // The data folder holds only the token that the servers made.
    assert!(!project.path(".trawline/store.sqlite").exists());
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn the_job_of_a_server_that_died_is_shown_to_have_failed() {
    let (mock, is_released) = slow_site();
    let project = in_cluster();
    let doomed = project.serve(&[&ALLOWED[..], &["--lease", "2s"]].concat());
    let job = start(&doomed, &json!({ "url": mock.url("/") }));
    drop(doomed);
    let job = ended(&project.serve(&[]), &job);
    is_released.store(true, Ordering::Relaxed);
    assert!(job["state"] == "failed" && job["error"].as_str().unwrap().contains("died"), "{job}");
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_second_server_with_the_same_source_serves_while_the_first_crawls_it() {
    let (mock, is_released) = slow_site();
    let (project, url) = (in_cluster(), mock.url("/"));
    let _first = super::start(&project, "first", &["serve", "--listen", "127.0.0.1:0", &url]);
    eventually(|| mock.count("/slow") == 1);
    let second = project.serve(&[&url]);
    is_released.store(true, Ordering::Relaxed);
    eventually(|| second.get("/api/search?q=sloths").json()["total"] == 1);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_recrawl_and_a_removal_wait_for_a_process_that_publishes() {
    let project = in_cluster();
    for site in ["stays", "goes"] {
        project.write(&format!("{site}/a.md"), "# Otters");
        project.ok(&["crawl", site, "--site", site]);
    }
    let server = project.serve(&["goes", "--site", "goes"]);
    let store = address(&project, "store");
    let store = PostgresStore::open(&store).unwrap();
    let mut publisher = None;
    eventually(|| {
        publisher = store.write().ok();
        publisher.is_some()
    });
    let removal = server.ask("DELETE", "/api/sites/goes", &[], "");
    let mut recrawl = super::start(&project, "crawl", &["crawl", "--site", "stays"]);
    eventually(|| project.read("crawl").contains("another trawline process"));
    assert!(server.get("/api/jobs").json()[0]["ended_at"].is_null());
    drop(publisher);
    assert!(recrawl.0.wait().unwrap().success(), "{}", project.read("crawl"));
    assert_eq!(ended(&server, &removal)["state"], "done");
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_server_ranks_by_meaning_after_an_outage_that_kept_it_from_loading_the_vectors() {
    let project = unembedded().in_cluster();
    project.ok(&CRAWL);
    let relay = Relay::to(&address(&project, "index"));
    let server = project.serve(&["--index", &relay.url]);
    let search = || server.get("/api/search?q=where+is+my+money");
    relay.set_cut(true);
    assert_eq!(search().status, 503);
    relay.set_cut(false);
    assert_eq!(search().json()["total"], 2);
}
