//! PDF and office files, from a folder or a site to a hit, and what becomes of bad ones.

use std::fmt::Write;

use trawline_mock::documents::{Pdf, archive, file, line, lines};
use trawline_mock::{Mock, gzip, page, typed};

use crate::harness::{Project, sorted, strings};

fn one_page(text: &str) -> Vec<u8> {
    Pdf::default().page(line(72, 500, 10, text)).bytes()
}

/// Two sections on the first page, of which the second runs on to a third on the last.
fn manual() -> Vec<u8> {
    let filler = |word| {
        lines(72, 500, &["The crew sorts the catch on the deck before noon."; 8])
            + &line(72, 380, 10, word)
    };
    let pdf = Pdf::default()
        .title("Harbour manual")
        .page(line(72, 690, 10, "Twine.") + &filler("Herring."));
    let pdf = pdf.bookmark("Nets", 710).bookmark("Sorting", 520).page(filler("Mackerel."));
    pdf.page(filler("Sprat.") + &line(72, 290, 10, "Oak.")).bookmark("Boats", 310).bytes()
}

#[test]
fn a_hit_leads_to_the_page_of_its_match_and_show_to_its_section() {
    let project = Project::with_site([("manual.pdf.gz", gzip(manual()))]);
    for (word, anchor, heading) in [
        ("twine", "page=1", "Nets"),
        ("herring", "page=1&section=2", "Sorting"),
        ("mackerel", "page=2", "Sorting"),
        ("sprat", "page=3&continued", "Sorting"),
        ("oak", "page=3", "Boats"),
    ] {
        let (found, url) = (project.json(&["search", word]), format!("manual.pdf.gz#{anchor}"));
        assert_eq!([&found["hits"][0]["url"], &found["hits"][0]["heading"]], [&url, heading]);
        let shown = project.ok(&["show", &url]);
        assert!(
            shown.contains(&format!("# {heading}")) && shown.to_lowercase().contains(word),
            "{shown}"
        );
    }
    let related = project.json(&["related", "manual.pdf.gz#page=2"]);
    assert!(!strings(related["hits"].as_array().unwrap(), "heading").contains(&"Sorting".into()));
}

#[test]
fn documents_are_crawled_whatever_the_server_calls_them() {
    let word =
        archive(&[("word/document.xml", "<d><body><p><r><t>Fish in Word</t></r></p></body></d>")]);
    let mock = Mock::new(move |hit| {
        Some(match hit.path.as_str() {
            "/" => page("Start", ["a.pdf", "b.pdf", "c.pdf.gz", "get", "d.docx"]),
            "/a.pdf" => typed("application/pdf", one_page("Fish one")),
            "/b.pdf" => typed("text/html", one_page("Fish two")),
            "/c.pdf.gz" => typed("application/gzip", gzip(one_page("Fish three"))),
            "/get" => typed("application/octet-stream", one_page("Fish four")),
            "/d.docx" => typed("application/zip", word.clone()),
            _ => return None,
        })
    });
    let project = Project::new();
    project.ok(&["crawl", &mock.url("/")]);
    assert_eq!(sorted(project.find(&["fish"])), ["a.pdf", "b.pdf", "c.pdf.gz", "d.docx", "get"]);
    let hit = project.json(&["search", "two"])["hits"][0].take();
    assert_eq!([&hit["url"], &hit["title"]], [&mock.url("/b.pdf#page=1"), "b.pdf"]);
}

#[test]
fn commands_that_store_nothing_read_a_pdf_under_any_name() {
    let project = Project::new();
    project.write("download", manual());
    assert_eq!(project.json(&["extract", "download"])["title"], "Harbour manual");
    assert!(project.ok(&["phrases", "download"]).contains("crew"));
}

/// A PDF whose one stream has four layers of runs, and unpacks to gigabytes.
fn stream_bomb() -> Vec<u8> {
    // In run-length coding, 0x81 repeats the next byte 128 times, and so multiplies itself by 64.
    // The rest is the code that ends each layer, 0x80, quoted in the layers above it.
    let data = "81".repeat(512) + "04 02 00 80 80 80 80>";
    let filters = "/RunLengthDecode".repeat(4);
    let objects = [
        "<</Type/Catalog/Pages 3 0 R>>".to_owned(),
        format!(
            "<</Filter[/ASCIIHexDecode{filters}]/Length {}>>stream\n{data}\nendstream",
            data.len()
        ),
        "<</Type/Pages/Kids[<</Type/Page/Contents 2 0 R>>]>>".to_owned(),
    ];
    file(&objects, "")
}

fn encrypted() -> Vec<u8> {
    let key = (0..32)
        .fold(String::new(), |mut key, byte| write!(key, "{byte:02x}").map(|()| key).unwrap());
    let objects = [
        "<</Type/Catalog/Pages<</Kids[]>>>>".to_owned(),
        format!("<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>"),
    ];
    file(&objects, "/Encrypt 2 0 R/ID[(a)(a)]")
}

#[test]
fn a_bad_document_is_named_with_its_cause_and_its_last_good_copy_stays() {
    let deep = "<a>".repeat(200_000) + &"</a>".repeat(200_000);
    let mut bad = vec![
        ("cut.pdf", manual()[..1500].to_vec(), "truncated"),
        ("cut.docx", archive(&[("word/document.xml", "<a/>")])[..60].to_vec(), "truncated"),
        ("scan.pdf", Pdf::default().page("0 0 9 9 re f").bytes(), "scan"),
        ("locked.pdf", encrypted(), "encrypted"),
        ("locked.docx", b"\xd0\xcf\x11\xe0".to_vec(), "encrypted"),
        ("other.pdf", b"Not found".to_vec(), "not a PDF"),
        ("deep.docx", archive(&[("word/document.xml", &deep)]), "nested too deep"),
    ];
    if cfg!(target_os = "linux") {
        bad.push(("bomb.pdf", stream_bomb(), "limit of"));
    }
    let project = Project::with_site(
        bad.iter().map(|(name, ..)| (name, one_page(&format!("Fish in {name}")))),
    );
    for (name, bytes, _) in &bad {
        project.write(&format!("site/{name}"), bytes);
    }
    for n in 0..30 {
        project.write(&format!("site/new{n}.md"), format!("Boat {n}"));
    }
    let ran = project.run(&["crawl", "site"]);
    assert!(ran.code == Some(0) && !ran.err.contains("panicked"), "{}", ran.err);
    assert_eq!(project.json(&["search", "boat"])["total"], 30);
    assert_eq!(project.find(&["fish"]).len(), bad.len());
    for (name, _, cause) in &bad {
        let explained = project.ok(&["explain", name]);
        assert!(explained.contains(cause), "{explained}");
    }
}

#[test]
fn a_worker_ends_when_its_parent_is_gone() {
    use std::io::Write;
    use std::process::Stdio;

    // Each form draws the next one twice, which takes a good while to reach the limit.
    let forms = (1..24)
        .fold(Pdf::default().page("/X0 Do"), |pdf, n| pdf.form(format!("/X{n} Do /X{n} Do")));
    let (project, bytes) = (Project::new(), forms.bytes());
    let mut command = project.command(&["__convert-document"]);
    command.env("MIMALLOC_ARENA_RESERVE", "32MiB").stderr(Stdio::piped());
    let mut worker = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let request = [&(bytes.len() as u64).to_le_bytes()[..], &bytes].concat();
    worker.stdin.take().unwrap().write_all(&request).unwrap();
    let ending = worker.wait_with_output().unwrap();
    assert_eq!((ending.status.code(), ending.stdout, ending.stderr), (Some(1), vec![], vec![]));
}

#[test]
fn links_between_markdown_files_count_however_they_are_spelled() {
    let project = Project::new();
    let links = ["a.md", "b", "c/", "../d.html", "/e.md#x", "/docs/guide/f.md", "../api"];
    project.write("docs/guide/start.md", links.map(|link| format!("[x]({link}) ")).concat());
    let targets =
        ["api/README.md", "d.md", "e.md", "guide/a.md", "guide/b.mdx", "guide/c.md", "guide/f.md"];
    for name in targets {
        project.write(&format!("docs/{name}"), format!("About {name}"));
    }
    project.write("docs/next.md", "---\ndraft: true\n---\nAbout to come");
    for base in [&[][..], &["--base-url", "https://example.com/v1/"]] {
        project.ok(&[&["crawl", "docs"], base].concat());
        let linked = project.ok(&["links"]);
        let missing: Vec<_> = targets.into_iter().filter(|name| !linked.contains(name)).collect();
        assert!(missing.is_empty(), "{missing:?} {linked}");
    }
    assert!(project.ok(&["show", "guide/b"]).contains("About guide/b.mdx"));
    assert!(project.ok(&["explain", "next.md"]).contains("draft"));
}
