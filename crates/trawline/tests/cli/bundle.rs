//! `trawline bundle`: what it writes, and that a search of those files finds what the index does.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::Path;

use serde_json::{Value, json};
use trawline_bundle_reader::{Bundle, Outcome};
use trawline_engine::{Order, SearchRequest};
use trawline_mock::{Mock, html};

use crate::harness::Project;

const BUNDLE: [&str; 4] = ["bundle", "public", "-o", "public/trawline"];

fn page(language: &str, title: &str, body: &str) -> String {
    format!(
        "<!doctype html><html lang={language}><head><title>{title}</title></head><body><main><h1>{title}</h1>{body}</main>"
    )
}

/// Some pages to find, among enough others that the bundle has many blocks and spilled postings.
fn site() -> Project {
    let project = Project::new();
    let pages = [
        ("index", "en", "Home", "<p>See <a href=guide/keys.html>key rotation</a>."),
        (
            "guide/keys",
            "en",
            "Keys",
            "<h2 id=rotate>Rotating keys</h2><p>Rotate the signing keys monthly, or set max_key_age.<h2 id=lost>Lost keys</h2><p>Sign in and revoke them.",
        ),
        (
            "guide/logs",
            "en",
            "Logs",
            "<p>The keys rotate with the logs. Call os.path.join to e-mail a log file from the café.",
        ),
        (
            "daten",
            "de",
            "Häuser",
            "<p>Die Datenbankreplikation hält jedes Haus und seine Wartezeit aktuell. Warte ab.",
        ),
    ];
    for (path, language, title, body) in pages {
        project.write(&format!("public/{path}.html"), page(language, title, body));
    }
    let mut state = 1u32;
    let mut word = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let letters =
            (0..3).map(|at| char::from(b'a' + (state >> (8 + 8 * at)).to_le_bytes()[0] % 14));
        ["common gadget ", "con"]
            .into_iter()
            .flat_map(str::chars)
            .chain(letters)
            .chain(['e', ' '])
            .collect::<String>()
    };
    for number in 0..60 {
        let text: String = (0..100 + 3 * number).map(|_| word()).collect();
        project.write(
            &format!("public/more/{number}.html"),
            page("en", &format!("Part {number}"), &format!("<p>{text}")),
        );
    }
    project
}

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries =
        fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|it| it.path().is_file());
    entries
        .map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap()))
        .collect()
}

fn inflate(bytes: &[u8]) -> Vec<u8> {
    let mut inflated = Vec::new();
    flate2::read::ZlibDecoder::new(bytes).read_to_end(&mut inflated).unwrap();
    inflated
}

/// Searches a bundle with nothing loaded, as `search.js` does.
fn search(folder: &Path, request: &SearchRequest) -> Value {
    let files = files(folder);
    let script = String::from_utf8_lossy(&files["search.js"]);
    let manifest = script.split("\"manifest\":\"").nth(1).unwrap().split('"').next().unwrap();
    let bundle = Bundle::open(&inflate(&files[manifest])).unwrap();
    loop {
        match bundle.search(request).unwrap() {
            Outcome::Results(results) => return serde_json::to_value(results).unwrap(),
            Outcome::Needs(blocks) => {
                for it in blocks {
                    assert!(bundle.load(it.block, &inflate(&files[&it.file][it.start..it.end])));
                }
            }
        }
    }
}

fn total(folder: &Path, query: &str) -> Value {
    search(folder, &SearchRequest { correct: false, ..SearchRequest::new(query) })["total"].clone()
}

/// Lengths are rounded in a bundle, so scores differ a little, and pages that nearly tie may swap.
fn comparable(results: &Value) -> Value {
    let hits = results["hits"].as_array().unwrap().iter();
    let hits = hits.take_while(|hit| !hit["id"].as_str().unwrap().starts_with("more/"));
    let hits: Vec<_> = hits
        .map(|hit| {
            ["url", "title", "heading", "snippet", "highlights", "partial"].map(|it| &hit[it])
        })
        .collect();
    json!([results["corrected"], results["total"], results["facets"], hits])
}

#[test]
fn a_bundle_finds_what_the_index_finds() {
    let project = site();
    project.write("synonyms.txt", "log in, sign in");
    let steering = ["--boost", "guide/logs*=0.5", "--pin", "diary=guide/logs.html"];
    project.ok(&[["crawl", "public"].as_slice(), &steering].concat());
    project.ok(&[BUNDLE.as_slice(), &steering, &["--synonyms", "synonyms.txt"]].concat());
    let folder = project.path("public/trawline");
    let queries = [
        "rotate keys",
        "rotated",
        "rot",
        "co",
        "conab",
        "\"signing keys\"",
        "\"keys signing\"",
        "keys -logs",
        "rotaet keys",
        "ortate",
        "mothly",
        "signingkeys",
        "email",
        "max key age",
        "os.path.join",
        "cafe",
        "log in",
        "diary",
        "haus",
        "replikation",
        "zeit",
        "How do I revoke a lost key?",
        "the",
        "\"common gadget\"",
        "gadget conabce",
        "zeppelin",
        "",
    ];
    for query in queries {
        let expected = project.json(&["search", query, "--synonyms", "synonyms.txt"]);
        assert_eq!(
            comparable(&search(&folder, &SearchRequest::new(query))),
            comparable(&expected),
            "{query}"
        );
    }

    let mut request = SearchRequest::new("key");
    request.filter.paths = vec!["/guide/l".into()];
    let expected = project.json(&["search", "key", "--path", "/guide/l"]);
    assert_eq!(comparable(&search(&folder, &request)), comparable(&expected));
    let request = SearchRequest { order: Order::Rank, ..SearchRequest::new("key") };
    let expected = project.json(&["search", "key", "--order", "rank"]);
    assert_eq!(comparable(&search(&folder, &request)), comparable(&expected));
}

#[test]
fn a_second_run_changes_nothing_and_an_edit_changes_few_files() {
    let project = site();
    let (inject, before) =
        ([BUNDLE.as_slice(), &["--inject"]].concat(), project.read("public/guide/keys.html"));
    assert_eq!(project.json(&inject)["injected"], 64);
    let tagged = project.read("public/guide/keys.html");
    let tag = "<script data-trawline defer src=\"../trawline/widget.js\"></script>";
    assert_eq!(tagged, before.replace("</head>", &format!("{tag}</head>")));
    assert!(!project.path(".trawline").exists());

    assert_eq!(project.json(&inject)["changed_files"], 0);
    assert_eq!(project.read("public/guide/keys.html"), tagged);

    project.write("public/guide/keys.html", tagged.replace("monthly", "weekly"));
    let summary = project.json(&inject);
    let (changed, all) =
        (summary["changed_files"].as_u64().unwrap(), summary["files"].as_u64().unwrap());
    assert!(changed < all / 2, "{changed} of {all}");
    assert_eq!(files(&project.path("public/trawline")).len() as u64, all);
    assert_eq!(total(&project.path("public/trawline"), "monthly"), 0);
}

#[test]
fn other_files_of_the_folder_stay_and_a_failure_leaves_the_old_bundle() {
    let project = site();
    project.write("out/notes.bin", "mine");
    let bundle = |source| ["bundle", source, "-o", "out"];
    project.ok(&bundle("public"));
    let before = files(&project.path("out"));
    assert_eq!(before["notes.bin"], b"mine");

    project.write("empty/picture.png", "");
    project.fails(1, &bundle("empty"));
    assert!(
        project
            .fails(1, &[bundle("public").as_slice(), &["--max-files", "2"]].concat())
            .contains("raise --max-files")
    );
    assert!(
        project
            .fails(1, &[bundle("public").as_slice(), &["--inject"]].concat())
            .contains("inside a source folder")
    );
    // The last file but one can't be written.
    fs::create_dir(project.path("out/search.js.trawline-new")).unwrap();
    assert!(project.fails(1, &bundle("public/guide")).contains("can't write"));
    assert_eq!(files(&project.path("out")), before);

    project.write("theirs/search.js", "// The site's own");
    assert!(
        project.fails(1, &["bundle", "public", "-o", "theirs"]).contains("not part of a bundle")
    );
    assert_eq!(files(&project.path("theirs")).len(), 1);
}

#[test]
fn a_bundle_keeps_to_a_number_of_files() {
    let project = site();
    project.ok(&[BUNDLE.as_slice(), &["--max-files", "8"]].concat());
    assert!(files(&project.path("public/trawline")).len() <= 8);
    assert_eq!(total(&project.path("public/trawline"), "monthly"), 1);
}

#[test]
fn only_what_is_public_and_searchable_goes_in() {
    let project = site();
    project.write(
        "public/hidden.html",
        page("en", "Hidden", "<p>walrus")
            .replace("<head>", "<head><meta name=robots content=noindex>"),
    );
    project.write("public/drafts/next.html", page("en", "Draft", "<p>walrus tusks"));
    project.ok(&["crawl", "public", "--site", "public", "--exclude", "drafts/**"]);
    let server =
        Mock::new(|hit| (hit.path == "/").then(|| html(page("en", "Salaries", "<p>walrus pay"))));
    let url = server.url("/");
    project.ok(&["crawl", &url, "--site", "staff", "--header", "X-Key: secret"]);

    let summary = project.json(&["bundle", "-o", "out"]);
    assert_eq!(
        [&summary["sites"], &summary["private_sites"]],
        [&json!(["public"]), &json!(["staff"])]
    );
    assert_eq!(total(&project.path("out"), "walrus"), 0);
    for private in [["--site", "staff"].as_slice(), &[&url, "--header", "X-Key: secret"]] {
        let refusal = project.fails(1, &[["bundle", "-o", "out"].as_slice(), private].concat());
        assert!(refusal.contains("--public-with-credentials"), "{refusal}");
    }
    assert!(
        project
            .fails(1, &["bundle", "-o", "out", "--exclude", "guide/**"])
            .contains("other options")
    );

    project.ok(&["bundle", "-o", "out", "--public-with-credentials"]);
    assert_eq!(total(&project.path("out"), "walrus"), 1);
}
