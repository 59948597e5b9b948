//! `trawline copy`, between a data folder and a cluster.

use trawline_mock::{Mock, leaf, page, redirect, site, status};

use crate::harness::Project;
use crate::semantic::{QUESTION, embedded};

/// The options that name a new store and index.
fn new_cluster() -> [String; 4] {
    let (server, name) =
        (|name| std::env::var(name).expect(name), trawline_services::unique_name());
    let store = format!("{}?schema={name}", server("TRAWLINE_TEST_POSTGRES"));
    let index = format!("{}/{name}", server("TRAWLINE_TEST_OPENSEARCH"));
    ["--store".into(), store, "--index".into(), index]
}

#[test]
fn a_copy_needs_a_cluster() {
    assert!(Project::new().fails(2, &["copy", "to-cluster"]).contains("--store and --index"));
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_folder_that_is_copied_to_a_cluster_and_back_answers_alike_and_recrawls_lightly() {
    let mock = Mock::new(site! { hit;
        "/" => page("Home of the tides", ["/moon", "/old", "/gone", "/twin", "/file.zip"]),
        "/moon" if hit.header("if-none-match").is_some() => status(304),
        "/moon" => leaf("The moon pulls the tides").with("ETag", "\"1\""),
        "/twin" => leaf("The moon pulls the tides"),
        "/old" => redirect("/moon"),
    });
    let project = embedded();
    project.ok(&["crawl", &mock.url("/"), "--site", "web"]);
    project.ok(&["classify", "web"]);
    let cluster = new_cluster();
    let cluster = cluster.each_ref().map(String::as_str);
    let answers = |place: &[&str]| {
        let ask = |command: &[&str]| project.ok(&[place, &["--json"], command].concat());
        let explained = ["/moon", "/old", "/gone", "/twin", "/file.zip", "/never"]
            .map(|path| ask(&["explain", &mock.url(path)]));
        let listed = ["sites", "pages", "links", "export"].map(|command| ask(&[command]));
        let found = ["tides", QUESTION].map(|query| ask(&["search", query, "--explain"]));
        (explained, listed, found)
    };
    let (before, requests) = (answers(&[]), mock.hits().len());

    let copied = project.json(&[&cluster[..], &["copy", "to-cluster"]].concat());
    assert_eq!((&copied["sites"], &copied["pages"]), (&2.into(), &5.into()));
    project.ok(&[&cluster[..], &["--data", "back", "copy", "to-folder"]].concat());
    assert_eq!(answers(&cluster), before);
    assert_eq!(answers(&["--data", "back"]), before);
    assert_eq!(mock.hits().len(), requests);

    let recrawl = project.json(&["--data", "back", "crawl", "--site", "web"]);
    assert_eq!([&recrawl["added"], &recrawl["changed"], &recrawl["removed"]], [0, 0, 0]);
    assert!(mock.hits().iter().any(|hit| hit.header("if-none-match") == Some("\"1\"")));
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_copy_replaces_a_site_only_when_told_to_and_leaves_the_others() {
    let project = Project::with_site([("new.md", "Red ants")]);
    let cluster = new_cluster();
    let cluster = cluster.each_ref().map(String::as_str);
    let there = |command: &[&'static str]| [&cluster[..], command].concat();
    assert!(project.fails(1, &there(&["copy", "to-folder"])).contains("nothing is stored"));
    for (name, file) in [("site", "old/old.md"), ("other", "kept/kept.md")] {
        project.write(file, format!("Red {name}"));
        project.ok(&there(&["crawl", file, "--site", name]));
    }

    let refusal = project.fails(1, &there(&["copy", "to-cluster"]));
    assert!(refusal.contains("has site,") && refusal.contains("--overwrite"), "{refusal}");
    assert_eq!(project.find(&there(&["red", "--order", "rank"])), ["kept.md", "old.md"]);
    project.ok(&there(&["copy", "to-cluster", "--overwrite"]));
    assert_eq!(project.find(&there(&["red", "--order", "rank"])), ["kept.md", "new.md"]);
}
