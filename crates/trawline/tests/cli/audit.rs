//! `trawline audit`: what it finds, and above all what it leaves alone.

use serde_json::{Value, json};
use trawline_mock::{Mock, html, leaf, page, redirect, status, stream, text};

use crate::harness::{Project, Ran, sorted, strings};

/// The URLs of the faults of one kind.
fn found(project: &Project, kind: &str) -> Vec<String> {
    sorted(strings(&project.lines(&["audit", "--kind", kind]), "url"))
}

fn linking(links: &[&str]) -> String {
    let links = links.iter().map(|link| ["<p>See <a href='", link, "'>this</a>.</p>"].concat());
    links.collect()
}

/// A page of `words` words that no other `topic` has.
fn article(title: &str, topic: &str, words: usize) -> String {
    let text: Vec<String> = (0..words).map(|at| format!("{topic}{at}")).collect();
    format!("<title>{title}</title><main><p>{}</p></main>", text.join(" "))
}

#[test]
fn a_missing_file_is_reported_once_with_the_pages_that_link_to_it() {
    let there =
        ["kit.zip", "my%20notes.pdf#page=2", "sub", "sub/", "notes", "notes/", "notes.html"];
    let elsewhere =
        ["../up.html", "mailto:a@b.c", "https://example.com/x", "a%2F..%2F..%2Fup.html"];
    let project = Project::with_site([
        ("index.html", linking(&[&there[..], &elsewhere, &["gone.html#x", "lost.png"]].concat())),
        ("sub/index.html", linking(&["../gone.html", "../gone.html?v=2", "/kit.zip"])),
        ("notes.md", "# Notes".into()),
        ("kit.zip", String::new()),
        ("my notes.pdf", String::new()),
    ]);
    let [gone, lost] = project.lines(&["audit", "--kind", "broken-links"]).try_into().unwrap();
    assert_eq!(gone["url"], "gone.html");
    assert_eq!(gone["pages"], json!(["index.html", "sub/index.html"]));
    assert_eq!(gone["detail"], "not found (no such file); linked from index.html and 1 other page");
    assert_eq!(lost["url"], "lost.png");

    // Without the folder, only a page is known to be missing.
    std::fs::remove_dir_all(project.path("site")).unwrap();
    assert_eq!(found(&project, "broken_link"), ["gone.html"]);
}

#[test]
fn the_files_that_a_page_in_a_folder_loads_are_looked_for() {
    let page = "<link rel=stylesheet href=lost.css><script src=lost.js></script><p>Text\
        <img src=lost.png><img src='here.png?v=2'><img src='data:image/png;base64,AA'>\
        <template><img src='{{picture}}'></template><script src=//example.com/a.js></script>";
    let notes = "# Notes\n\n![A picture](/static/moved.png)";
    let project = Project::with_site([("index.html", page), ("here.png", ""), ("notes.md", notes)]);
    assert_eq!(
        found(&project, "broken_link"),
        ["lost.css", "lost.js", "lost.png", "static/moved.png"]
    );
}

#[test]
fn only_fragments_that_a_browser_would_miss_are_broken() {
    let target = "<nav id=menu><a href=index.html>Home</a></nav><main><h2 id='größe'>Size</h2>\
        <a name=old></a><p id='a%20b'>Text</p><svg id=chart><g id=bar /></svg>\
        <iframe id=demo></iframe></main><footer id=end>Bye</footer>";
    let sound = [
        "",
        "top",
        "TOP",
        "menu",
        "end",
        "gr%C3%B6%C3%9Fe",
        "größe",
        "old",
        "a%20b",
        "chart",
        "bar",
        "demo",
        ":~:text=Size",
        "/users/1",
        "!/users",
        "tab=2",
    ];
    let mut links = Vec::from(sound.map(|fragment| format!("a.html#{fragment}")));
    let others = ["b.md#Q-A", "b.md#q--a", "b.md#L3", "c.txt#x", "a.html#Old", "b.md#faq", "#here"];
    links.extend(others.map(String::from));
    let project = Project::with_site([
        ("index.html", &*linking(&links.iter().map(String::as_str).collect::<Vec<_>>())),
        ("a.html", target),
        ("b.md", "# Q & A"),
        ("c.txt", "Plain"),
    ]);
    assert_eq!(found(&project, "broken_anchor"), ["a.html#Old", "b.md#faq", "index.html#here"]);
}

#[test]
fn the_answers_of_a_server_are_told_apart() {
    let links = [
        "/gone",
        "/moved-away",
        "/error",
        "/slow",
        "/once#here",
        "/twice",
        "/loop",
        "/once#not",
        "/banned",
        "/skipped",
        "/private",
        "/kit.zip",
    ];
    let site = Mock::new(move |hit| match &*hit.path {
        "/" => Some(page("Home", links)),
        "/robots.txt" => Some(text("User-agent: *\nDisallow: /banned")),
        "/sitemap.xml" => Some(text(format!("http://{}/lonely", hit.header("host")?))),
        "/moved-away" => Some(redirect("/gone")),
        "/error" => Some(status(500)),
        "/private" => Some(status(403)),
        // It drips until the crawler gives up.
        "/slow" => Some(
            stream(|out| {
                loop {
                    out.write_all(b" ")?;
                    std::thread::sleep(std::time::Duration::from_millis(50));
                }
            })
            .with("Content-Type", "text/html"),
        ),
        "/twice" => Some(redirect("/once")),
        "/once" => Some(redirect("/end")),
        "/end" => Some(html("<h1 id=here>The end</h1>")),
        "/loop" => Some(redirect("/pool")),
        "/pool" => Some(redirect("/loop")),
        "/lonely" => Some(leaf("Alone")),
        _ => None,
    });
    let project = Project::new();
    project.ok(&["crawl", &site.url("/"), "--exclude", "skipped", "--timeout", "2"]);
    let row = |fault: &Value| {
        let path = fault["url"].as_str().unwrap().replace(&site.url("/"), "/");
        format!("{} {path} {}", fault["kind"], fault["status"]).replace('"', "")
    };
    let faults = project.lines(&["audit"]);
    assert_eq!(
        faults.iter().filter(|fault| fault["kind"] != "thin").map(row).collect::<Vec<_>>(),
        [
            "broken_link /gone not_found",
            "broken_link /moved-away not_found",
            "broken_anchor /once#not null",
            "redirect_loop /loop redirect_loop",
            "unanswered /error server_error",
            "unanswered /slow timeout",
            "redirect_chain /twice null",
            "orphan /lonely null",
        ]
    );
    assert_eq!(faults[6]["redirects"], json!([site.url("/once"), site.url("/end")]));
}

#[test]
fn what_a_cap_or_a_glob_kept_from_the_crawl_is_not_broken() {
    let project = Project::new();
    project.write("site/a.html", linking(&["z.html#x", "api/built-later.html"]));
    project.write("site/b.html", "<p>Linked from the last page</p>");
    project.write("site/z.html", linking(&["b.html"]));
    project.ok(&["crawl", "site", "--max-pages", "2", "--exclude", "api"]);
    let report = project.ok(&["audit", "--kind", "broken_link,broken_anchor,orphan"]);
    assert!(report.contains("no faults") && report.contains("Orphans are not listed"), "{report}");
}

#[test]
fn a_folder_that_is_published_below_the_top_gets_a_hint_and_no_alarms() {
    let links = ["/docs/0.html", "/docs/1.html", "/docs/2.html", "/docs/3.html", "/docs/4.html"];
    let pages = (0..5).map(|at| (format!("{at}.html"), format!("{at} {}", linking(&links))));
    let project = Project::with_site(pages);
    let report = project.ok(&["audit", "--fail-on", "broken_link", "--fail-on", "orphan"]);
    assert!(report.contains("below /docs/") && report.contains("--base-url"), "{report}");
}

#[test]
fn copies_titles_and_thin_pages_are_grouped() {
    let canonical = "<link rel=canonical href=original.html>";
    let rival = |title: &str, topic| {
        let lead = "<main><p>Key rotation, explained. Why key rotation? Key rotation is easy.</p>";
        article(title, topic, 40).replace("<main>", lead)
    };
    let files = [
        ("original.html", article("Original", "o", 300)),
        ("original-copy.html", article("Original", "o", 300)),
        ("print.html", canonical.to_owned() + &article("Original", "o", 300)),
        ("revised.html", article("Revised", "o", 295)),
        ("setup-a.html", article("Setup", "a", 50)),
        ("setup-b.html", article("SETUP", "b", 50)),
        ("setup-de.html", "<html lang=de>".to_owned() + &article("Setup", "d", 50)),
        ("stub.html", article("Stub", "s", 3)),
        ("keys-a.html", rival("Key rotation", "k")),
        ("keys-b.html", rival("A guide to key rotation", "l")),
    ];
    let index = linking(&files.each_ref().map(|(name, _)| *name));
    let unlinked = [("lost.html", article("Lost", "x", 50)), ("404.html", article("Oops", "y", 1))];
    let project =
        Project::with_site(files.into_iter().chain(unlinked).chain([("index.html", index)]));
    let row = |fault: &Value| format!("{} {} {}", fault["kind"], fault["url"], fault["pages"]);
    let rows = project.lines(&["audit"]).iter().map(row).collect::<Vec<_>>().join("\n");
    assert_eq!(
        rows.replace('"', "").lines().collect::<Vec<_>>(),
        [
            "orphan lost.html []",
            "duplicate original.html [original-copy.html]",
            "near_duplicate original.html [revised.html]",
            "duplicate_title setup-a.html [setup-b.html]",
            "thin stub.html []",
            "competing keys-a.html [keys-b.html]",
        ]
    );
}

#[test]
fn a_range_of_lines_is_sound_if_its_first_line_has_an_id() {
    let links = ["code.html#1-2", "code.html#L7-L9", "code.html#3-4", "code.html#1-x"];
    let listing = "<pre><span id=1>one</span>\n<span id=L7>seven</span></pre>";
    let project = Project::with_site([("index.html", &*linking(&links)), ("code.html", listing)]);
    assert_eq!(found(&project, "broken_anchor"), ["code.html#1-x", "code.html#3-4"]);
}

#[test]
fn a_phrase_in_many_titles_names_a_series_and_each_edition_has_its_own_rivals() {
    let page = |(name, language, phrase): (String, &str, &str)| {
        let text = format!("<p>Start the {phrase}. Watch the {phrase}. End the {phrase}.</p>");
        let html = format!("<html lang={language}><title>{phrase} ({name})</title>{text}<p>{name}");
        (name + ".html", html)
    };
    let series = (0..6).map(|at| (format!("notes{at}"), "en", "release notes"));
    let rivals = [("a", "en"), ("b", "en"), ("c", "nl")];
    let rivals = rivals.map(|(name, language)| (name.to_owned(), language, "key rotation"));
    let project = Project::with_site(series.chain(rivals).map(page));
    let [fault] = project.lines(&["audit", "--kind", "competing"]).try_into().unwrap();
    assert_eq!((&fault["url"], &fault["pages"]), (&json!("a.html"), &json!(["b.html"])));
}

#[test]
fn a_source_is_audited_as_if_it_were_stored_and_nothing_is_kept() {
    let project = Project::new();
    project.write("site/index.html", linking(&["/docs/a.html#gone", "lost.html", "old.html"]));
    project.write("site/a.html", article("A", "a", 3));
    project.write("scratch/.keep", "");
    let options = ["site", "--base-url", "https://example.com/docs/", "--exclude", "old.*"];
    let mut audit = project.command(&[&["audit", "--json"][..], &options].concat());
    let ran = Ran::of(audit.env("TMPDIR", project.path("scratch")));
    assert_eq!(ran.out.lines().count(), 3, "{}{}", ran.out, ran.err);
    assert_eq!(std::fs::read_dir(project.path("scratch")).unwrap().count(), 1);
    assert!(!project.path(".trawline").exists());

    project.ok(&[&["crawl"][..], &options].concat());
    assert_eq!(ran.out, project.ok(&["audit", "--json"]));
}

#[test]
fn fail_on_sets_the_exit_status_and_still_writes_the_report() {
    let project = Project::with_site([
        ("index.html", linking(&["=gone.html", "a.html"])),
        ("a.html", linking(&["=gone.html"])),
    ]);
    project.ok(&["audit", "--fail-on", "orphan", "--fail-on", "broken_anchor"]);
    let error = project.fails(1, &["audit", "--fail-on", "broken_link", "-o", "audit.csv"]);
    assert!(error.contains("1 broken_link"), "{error}");
    assert_eq!(project.read("audit.csv").matches("broken_link,'=gone.html,").count(), 2);

    project.ok(&["audit", "--kind", "orphan", "-o", "none.md"]);
    assert!(project.read("none.md").starts_with("| kind | url | detail |"));
    assert!(project.fails(2, &["audit", "--fail-on", "typos"]).contains("broken_anchor"));
    assert!(project.fails(1, &["audit", "--site", "other"]).contains("no site is named"));
}

#[test]
fn the_api_gives_the_same_faults_and_follows_a_recrawl() {
    let project = Project::with_site([("index.html", linking(&["a.html", "b.html"]))]);
    let server = project.serve(&[]);
    // The server names files from the top of the site.
    let faults = json!(project.lines(&["audit"])).to_string().replace("site/index", "index");
    assert_eq!(server.get("/api/audit").json().to_string(), faults);
    assert_eq!(server.get("/api/audit?kind=broken_link&n=1&offset=1").json()[0]["url"], "b.html");
    assert_eq!(server.get("/api/audit?kind=typos").status, 400);
    assert_eq!(server.get("/api/audit?site=other").status, 404);

    project.write("site/a.html", "<p>Here now</p>");
    project.ok(&["crawl"]);
    assert_eq!(server.get("/api/audit/summary").json()[0]["faults"]["broken_link"], 1);
}

#[test]
fn what_belongs_to_a_source_and_what_to_a_stored_site_are_not_mixed_up_in_silence() {
    let project = Project::new();
    project.write("pages/a.md", "# Keys\n\nRotate the keys.");
    project.ok(&["crawl", "pages", "--site", "help"]);
    for command in ["audit", "phrases"] {
        assert!(project.fails(2, &[command, "help"]).contains("put --site before it"));
        assert!(
            project.fails(2, &[command, "--exclude", "a.md"]).contains("--exclude does nothing")
        );
        project.ok(&[command, "pages", "--exclude", "b.md"]);
    }
    project.write("trawline.toml", "exclude = ['b.md']");
    project.ok(&["audit"]);
}
