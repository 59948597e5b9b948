//! What the web app serves besides its screens, which `tests/browser` covers.

use serde_json::json;

use crate::harness::{Project, Reply, Server};

fn server(project: &Project) -> Server {
    project.write("site/a.md", "# Keys\n\nRotate them weekly.");
    project.write("site/b.md", "# Keys\n\nRotate them weekly.");
    project.write("site/drafts/c.md", "# Draft\n\nNot yet.");
    project.serve(&["site", "--site", "s", "--exclude", "drafts/c.md"])
}

fn get_with(server: &Server, path: &str, header: &str) -> Reply {
    server.send(&format!("GET {path} HTTP/1.0\r\nHost: {}\r\n{header}\r\n\r\n", server.host))
}

#[test]
fn a_browser_can_add_the_search_with_its_suggestions() {
    let project = Project::new();
    let server = server(&project);
    assert!(server.get("/sites").body.contains(r#"<link rel="search" href="/opensearch.xml""#));
    let description = server.get("/opensearch.xml");
    assert!(description.head.contains("application/opensearchdescription+xml"));
    for path in ["/", "/suggest"] {
        let template = format!(r#"template="http://{}{path}?q={{searchTerms}}""#, server.host);
        assert!(description.body.contains(&template), "{}", description.body);
    }
    assert_eq!(
        server.get("/suggest?q=rotate+wee").json(),
        json!(["rotate wee", ["rotate weekly"]])
    );

    let proxied = "X-Forwarded-Proto: https\r\nX-Forwarded-Host: search.example";
    assert!(
        get_with(&server, "/opensearch.xml", proxied).body.contains("https://search.example/?q=")
    );
}

#[test]
fn an_asset_that_the_browser_has_is_not_sent_again() {
    let project = Project::new();
    let server = project.serve(&[]);
    let head = server.get("/assets/style.css").head;
    let tag = head.lines().find_map(|line| line.strip_prefix("etag: ")).unwrap();
    let status = |path, tag: &str| get_with(&server, path, &format!("If-None-Match: {tag}")).status;
    assert_eq!(status("/assets/style.css", tag), 304);
    assert_eq!(status("/assets/style.css", &format!("W/{tag}")), 304);
    assert_eq!(status("/assets/search.css", tag), 200);
}

#[test]
fn a_problem_is_a_page_only_for_a_browser_outside_the_api() {
    let project = Project::new();
    let server = server(&project);
    let page = get_with(&server, "/sites/%3Cb%3E", "Accept: text/html");
    assert!(page.status == 404 && page.head.contains("text/html"), "{}", page.head);
    assert!(page.body.contains("no site is named") && !page.body.contains("<b>"));
    assert_eq!(server.get("/sites/none").json()["status"], 404);
    assert_eq!(get_with(&server, "/api/show?url=x", "Accept: text/html").json()["status"], 404);
}

#[test]
fn what_a_crawl_left_out_is_listed_after_a_restart_too() {
    let project = Project::new();
    drop(server(&project));
    let server = project.serve(&[]);
    let site = server.get("/sites/s").body;
    assert!(site.contains("excluded by a glob") && site.contains("drafts/c.md"), "{site}");
    let duplicates = server.get("/sites/s/left-out/duplicate").body;
    assert!(duplicates.contains("1 URL merged") && duplicates.contains("b.md"), "{duplicates}");
    assert_eq!(
        server.get(&format!("/sites/s/left-out/duplicate?offset={}", usize::MAX)).status,
        200
    );
    assert_eq!(server.get("/sites/s/left-out/whim").status, 404);
}
