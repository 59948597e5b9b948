//! Several sites in one data folder.

use serde_json::json;
use trawline_mock::{Mock, leaf, redirect, site};

use crate::harness::{Project, sorted, strings};

fn two_sites() -> Project {
    let project = Project::new();
    project.write("a/notes/x.md", "# Apples\n\nShared fruit. Wombat.");
    project.write("b/notes/x.md", "# Berries\n\nShared fruit. Combat.");
    assert_eq!(project.json(&["crawl", "a/notes", "b/notes"])["pages"], 2);
    project
}

#[test]
fn sources_with_one_name_become_two_sites_that_a_refresh_keeps_apart() {
    let project = two_sites();
    project.ok(&["crawl"]);
    assert_eq!(strings(&project.lines(&["sites"]), "name"), ["notes", "notes-2"]);
    let results = project.json(&["search", "fruit"]);
    assert_eq!(
        sorted(strings(results["hits"].as_array().unwrap(), "title")),
        ["Apples", "Berries"]
    );
    assert_eq!(results["facets"]["site"], json!({"notes": 1, "notes-2": 1}));
    assert!(project.fails(2, &["show", "x.md"]).contains("--site"));
}

#[test]
fn folders_are_published_together_though_one_fails_and_one_comes_twice() {
    let project = Project::new();
    for (file, text) in [("a/x.md", "oak"), ("b/x.md", "elm"), ("c/x.md", "ash"), ("d/x.bin", "")] {
        project.write(file, text);
    }
    assert!(project.fails(1, &["crawl", "a", "d", "b", "a", "c"]).contains("1 of the sources"));
    assert_eq!(strings(&project.lines(&["sites"]), "name"), ["a", "b", "c"]);
    assert_eq!(["oak", "elm", "ash"].map(|word| project.find(&[word]).len()), [1; 3]);
    assert!(project.path(".trawline/store.index/2").exists(), "one publish until `a` comes again");
}

#[test]
fn a_filter_on_one_site_neither_corrects_nor_completes_to_a_word_of_another() {
    let project = two_sites();
    let results = project.json(&["search", "wombat", "--site", "notes-2"]);
    assert_eq!(json!([results["corrected"], results["total"]]), json!([null, 0]));
    assert_eq!(project.json(&["complete", "wom", "--site", "notes-2"])["completions"], json!([]));
    assert!(project.fails(1, &["search", "x", "--site", "nope"]).contains("notes, notes-2"));
}

#[test]
fn a_removed_site_leaves_no_hit_and_the_ranks_of_the_rest_sum_to_one() {
    let project = two_sites();
    assert_eq!(project.json(&["remove", "notes"])["removed"], 1);
    assert_eq!(project.json(&["search", "apples"])["total"], 0);
    assert_eq!(project.json(&["complete", "app"])["completions"], json!([]));
    assert_eq!(project.json(&["pages"])["rank"], 1.0);
    project.ok(&["remove", "notes-2"]);
    assert_eq!(project.json(&["search", "fruit"])["total"], 0);
    assert!(project.fails(1, &["remove", "notes"]).contains("trawline sites"));
}

#[test]
fn a_page_that_two_sites_hold_is_credited_once() {
    let project = two_sites();
    project.write("j.jsonl", json!({"query": "fruit", "relevant": ["x.md"]}).to_string());
    assert_eq!(project.json(&["eval", "j.jsonl"])["ndcg"], 1.0);
}

#[test]
fn one_web_site_stays_one_under_any_start_url_and_gets_no_secret_on_a_refresh() {
    let mock = Mock::new(
        site!("/docs" => redirect("/docs/"), "/docs/" | "/docs/index.html" => leaf("Start")),
    );
    let project = Project::new();
    for path in ["/docs/", "/docs", "/docs/index.html"] {
        project.ok(&["crawl", &mock.url(path)]);
    }
    let name = project.json(&["sites"])["name"].take();
    project.ok(&["crawl", "--site", name.as_str().unwrap(), "--header", "X-Key: s3cret"]);
    assert!(mock.hits().iter().all(|hit| hit.header("x-key").is_none()));
    assert!(
        !project
            .ok(&["explain", &mock.url("/docs/").replace("//", "//bob:s3cret@")])
            .contains("s3cret")
    );

    mock.change(site!(_ => trawline_mock::status(403)));
    assert_eq!(project.serve(&[&mock.url("/docs/")]).get("/api/search?q=start").json()["total"], 1);
}

#[test]
fn a_page_that_versions_or_languages_share_is_in_each_of_them() {
    let cache = |head: &str| format!("<html {head}<h1>Cache</h1><p>Take an atomic lock first.");
    let of_version = |it| cache(&format!("lang=en><meta name=docsearch:version content={it}>"));
    let project = Project::with_site([
        ("old/cache.html", of_version("1.0")),
        ("new/cache.html", of_version("2.0")),
        ("new/copy-of-cache.html", of_version("2.0")),
        ("3.0/cache.html", cache("lang=en>")),
        ("3.0/news.md", "Release three".into()),
        ("fr/3.0/cache.html", cache("lang=en>")),
        ("fr/3.0/news.md", "Version trois".into()),
    ]);
    assert_eq!(project.find(&["atomic lock", "--version", "2.0"]), ["new/cache.html"]);
    for folder in ["old/", "new/", "3.0/", "fr/3.0/"] {
        assert_eq!(
            project.find(&["atomic lock", "--path", folder]),
            [format!("{folder}cache.html")]
        );
    }
}
