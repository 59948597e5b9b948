//! The API's twins of `export`, `extract` and `eval`, and how it reads parameters and bodies.

use serde_json::{Value, json};

use crate::harness::Project;

fn project() -> Project {
    Project::with_site([
        ("keys.md", "# Keys\n\n## Rotation\n\nRotate them monthly."),
        ("guide/locks.html", "<html lang=de><h1>Locks</h1><p>Rotate them.<aside>Aside</aside>"),
    ])
}

#[test]
fn export_extract_and_eval_answer_as_their_commands_do() {
    let project = project();
    let server = project.serve(&[]);
    let exported = server.get("/api/export").body;
    let pages: Vec<Value> = exported.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!(pages, project.lines(&["export"]));
    let index = project.ok(&["export", "--format", "llms"]);
    assert_eq!(server.get("/api/export?format=llms").body, index);
    assert_eq!(server.get("/api/export?site=absent").json()["status"], 404);

    let markdown = project.read("site/keys.md");
    let posted = server.ask("POST", "/api/extract", &["Content-Type: text/markdown"], &markdown);
    assert_eq!(posted.json()["sections"], project.json(&["extract", "site/keys.md"])["sections"]);
    let page = "<p>Kept<p class=ad>Dropped";
    assert_eq!(server.post("/api/extract?ignore_selector=.ad", page).json()["text"], "Kept");

    let judged = "\u{feff}{\"query\": \"monthly\", \"relevant\": [\"keys.md\"]}\r\n";
    project.write("judged.jsonl", judged);
    assert_eq!(server.post("/api/eval", judged).json(), project.json(&["eval", "judged.jsonl"]));
    assert!(server.post("/api/eval", "{}\n").body.contains("the body: line 1"));
}

#[test]
fn parameters_may_repeat_be_bare_or_be_empty_and_a_wrong_one_is_named() {
    let project = project();
    let server = project.serve(&[]);
    let total = |query| server.get(&format!("/api/search?q=rotate&{query}")).json()["total"].take();
    assert_eq!(total("n=&order=&site=&all&other=1"), 2);
    assert_eq!(total("path=guide/&path=keys"), 2);
    assert_eq!(total("lang=fr"), 0);
    for (query, detail) in [
        ("q=a&n=ten", "n must be a whole number"),
        ("q=a&order=date", "order must be relevance or rank"),
        ("q=a&all=maybe", "all must be true or false"),
        ("n=1", "the parameter q is missing"),
    ] {
        assert!(server.get(&format!("/api/search?{query}")).body.contains(detail), "{query}");
    }
}

#[test]
fn malformed_json_is_refused_and_not_taken_for_a_post() {
    let project = project();
    let server = project.serve(&[]);
    let post = |media_type: &str, body| {
        server.ask("POST", "/api/recommend", &[&format!("Content-Type: {media_type}")], body).status
    };
    assert_eq!(post("application/json", "{\"body\": \"keys\""), 400);
    assert_eq!(post("application/json", "[\"keys\"]"), 400);
    assert_eq!(post("application/x-www-form-urlencoded", "{\"text\": \"keys\""), 400);
    assert_eq!(post("text/plain", "{\"text\": \"keys\" is refused, why?"), 200);
    assert_eq!(post("application/json", "{\"text\": \"keys\"}"), 200);
}

#[test]
fn what_the_framework_refuses_is_a_problem_too() {
    let project = project();
    let server = project.serve(&[]);
    let unsupported = server.ask("PUT", "/api/search", &[], "");
    assert_eq!(unsupported.json()["status"], 405);
    assert_eq!(unsupported.header("allow"), Some("get,head"));
    assert_eq!(server.get("/api/jobs/first").json()["status"], 400);
    assert_eq!(server.post("/api/phrases", &"a".repeat((2 << 20) + 1)).json()["status"], 413);
}

#[test]
fn a_file_is_named_by_its_path_on_the_command_line_alone() {
    let project = project();
    let server = project.serve(&[]);
    let absolute = project.path("site/keys.md").canonicalize().unwrap().display().to_string();
    for path in ["./site/keys.md", &absolute] {
        assert_eq!(project.json(&["show", &format!("{path}#rotation")])["url"], "keys.md#rotation");
    }
    for endpoint in ["show", "related", "phrases"] {
        assert_eq!(
            server.get(&format!("/api/{endpoint}?url={absolute}")).status,
            404,
            "{endpoint}"
        );
    }
    let explained = server.get(&format!("/api/explain?url={absolute}")).json();
    assert_eq!(explained["searchable"], json!(false));
}
