//! How owners steer the ranking: boosts, pins and markup.

use crate::harness::Project;

fn score(project: &Project, query: &str, id: &str) -> f64 {
    let results = project.json(&["search", query]);
    let hit = results["hits"].as_array().unwrap().iter().find(|hit| hit["id"] == id);
    hit.unwrap()["score"].as_f64().unwrap()
}

fn keys() -> Project {
    Project::with_site([
        ("blog/a.md", "# Keys\n\nRotate keys."),
        ("b.md", "# Printing\n\nSome keys."),
    ])
}

#[test]
fn a_boost_multiplies_scores_and_is_remembered() {
    let project = keys();
    let before = score(&project, "keys", "blog/a.md");
    project.ok(&["crawl", "site", "--site", "site", "--boost", "blog/*=0.1"]);
    assert!((score(&project, "keys", "blog/a.md") - before / 10.0).abs() < 1e-4);
    project.write("site/blog/c.md", "# More keys\n\nKeys again.");
    project.ok(&["crawl"]);
    assert_eq!(project.find(&["keys"])[0], "b.md");
    for bad in ["blog/*", "blog/*=0", "blog/*=-1", "blog/*=NaN", "[=2", "=2"] {
        assert!(project.fails(2, &["crawl", "--boost", bad]).contains("GLOB=FACTOR"), "{bad}");
    }
}

#[test]
fn a_pinned_page_comes_first_for_its_query_alone_even_without_the_words() {
    let project = keys();
    project.ok(&[
        "crawl",
        "site",
        "--site",
        "site",
        "--pin",
        "rotating keys=b.md",
        "--pin",
        "prnting=blog/a.md",
    ]);
    assert_eq!(project.find(&["Keys, rotate"]), ["b.md", "blog/a.md"]);
    assert_eq!(project.find(&["rotate keys", "--path", "blog/"]), ["blog/a.md"]);
    assert_eq!(project.find(&["keys"]), ["blog/a.md", "b.md"]);
    assert_eq!(project.find(&["prnting"]), ["blog/a.md"]);
    let warning = project.fails(0, &["crawl", "site", "--site", "site", "--pin", "keys=c.md"]);
    assert!(warning.contains("no page of site"), "{warning}");
    assert!(project.fails(2, &["crawl", "--pin", "keys"]).contains("QUERY=PAGE"));
}

#[test]
fn release_notes_rank_below_a_guide_unless_they_are_asked_for_or_boosted() {
    let project = Project::with_site([
        (
            "auth.md",
            "# Authentication\n\nSign users in with a JWT, which the guard checks. See the changelog.",
        ),
        ("changelog.md", "# Changelog\n\n## Fix JWT\n\nJWT refresh fixed."),
    ]);
    assert_eq!(project.find(&["jwt"]), ["auth.md", "changelog.md"]);
    assert_eq!(project.find(&["changelog"]), ["changelog.md", "auth.md"]);
    project.ok(&["crawl", "site", "--site", "site", "--boost", "changelog.md=1"]);
    assert_eq!(project.find(&["jwt"]), ["changelog.md", "auth.md"]);
}

#[test]
fn markup_weighs_a_whole_page_or_some_of_its_text() {
    // A paragraph that every page had word for word would be boilerplate.
    let page = |verb: &str, head: &str, weight: &str| {
        let text = format!("<p{weight}>{verb} in with a token.<p>Print a {verb} report.");
        format!("<title>Page</title>{head}<main>{text}</main>")
    };
    let project = Project::with_site([
        ("plain.html", page("Sign", "", "")),
        ("up.html", page("Log", "<meta name=docsearch:pagerank content=100>", "")),
        ("heavy.html", page("Get", "", " data-pagefind-weight=10")),
        ("light.html", page("Come", "", " data-pagefind-weight=0.1")),
    ]);
    let of = |query, id| score(&project, query, id) / score(&project, query, "plain.html");
    assert!((of("report", "up.html") - 2.0).abs() < 0.01);
    assert!(of("token", "heavy.html") > 1.3 && of("token", "light.html") < 0.8);
    assert!(of("report", "heavy.html") <= 1.0);
}
