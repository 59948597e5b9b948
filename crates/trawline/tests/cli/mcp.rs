//! `trawline mcp` and `/mcp`, spoken to in plain JSON-RPC.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::harness::{Project, Reply, Running, Server, strings};

/// A session on standard input and output.
struct Session(Running, BufReader<ChildStdout>);

impl Session {
    fn open(project: &Project) -> Self {
        let mut command = project.command(&["mcp"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let out = BufReader::new(child.stdout.take().unwrap());
        let mut session = Self(Running(child), out);
        let client = json!({ "name": "test", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        let server = session.ask("initialize", &hello);
        assert_eq!(server["protocolVersion"], "2025-06-18");
        assert_eq!(server["serverInfo"]["version"], env!("CARGO_PKG_VERSION"));
        session.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        session
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.0.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: &Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn call(&mut self, tool: &str, arguments: &Value) -> Result<String, String> {
        let result = self.ask("tools/call", &json!({ "name": tool, "arguments": arguments }));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }
}

fn manual() -> Project {
    let step = |at| format!("## Step {at}\n\n{}\n\n", "Turn the crank once more. ".repeat(10));
    let keys =
        "# Keys\n\n## Rotation\n\nRotate signing keys monthly.\n\n## Storage\n\nUse a vault.";
    let notes = (0..9).map(|at| (format!("note-{at}.md"), format!("# Note {at}\n\n{}", step(at))));
    let pages = [("keys.md".into(), keys.into()), ("long.md".into(), (0..30).map(step).collect())];
    Project::with_site(notes.chain(pages))
}

/// The offset that a reply says to carry on from.
fn next_offset(reply: &str) -> Option<usize> {
    reply.strip_suffix(".]")?.rsplit_once("offset=")?.1.parse().ok()
}

#[test]
fn an_assistant_finds_a_section_and_reads_it() {
    let project = manual();
    let mut session = Session::open(&project);
    let tools = session.ask("tools/list", &json!({}))["tools"].take();
    let tools = tools.as_array().unwrap();
    assert_eq!(strings(tools, "name"), ["list_sites", "read", "recommend", "search"]);
    assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));

    let sites = session.call("list_sites", &json!({})).unwrap();
    assert!(sites.contains("- site (pages: 11, from: files"), "{sites}");
    let hits = session.call("search", &json!({ "query": "monthly", "site": "" })).unwrap();
    assert!(hits.contains("url: keys.md#rotation"), "{hits}");
    let advice = session.call("recommend", &json!({ "text": "Should I use a vault?" })).unwrap();
    assert!(advice.contains("url: keys.md#storage"), "{advice}");
    let section = session.call("read", &json!({ "url": "keys.md#rotation" })).unwrap();
    assert!(section.ends_with("## Rotation\n\nRotate signing keys monthly."), "{section}");
    let outline = session.call("read", &json!({ "url": "keys.md", "outline": true })).unwrap();
    assert!(outline.ends_with("- Keys (#keys)\n  - Rotation (#rotation)\n  - Storage (#storage)"));

    drop(session.0.0.stdin.take());
    assert!(session.0.0.wait().unwrap().success());
    assert_eq!(session.1.lines().count(), 0);
}

#[test]
fn long_replies_come_in_parts_that_fit_and_miss_nothing() {
    let project = manual();
    let mut session = Session::open(&project);
    let mut parts = |tool, mut arguments: Value| {
        let (mut parts, mut offset) = (Vec::new(), Some(0));
        while let Some(from) = offset {
            (arguments["offset"], arguments["max_chars"]) = (from.into(), 1_000.into());
            let part = session.call(tool, &arguments).unwrap();
            assert!(part.chars().count() <= 1_000, "{part}");
            offset = next_offset(&part);
            parts.push(part);
        }
        assert!(parts.len() > 2, "{parts:?}");
        parts
    };
    let page = parts("read", json!({ "url": "long.md" }));
    assert!(page.iter().all(|part| part.split("\n\n").nth(1).unwrap().starts_with("## Step")));
    assert_eq!(page.concat().matches("Turn the crank once more.").count(), 300);
    let hits = parts("search", json!({ "query": "crank" })).concat();
    assert!((0..9).all(|at| hits.matches(&format!("url: note-{at}.md")).count() == 1), "{hits}");
}

#[test]
fn a_mistake_is_a_tool_error_that_names_the_remedy() {
    let project = manual();
    let mut session = Session::open(&project);
    for (tool, arguments, remedy) in [
        ("search", json!({ "query": "keys", "site": "other" }), "list_sites"),
        ("search", json!({ "q": "keys" }), "`query`"),
        ("search", json!({ "query": "keys", "limit": 0 }), "from 1 to 50"),
        ("search", json!({ "query": "keys", "max_chars": 1 }), "from 500"),
        ("read", json!({ "url": "../secret.md" }), "as search gives it"),
        ("read", json!({ "url": "keys.md#none" }), "outline=true"),
        ("read", json!({ "url": "keys.md", "offset": 9_999 }), "past the end"),
        ("recommend", json!({ "text": " " }), "give the question"),
    ] {
        let error = session.call(tool, &arguments).unwrap_err();
        assert!(error.contains(remedy), "{arguments}: {error}");
    }
    let error = Session::open(&Project::new()).call("search", &json!({ "query": "keys" }));
    assert!(error.unwrap_err().contains("trawline crawl"));
}

/// Calls a tool with no handshake before it, as a balancer's second server would be asked.
fn post(server: &Server, headers: &str) -> Reply {
    let params = json!({ "name": "search", "arguments": { "query": "monthly" } });
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let body = body.to_string();
    server.send(&format!(
        "POST /mcp HTTP/1.0\r\n{headers}\r\nContent-Type: application/json\r\n\
         Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2025-06-18\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    ))
}

#[test]
fn over_http_each_request_stands_alone_and_is_authenticated() {
    let project = manual();
    let server = project.serve(&[]).without_token();
    let host = format!("Host: {}", server.host);
    let reply = post(&server, &host);
    assert!(reply.body.contains("keys.md#rotation"), "{}", reply.body);
    assert!(!reply.head.contains("mcp-session-id"));
    assert_eq!(server.get("/mcp").status, 405);
    assert_eq!(post(&server, &format!("{host}\r\nOrigin: https://example.com")).status, 403);
    assert!(matches!(post(&server, "Host: example.com").status, 403 | 421));

    let token = "a-token-of-sufficient-length";
    let server = project.serve_with(&[], |command| {
        command.env("TRAWLINE_TOKEN", token);
    });
    let host = format!("Host: {}", server.host);
    assert_eq!(post(&server, &host).status, 401);
    assert_eq!(post(&server, &format!("{host}\r\nAuthorization: Bearer {token}")).status, 200);
}
