//! `trawline serve`: the API and the pages.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::mpsc::channel;

use serde_json::json;
use trawline_mock::{Mock, leaf};

use crate::harness::{Project, Running, Server, eventually};

fn project() -> Project {
    let project = Project::new();
    project.write(
        "site/guide/keys.md",
        "# Keys\n\n## Rotation\n\nRotate `<script>alert(1)</script>` [often](../b.md).",
    );
    project.write("site/b.md", "# Often\n\nWeekly.");
    project
}

#[test]
fn the_api_answers_as_the_commands_do() {
    let project = project();
    let server = project.serve(&["site", "--site", "s"]);
    assert_eq!(server.get("/api/health").status, 200);
    assert_eq!(
        server.get("/api/search?q=rotate+keys&n=5").json(),
        project.json(&["search", "rotate keys", "-n", "5"])
    );
    assert_eq!(server.get("/api/show?url=b.md").json(), project.json(&["show", "b.md"]));
    assert_eq!(server.get("/api/explain?url=c.md").json(), project.json(&["explain", "c.md"]));
    assert_eq!(server.get("/api/complete?q=wee").json(), project.json(&["complete", "wee"]));
    assert_eq!(server.get("/api/links").json(), json!(project.lines(&["links"])));
    assert_eq!(server.get("/api/pages?n=1&offset=1").json(), json!(project.lines(&["pages"])[1..]));
    assert_eq!(server.get("/api/sites").json()[0]["source"], json!(null));
}

#[test]
fn errors_are_problem_details() {
    let server = project().serve(&["site"]);
    let long = format!("/api/search?q={}", "a".repeat(5000));
    let cases = [
        ("/api/search", 400),
        ("/api/search?q=a&n=-1", 400),
        (&long, 400),
        ("/api/nope", 404),
        ("/api/show?url=x", 404),
    ];
    for (path, status) in cases {
        let reply = server.get(path);
        assert!(reply.head.contains("application/problem+json"), "{path}");
        assert_eq!((reply.status, &reply.json()["status"]), (status, &json!(status)));
    }
}

#[test]
fn another_host_name_is_refused_and_so_is_a_port_in_use() {
    let project = project();
    let server = project.serve(&["site"]).without_token();
    assert_eq!(
        server.send("GET /api/search?q=keys HTTP/1.0\r\nHost: rebound.example\r\n\r\n").status,
        403
    );
    assert!(project.fails(1, &["serve", "--listen", &server.host]).contains("--listen"));
}

#[test]
fn the_results_page_leads_to_the_reader_and_both_keep_text_as_text() {
    let project = project();
    let server = project.serve(&["site", "--site", "s"]);
    let results = server.get("/?q=rotate+%22%3E%3Cscript%3E");
    assert!(
        results.body.contains("<mark>Rotate</mark>")
            && results.body.contains("href=\"/read/s/guide/keys.md#rotation\"")
    );
    let reader = server.get("/read/s/guide/keys.md");
    assert!(reader.body.contains("id=\"rotation\"") && reader.body.contains("href=\"../b.md\""));
    for reply in [results, reader] {
        assert!(!reply.body.contains("<script>") && reply.head.contains("content-security-policy"));
    }
}

#[test]
fn health_is_503_until_the_source_is_published() {
    let (release, released) = channel::<()>();
    let released = Mutex::new(released);
    let mock = Mock::new(move |hit| {
        let _ = released.lock().unwrap().recv();
        (hit.path == "/").then(|| leaf("Arrived"))
    });
    let project = Project::new();
    let mut command = project.command(&["serve", &mock.url("/"), "--listen", "127.0.0.1:0"]);
    let mut process =
        Running(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(process.0.stderr.take().unwrap()).lines();
    let line = log.next().unwrap().unwrap();
    let server = Server::at(&line[line.find("http://").unwrap()..], process);
    assert_eq!(
        [server.get("/api/health").status, server.get("/api/search?q=a").status],
        [503, 503]
    );
    drop(release);
    eventually(|| {
        server.get("/api/health").json() == json!({ "status": "ok", "searchable": true })
    });
    assert_eq!(server.get("/api/search?q=arrived").json()["total"], 1);
}

#[test]
fn a_schedule_recrawls_while_every_search_is_answered() {
    let project = project();
    let server = project.serve(&["site", "--every", "1s"]);
    project.write("site/c.md", "# New\n\nWeekly too.");
    eventually(|| {
        let total = server.get("/api/search?q=weekly").json()["total"].as_u64();
        assert!(matches!(total, Some(1 | 2)));
        total == Some(2)
    });
}

#[test]
fn a_schedule_does_not_bring_back_a_site_that_was_removed() {
    let site = |text| Mock::new(move |hit| (hit.path == "/").then(|| leaf(text)));
    let (goes, stays, project) = (site("Otters"), site("Badgers"), Project::new());
    let server = project.serve(&[&goes.url("/"), &stays.url("/"), "--every", "1s"]);
    let name = server.get("/api/search?q=otters").json()["hits"][0]["site"].take();
    let removal = format!("/api/sites/{}", name.as_str().unwrap());
    assert_eq!(server.ask("DELETE", &removal, &[], "").status, 202);
    let count = || server.get("/api/sites").json().as_array().unwrap().len();
    eventually(|| count() == 1);
    let (fetched, rounds) = (goes.count("/"), stays.count("/"));
    eventually(|| stays.count("/") >= rounds + 2);
    assert_eq!((count(), goes.count("/")), (1, fetched));
}
