//! `trawline audit` as a check of a site's build: requests, lines, baselines and SARIF.

use serde_json::{Value, json};
use trawline_mock::{Mock, html, leaf, page, redirect, status, text};

use crate::harness::{Project, sorted, strings};

const LINK_KINDS: &str = "broken_link,broken_anchor,unanswered,redirect_chain,refused";

/// The kind and path of each fault.
fn rows(faults: &[Value]) -> Vec<String> {
    let row = |fault: &Value| {
        let path = fault["url"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{} {path}", fault["kind"].as_str().unwrap())
    };
    sorted(faults.iter().map(row).collect())
}

fn other_site() -> Mock {
    Mock::on(2, |hit| match &*hit.path {
        "/robots.txt" => Some(text("User-agent: *\nDisallow: /banned")),
        "/fine" => Some(page("Fine", ["/never-asked"])),
        "/moved" => Some(redirect("/moved-again")),
        "/moved-again" => Some(redirect("/fine")),
        "/forbidden" => Some(status(403)),
        "/odd" => Some(status(999)),
        "/challenge" => Some(status(503).with("cf-mitigated", "challenge")),
        "/error" => Some(status(501)),
        _ => None,
    })
}

#[test]
fn external_links_are_checked_only_if_asked_and_a_refusal_is_no_broken_link() {
    let other = other_site();
    let paths =
        ["fine", "moved", "dead", "banned", "forbidden", "odd", "challenge", "error", "skip"];
    let links =
        paths.map(|path| format!("[{path}]({})\n", other.url(&format!("/{path}")))).concat();
    let picture = format!("![]({})", other.url("/dead.png"));
    let project = Project::with_site([("index.md", format!("# Links\n\n{links}{picture}"))]);
    let audit = ["audit", "site", "--kind", LINK_KINDS];
    assert!(project.lines(&audit).is_empty());
    assert!(project.ok(&[&audit[..], &["--external"]].concat()).contains("--allow-host"));
    assert!(other.hits().is_empty());

    let external = ["--external", "--allow-host", "127.0.0.2", "--exclude", "*/skip"];
    let faults = project.lines(&[&audit[..], &external].concat());
    let expected = [
        "broken_link dead",
        "broken_link dead.png",
        "refused banned",
        "refused challenge",
        "refused forbidden",
        "refused odd",
        "unanswered error",
    ];
    assert_eq!(rows(&faults), expected);
    assert_eq!((&faults[0]["file"], &faults[0]["line"]), (&json!("site/index.md"), &json!(5)));
    assert_eq!(["/banned", "/never-asked", "/skip"].map(|path| other.count(path)), [0; 3]);
    assert_eq!(
        rows(&project.lines(&[&["audit", "--kind", LINK_KINDS], &external[..]].concat())),
        expected
    );
}

#[test]
fn a_host_that_asks_for_fewer_requests_is_left_alone() {
    let busy = Mock::on(2, |hit| {
        (hit.path != "/robots.txt").then(|| status(429).with("Retry-After", "3600"))
    });
    let links =
        std::array::from_fn::<_, 20, _>(|at| format!("<{}>\n", busy.url(&format!("/{at}"))))
            .concat();
    let project = Project::with_site([("index.md", links)]);
    let faults =
        project.lines(&["audit", "--kind", LINK_KINDS, "--external", "--allow-host", "127.0.0.2"]);
    assert_eq!(strings(&faults, "kind"), ["refused"; 20]);
    assert!(busy.hits().len() <= 3, "{:?}", busy.paths());
}

#[test]
fn what_a_web_page_loads_or_marks_nofollow_is_checked_and_only_the_former_with_credentials() {
    let other = other_site();
    let home = format!(
        "<link rel=stylesheet href=/lost.css><script src=/here.js></script><p>Text \
         <img src=lost.png srcset='here.js 1x,lost-2x.png 2x'><a rel=nofollow href=/gone>a</a>\
         <a href=/lost.zip>b</a><a rel=nofollow href=/logout>c</a><a href='{}'>d</a>",
        other.url("/dead")
    );
    let site = Mock::new(move |hit| match &*hit.path {
        "/" => Some(html(home.clone())),
        "/here.js" => Some(text("")),
        _ => None,
    });
    let (project, url) = (Project::new(), site.url("/"));
    let audit =
        ["audit", &url, "--kind", LINK_KINDS, "--cookie", "id=1", "--allow-host", "127.0.0.2"];
    let own = ["gone", "lost-2x.png", "lost.css", "lost.png", "lost.zip"];
    assert_eq!(rows(&project.lines(&audit)), own.map(|path| format!("broken_link {path}")));
    let has_cookie =
        |path| site.hits().iter().any(|it| it.path == path && it.header("cookie").is_some());
    assert_eq!([has_cookie("/lost.css"), has_cookie("/gone")], [true, false]);
    assert_eq!((site.count("/logout"), other.hits().len()), (0, 0));

    assert_eq!(project.lines(&[&audit[..], &["--external"]].concat()).len(), own.len() + 1);
    assert!(other.hits().iter().all(|hit| hit.header("cookie").is_none()));

    project.ok(&["crawl", &url, "--allow-host", "127.0.0.2"]);
    assert!(project.ok(&["audit"]).contains("style sheets were not checked"));
    let server = project.serve(&[]);
    let check =
        |baseline: &str| server.post("/api/audit/checks?external=true&kind=broken_link", baseline);
    let first = check("");
    assert_eq!(first.json().as_array().unwrap().len(), own.len() + 1);
    assert_eq!(check(&first.body).json(), json!([]));
}

#[test]
fn each_page_has_its_own_line_and_text() {
    let project = Project::with_site([
        ("a.html", "<title>A</title>\r\n<p>gone.html is gone.\r\n<a href='gone.html'>First</a>"),
        ("sub/b c.md", "# B\n\n[Second][gone] and [this](#nowhere)\n\n[gone]: ../gone.html\n"),
    ]);
    let [link, anchor] = project.lines(&["audit", "--kind", LINK_KINDS]).try_into().unwrap();
    let expected = json!([
        {"page": "a.html", "file": "site/a.html", "line": 3, "text": "First"},
        {"page": "sub/b c.md", "file": "site/sub/b c.md", "line": 5, "text": "Second"},
    ]);
    assert_eq!(
        (&link["occurrences"], &link["line"], &anchor["line"]),
        (&expected, &json!(3), &json!(3))
    );
    project.ok(&["audit", "--kind", "broken_link", "-o", "faults.csv"]);
    assert!(project.read("faults.csv").contains("sub/b c.md,Second,site/sub/b c.md,5"));

    project.fails(1, &["audit", "site", "--fail-on", "broken_link", "-o", "faults.sarif"]);
    let log: Value = serde_json::from_str(&project.read("faults.sarif")).unwrap();
    let second = &log["runs"][0]["results"][1];
    let place =
        json!({"artifactLocation": {"uri": "site/sub/b%20c.md"}, "region": {"startLine": 5}});
    assert_eq!((&log["version"], &second["ruleId"]), (&json!("2.1.0"), &json!("broken_link")));
    assert_eq!(second["locations"][0]["physicalLocation"], place);
}

#[test]
fn a_baseline_leaves_only_the_faults_and_pages_that_are_new() {
    let project = Project::with_site([("a.md", "[x](gone.md)"), ("index.md", "[a](a.md)")]);
    project.write("old.jsonl", project.ok(&["audit", "site", "--json"]));
    let guard = ["audit", "site", "--baseline", "old.jsonl", "--fail-on", "broken_link,thin"];
    project.write("site/a.md", "Moved down.\n\n[y](gone.md)");
    assert!(project.ok(&guard).contains("no new faults"));

    project.write("site/index.md", "[a](a.md)\n[z](gone.md)");
    project.fails(1, &guard);
    let new = project.json(&guard[..4]);
    assert_eq!(
        (&new["pages"], &new["line"], &new["text"]),
        (&json!(["index.md"]), &json!(2), &json!("z"))
    );

    project.write("old.jsonl", "{\"query\": \"other\"}");
    assert!(project.fails(1, &guard).contains("audit --json"));
}

#[test]
fn a_baseline_holds_for_a_preview_on_another_port() {
    let preview = || Mock::new(|hit| (hit.path == "/").then(|| page("Home", ["/gone"])));
    let (project, first, second) = (Project::new(), preview(), preview());
    project.write("old.jsonl", project.ok(&["audit", &first.url("/"), "--json"]));
    project.ok(&["audit", &second.url("/"), "--baseline", "old.jsonl", "--fail-on", "broken_link"]);
}

#[test]
fn a_page_that_fails_is_no_orphan_and_index_html_is_its_folder() {
    let answer = |is_down: bool| {
        move |hit: &trawline_mock::Hit| match &*hit.path {
            "/" => Some(page("Home at 10:00", ["/a", "/index.html", "/gone"])),
            "/index.html" => Some(page("Home at 10:01", ["/a", "/index.html", "/gone"])),
            "/a" => Some(if is_down { status(503) } else { leaf("A") }),
            _ => None,
        }
    };
    let (project, site) = (Project::new(), Mock::new(answer(false)));
    project.ok(&["crawl", &site.url("/")]);
    site.change(answer(true));
    project.ok(&["crawl"]);
    let faults =
        project.lines(&["audit", "--kind", "broken_link,orphan,duplicate_title,unanswered"]);
    assert_eq!(rows(&faults), ["broken_link gone", "unanswered a"]);
    assert_eq!(faults[0]["pages"], json!([site.url("/")]));
}

#[test]
fn the_menus_addresses_and_static_files_of_a_generator_raise_no_alarm() {
    let start = "# Start\n\n![](/img/logo.png) ![](@site/x.png) ![](lost.png) [Slug](/docs/hello)";
    let project = Project::new();
    for (name, content) in [
        ("docusaurus.config.js", ""),
        ("static/img/logo.png", ""),
        ("docs/01-guide/start.md", start),
        ("docs/other.md", "---\nslug: /hello\n---\n# Other"),
        ("docs/unlinked.md", "# Unlinked"),
    ] {
        project.write(&format!("project/{name}"), content);
    }
    for folder in ["project", "project/docs"] {
        let faults = project.lines(&["audit", folder, "--kind", "broken_link,orphan"]);
        assert_eq!(rows(&faults), ["broken_link lost.png"], "{folder}");
    }

    project.write("mk/mkdocs.yml", "");
    project.write("mk/docs/guide/a.md", "# A\n\n<img src='../here.png'> [B](../b/) [C](../b.md)");
    project.write("mk/docs/guide/b.md", "# B");
    project.write("mk/docs/guide/here.png", "");
    let faults = project.lines(&["audit", "mk/docs", "--kind", "broken_link,orphan"]);
    assert_eq!(rows(&faults), ["broken_link b.md"]);
}

#[test]
fn a_redirects_file_answers_for_missing_files() {
    let links = "[a](/old) [b](/v1/new.html#top) [c](/away) [d](/astray) [e](/gone)";
    let rules = "/old /new.html\n/v1/* /:splat 301\n/away https://example.com/\n/astray /lost\n/* /404.html 404";
    let project =
        Project::with_site([("index.md", links), ("new.html", "<p>New"), ("_redirects", rules)]);
    let faults = project.lines(&["audit", "--kind", "broken_link,orphan"]);
    assert_eq!(rows(&faults), ["broken_link astray", "broken_link gone"]);
}

#[test]
fn a_servers_audit_follows_a_recrawl_that_finds_only_a_new_picture() {
    let project = Project::with_site([("index.html", "<h1>Keys</h1><img src=key.png>")]);
    let server = project.serve(&[]);
    let is_broken = || server.get("/audit").body.contains("key.png");
    crate::harness::eventually(is_broken);
    project.write("site/key.png", "");
    project.ok(&["crawl"]);
    assert!(!is_broken());
}
