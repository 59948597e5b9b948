//! Crawls that look for a topic.

use std::sync::Mutex;
use std::sync::mpsc::channel;

use serde_json::Value;
use trawline_mock::{Hit, Mock, Reply, html, leaf, page, redirect, site, status, text};

use crate::harness::{Project, Running, eventually, sorted, strings};

const RULES: &str =
    "FUNCTION_BLOCK f VAR_INPUT title : REAL; END_VAR VAR_OUTPUT out : REAL; END_VAR
    FUZZIFY title TERM any := (0, 0) (1, 1); END_FUZZIFY
    DEFUZZIFY out TERM high := 1; METHOD : COGS; DEFAULT := 0; RANGE := (0 .. 1); END_DEFUZZIFY
    RULEBLOCK r RULE titled : IF title IS any THEN out IS high; END_RULEBLOCK END_FUNCTION_BLOCK";

/// A chain `/x`, `/xx` and on that is about nothing, and behind the last link, pages on otters.
fn zoo(hit: &Hit) -> Option<Reply> {
    let path = hit.path.as_str();
    Some(match path {
        "/" => html("<main><p><a href=x>Shop</a><p><a href=y>Jobs</a><p><a href=old>Otters</a>"),
        "/y" => leaf("Jobs"),
        "/old" => redirect("/a"),
        "/a" => html("<title>Otters</title><main><p>An otter swims. <a href=b>More</a>"),
        "/b" => page("Otters eat fish.", ["c"]),
        "/c" => page("Directions", ["d"]),
        "/d" => leaf("An otter sleeps."),
        _ if path.starts_with("/x") && path.len() < 10 => page(path, [format!("{path}x")]),
        _ => return None,
    })
}

/// The pages that were asked for, in order.
fn visits(mock: &Mock) -> String {
    let paths = mock.paths().into_iter();
    paths.filter(|path| !path.contains('.')).collect::<Vec<_>>().join(" ")
}

fn crawl(project: &Project, mock: &Mock, options: &[&str]) -> Value {
    project.json(&[&["crawl", &mock.url("/"), "--topic", "otter"], options].concat())
}

#[test]
fn a_budget_goes_to_the_topic_unless_another_order_is_asked_for() {
    for (options, order) in
        [(&[][..], "/ /old /a /b"), (&["--strategy", "bfs", "--concurrency", "1"], "/ /x /y")]
    {
        let mock = Mock::new(zoo);
        crawl(&Project::new(), &mock, &[options, &["--max-pages", "3"]].concat());
        assert_eq!(visits(&mock), order);
    }
}

#[test]
fn a_lead_rises_as_more_relevant_pages_link_to_it() {
    let mock = Mock::new(site! {
        "/" => html("<main><p><a href=a>Otter</a><p><a href=b>Otter</a>"),
        "/a" => page("One otter", ["first", "shared"]),
        "/b" => page("Another otter", ["second", "shared"]),
        "/first" | "/second" | "/shared" => leaf("Text"),
    });
    crawl(&Project::new(), &mock, &["--max-pages", "4"]);
    assert_eq!(visits(&mock), "/ /a /b /shared");
}

#[test]
fn a_path_that_stays_irrelevant_is_pruned_and_named_in_any_order() {
    for strategy in ["best", "bfs", "dfs"] {
        let (project, mock) = (Project::new(), Mock::new(zoo));
        let summary = crawl(&project, &mock, &["--strategy", strategy]);
        assert_eq!((mock.count("/d"), mock.count("/xxx"), mock.count("/xxxx")), (1, 1, 0));
        let reasons = summary["sites"][0]["reasons"].as_array().unwrap();
        assert!(strings(reasons, "status").contains(&"off_topic".to_owned()));
        assert_eq!(project.json(&["explain", "/xxxx"])["status"], "off_topic");
        assert_eq!(project.json(&["explain", "/xxxxx"])["status"], "not_reached");
    }
}

#[test]
fn a_long_dry_spell_ends_a_crawl_without_a_budget() {
    let wide = site! {
        hit;
        "/" => page("An otter.<p>", (0..150).map(|n| format!("p{n}"))),
        path if path.starts_with("/p") => leaf(&hit.path),
    };
    let mock = Mock::new(wide);
    for (options, read) in [(["--concurrency", "1"], 101), (["--max-pages", "500"], 151)] {
        let before = visits(&mock).split_whitespace().count();
        crawl(&Project::new(), &mock, &options);
        assert_eq!(visits(&mock).split_whitespace().count() - before, read);
    }
}

#[test]
fn only_pages_on_the_topic_are_searchable_with_or_without_a_budget() {
    for (options, expected) in [(&[][..], "a b d"), (&["--max-pages", "5"], "a b")] {
        let (project, mock) = (Project::new(), Mock::new(zoo));
        mock.change(|hit| match hit.path.as_str() {
            "/" => Some(html("<main><p><a href=y>Jobs</a><p><a href=a>Animals</a>")),
            _ => zoo(hit),
        });
        for _ in ["first", "again"] {
            assert_eq!(crawl(&project, &mock, options)["removed"], 0);
            assert_eq!(sorted(strings(&project.lines(&["pages"]), "id")).join(" "), expected);
        }
        let passed = project.json(&["explain", "/c"]);
        assert_eq!(
            (&passed["status"], &passed["searchable"]),
            (&"off_topic".into(), &false.into())
        );
        assert!(project.find(&["directions"]).is_empty());

        project.ok(&["crawl", "--reset-options"]);
        assert_eq!(project.find(&["directions"]).len(), 1);
    }
}

#[test]
fn a_sitemap_adds_pages_that_name_the_topic_or_all_if_links_found_none() {
    for (start, expected) in [("An otter", "/ /otter-care"), ("Welcome", "/ /otter-care /other")] {
        let mock = Mock::new(move |hit| match hit.path.as_str() {
            "/" => Some(leaf(start)),
            "/sitemap.xml" => {
                let host = hit.header("host")?;
                Some(text(format!("http://{host}/other\nhttp://{host}/otter-care")))
            }
            path => path.starts_with("/ot").then(|| leaf(path)),
        });
        crawl(&Project::new(), &mock, &["--concurrency", "1"]);
        assert_eq!(visits(&mock), expected);
    }
}

#[test]
fn a_topic_crawl_removes_only_what_is_gone() {
    let (project, mock) = (Project::new(), Mock::new(zoo));
    let pages = project.json(&["crawl", &mock.url("/")])["pages"].as_u64().unwrap();
    mock.change(|hit| if hit.path == "/d" { Some(status(410)) } else { zoo(hit) });
    let summary = crawl(&project, &mock, &[]);
    assert_eq!((&summary["pages"], &summary["removed"]), (&(pages - 1).into(), &1.into()));
    assert_eq!(mock.count("/xxxx"), 0);
    assert_eq!(project.json(&["explain", "/xxxx"])["searchable"], true);
}

#[test]
fn a_recrawl_remembers_topic_and_rules_and_is_steered_by_unchanged_pages() {
    let (project, mock) = (Project::new(), Mock::new(zoo));
    project.write("own.fcl", RULES);
    crawl(&project, &mock, &["--rules", "own.fcl", "--max-pages", "3"]);
    std::fs::remove_file(project.path("own.fcl")).unwrap();
    mock.change(zoo);
    let summary = project.json(&["crawl", "--explain"]);
    assert_eq!(visits(&mock), "/ /old /a /b");
    let relevant = summary["sites"][0]["relevant"].as_array().unwrap();
    assert_eq!(strings(relevant, "url"), [mock.url("/a")]);
    assert_eq!(relevant[0]["rules"][0]["name"], "titled");
    assert!(project.ok(&["explain", "/a"]).contains("RULE titled: IF title IS any"));
}

#[test]
fn a_killed_crawl_carries_on_with_its_priorities() {
    let (_release, released) = channel::<()>();
    let released = Mutex::new(released);
    let mock = Mock::new(move |hit| {
        // The crawler commits while it waits for an answer.
        if hit.path == "/b" {
            let _ = released.lock().unwrap().recv();
        }
        zoo(hit)
    });
    let (project, url) = (Project::new(), mock.url("/"));
    let args = ["crawl", &url, "--topic", "otter", "--max-pages", "4"];
    let running = Running(project.command(&args).spawn().unwrap());
    eventually(|| mock.count("/b") == 1);
    std::thread::sleep(std::time::Duration::from_millis(300));
    drop(running);
    mock.change(zoo);
    project.ok(&args);
    let unbroken = Project::new();
    unbroken.ok(&args);
    assert_eq!(project.lines(&["pages"]), unbroken.lines(&["pages"]));
}

#[test]
fn a_folder_keeps_its_relevant_files_and_spends_a_budget_along_links() {
    let project = Project::new();
    project.write("site/README.md", "[Shop](a.md)\n\n[Otters](z/)");
    project.write("site/a.md", "# Shop");
    project.write("site/b.md", "# Unlinked\n\nA toy otter.");
    project.write("site/z/index.md", "# Otters\n\nOtters [eat](y.md).");
    project.write("site/z/y.md", "# Food\n\nAn otter eats fish.");
    let pages = |options: &[&str]| {
        project.ok(&[&["crawl", "site", "--topic", "otter"], options].concat());
        sorted(strings(&project.lines(&["pages"]), "url")).join(" ")
    };
    assert_eq!(pages(&["--max-pages", "3"]), "README.md z/index.md z/y.md");
    assert_eq!(pages(&["--reset-options"]), "README.md b.md z/index.md z/y.md");
    assert_eq!(project.json(&["explain", "a.md"])["status"], "off_topic");

    project.write("site/b.md", "# Unlinked\n\nSold out.");
    pages(&[]);
    assert!(project.find(&["toy", "--all"]).is_empty());
}

#[test]
fn unfit_topics_and_rules_are_refused_before_any_request() {
    let (project, mock) = (Project::new(), Mock::new(zoo));
    project.write("own.fcl", RULES);
    project.write("broken.fcl", RULES.replace("THEN", "THAN"));
    for (options, cause) in [
        (&["--topic", "?"][..], "no words"),
        (&["--topic", "otter", "--from-hits", "otter"], "no page of this source is stored"),
        (&["--rules", "own.fcl"], "add --topic"),
        (&["--strategy", "best"], "add --topic"),
    ] {
        let message = project.fails(2, &[&["crawl", &mock.url("/")], options].concat());
        assert!(message.contains(cause), "{message}");
    }
    for (file, cause) in [("broken.fcl", "line 4, column"), ("none.fcl", "can't read none.fcl")] {
        let message =
            project.fails(1, &["crawl", &mock.url("/"), "--topic", "otter", "--rules", file]);
        assert!(message.contains(cause), "{message}");
    }
    assert!(mock.hits().is_empty());
}

#[test]
fn a_crawl_that_never_meets_its_topic_says_so() {
    let mock = Mock::new(zoo);
    let warnings = |topic| {
        let summary = Project::new().json(&["crawl", &mock.url("/"), "--topic", topic]);
        summary["sites"][0]["warnings"].to_string()
    };
    assert!(warnings("quasar").contains("no page that was read is about the topic"));
    assert_eq!(warnings("otter"), "[]");
}

#[test]
fn stored_hits_are_read_first() {
    let (project, mock) = (Project::new(), Mock::new(zoo));
    project.ok(&["crawl", &mock.url("/")]);
    mock.change(zoo);
    crawl(&project, &mock, &["--from-hits", "sleeps", "--max-pages", "2", "--site", "otters"]);
    assert_eq!(visits(&mock), "/ /d");
}

#[test]
fn serve_crawls_for_a_topic_too() {
    let mock = Mock::new(zoo);
    let project = Project::new();
    let server = project.serve(&[&mock.url("/"), "--topic", "otter", "--max-pages", "3"]);
    assert_eq!(server.get("/api/search?q=fish").json()["total"], 1);
}
