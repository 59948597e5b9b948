//! Data folders that released versions wrote. They are never written again: a new format gets a
//! folder of its own beside them.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::harness::{Project, sorted, strings};

/// Where the site was when it was crawled.
const ORIGIN: &str = "http://127.0.0.1:8000";

pub fn restored(format: &str) -> Project {
    let project = Project::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(format);
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        project.write(
            &format!(".trawline/{}", file.file_name().display()),
            fs::read(file.path()).unwrap(),
        );
    }
    project
}

#[test]
fn format_1_keeps_its_pages_and_links() {
    let project = restored("1");
    assert_eq!(sorted(strings(&project.lines(&["sites"]), "name")), ["fish", "harbour"]);
    let markdown = project.json(&["show", "nets.html"])["markdown"].take();
    let expected = "# Nets\n\n## Mending\n\nKnot the **twine**.\n\n```sh\nmend --all\n```\n";
    assert_eq!(markdown, expected);
    let hit = project.json(&["search", "twine"])["hits"][0].take();
    assert_eq!(hit["url"], format!("{ORIGIN}/nets.html#mending"));
    assert_eq!(project.find(&["鰊"]), ["herring"]);
    let links = project.lines(&["links"]);
    assert_eq!(
        links,
        [
            json!({ "from": format!("{ORIGIN}/"), "to": format!("{ORIGIN}/nets.html"), "text": "Mending nets" })
        ]
    );
}

#[test]
fn format_1_keeps_what_its_crawl_learned() {
    let project = restored("1");
    for (path, status) in
        [("gone.html", "not_found"), ("private/a.html", "robots"), ("old/a.html", "excluded")]
    {
        assert_eq!(project.json(&["explain", &format!("{ORIGIN}/{path}")])["status"], status);
    }
}

#[test]
fn format_1_keeps_its_posts_and_searches() {
    let project = restored("1");
    let server = project.serve(&[]);
    assert!(server.get("/posts").body.contains("may.csv"));
    assert!(server.get("/posts/c94421c20530a8d3").body.contains("has a hole"));
    assert!(project.ok(&["audit", "--searches"]).contains("lobster"));
}
