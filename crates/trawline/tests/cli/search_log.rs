//! `serve --log-searches`: what is counted, and what never is.

use serde_json::json;

use crate::harness::{Project, eventually, strings};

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
    assert!(log().as_object().unwrap().values().all(|list| *list == json!([])), "{}", log());
}

#[test]
fn failures_and_opened_hits_are_counted_by_day_and_site_and_become_judgments() {
    let project = project();
    project.write("other/boats.md", "# Boats\n\n## Sails\n\nHoist the mainsail.");
    project.ok(&["crawl", "other"]);
    let server = project.serve(&["--log-searches"]);
    let searches =
        ["mainsail", "mainsial", "hoist+zebra", "zebra&site=site", "rotate", "a%40b.org"];
    for search in searches {
        server.get(&format!("/api/search?q={search}"));
    }
    assert_eq!(server.get("/api/search?q=mainsail&offset=1").json()["logged"], true);
    let url = server.get("/api/search?q=hoist").json()["hits"][0]["url"]
        .as_str()
        .unwrap()
        .replace('#', "%23");
    for url in [&*url, "made-up.md"] {
        assert_eq!(server.post(&format!("/api/search/opened?q=hoist&url={url}"), "").status, 204);
    }
    let log = |scope: &str| server.get(&format!("/api/audit/searches?{scope}")).json();
    eventually(|| log("")["days"].as_array().unwrap().len() == 3 && log("")["weak"] != json!([]));

    let list = |name: &str| {
        strings(&project.lines(&["audit", "--searches", name, "--days", "2"]), "query")
    };
    assert_eq!(
        [list("fruitless"), list("weak"), list("corrected")],
        [["zebra"], ["hoist zebra"], ["mainsial"]]
    );
    assert_eq!(list("unopened"), ["hoist zebra", "mainsail", "mainsial", "rotate"]);
    let of_other = log("site=other&n=1&offset=0");
    let counts =
        ["searches", "fruitless", "weak", "corrected", "opened"].map(|it| &of_other["days"][0][it]);
    assert_eq!(counts, [4, 0, 1, 1, 1]);
    assert_eq!(log("site=site&offset=1")["commonest"], json!([{ "query": "zebra", "count": 1 }]));

    project.ok(&["audit", "--searches", "judgments", "-o", "judged.jsonl"]);
    assert_eq!(
        project.read("judged.jsonl"),
        "{\"query\":\"hoist\",\"relevant\":[\"boats.md#sails\"]}\n"
    );
    assert_eq!(
        server.get("/audit/searches/download?list=judgments").body,
        project.read("judged.jsonl")
    );
    project.ok(&["eval", "judged.jsonl"]);
}

#[test]
fn clearing_forgets_the_searches_that_are_not_saved_yet() {
    let project = project();
    let server = project.serve(&["--log-searches"]);
    server.get("/api/search?q=before");
    project.ok(&["audit", "--clear-searches"]);
    server.get("/api/search?q=monthly");
    let queries = || strings(&project.lines(&["audit", "--searches", "commonest"]), "query");
    eventually(|| queries().contains(&"monthly".to_owned()));
    assert_eq!(queries(), ["monthly"]);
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
