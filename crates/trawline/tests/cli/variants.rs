//! Sites with versions and translations: one hit for a page, and every version whole under its filter.

use serde_json::{Value, json};

use crate::harness::{Project, sorted, strings};

fn html(language: &str, head: &str, title: &str, text: &str) -> String {
    format!(
        "<!doctype html><html lang={language}><title>{title}</title>{head}<main><h1>{title}</h1><p>{text}</main>"
    )
}

fn declared(version: &str, title: &str, text: &str) -> String {
    html("en", &format!("<meta name=docsearch:version content={version}>"), title, text)
}

const CACHE: &str = "Take an atomic lock before you refill the cache, and release it afterwards.";

/// Four versions that declare nothing. The cache page never changes, and only 1.x has telnet.
fn undeclared() -> Project {
    let mut files = vec![("blog/hello.md".to_owned(), "# Hello\n\nA post on tokens.".to_owned())];
    for version in ["1.0", "1.1", "2.0", "2.1"] {
        let mut add = |name, text: String| files.push((format!("docs/{version}/{name}.md"), text));
        let old = if version < "2" { "Or use the faucet." } else { "" };
        add("cache", format!("# Cache\n\n{CACHE} See [minting](mint.md)."));
        add(
            "mint",
            format!("# Mint\n\nIn release {version}, call the endpoint to mint tokens. {old}"),
        );
        if version < "2" {
            add(
                "telnet",
                format!("# Telnet tokens\n\nTokens, tokens and tokens over telnet {version}."),
            );
        }
    }
    Project::with_site(files)
}

fn variants(hit: &Value) -> Vec<String> {
    strings(hit["variants"].as_array().unwrap(), "id")
}

#[test]
fn a_page_is_one_hit_in_its_current_version_and_lists_the_others() {
    let project = undeclared();
    for (query, name) in [("mint endpoint", "mint"), ("atomic lock", "cache")] {
        let found = project.json(&["search", query]);
        let (hit, id) = (&found["hits"][0], |version| format!("docs/{version}/{name}.md"));
        assert_eq!((&found["total"], &hit["id"]), (&json!(1), &json!(id("2.1"))));
        assert_eq!(
            (&hit["version"], variants(hit)),
            (&json!("2.1"), ["2.0", "1.1", "1.0"].map(id).into())
        );
        assert_eq!(found["facets"]["version"], json!({"1.0": 1, "1.1": 1, "2.0": 1, "2.1": 1}));
        assert_eq!(project.find(&[query, "--version", "1.1"]), [id("1.1")]);
        assert_eq!(project.find(&[query, "--path", "docs/2.0/"]), [id("2.0")]);

        let all = project.json(&["search", "--all", query]);
        assert_eq!(all["total"], 4);
        let each = (0..4)
            .flat_map(|at| project.find(&["--all", query, "-n", "1", "--offset", &at.to_string()]));
        assert_eq!(sorted(each.collect()), ["1.0", "1.1", "2.0", "2.1"].map(id));
    }
    assert!(project.ok(&["search", "atomic lock"]).contains("variants: 2.0, 1.1, 1.0"));
    let shown = project.json(&["show", "docs/2.0/cache.md"]);
    assert_eq!(shown["id"], "docs/2.0/cache.md");
    let answer = project.json(&["recommend", "--text", "How do I mint tokens with the endpoint?"]);
    let ids = strings(answer["hits"].as_array().unwrap(), "id");
    assert_eq!(
        (&*ids[0], ids.iter().filter(|id| id.ends_with("mint.md")).count()),
        ("docs/2.1/mint.md", 1)
    );
}

#[test]
fn what_only_an_old_version_has_is_found_below_current_pages() {
    let project = undeclared();
    assert_eq!(project.find(&["faucet"]), ["docs/1.1/mint.md"]);
    let tokens = project.find(&["tokens"]);
    assert_eq!((tokens.len(), &*tokens[2]), (3, "docs/1.1/telnet.md"));
    assert_eq!(
        project.find(&["tokens", "--version", "1.0"]),
        ["docs/1.0/telnet.md", "docs/1.0/mint.md"]
    );
}

#[test]
fn the_default_version_is_remembered_and_needs_no_change_to_a_page() {
    let project = undeclared();
    project.ok(&["crawl", "site", "--default-version", "1.1"]);
    project.ok(&["crawl"]);
    assert_eq!(project.find(&["atomic lock"]), ["docs/1.1/cache.md"]);
    assert_eq!(project.find(&["mint endpoint"]), ["docs/1.1/mint.md"]);
}

#[test]
fn declared_versions_follow_their_canonical_and_share_equal_texts() {
    let canonical = "<link rel=canonical href=https://example.com/2.0/mint.html>";
    let project = Project::with_site(["1.0", "2.0", "3.0"].into_iter().flat_map(|version| {
        let mint = declared(version, "Mint tokens", &format!("Version {version}."));
        let (mint, cache) = (
            mint.replace("<main>", &format!("{canonical}<main>")),
            declared(version, "Cache", CACHE),
        );
        [(format!("{version}/mint.html"), mint), (format!("{version}/cache.html"), cache)]
    }));
    assert_eq!(project.find(&["mint tokens"]), ["2.0/mint.html"]);
    assert_eq!(project.find(&["--version", "3.0", "atomic lock"]), ["3.0/cache.html"]);
    assert_eq!(project.lines(&["pages"]).len(), 4);
}

#[test]
fn more_versions_do_not_make_a_word_common() {
    let importance = |versions: &[&str]| {
        let other = [("a.html".to_owned(), html("en", "", "Other", "A zebra."))];
        let page =
            |it: &&str| (format!("{it}/c.html"), declared(it, "Cache", &format!("{CACHE} {it}")));
        let project = Project::with_site(versions.iter().map(page).chain(other));
        let found = project.json(&["search", "atomic zebra ", "--explain", "--path", "6.0/"]);
        let terms = found["hits"][0]["explanation"]["terms"].as_array().unwrap().clone();
        terms.iter().find(|it| it["term"] == "atomic").unwrap()["importance"].as_f64().unwrap()
    };
    let (one, six) =
        (importance(&["6.0"]), importance(&["1.0", "2.0", "3.0", "4.0", "5.0", "6.0"]));
    assert!((one - six).abs() < 1e-6, "{one} and {six}");
}

fn translated() -> Project {
    let links = "<link rel=alternate hreflang=de href=https://example.com/de/uber-uns.html>\
        <link rel=alternate hreflang=en href=https://example.com/about.html>";
    Project::with_site([
        ("install.html", html("en", "", "Install", "Run the docker image on a server.")),
        (
            "de/install.html",
            html("de", "", "Installieren", "Starte das docker Abbild auf einem Rechner."),
        ),
        ("cache.html", html("en", "", "Cache", CACHE)),
        ("de/cache.html", html("en", "", "Cache", CACHE)),
        ("about.html", html("en", links, "About", "Acme makes things.")),
        ("de/uber-uns.html", html("de", links, "Über uns", "Acme macht Dinge.")),
    ])
}

#[test]
fn a_hit_is_in_the_language_of_the_query_and_a_fallback_belongs_to_its_translation() {
    let project = translated();
    assert_eq!(project.find(&["docker"]), ["install.html"]);
    assert_eq!(project.find(&["docker abbild"]), ["de/install.html"]);
    assert_eq!(project.find(&["docker", "--language", "de"]), ["de/install.html"]);
    assert_eq!(project.find(&["atomic lock", "--language", "de"]), ["de/cache.html"]);
    let hits = &project.json(&["search", "acme"])["hits"];
    let expected = json!([{"id": "de/uber-uns.html", "url": "de/uber-uns.html", "version": null, "language": "de"}]);
    assert_eq!(
        (&hits[0]["language"], &hits[0]["variants"], &hits[1]),
        (&json!("en"), &expected, &Value::Null)
    );
    let answer =
        project.json(&["recommend", "--text", "Wie starte ich das docker Abbild auf dem Rechner?"]);
    let ids = strings(answer["hits"].as_array().unwrap(), "id");
    assert!(ids[0] == "de/install.html" && !ids.contains(&"install.html".into()), "{ids:?}");
}

#[test]
fn a_blog_with_folders_for_years_is_never_folded() {
    let post =
        |year| (format!("{year}/review.md"), format!("# Review\n\nWhat happened to us in {year}."));
    let project = Project::with_site([2021, 2022, 2023].map(post));
    assert_eq!(project.find(&["happened"]).len(), 3);
}

#[test]
fn the_search_box_keeps_to_its_page_and_the_app_links_to_the_variants() {
    let ids = |server: &crate::harness::Server, query: &str| {
        let found = server.get(&format!("/api/search?{query}")).json();
        sorted(strings(found["hits"].as_array().unwrap(), "id"))
    };
    let project = undeclared();
    let server = project.serve(&[]);
    assert_eq!(
        ids(&server, "q=tokens&from=/acme/docs/2.0/cache"),
        ["blog/hello.md", "docs/2.0/mint.md"]
    );
    assert_eq!(
        ids(&server, "q=atomic&from=/acme/docs/2.0/cache/&version=1.0"),
        ["docs/1.0/cache.md"]
    );
    assert_eq!(ids(&server, "q=atomic&from=/elsewhere"), ["docs/2.1/cache.md"]);
    let page = server.get("/?q=atomic").body;
    assert!(
        page.contains("href=\"/read/site/docs/1.0/cache.md\">1.0<") && page.contains("version=1.1")
    );

    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call",
        "params": {"name": "search", "arguments": {"query": "atomic", "version": "1.1"}}});
    let headers = ["Content-Type: application/json", "Accept: application/json, text/event-stream"];
    let reply = server.ask("POST", "/mcp", &headers, &call.to_string()).body;
    assert!(reply.contains("url: docs/1.1/cache.md") && reply.contains("2.1, 2.0, 1.0"), "{reply}");

    let project = translated();
    assert_eq!(ids(&project.serve(&[]), "q=docker&from=/de/cache.html"), ["de/install.html"]);
}

#[test]
fn a_region_chooses_its_folder_and_a_version_may_be_typed_without_its_v() {
    let mut files = Vec::new();
    for folder in ["v1.0/pt-BR", "v1.0/pt-PT", "v2.0/pt-BR", "v2.0/pt-PT"] {
        for name in ["cache", "chaves"] {
            let text = format!("Leia tudo sobre {name} antes de mudar a sua conta, em {folder}.");
            files.push((format!("{folder}/{name}.html"), html("pt", "", name, &text)));
        }
    }
    let project = Project::with_site(files);
    assert_eq!(project.find(&["cache", "--language", "pt-pt"]), ["v2.0/pt-PT/cache.html"]);
    assert_eq!(project.find(&["cache", "--version", "1.0"]), ["v1.0/pt-BR/cache.html"]);
    let reply = project.serve(&[]).get("/api/search?q=cache&from=/v1.0/pt-PT/chaves.html").json();
    assert_eq!(strings(reply["hits"].as_array().unwrap(), "id"), ["v1.0/pt-PT/cache.html"]);
    assert!(project.fails(0, &["crawl", "--default-version", "7"]).contains("no page of"));
}
