//! `serve --log-searches`: what is counted, and what never is.

use serde_json::json;

use crate::harness::{Project, eventually};

fn project() -> Project {
    Project::with_site([("keys.md", "# Keys\n\nRotate them monthly.")])
}

#[test]
fn searches_are_counted_until_they_are_cleared() {
    let project = project();
    let server = project.serve(&["--log-searches"]);
    for path in [
        "/api/search?q=ann%40example.org",
        "/api/search?q=Monthly",
        "/api/search?q=monthly&offset=10",
        "/api/complete?q=ke",
        "/?q=+monthly",
        "/api/search?q=zebra",
    ] {
        assert_eq!(server.get(path).status, 200);
    }
    let log = || server.get("/api/audit/searches").json();
    eventually(|| log()["fruitless"] == json!([{ "query": "zebra", "count": 1 }]));
    assert_eq!(
        project.lines(&["audit", "--searches"]),
        [
            json!({ "kind": "search", "query": "monthly", "count": 2 }),
            json!({ "kind": "search", "query": "zebra", "count": 1 }),
            json!({ "kind": "fruitless_search", "query": "zebra", "count": 1 }),
        ]
    );
    assert!(project.ok(&["audit"]).contains("Searches that found nothing"));

    project.ok(&["audit", "--clear-searches"]);
    assert_eq!(log(), json!({ "commonest": [], "fruitless": [] }));
}

#[test]
fn nothing_is_counted_without_consent() {
    let project = project();
    let (silent, counting) = (project.serve(&[]), project.serve(&["--log-searches"]));
    silent.get("/api/search?q=unasked");
    // By the time that a later search is saved, the earlier would have been too.
    counting.get("/api/search?q=keys");
    eventually(|| !project.lines(&["audit", "--searches"]).is_empty());
    assert_eq!(project.json(&["audit", "--searches"])["query"], "keys");
}
