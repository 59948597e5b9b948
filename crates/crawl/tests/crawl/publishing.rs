//! A folder crawl reads what the folder's site would publish, and nothing else.

use std::fs::{self, File};

use trawline_crawl::{GlobList, PublishRules, judge, own_output};
use trawline_model::Status;

use crate::harness::{Bench, crawl, folder, name};

const CHECKOUT: [(&str, &str); 15] = [
    (".gitignore", "\u{feff}secrets.txt\r\nprivate/\r\n*.log.md\r\n"),
    ("robots.txt", "User-agent: *\nDisallow: /internal/\nDisallow: /plans.html"),
    ("index.md", "Welcome"),
    ("secrets.txt", "password"),
    ("private/pay.md", "salaries"),
    ("private/staff.md", "staff"),
    ("env/pyvenv.cfg", ""),
    ("env/lib/notes.txt", "theirs"),
    ("_drafts/next.md", "soon"),
    ("internal/wiki.html", "<p>wiki"),
    ("plans.md", "plans"),
    ("guide/.gitignore", "!kept.log.md\n/local.md"),
    ("guide/kept.log.md", "kept"),
    ("guide/local.md", "local"),
    ("guide/secrets.txt", "another"),
];

#[test]
fn ignore_files_drafts_and_robots_txt_hold_and_give_their_reason() {
    let folder = folder(&CHECKOUT);
    let bench = Bench::new(&name(&folder));
    let found = bench.crawl();
    assert_eq!(found.indexed(), ["guide/kept.log.md", "index.md"]);
    found.expect("secrets.txt", Status::Unpublished, "secrets.txt in .gitignore");
    found.expect("guide/local.md", Status::Unpublished, "/local.md in guide/.gitignore");
    found.expect("_drafts/", Status::Unpublished, "drafts");
    found.expect("internal/wiki.html", Status::Robots, "Disallow: /internal/");
    found.expect("plans.md", Status::Robots, "Disallow: /plans.html");
    let below = judge(&bench.spec, &found.notes, "local://site/private/pay.md").unwrap();
    assert_eq!(below.detail, "private/ in .gitignore");
}

#[test]
fn a_glob_brings_back_only_what_it_names() {
    let folder = folder(&CHECKOUT);
    let extra = |glob: &str| {
        let bench = Bench::new(&name(&folder)).with(|o| o.include = vec!["*".into(), glob.into()]);
        let found = bench.crawl();
        let is_usual = |id: &&str| ["guide/kept.log.md", "index.md"].contains(id);
        found.indexed().into_iter().filter(|id| !is_usual(id)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(extra("*.md"), "");
    assert_eq!(extra("guide/*"), "");
    assert_eq!(extra("secrets.txt"), "secrets.txt");
    assert_eq!(extra("private"), "private/pay.md private/staff.md");
    assert_eq!(extra("private/pay.md"), "private/pay.md");
    assert_eq!(extra("_drafts/*"), "_drafts/next.md");
    assert_eq!(extra("internal/"), "internal/wiki.html");
}

#[test]
fn a_named_folder_is_read_although_git_ignores_it() {
    let folder = folder(&[
        (".gitignore", "build/\n*.html"),
        ("build/a.html", "<p>built"),
        ("out/.gitignore", "*\n!.gitignore\n"),
        ("out/b.md", "built"),
    ]);
    assert_eq!(crawl(&name(folder.path().join("build"))).indexed(), ["a.html"]);
    assert_eq!(crawl(&name(folder.path().join("out"))).indexed(), ["b.md"]);
    assert_eq!(crawl(&name(&folder)).indexed(), [""; 0]);
}

#[test]
fn front_matter_withholds_a_page_unless_a_glob_names_it() {
    let withheld = [
        "robots: noindex, nofollow",
        "robots:\n  - noindex",
        "unlisted: true # for now",
        "title: a: b\nDraft: \"Yes\"",
        "search: {exclude: true}",
        "search:\n  boost: 2\n  exclude: true",
        "search: false",
        "pagefind: false",
        "head:\n- - meta\n  - name: robots\n    content: noindex",
    ];
    let published =
        ["draft: false", "search:\n  exclude: false", "title: noindex", "extra:\n  draft: true"];
    let pages = withheld.iter().chain(&published).map(|matter| format!("---\n{matter}\n---\nText"));
    let mut pages: Vec<_> = pages.zip('a'..).map(|(page, id)| (format!("{id}.md"), page)).collect();
    pages.push(("toml.md".into(), "+++\ntitle = 'T'\n[search]\nexclude = true\n+++\nText".into()));
    pages.push(("page.html".into(), "---\npublished: false\n---\n<p>Text".into()));
    let folder = folder(&pages.iter().map(|(id, page)| (&**id, page)).collect::<Vec<_>>());
    let bench = Bench::new(&name(&folder));
    let found = bench.crawl();
    assert_eq!(found.indexed(), ["j.md", "k.md", "l.md", "m.md"]);
    found.expect("c.md", Status::NoIndex, "(unlisted)");

    let bench = bench.with(|o| o.include = vec!["*".into(), "c.md".into()]);
    assert_eq!(bench.crawl().indexed(), ["c.md", "j.md", "k.md", "l.md", "m.md"]);
    assert_eq!(bench.with(|o| o.include.clear()).crawl().status("c.md"), Status::NoIndex);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_does_not_publish_an_ignored_file() {
    let folder = folder(&[(".gitignore", "private/"), ("private/pay.md", "salaries")]);
    std::os::unix::fs::symlink("private/pay.md", folder.path().join("pay.md")).unwrap();
    crawl(&name(&folder)).expect("pay.md", Status::Unpublished, "private/");
}

#[test]
fn own_output_is_not_read_back_from_a_folder() {
    let export = r#"{"id": "old.md", "text": "Deleted", "markdown": "Deleted", "sections": []}"#;
    let answers = r#"{"id": "1", "text": "My card is 4111", "confident": false, "hits": []}"#;
    let folder = folder(&[
        ("faq.jsonl", r#"{"id": "faq", "text": "Ours"}"#),
        ("export.jsonl", export),
        ("answers.jsonl", answers),
        ("llms-full.txt", "Deleted"),
        ("data/store.sqlite", ""),
        ("data/models/vocab.txt", "words"),
    ]);
    assert_eq!(crawl(&name(&folder)).indexed(), ["faq"]);
    assert_eq!(crawl(&name(folder.path().join("export.jsonl"))).indexed(), ["old.md"]);
    #[cfg(unix)]
    {
        let report = folder.path().join("report.md");
        fs::write(&report, "Phrases").unwrap();
        own_output::mark(&File::open(&report).unwrap());
        // Not every file system has extended attributes.
        if xattr::list(&report).is_ok_and(|names| names.count() > 0) {
            crawl(&name(&folder)).expect("report.md", Status::Unpublished, "own output");
        }
    }
}

#[test]
fn only_a_change_to_a_published_file_or_to_a_rule_calls_for_a_crawl() {
    let folder = folder(&CHECKOUT);
    let rules = PublishRules::new(folder.path(), "", GlobList::new("--include", &[]).unwrap());
    for path in ["", "index.md", "new/", ".gitignore", "guide/.ignore", "robots.txt"] {
        assert!(rules.is_affected_by(path), "{path}");
    }
    for path in ["secrets.txt", "private/a.md", "private/.gitignore", ".git/HEAD", "a.png"] {
        assert!(!rules.is_affected_by(path), "{path}");
    }
}

#[test]
fn the_by_products_of_a_build_are_no_pages() {
    let sentence = "Register a tool with defTool, then the model may invoke it.";
    let folder = folder(&[
        ("tools/index.html", format!("<h1>Tools</h1><p>{sentence}")),
        ("tools.md", format!("# Tools\n\n{sentence}")),
        ("llms-full.txt", sentence.into()),
        ("assets/main.js.LICENSE.txt", "MIT".into()),
        ("404.html", "<h1>404 - Not found</h1><p>Try the search tool.".into()),
        ("tags/tools/index.html", "<h1>tools</h1><p>1 post with the tag tool".into()),
        ("tags/if.html", "<h1>if</h1><p>Runs a block if its condition holds.".into()),
        ("errors/404.html", "<h1>404 Not Found</h1><p>The id is unknown.".into()),
        ("notes.html", "<p>On the harbour".into()),
        ("notes.md", "Quite other words".into()),
    ]);
    let found = crawl(&name(&folder));
    let pages = ["errors/404.html", "notes.html", "notes.md", "tags/if.html", "tools/index.html"];
    assert_eq!(found.indexed(), pages);
    found.expect("tools.md", Status::Redirect, "tools/index.html");
    assert_eq!(found.ids(Status::ByProduct).len(), 4);
}

#[test]
fn an_export_of_a_help_desk_is_read_as_html_from_lines_or_an_array() {
    let article = r#"{"id": 1, "title": "Refunds", "url": "https://h.test/api/1.json",
        "html_url": "https://h.test/a/1", "body": "<h2 id=\"r\">How</h2><p>Open&nbsp;<a href=2>it</a>.</p>"}"#;
    let plain = r#"{"id": 2, "text": "Close a <b> with </b> again"}"#;
    let lines = format!("{}\n{plain}", article.replace('\n', " "));
    for (file, text) in
        [("a.jsonl", lines), ("a.json", format!("\u{feff}[\n{article},\n{plain}\n]\n"))]
    {
        let folder = folder(&[(file, text)]);
        let found = crawl(&name(folder.path().join(file)));
        let page = found.page("1");
        assert_eq!(page.body.text, "How\nOpen it.\n");
        assert_eq!(page.metadata.own_url.as_deref(), Some("https://h.test/a/1"));
        assert_eq!(page.metadata.links.targets, ["https://h.test/a/2"]);
        assert_eq!(found.page("2").body.text, "Close a <b> with </b> again\n");
        assert_eq!(found.notes.incomplete, None);
    }
}

#[test]
fn drafts_stay_out_in_every_way_that_hugo_and_robots_txt_can_say_so() {
    let folder = folder(&[
        ("json.md", "{\n  \"title\": \"J\",\n  \"draft\": true\n}\nText"),
        ("section/_index.md", "---\ncascade:\n  draft: true\n---\nText"),
        ("section/child.md", "Text"),
        ("early.md", "---\npublishDate: 2999-01-01\n---\nText"),
        ("expired.md", "+++\nexpiryDate = 2001-01-01T00:00:00Z\n+++\nText"),
        ("due.md", "---\npublishDate: 2001-01-01\nexpiryDate: 2999-01-01\n---\nText"),
        ("includes.md", "Own <!--@include: ./json.md-->"),
        ("robots.txt", "User-agent: *\nDisallow: /dir/$\nDisallow: /exact$"),
        ("dir/index.html", "<p>Text"),
        ("dir/open.md", "Text"),
        ("exact.md", "Text"),
    ]);
    let found = crawl(&name(&folder));
    assert_eq!(found.indexed(), ["dir/open.md", "due.md", "includes.md"]);
    assert_eq!(found.page("includes.md").body.text, "Own\n");
}
