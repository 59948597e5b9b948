//! Crawling folders and files, and reading back what is stored.

use serde_json::json;

use crate::harness::{Project, sorted, strings};

fn manual() -> Project {
    Project::with_site([
        (
            "index.html",
            "<title>Home</title><p>Read the <a href=guide/>guide</a> and <a href=faq>answers</a>.",
        ),
        (
            "guide/index.html",
            "<title>Guide</title><h1>Guide</h1><p>Back <a href=../index.html>home</a>.\
             <section id=tls><h2>TLS</h2><p>rotate keys</p><h3 id=ca>Authorities</h3><p>Trust few.</section>\
             <h2 id=logs>Logs</h2><pre>tail -f log</pre>",
        ),
        ("faq.md", "# FAQ\n\n## Why so?\n\nBecause of [TLS](guide/index.html#tls).\n"),
        (".hidden.md", "secret"),
    ])
}

#[test]
fn a_hit_leads_to_its_section_and_names_no_path_of_the_machine() {
    let results = manual().json(&["search", "rotating"]);
    assert_eq!(results["total"], 1);
    let hit = &results["hits"][0];
    let fields = ["id", "site", "url", "title", "heading", "snippet"]
        .map(|field| hit[field].as_str().unwrap());
    assert_eq!(
        fields,
        ["guide/index.html", "site", "guide/index.html#tls", "Guide", "TLS", "rotate keys"]
    );
    assert_eq!((&hit["highlights"], &hit["trail"]), (&json!([[0, 6]]), &json!(["Guide"])));
}

#[test]
fn pages_come_by_rank_and_links_are_the_graph_that_it_is_computed_on() {
    let project = manual();
    let pages = project.lines(&["pages"]);
    assert_eq!(strings(&pages, "url"), ["guide/index.html", "index.html", "faq.md"]);
    let ranks: Vec<f64> = pages.iter().map(|page| page["rank"].as_f64().unwrap()).collect();
    for (rank, expected) in ranks.iter().zip([703.0 / 1769.0, 686.0 / 1769.0, 380.0 / 1769.0]) {
        assert!((rank - expected).abs() < 1e-6, "{ranks:?}");
    }
    assert_eq!((&pages[0]["inlinks"], &pages[0]["depth"]), (&json!(2), &json!(1)));
    let links = project.lines(&["links"]);
    assert_eq!(links.len(), 4);
    assert!(links.contains(&json!({"from": "index.html", "to": "faq.md", "text": "answers"})));
}

#[test]
fn show_gives_a_page_or_a_section_with_those_beneath_it() {
    let project = manual();
    assert!(project.ok(&["show", "guide/"]).contains("```\ntail -f log\n```"));
    assert_eq!(
        project.ok(&["show", "guide/index.html#tls"]),
        "## TLS\n\nrotate keys\n\n### Authorities\n\nTrust few.\n"
    );
    assert!(project.ok(&["show", "faq.md"]).contains("[TLS](guide/index.html#tls)"));
    assert!(project.fails(1, &["show", "faq.md#nowhere"]).contains("no section at #nowhere"));
    assert!(project.fails(1, &["show", ".hidden.md"]).contains("no stored page"));
}

#[test]
fn a_base_url_gives_pages_their_web_addresses() {
    let project = manual();
    project.ok(&["crawl", "site", "--base-url", "https://docs.example/v2"]);
    let hit = &project.json(&["search", "rotate"])["hits"][0];
    assert_eq!(hit["url"], "https://docs.example/v2/guide/index.html#tls");
    assert_eq!(hit["id"], "guide/index.html");
}

#[test]
fn documents_with_their_own_ids_are_never_merged() {
    let project = Project::new();
    let lines = [
        json!({"_id": 7, "title": "Same", "text": "equal words"}),
        json!({"id": "a#b/../c", "title": "Same", "text": "equal words", "url": "https://docs.example/c"}),
    ];
    project.write("docs.jsonl", lines.map(|line| line.to_string()).join("\n"));
    project.ok(&["crawl", "docs.jsonl"]);
    let results = project.json(&["search", "equal"]);
    assert_eq!(
        sorted(strings(results["hits"].as_array().unwrap(), "url")),
        ["7", "https://docs.example/c"]
    );
    for name in ["7", "a#b/../c", "https://docs.example/c"] {
        assert!(project.ok(&["show", name]).contains("equal words"), "{name}");
    }
}

#[test]
fn what_the_whole_site_repeats_is_not_searched_but_still_followed() {
    let page = |n| {
        (
            format!("{n}.html"),
            format!(
                "<div><a href=/db.html>Schema Guide</a></div><h1>Page {n}</h1><p>Words of page {n}."
            ),
        )
    };
    let db = ("db.html".to_owned(), "<h1>Tables</h1><p>The schema has two tables.".to_owned());
    let project = Project::with_site((0..10).map(page).chain([db]));
    assert_eq!(project.find(&["schema"]), ["db.html"]);
    assert_eq!(project.lines(&["pages"])[0]["inlinks"], 10);
    assert!(!project.ok(&["show", "3.html"]).contains("Schema"));
}

#[test]
fn extract_stores_nothing() {
    let project = Project::new();
    project.write("a.html", "<title>A</title><nav>Menu</nav><h2 id=b>B</h2><p>Text of b");
    let page = project.json(&["extract", "a.html"]);
    assert_eq!((&page["source"], &page["text"]), (&json!("a.html"), &json!("B\nText of b")));
    assert_eq!(
        page["sections"],
        json!([{"heading": "B", "anchor": "b", "trail": [], "text": "Text of b"}])
    );
    assert!(!project.path(".trawline").exists());
}

#[test]
fn a_summary_in_llms_txt_ends_at_no_abbreviation_or_number_of_a_heading() {
    let project = Project::with_site([
        ("a.md", "# A\n\nServe files, e.g. images. `serve` does it."),
        (
            "b.md",
            "# B\n\n2.1. Keys\n\nTable A.2. Locks\n\nII. Files ...\n\nIt came in version 3. Use it.",
        ),
    ]);
    let index = project.ok(&["export", "--format", "llms"]);
    assert!(index.contains("(a.md): Serve files, e.g. images.\n"), "{index}");
    assert!(index.contains("(b.md): It came in version 3.\n"), "{index}");
}

#[test]
fn export_writes_llms_txt_and_whole_pages() {
    let project = manual();
    project.ok(&["export", "-o", "llms.txt"]);
    let index = project.read("llms.txt");
    assert!(
        index.starts_with("# site\n") && index.contains("- [FAQ](faq.md): Because of TLS.\n"),
        "{index}"
    );
    project.ok(&["export", "-o", "all.jsonl"]);
    assert_eq!(project.read("all.jsonl").lines().count(), 3);
}

#[test]
fn llms_txt_escapes_only_what_would_be_markup() {
    let project = Project::new();
    project.write("site/a (1).html", "<title>[max_size] | *a* &lt;b></title><p>Set it.");
    project.ok(&["crawl", "site"]);
    let index = project.ok(&["export", "--format", "llms"]);
    let line = r"- [\[max_size\] \| \*a\* \<b>](a%20\(1\).html): Set it.";
    assert!(index.contains(line), "{index}");
}

#[test]
fn text_from_pages_stays_text_in_terminals_and_sheets() {
    let project = Project::new();
    project.write(
        "d.jsonl",
        json!({"id": "\u{1b}[2Jx", "title": "=1+1 <b>", "text": "word"}).to_string(),
    );
    project.ok(&["crawl", "d.jsonl"]);
    let coloured =
        crate::harness::Ran::of(project.command(&["search", "word"]).env("CLICOLOR_FORCE", "1"));
    assert!(coloured.out.contains('\u{1b}') && !coloured.out.contains("\u{1b}[2J"));
    project.ok(&["pages", "-o", "pages.csv"]);
    assert!(project.read("pages.csv").contains("'=1+1 <b>"));
    project.ok(&["pages", "-o", "pages.html"]);
    assert!(project.read("pages.html").contains("=1+1 &lt;b&gt;"));
}

#[test]
fn a_page_is_named_by_its_exact_id_first_and_else_as_the_shell_would() {
    assert_eq!(manual().json(&["explain", "site/faq.md"])["status"], "indexed");
    let project = Project::new();
    project.write(
        "d.jsonl",
        "{\"id\": \"abs\", \"text\": \"bare\"}\n{\"id\": \"/abs\", \"text\": \"rooted\"}",
    );
    project.ok(&["crawl", "d.jsonl"]);
    assert_eq!(project.json(&["show", "/abs"])["id"], "/abs");
}
