//! What a crawl publishes: not its own output, not a secret, and Markdown under its real address.

use std::fs::File;

use trawline_mock::{Mock, page, status};

use crate::harness::{Project, eventually, sorted, strings};

fn ids(project: &Project) -> Vec<String> {
    sorted(strings(&project.lines(&["pages"]), "id"))
}

#[test]
fn no_kind_of_output_comes_back_in_from_a_folder() {
    let project = Project::new();
    project.write("docs/refunds.md", "# Refunds\nRefunds take ten days. See [more](gone.md).");
    project.write("tickets.csv", "id,title\n1,Refunds for card 4111\n");
    project.ok(&["crawl", "docs"]);
    project.ok(&["recommend", "tickets.csv", "-o", "docs/answers.jsonl"]);
    project.ok(&["export", "-o", "docs/export.jsonl"]);
    project.ok(&["export", "-o", "docs/llms-full.txt"]);
    // The other kinds are known by an extended attribute, which not every file system has.
    #[cfg(unix)]
    if xattr::set(project.path("tickets.csv"), "user.test", b"1").is_ok() {
        project.ok(&["recommend", "tickets.csv", "-o", "docs/answers.html"]);
        project.run(&["audit", "-o", "docs/audit.md"]);
        let redirected = File::create(project.path("docs/phrases.txt")).unwrap();
        assert!(project.command(&["phrases"]).stdout(redirected).status().unwrap().success());
    }
    project.ok(&["crawl", "docs"]);
    assert_eq!(ids(&project), ["refunds.md"]);
    assert!(project.run(&["explain", "docs/answers.jsonl"]).out.contains("own output"));
}

#[test]
fn a_file_that_comes_to_be_ignored_leaves_search_and_explain_names_the_rule() {
    let project = Project::new();
    for name in ["a", "b", "c", "private/pay"] {
        project.write(&format!("docs/{name}.md"), format!("Text of {name}"));
    }
    let _server = project.serve(&["docs", "--watch"]);
    eventually(|| project.run(&["pages"]).out.contains("private/pay.md"));
    project.write("docs/.gitignore", "private/");
    eventually(|| ids(&project) == ["a.md", "b.md", "c.md"]);
    let reason = project.run(&["explain", "docs/private/pay.md"]).out;
    assert!(reason.contains("private/ in .gitignore"), "{reason}");
}

#[test]
fn a_token_in_a_start_url_is_neither_shown_nor_stored() {
    let token = "hush-0123456789";
    let mock = Mock::new(move |hit| match hit.path.split_once("?access_token=") {
        Some((path @ ("/" | "/a"), given)) if given == token => {
            Some(page(&format!("Herring at {path}"), [format!("/a?access_token={token}")]))
        }
        _ => Some(status(401)),
    });
    let (project, url) = (Project::new(), mock.url(&format!("/?access_token={token}")));
    for command in [
        &["crawl", &url, "--warc", "site.warc"][..],
        &["search", "herring"],
        &["sites"],
        &["export"],
        &["explain", &url],
        &["extract", &url, "--json"],
    ] {
        let ran = project.run(command);
        assert_eq!(ran.code, Some(0), "{command:?}: {}", ran.err);
        assert!(!ran.out.contains(token) && !ran.err.contains(token), "{}{}", ran.out, ran.err);
    }
    assert_eq!(ids(&project), ["/", "a"]);
    assert!(!project.read("site.warc").contains(token));
    assert!(project.fails(1, &["crawl"]).contains("credentials"));
}

#[test]
fn a_hit_on_markdown_opens_the_published_page_at_its_heading() {
    let project = Project::new();
    project.write("docs/server.md", "# Options\n\n## server.proxy\n\nRules for forwarding.");
    project.ok(&["crawl", "docs", "--base-url", "https://a.test/", "--generator", "vitepress"]);
    let url = "https://a.test/server.html#server-proxy";
    assert_eq!(project.json(&["search", "forwarding"])["hits"][0]["url"], url);
    assert!(project.ok(&["show", url]).contains("Rules for forwarding"));
}
