//! Crawling, stopping and removing sites through the API, and what it refuses to fetch.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use trawline_mock::{Mock, leaf, page, redirect, site, status};

use crate::harness::{Project, Reply, Server, eventually};

const ALLOWED: [&str; 2] = ["--allow-host", "127.0.0.1"];

pub fn start(server: &Server, request: &Value) -> Reply {
    server.post("/api/jobs", &request.to_string())
}

/// The job that a reply accepted, once it has ended.
#[track_caller]
pub fn ended(server: &Server, accepted: &Reply) -> Value {
    assert_eq!(accepted.status, 202, "{}", accepted.body);
    let job = || server.get(accepted.header("location").unwrap()).json();
    eventually(|| !job()["ended_at"].is_null());
    job()
}

/// A site whose second page is held back until the flag is set.
pub fn slow_site() -> (Mock, Arc<AtomicBool>) {
    let is_released = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_released);
    let mock = Mock::new(move |hit| match &*hit.path {
        "/" => Some(page("Otters", ["/slow"])),
        "/slow" => {
            eventually(|| flag.load(Ordering::Relaxed));
            Some(leaf("Sloths"))
        }
        _ => None,
    });
    (mock, is_released)
}

#[test]
fn a_site_is_crawled_recrawled_and_removed_by_jobs() {
    let mock = Mock::new(site! { "/" => page("Otters", ["/a", "/b"]), "/a" => leaf("Minks") });
    let project = Project::new();
    let server = project.serve(&["--allow-host", "127.0.0.0/8"]);
    let request = json!({ "url": mock.url("/"), "site": "zoo", "exclude": ["b"] });
    let job = ended(&server, &start(&server, &request));
    assert_eq!(
        [&job["state"], &job["site"], &job["progress"]["read"]],
        [&json!("done"), &json!("zoo"), &json!(2)]
    );
    assert_eq!(job["summary"]["skipped"], 1);

    mock.change(site! { "/" => page("Otters", ["/a", "/b"]), "/a" => leaf("Stoats") });
    assert_eq!(ended(&server, &server.post("/api/sites/zoo/recrawl", ""))["summary"]["changed"], 1);
    assert_eq!(server.get("/api/search?q=stoats").json()["total"], 1);
    assert_eq!(mock.count("/b"), 0);
    assert_eq!(start(&server, &json!({ "url": mock.url("/a"), "site": "zoo" })).status, 409);

    assert_eq!(ended(&server, &server.ask("DELETE", "/api/sites/zoo", &[], ""))["state"], "done");
    assert_eq!(server.get("/api/sites").json(), json!([]));
    assert_eq!(server.post("/api/sites/zoo/recrawl", "").status, 404);
}

#[test]
fn jobs_take_turns_and_a_stopped_crawl_carries_on() {
    let ((mock, is_released), other) = (slow_site(), Mock::new(site! { "/" => leaf("Minks") }));
    let project = Project::new();
    let server = project.serve(&ALLOWED);
    let first = start(&server, &json!({ "url": mock.url("/"), "site": "zoo" }));
    eventually(|| mock.count("/slow") == 1);
    let second = start(&server, &json!({ "url": other.url("/") }));
    assert_eq!(server.get("/api/jobs").json()[0]["state"], "queued");

    server.post(&format!("{}/stop", first.header("location").unwrap()), "");
    assert_eq!(ended(&server, &first)["state"], "stopped");
    assert_eq!(ended(&server, &second)["state"], "done");
    is_released.store(true, Ordering::Relaxed);
    assert_eq!(ended(&server, &server.post("/api/sites/zoo/recrawl", ""))["summary"]["pages"], 2);
    assert_eq!(mock.count("/"), 1);
}

#[test]
fn a_first_crawl_that_failed_can_be_tried_again() {
    let mock = Mock::new(site! { "/" => status(404) });
    let project = Project::new();
    let server = project.serve(&ALLOWED);
    let job = ended(&server, &start(&server, &json!({ "url": mock.url("/"), "site": "zoo" })));
    assert!(job["state"] == "failed" && job["error"].as_str().unwrap().contains("404"), "{job}");
    mock.change(site! { "/" => leaf("Otters") });
    assert_eq!(ended(&server, &server.post("/api/sites/zoo/recrawl", ""))["state"], "done");
}

#[test]
fn a_recrawl_has_the_credentials_that_the_server_was_started_with() {
    let mock = Mock::new(|hit| Some(hit.header("x-key").map_or(status(403), |_| leaf("Otters"))));
    let project = Project::new();
    let server = project.serve(&[&mock.url("/"), "--site", "zoo", "--header", "x-key: hush"]);
    assert_eq!(ended(&server, &server.post("/api/sites/zoo/recrawl", ""))["state"], "done");
    let jobs = server.get("/api/jobs");
    assert!(jobs.json().as_array().unwrap().len() == 2 && !jobs.body.contains("hush"));
}

#[test]
fn no_path_is_read_and_no_private_address_fetched_unless_the_operator_named_it() {
    let named = Mock::new(site! { "/" => leaf("Otters"), "/more/" => leaf("Minks") });
    let other = Mock::new(site! { "/" => leaf("Private") });
    let project = Project::new();
    project.write("notes/a.md", "# Private");
    let server = project.serve(&[&named.url("/")]);
    let folder = project.path("notes").display().to_string();
    for source in ["notes", &folder, &format!("file://{folder}"), "-", "", "http:notes"] {
        assert_eq!(start(&server, &json!({ "url": source })).status, 400, "{source}");
        assert_eq!(server.get(&format!("/api/extract?url={source}")).status, 400, "{source}");
    }
    for url in [other.url("/"), other.by_name("/")] {
        let replies = [
            start(&server, &json!({ "url": url })),
            server.get(&format!("/api/extract?url={url}")),
        ];
        assert!(replies.iter().all(|it| it.status == 403 && it.body.contains("--allow-host")));
    }
    assert!(other.hits().is_empty());
    let job = ended(&server, &start(&server, &json!({ "url": named.url("/more/") })));
    assert_eq!(job["state"], "done");
}

#[test]
fn a_redirect_leads_to_no_private_host_but_the_allowed_one() {
    let other = Mock::new(site! { "/" => leaf("Private") });
    let target = other.by_name("/");
    let mock = Mock::new(move |hit| (hit.path == "/").then(|| redirect(&target)));
    let project = Project::new();
    let server = project.serve(&ALLOWED);
    let job = ended(&server, &start(&server, &json!({ "url": mock.url("/") })));
    assert!(job["error"].as_str().unwrap().contains("--allow-host"), "{job}");
    let extracted = server.get(&format!("/api/extract?url={}", mock.url("/")));
    assert!(extracted.status == 422 && extracted.body.contains("--allow-host"));
    assert!(other.hits().is_empty());
}

#[test]
fn the_job_of_a_folder_does_not_show_its_path() {
    let project = Project::with_site([("a.md", "# Keys")]);
    let job = project.serve(&[]).post("/api/sites/site/recrawl", "").json();
    assert_eq!((&job["site"], job.get("source")), (&json!("site"), Some(&json!(null))));
}
