//! A site that was crawled with credentials is shown to nobody without the token.

use std::fs::File;

use serde_json::{Value, json};
use trawline_mock::{Mock, html};

use crate::harness::{Project, Server, eventually};

const COOKIE: [&str; 2] = ["--cookie", "session=1"];

/// A site that says "zymurgy" only to whoever sends a cookie.
fn intranet() -> Mock {
    Mock::new(|hit| {
        let text = if hit.header("cookie").is_some() { "zymurgy" } else { "welcome" };
        let page =
            format!("<title>Rotate {text}</title><h1>Rotate {text}</h1><p>Rotate keys, {text}.");
        matches!(&*hit.path, "/" | "/payroll")
            .then(|| html(format!("{page} <a href=/payroll>{}</a>", hit.path)))
    })
}

fn crawl(project: &Project, mock: &Mock, more: &[&str]) {
    project.ok(&[&["crawl", &mock.url("/"), "--site", "staff"], more].concat());
}

fn open_site(link: &str) -> Project {
    Project::with_site([
        ("keys.md", format!("# Keys\n\nRotate the brewing keys monthly. [More]({link})")),
        ("locks.md", "# Locks\n\nRotate the locks with the [keys](keys.md).".to_owned()),
    ])
}

/// The text of a tool's reply over HTTP.
fn call(server: &Server, tool: &str, arguments: &Value) -> String {
    let params = json!({ "name": tool, "arguments": arguments });
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let headers = [
        "Content-Type: application/json",
        "Accept: application/json, text/event-stream",
        "MCP-Protocol-Version: 2025-06-18",
    ];
    let reply = server.ask("POST", "/mcp", &headers, &body.to_string());
    assert_eq!(reply.status, 200, "{}", reply.body);
    reply.json()["result"]["content"][0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_reader_on_loopback_gets_the_same_answers_whether_or_not_one_is_stored() {
    let mock = intranet();
    let project = open_site(&mock.url("/"));
    let mut server = project.serve(&[]);
    let token = server.token.take();
    let explain = format!("/api/explain?url={}", mock.url("/payroll"));
    let show = format!("/api/show?url={}", mock.url("/"));
    let paths = [
        "/api/search?q=rotate+keys",
        "/api/search?q=zymurgi",
        "/api/search?q=keys&site=staff",
        "/api/complete?q=zym",
        "/api/recommend?text=How+do+I+rotate+zymurgy+keys",
        "/api/related?url=keys.md",
        "/api/sites",
        "/api/pages?site=staff",
        "/api/links",
        "/api/export",
        "/api/export?format=llms",
        "/api/export?site=staff",
        "/api/phrases",
        "/api/phrases?site=staff",
        "/api/phrases?compare_site=staff",
        "/api/cloud?format=json",
        "/api/cloud?site=staff",
        "/api/classify?site=staff",
        "/api/audit",
        "/api/audit/summary?site=staff",
        &explain,
        &show,
        "/",
        "/?q=rotate",
        "/suggest?q=zy",
        "/read/site/keys.md",
        "/read/staff/payroll",
        "/insights?site=staff",
        "/insights/cloud.svg?site=staff",
        "/audit",
        "/audit/download?format=csv&site=staff",
    ];
    let answers = |server: &Server| {
        let replies = paths.iter().map(|path| server.get(path).body);
        let judgment = r#"{"query": "zymurgy", "relevant": ["keys.md"]}"#;
        let others = [
            server.post("/api/eval", judgment).body,
            server.post("/api/recommend/batch", "text\nrotate zymurgy\n").body,
            call(server, "list_sites", &json!({})),
            call(server, "search", &json!({ "query": "rotate zymurgi" })),
            call(server, "recommend", &json!({ "text": "rotate zymurgy", "site": "staff" })),
            call(server, "read", &json!({ "url": mock.url("/") })),
        ];
        // Scores are equal but for rounding.
        let round = |it: &str| it.parse::<f32>().map_or(it.to_owned(), |it| format!("{it:.3}"));
        let rounded = |text: String| text.split([':', ',', '}']).map(round).collect::<String>();
        replies.chain(others).map(rounded).collect::<Vec<_>>()
    };
    let alone = answers(&server);
    crawl(&project, &mock, &COOKIE);
    for (found, alone) in answers(&server).iter().zip(&alone) {
        assert_eq!(found, alone);
    }
    for path in ["/api/pages", "/metrics", "/insights?wait"] {
        let reply = server.get(path);
        assert!(reply.status == 200 && !reply.body.contains("staff"), "{path}: {}", reply.body);
    }
    assert_eq!(server.get("/api/recommend?text=keys&keywords_from=**").status, 401);
    server.token = token;
    assert!(call(&server, "search", &json!({ "query": "zymurgy" })).contains("site: staff"));
}

#[test]
fn it_is_public_only_if_the_operator_says_so_for_that_site() {
    let (mock, project) = (intranet(), open_site("locks.md"));
    let (url, serve) = (mock.url("/"), ["serve", "--listen", "0", "--public", "staff"]);
    let error = project.fails(2, &[&serve[..], &[&url, "--site", "staff"], &COOKIE].concat());
    assert!(error.contains("--public-with-credentials") && mock.count("/") == 0, "{error}");
    let with_token = format!("{url}?access_token=sesame");
    project.fails(2, &[&serve[..], &[&with_token, "--site", "staff"]].concat());
    crawl(&project, &mock, &COOKIE);
    assert!(project.fails(2, &serve).contains("--public-with-credentials"));

    let server = project.serve(&["--public-with-credentials", "staff"]).without_token();
    assert_eq!(server.get("/api/search?q=zymurgy").json()["hits"][0]["site"], "staff");
    assert_eq!(server.get("/api/search?q=locks").json()["total"], 0);
}

#[test]
fn a_public_site_that_another_process_recrawls_with_credentials_is_withdrawn() {
    let (mock, project) = (intranet(), open_site("locks.md"));
    crawl(&project, &mock, &[]);
    let server = project.serve_with(&["--public", "staff", "--public", "site"], |command| {
        command.stderr(File::create(project.path("log")).unwrap());
    });
    assert_eq!(server.get("/api/search?q=welcome").json()["hits"][0]["site"], "staff");
    crawl(&project, &mock, &COOKIE);
    let search = server.get("/api/search?q=zymurgi").json();
    assert_eq!([&search["total"], &search["corrected"]], [&json!(0), &json!(null)]);
    assert_eq!(server.get("/api/complete?q=zym").json()["completions"], json!([]));
    assert_eq!(server.get(&format!("/api/show?url={}", mock.url("/"))).status, 404);
    assert_eq!(server.get("/api/search?q=locks").json()["hits"][0]["site"], "site");
    eventually(|| project.read("log").contains("--public-with-credentials"));
}

#[test]
fn mcp_gives_a_visitor_the_public_sites_within_a_visitors_limits() {
    let (mock, project) = (intranet(), open_site("locks.md"));
    crawl(&project, &mock, &[]);
    let server = project.serve(&["--public", "site", "--rate-limit", "2"]);
    let sites = call(&server, "list_sites", &json!({}));
    assert!(sites.contains("- site") && !sites.contains("staff"), "{sites}");
    let hits = call(&server, "search", &json!({ "query": "rotate" }));
    assert!(hits.contains("keys.md") && !hits.contains("staff"), "{hits}");
    assert!(call(&server, "read", &json!({ "url": "locks.md" })).contains("# Locks"));
    assert!(call(&server, "read", &json!({ "url": mock.url("/") })).contains("no stored page"));
    let hidden = json!({ "text": "rotate", "site": "staff" });
    assert!(call(&server, "recommend", &hidden).contains("no site is named"));
    assert_eq!(server.post("/mcp", &" ".repeat((64 << 10) + 1)).status, 413);
    assert!((0..1000).any(|_| server.post("/mcp", "{}").status == 429));
}
