//! A publish does the work of what changed, and gives what a fresh build gives.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use fastrand::Rng;
use serde_json::Value;

use crate::harness::{Project, eventually};

const WORDS: [&str; 12] = [
    "kettle", "kettles", "lid", "whistle", "boil", "boiling", "café", "cafe", "spout", "steam",
    "scale", "tea",
];
const PAGES: usize = 12;

#[derive(Clone, Default)]
struct Page {
    title: String,
    paragraphs: Vec<String>,
    links: Vec<(usize, String)>,
}

fn words(rng: &mut Rng, count: usize) -> String {
    let word = |_| match rng.usize(..WORDS.len() + 3) {
        at if at < WORDS.len() => WORDS[at].to_owned(),
        _ => format!("kettle{}", rng.lowercase()),
    };
    (0..count).map(word).collect::<Vec<_>>().join(" ")
}

fn page(rng: &mut Rng) -> Page {
    let links = (0..2).map(|_| (rng.usize(..PAGES), words(rng, 2))).collect();
    Page { title: words(rng, 2), paragraphs: vec![words(rng, 9), words(rng, 9)], links }
}

fn write(project: &Project, pages: &[Option<Page>]) {
    for (at, page) in pages.iter().enumerate() {
        let name = format!("kettles/{at}.html");
        let Some(Page { title, paragraphs, links }) = page else {
            let _ = fs::remove_file(project.path(&name));
            continue;
        };
        let links =
            links.iter().map(|(to, text)| format!("<p>See <a href={to}.html>{text}</a> too."));
        let paragraphs = paragraphs.iter().map(|text| format!("<p>{text}."));
        let body: String = links.chain(paragraphs).collect();
        project.write(&name, format!("<html lang=en><title>{title}</title><h1>{title}</h1>{body}"));
    }
    project.write("other/a.md", "# Tea\n\nSteam, and [a kettle](b.md).");
    project.write("other/b.md", "# Kettles\n\nThey boil.");
}

fn change(rng: &mut Rng, pages: &mut [Option<Page>]) {
    let (at, other) = (rng.usize(..PAGES), pages[rng.usize(..PAGES)].clone());
    let Some(own) = &mut pages[at] else { return pages[at] = Some(page(rng)) };
    match rng.u8(..12) {
        0 => own.title = words(rng, 2),
        1 => own.links[0] = (rng.usize(..PAGES), words(rng, 2)),
        2 => pages[at] = other,
        3 => pages[at] = None,
        // This becomes boilerplate once half of the pages end in it.
        4..8 => own.paragraphs.push("Was this page helpful to you".to_owned()),
        _ => own.paragraphs[0] = words(rng, 9),
    }
}

/// All that readers can tell the state of the sites by.
fn view(project: &Project) -> Vec<Value> {
    let mut view = project.lines(&["pages"]);
    for query in ["kettle boiling cafe", "kettl", "helpful", "kettlez whistel "] {
        view.push(project.json(&["search", query, "-n", "20"]));
    }
    view
}

fn fresh_view(pages: &[Option<Page>]) -> Vec<Value> {
    let fresh = Project::new();
    write(&fresh, pages);
    fresh.ok(&["crawl", "kettles", "other"]);
    view(&fresh)
}

/// The numbers of the sites that a recrawl analysed and of the pages that it indexed by themselves.
fn recrawl(project: &Project) -> String {
    let mut command = project.command(&["crawl", "kettles", "--accept-loss"]);
    let output = command.env("RUST_LOG", "trawline_ingest=debug").output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{log}");
    log.split_once("analysed=").map_or("", |(_, rest)| rest.lines().next().unwrap()).to_owned()
}

fn crawled(rng: &mut Rng) -> (Project, Vec<Option<Page>>) {
    let (project, pages): (_, Vec<_>) =
        (Project::new(), (0..PAGES).map(|_| Some(page(rng))).collect());
    write(&project, &pages);
    project.ok(&["crawl", "kettles", "other"]);
    (project, pages)
}

#[test]
fn any_changes_give_the_pages_and_hits_of_a_fresh_build() {
    let rng = &mut Rng::with_seed(1);
    let (project, mut pages) = crawled(rng);
    for round in 0..16 {
        (0..=round % 2).for_each(|_| change(rng, &mut pages));
        write(&project, &pages);
        let work = recrawl(&project);
        assert_eq!(view(&project), fresh_view(&pages), "round {round}, analysed={work}");
    }
}

#[test]
fn an_edit_is_indexed_alone_until_it_touches_a_link_or_may_make_boilerplate() {
    let rng = &mut Rng::with_seed(2);
    let (project, mut pages) = crawled(rng);
    assert_eq!(recrawl(&project), "");
    let mut work = Vec::new();
    for at in 0..PAGES / 2 {
        pages[at].as_mut().unwrap().paragraphs.push("Was this page helpful to you".to_owned());
        write(&project, &pages);
        work.push(recrawl(&project));
    }
    assert_eq!((&*work[0], &*work[PAGES / 2 - 1]), ("0 edited=1", "1 edited=0"));
    assert_eq!(project.find(&["helpful"]), [""; 0]);
    pages[0].as_mut().unwrap().links[0].1 = "another text".to_owned();
    write(&project, &pages);
    assert_eq!(recrawl(&project), "1 edited=0");
    assert_eq!(view(&project), fresh_view(&pages));
}

#[test]
fn a_kill_during_the_publish_of_an_edit_leaves_the_old_generation_or_the_new() {
    let rng = &mut Rng::with_seed(3);
    let (project, mut pages) = crawled(rng);
    let mut longest = None;
    for round in 0..8 {
        let before = view(&project);
        pages[round].as_mut().unwrap().paragraphs[0] = words(rng, 9);
        write(&project, &pages);
        if let Some(longest) = longest {
            let mut crawl = project.command(&["crawl", "kettles"]);
            let mut crawl = crawl.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(std::time::Duration::mul_f32(longest, rng.f32()));
            crawl.kill().and_then(|()| crawl.wait()).unwrap();
        }
        let (between, began) = (view(&project), Instant::now());
        recrawl(&project);
        longest.get_or_insert(began.elapsed());
        let after = view(&project);
        assert!(between == before || between == after, "round {round}");
    }
    assert_eq!(view(&project), fresh_view(&pages));
}

#[test]
fn a_watch_reads_only_the_files_that_it_saw_change_unless_pages_take_in_others() {
    let project = Project::new();
    for name in ["a", "b", "c"] {
        project.write(&format!("docs/{name}.md"), format!("# {name}\n\nSome words on {name}."));
    }
    // A write through a link from outside the folder raises no event in it.
    fs::hard_link(project.path("docs/b.md"), project.path("unseen.md")).unwrap();
    let server = project.serve(&["docs", "--watch"]);
    let total = |word: &str| server.get(&format!("/api/search?q={word}")).json()["total"].clone();
    project.write("unseen.md", "# b\n\nSome words on herrings.");
    project.write("docs/a.md", "# a\n\nSome words on sprats.");
    eventually(|| total("sprats") == 1);
    assert_eq!(total("herrings"), 0);

    project.write("docs/c.md", "# c\n\nSome more words.\n\n{{#include a.md}}");
    eventually(|| total("sprats") == 2);
    project.write("docs/a.md", "# a\n\nSome words on pilchards.");
    eventually(|| total("pilchards") == 2);
}

#[test]
fn a_watch_follows_a_document_that_leaves_its_file_and_a_generators_configuration() {
    let (project, kept) =
        (Project::new(), r#"{"id": "a", "text": "Herrings swim in large schools"}"#);
    project.write("docs/all.jsonl", format!("{kept}\n{}", r#"{"id": "b", "text": "Sprats"}"#));
    project.write("docs/keys.md", "# Keys\n\nRotate them.");
    project.write("mkdocs.yml", "site_name: Keys\n");
    let server = project.serve(&["docs", "--watch", "--base-url", "https://example.com/"]);
    let url =
        |word: &str| server.get(&format!("/api/search?q={word}")).json()["hits"][0]["url"].clone();
    project.write("docs/all.jsonl", kept);
    eventually(|| url("sprats").is_null());
    project.write("mkdocs.yml", "site_name: Keys\nuse_directory_urls: false\n");
    eventually(|| url("rotate") == "https://example.com/keys.html#keys");
}

fn lexicon_file(project: &Project) -> PathBuf {
    let mut generations = fs::read_dir(project.path(".trawline/store.index")).unwrap().flatten();
    generations.find(|it| it.path().is_dir()).unwrap().path().join("lexicon")
}

#[test]
fn removing_a_page_or_a_small_site_recounts_only_its_words() {
    let (project, mut pages) = crawled(&mut Rng::with_seed(4));
    let first = fs::read(lexicon_file(&project)).unwrap();
    pages[3] = None;
    write(&project, &pages);
    recrawl(&project);
    assert_eq!(view(&project), fresh_view(&pages));

    project.ok(&["remove", "other"]);
    let fresh = Project::new();
    write(&fresh, &pages);
    fresh.ok(&["crawl", "kettles"]);
    assert_eq!(view(&project), view(&fresh));
    assert!(fs::read(lexicon_file(&project)).unwrap() == first);
}

#[test]
fn the_lexicon_of_another_build_is_damage() {
    let (project, pages) = crawled(&mut Rng::with_seed(5));
    let (other, _) = crawled(&mut Rng::with_seed(6));
    fs::copy(lexicon_file(&other), lexicon_file(&project)).unwrap();
    assert_eq!(view(&project), fresh_view(&pages));
}
