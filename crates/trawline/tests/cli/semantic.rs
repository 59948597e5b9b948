//! `--semantic`, on a tiny model that knows a few meanings.

#[path = "../../../embed/tests/embed/tiny.rs"]
mod tiny;

use std::fs;
use std::sync::Mutex;
use std::sync::mpsc::channel;

use trawline_mock::{Mock, status, typed};

use crate::harness::{Project, Ran, eventually, sorted, strings};

const MEANINGS: [&str; 7] = [
    "refunds money reimbursed",
    "keys secret password",
    "shipping parcel",
    "river",
    "eggs",
    "rates",
    "reset",
];

/// No page holds any of its words.
pub const QUESTION: &str = "where is my money";
pub const CRAWL: [&str; 7] = ["crawl", "site", "--site", "site", "--semantic", "--model", "model"];

pub fn unembedded() -> Project {
    let project = Project::with_site([
        ("billing/a.md", "# Billing\n\nInvoices come monthly.\n\n## Refunds\n\nGranted quickly."),
        ("travel/b.md", "# Travel\n\nTickets get reimbursed. Shipping too."),
        ("c.md", "# Keys\n\nRotate them."),
    ]);
    tiny::write(&project.path("model"), &MEANINGS, 0.0);
    project
}

pub fn embedded() -> Project {
    let project = unembedded();
    project.ok(&CRAWL);
    project
}

/// What a command that must succeed says on standard error.
fn notes(project: &Project, args: &[&str]) -> String {
    project.fails(0, args)
}

#[test]
fn a_question_finds_the_section_that_shares_no_word_with_it() {
    let project = embedded();
    let results = project.json(&["search", QUESTION, "--explain"]);
    let hits = results["hits"].as_array().unwrap();
    assert_eq!(strings(hits, "url"), ["billing/a.md#refunds", "travel/b.md#travel"]);
    assert_eq!((&results["total"], &results["facets"]["site"]["site"]), (&2.into(), &2.into()));
    let mut signals = hits[0]["explanation"]["signals"].as_array().unwrap().iter();
    let nearest = signals.find(|it| it["name"] == "nearest_section").unwrap();
    assert!(nearest["value"].as_f64().unwrap() > 0.99);
    assert!(project.find(&[QUESTION, "--no-semantic"]).is_empty());
    assert!(project.find(&["where is my hovercraft"]).is_empty());
}

#[test]
fn keywords_identifiers_phrases_and_all_are_searched_by_their_words() {
    let project = embedded();
    for query in [
        &["money"][..],
        &["money secret parcel"],
        &["my money.is_set() for_me"],
        &["where is \"my money\""],
        &[QUESTION, "--all"],
        &[QUESTION, "--order", "rank"],
    ] {
        let results = project.json(&[&["search"], query].concat());
        assert_eq!(
            (&results["semantic"], &results["total"]),
            (&false.into(), &0.into()),
            "{query:?}"
        );
    }
}

#[test]
fn posts_are_answered_and_judged_by_meaning_too() {
    let project = embedded();
    let urls = |more: &[&str]| {
        let answer = project.json(&[&["recommend", "--text", "lost password"], more].concat());
        strings(answer["hits"].as_array().unwrap(), "url")
    };
    assert_eq!(urls(&[]), ["c.md#keys"]);
    assert!(urls(&["--no-semantic"]).is_empty() && urls(&["--path", "billing/"]).is_empty());
    project.write(
        "posts.jsonl",
        r#"{"title": "Parcel", "text": "Late!", "relevant": ["travel/b.md"]}"#,
    );
    assert_eq!(project.json(&["eval", "posts.jsonl"])["mrr"], 1.0);
    assert_eq!(project.json(&["eval", "posts.jsonl", "--no-semantic"])["mrr"], 0.0);
}

#[test]
fn filters_and_exclusions_hold_for_pages_found_by_meaning() {
    let project = embedded();
    assert_eq!(project.find(&[QUESTION, "--path", "travel/"]), ["travel/b.md"]);
    assert_eq!(project.find(&["where is my money -invoices"]), ["travel/b.md"]);
}

#[test]
fn a_site_without_vectors_is_still_found_beside_one_with_them() {
    let project = embedded();
    project.write("other/d.md", "# Money\n\nWhere it goes.");
    project.ok(&["crawl", "other", "--site", "other"]);
    assert_eq!(project.find(&[QUESTION])[0], "d.md");
    assert_eq!(project.json(&["search", QUESTION, "--site", "other"])["semantic"], false);
}

#[test]
fn pages_of_results_agree_with_each_other() {
    let text = |n: usize| {
        format!("# Page {n}\n\n{} {}", "parcel ".repeat(n % 9), "refunds keys".repeat(n % 4))
    };
    let project = Project::with_site((0..120).map(|n| (format!("{n}.md"), text(n))));
    tiny::write(&project.path("model"), &MEANINGS, 0.0);
    project.ok(&CRAWL);
    let find = |offset: usize, n: &str| {
        project.find(&["where is the parcel money", "-n", n, "--offset", &offset.to_string()])
    };
    let all = find(0, "200");
    assert_eq!((0..4).flat_map(|page| find(page * 30, "30")).collect::<Vec<_>>(), all);
    assert_eq!(project.json(&["search", "where is the parcel money"])["total"], all.len());
}

#[test]
fn a_recrawl_embeds_only_what_changed_and_drops_what_is_gone() {
    let project = embedded();
    assert_eq!(notes(&project, &["crawl"]), "");
    let before = project.read("site/c.md");
    project.write("site/c.md", "# Keys\n\nReimbursed.");
    assert!(notes(&project, &["crawl"]).contains("Embedded 1 passage of site"));
    assert!(project.find(&[QUESTION]).contains(&"c.md".to_owned()));
    project.write("site/c.md", before);
    assert!(notes(&project, &["crawl"]).contains("Embedded 1 passage of site"));
}

#[test]
fn other_weights_under_the_same_name_are_never_mixed_with_the_old_vectors() {
    let project = embedded();
    tiny::write(&project.path("model"), &["keys money", "refunds", "river", "eggs"], 0.0);
    assert!(project.find(&[QUESTION]).is_empty());
    assert!(notes(&project, &["crawl"]).contains("Embedded 4 passages"));
    assert_eq!(project.find(&[QUESTION]), ["c.md"]);
}

#[test]
fn a_query_can_embed_what_is_missing_and_the_site_keeps_that() {
    let project = unembedded();
    assert!(!project.path(".trawline/vectors.sqlite").exists());
    assert_eq!(project.find(&[QUESTION, "--semantic", "--model", "model"]).len(), 2);
    project.ok(&["crawl"]);
    assert_eq!(project.find(&[QUESTION]).len(), 2);
}

#[test]
fn a_site_loses_its_vectors_when_told_to_or_removed() {
    let project = embedded();
    let ways =
        [&["crawl", "--no-semantic"][..], &["crawl", "--reset-options"], &["remove", "site"]];
    for way in ways {
        project.ok(way);
        project.ok(&CRAWL[..4]);
        assert!(project.find(&[QUESTION]).is_empty(), "{way:?}");
        assert!(notes(&project, &CRAWL).contains("Embedded 4 passages"), "{way:?}");
    }
}

#[test]
fn without_its_model_a_site_is_crawled_and_searched_by_words_and_keeps_its_vectors() {
    let project = embedded();
    fs::rename(project.path("model"), project.path("away")).unwrap();
    assert!(notes(&project, &["crawl"]).starts_with("warning: "));
    let ran = project.run(&["search", "how do I rotate them"]);
    assert!(ran.out.contains("c.md") && ran.err.contains("by words alone"), "{}", ran.err);
    assert!(project.fails(1, &["search", QUESTION, "--semantic"]).contains("config.json"));
    fs::rename(project.path("away"), project.path("model")).unwrap();
    assert_eq!(notes(&project, &["crawl"]), "");
}

#[test]
fn a_crawl_is_published_even_if_the_model_cannot_be_downloaded() {
    let project = Project::new();
    project.write("site/a.md", "# Keys");
    let hub = Mock::new(|_| Some(status(404)));
    let mut crawl = project.command(&["crawl", "site", "--semantic"]);
    let ran = Ran::of(crawl.env("HF_ENDPOINT", hub.url("/")).env("HF_HOME", project.path("hf")));
    assert!(ran.code == Some(1) && ran.err.contains("all-MiniLM-L6-v2"), "{}", ran.err);
    assert_eq!(project.find(&["keys"]), ["a.md"]);
}

#[test]
fn a_server_searches_by_words_while_its_model_is_still_on_the_way() {
    let project = unembedded();
    let (release, released) = channel::<()>();
    let (released, model) = (Mutex::new(released), project.path("model"));
    let hub = Mock::new(move |hit| {
        released.lock().unwrap().recv().ok();
        let file = fs::read(model.join(hit.path.strip_prefix("/acme/tiny/resolve/main/")?));
        Some(typed("application/octet-stream", file.ok()?))
    });
    let args = ["site", "--site", "site", "--semantic", "--model", "acme/tiny"];
    let server = project.serve_with(&args, |command| {
        command.env("HF_ENDPOINT", hub.url("/")).env("HF_HOME", project.path("hf"));
    });
    let find = |query: &str| {
        let results = server.get(&format!("/api/search?q={query}")).json();
        sorted(strings(results["hits"].as_array().unwrap(), "id"))
    };
    assert_eq!(find("how+do+I+rotate+them"), ["c.md"]);
    assert!(find("where+is+my+money").is_empty());
    drop(release);
    eventually(|| find("where+is+my+money") == ["billing/a.md", "travel/b.md"]);
    assert!(find("where+is+my+money&semantic=false").is_empty());
    assert!(server.get("/?q=where+is+my+money").body.contains("Refunds"));
}

#[test]
fn a_site_that_is_not_in_english_gets_the_multilingual_model() {
    let project = Project::new();
    project.write("site/a.html", "<html lang=fr><h1>Congés</h1><p>Tout salarié y a droit.");
    let hub = Mock::new(|_| Some(status(404)));
    let mut crawl = project.command(&["crawl", "site", "--semantic"]);
    let ran = Ran::of(crawl.env("HF_ENDPOINT", hub.url("/")).env("HF_HOME", project.path("hf")));
    assert!(ran.err.contains("paraphrase-multilingual-MiniLM-L12-v2"), "{}", ran.err);
}
