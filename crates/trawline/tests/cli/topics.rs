//! `classify`, `learn` and `select`, and the categories of stored pages.

use serde_json::{Value, json};
use trawline_mock::{Mock, status, text};

use crate::harness::{Project, sorted, strings};

const LOW: [&str; 4] = ["--coverage", "2", "--specificity", "0.5"];

/// Three pages on health, the first with its words in two sections, and one on sport.
fn clinic() -> Project {
    Project::with_site([
        ("a.md", "# Guide\n\n## One\n\nDiabetes symptoms.\n\n## Two\n\nSymptoms of cancer."),
        ("b.md", "# Guide\n\nAn infection is a disease."),
        ("c.md", "# Guide\n\nA workout on the treadmill."),
        ("d.md", "# Guide\n\nHockey, with a puck."),
    ])
}

fn classify(project: &Project, args: &[&str]) -> Value {
    project.json(&[&["classify"], args, &LOW].concat())
}

#[test]
fn a_stored_site_is_placed_with_no_set_up_and_its_pages_are_counted_once() {
    let project = clinic();
    let result = classify(&project, &["site"]);
    assert_eq!(result["categories"], json!(["Root/Health/Diseases"]));
    let health = result["nodes"].as_array().unwrap().iter().find(|it| it["path"] == "Root/Health");
    assert_eq!(
        (&health.unwrap()["coverage"], &health.unwrap()["specificity"]),
        (&json!(3), &json!(0.75))
    );

    let drawn = project.ok(&[&["classify", "site"][..], &LOW].concat());
    for part in
        ["site: Root/Health/Diseases", "├── Health", "│   └── Nutrition", "└── Sports", "0.750  *"]
    {
        assert!(drawn.contains(part), "{drawn}");
    }
    assert!(drawn.contains(&format!("{} queries sent", result["queries"])), "{drawn}");
    assert!(
        project
            .ok(&["classify", "site", "--coverage", "100"])
            .contains("stays at Root because no category reaches")
    );
}

#[test]
fn another_trawline_and_the_api_give_the_figures_of_the_stored_site() {
    let project = clinic();
    let server = project.serve(&[]);
    let stored = classify(&project, &["site"]);
    assert_eq!(server.get("/api/classify?site=site&coverage=2&specificity=0.5").json(), stored);
    for (query, code) in
        [("site=site&specificity=2", 400), ("", 400), ("site=solr:http://a.test/", 404)]
    {
        assert_eq!(server.get(&format!("/api/classify?{query}")).status, code, "{query}");
    }

    let (other, own) = (Project::new(), ["--probes", "mine", "--summary", "s"]);
    for project in [&project, &other] {
        project.write("mine/root.txt", "Health diabetes\nHealth disease\nSports puck");
    }
    let remote =
        classify(&other, &[&[&*format!("trawline:http://{}", server.host)], &own[..]].concat());
    let stored = classify(&project, &[&["site"], &own[..]].concat());
    assert_eq!((&remote["nodes"], &remote["queries"]), (&stored["nodes"], &stored["queries"]));
    let summary = other.read(remote["summaries"][0]["file"].as_str().unwrap());
    assert_eq!(summary, project.read("s/Root-site.txt"));
    assert!(
        summary.contains("\ndiabetes#1#1\n") && summary.contains("\nguide#3#-1\n"),
        "{summary}"
    );
}

#[test]
fn summaries_pick_the_database_to_search() {
    let project = clinic();
    project.write("code/a.md", "The compiler reads a guide to database software.");
    project.ok(&["crawl", "code", "--site", "code"]);
    for site in ["site", "code"] {
        classify(&project, &[site, "--summary", "s"]);
    }
    let ranked = |query| strings(&project.lines(&["select", query, "--summary", "s"]), "database");
    assert_eq!(ranked("diabetes guides"), ["site", "code"]);
    assert_eq!(ranked("compiler guide"), ["code", "site"]);
}

#[test]
fn search_filters_and_counts_by_category_and_follows_a_recrawl() {
    let project = clinic();
    let found = |category| sorted(project.find(&["guide", "--category", category]));
    assert_eq!(found("Root/Health"), ["a.md", "b.md", "c.md"]);
    assert_eq!(found("health/diseases"), ["a.md", "b.md"]);
    assert_eq!(found("Hockey"), ["d.md"]);
    assert!(project.fails(2, &["search", "guide", "--category", "Helth"]).contains("Root/Health"));

    let server = project.serve(&[]);
    let counts =
        || server.get("/api/search?q=guide&category=Root").json()["facets"]["category"].take();
    assert_eq!(
        (&counts()["Root/Health"], &counts()["Root/Health/Fitness"]),
        (&json!(3), &json!(1))
    );
    project.write("site/d.md", "# Guide\n\nThe therapy of cancer.");
    project.ok(&["crawl"]);
    assert_eq!((&counts()["Root/Health"], &counts()["Root/Sports"]), (&json!(4), &json!(null)));
}

#[test]
fn pages_take_their_categories_from_the_tree_that_their_site_was_classified_in() {
    let project = clinic();
    let server = project.serve(&[]);
    let counts =
        || server.get("/api/search?q=guide&category=Root").json()["facets"]["category"].take();
    assert_eq!(counts()["Root/Health"], 3);
    project.write("mine/root.txt", "Indoors treadmill\nIce puck");
    classify(&project, &["site", "--probes", "mine"]);
    assert_eq!(counts(), json!({ "Root/Ice": 1, "Root/Indoors": 1 }));
    assert_eq!(project.find(&["guide", "--category", "ice"]), ["d.md"]);

    project.ok(&["remove", "site"]);
    project.ok(&["crawl", "site", "--site", "site"]);
    assert_eq!(counts()["Root/Health"], 3);
}

#[test]
fn only_the_results_page_works_out_categories_unasked_and_only_after_a_classification() {
    let project = clinic();
    let server = project.serve(&[]);
    let offers_topics = || server.get("/?q=guide").body.contains("category=Root%2FHealth");
    assert!(!offers_topics());
    let before = project.json(&["search", "guide"]);
    classify(&project, &["site"]);
    assert!(offers_topics());
    assert_eq!(project.json(&["search", "guide"])["facets"], before["facets"]);
    assert_eq!(server.get("/api/search?q=guide").json()["facets"], before["facets"]);
}

#[test]
fn recommendations_keep_to_a_category() {
    let project = clinic();
    let ask =
        |category| ["recommend", "--text", "Which symptoms are there?", "--category", category];
    assert!(!project.json(&ask("Health"))["hits"].as_array().unwrap().is_empty());
    assert_eq!(project.json(&ask("Computers"))["hits"], json!([]));
    assert!(project.fails(2, &ask("Nonsense")).contains("Health"));
}

#[test]
fn every_form_of_labelled_documents_gives_the_same_probes() {
    let project = clinic();
    let kinds = [("care/illness", "diabetes infection"), ("care/gym", "workout"), ("ice", "puck")];
    let (mut lines, mut sheet) = (Vec::new(), vec!["My labels\r\n\r\nCategory;Text".to_owned()]);
    for (at, (label, text)) in kinds.into_iter().cycle().take(30).enumerate() {
        lines.push(json!({ "label": label, "text": text }).to_string());
        sheet.push(format!("{label};{text}"));
        project.write(&format!("folder/{label}/{at}"), text);
    }
    project.write("a.jsonl", lines.join("\n"));
    project.write("a.jsonl.gz", trawline_mock::gzip(lines.join("\n")));
    project.write("a.csv", sheet.join("\r\n") + "\r\n;no label");

    let reports = ["a.jsonl", "a.jsonl.gz", "a.csv", "folder"]
        .map(|it| project.json(&["learn", it, "-o", "probes"]));
    assert!(reports.iter().all(|report| report["nodes"] == reports[0]["nodes"]));
    assert_eq!((&reports[0]["precision"], &reports[2]["skipped"]), (&json!(1.0), &json!(1)));
    assert_eq!(
        project.read("probes/care.txt"),
        "gym workout\nillness diabetes\nillness infection\n"
    );

    let result = classify(&project, &["site", "--probes", "probes"]);
    assert_eq!((&result["categories"], &result["adjusted"]), (&json!(["Root/care"]), &json!(true)));
    assert!(project.fails(2, &["learn", "a.csv"]).contains("-o DIR"));
}

#[test]
fn a_broken_run_resumes_and_a_complete_one_is_reused_only_on_request() {
    let project = Project::new();
    project.write("p/root.txt", "A one\nB two");
    let counted = || text(r#"{"response": {"numFound": 7}}"#);
    let mock =
        Mock::new(move |hit| Some(if hit.path.contains("two") { status(403) } else { counted() }));
    let target = format!("solr:{}", mock.url("/solr/a"));
    let error = project.fails(1, &["classify", &target, "--probes", "p"]);
    assert!(
        error.contains("\"two\"") && error.contains("403") && error.contains("--header"),
        "{error}"
    );

    mock.change(move |_| Some(counted()));
    let sent = |flags: &[&str]| {
        classify(&project, &[&[&target, "--probes", "p"], flags].concat())["queries"].take()
    };
    assert_eq!(
        [sent(&[]), sent(&["--keep-cache"]), sent(&[]), sent(&[])],
        [1, 2, 0, 2].map(|it| json!(it))
    );
    assert_eq!(mock.hits().len(), 5);
}

#[test]
fn wrong_usage_and_bad_files_are_told_apart() {
    let project = clinic();
    project.write("bad/root.txt", "Health doctor\nSports\n");
    for (code, args, cause) in [
        (2, ["site", "--specificity", "60"], "0 to 1"),
        (2, ["site", "--coverage", "-1"], "0 or more"),
        (2, ["sphinx:http://127.0.0.1/", "--coverage", "1"], "KIND:URL"),
        (2, ["site", "--field", "title"], "leave it out"),
        (2, ["site", "--site", "other"], "leave it out"),
        (1, ["site", "--probes", "bad"], "root.txt, line 2"),
        (1, ["other", "--coverage", "1"], "trawline sites"),
    ] {
        let error = project.fails(code, &[&["classify"][..], &args].concat());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_language_is_named_by_its_code() {
    let project = clinic();
    classify(&project, &["site", "--summary", "s"]);
    project.ok(&["select", "guide", "--summary", "s", "--language", "pt-BR"]);
    for command in [["select", "guide", "--summary", "s"], ["learn", "site", "-o", "probes"]] {
        let error = project.fails(2, &[&command[..], &["--language", "German"]].concat());
        assert!(error.contains("two-letter code"), "{error}");
    }
}
