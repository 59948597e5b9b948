//! `trawline phrases` and its twin.

use serde_json::{Value, json};
use trawline_mock::{Mock, page};

use crate::harness::{Project, Ran, sorted, strings};

fn texts(list: &Value) -> Vec<String> {
    strings(list["phrases"].as_array().unwrap(), "text")
}

fn heating() -> Project {
    Project::with_site([
        ("pump.txt", "The heat pump is quiet. Heat pumps need a compressor."),
        ("stove.txt", "The wood stove is warm, and so is a heat pump."),
    ])
}

#[test]
fn standard_input_is_counted_exactly_with_no_set_up() {
    let project = Project::new();
    project.write("in", "a word a word a word density word density");
    let mut command = project.command(&["phrases", "-", "--by", "count", "--top", "3", "--json"]);
    let ran = Ran::of(command.stdin(std::fs::File::open(project.path("in")).unwrap()));
    let list: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(sorted(texts(&list)), ["density", "word", "word density"]);
    assert_eq!(
        (&list["phrases"][0]["count"], &list["phrases"][0]["density"]),
        (&json!(4), &json!(4.0 / 9.0))
    );
    assert!(!project.path(".trawline").exists());
}

#[test]
fn a_url_means_that_one_page() {
    let site = Mock::new(|_| Some(page("The tide table is here.", ["/other"])));
    let list = Project::new().json(&["phrases", &site.url("/")]);
    assert_eq!((texts(&list)[0].as_str(), &list["source"]), ("tide table", &json!(site.url("/"))));
    assert!(!site.paths().contains(&"/other".to_owned()));
}

#[test]
fn stored_pages_give_what_their_files_give() {
    let project = heating();
    let stored = project.json(&["phrases"]);
    assert_eq!(texts(&stored)[0], "heat pump");
    assert_eq!(
        (&stored["phrases"][0]["count"], &stored["phrases"][0]["pages"]),
        (&json!(3), &json!(2))
    );
    assert_eq!(stored["words"], project.json(&["phrases", "site"])["words"]);
    let stove = project.json(&["phrases", "site/stove.txt"]);
    assert_eq!(project.json(&["phrases", "--page", "stove.txt"]), stove);
    assert_eq!(project.json(&["phrases", "--query", "wood"]), stove);
    assert_eq!(
        sorted(strings(&project.lines(&["phrases", "--each"]), "source")),
        ["pump.txt", "stove.txt"]
    );
}

#[test]
fn a_label_that_the_site_repeats_is_no_phrase() {
    let page =
        |n| format!("<div><a href=/db>Schema Guide</a></div><p>The valve{n} of pump{n} leaks.");
    let project = Project::with_site((0..10).map(|n| (format!("{n}.html"), page(n))));
    let list = project.json(&["phrases", "--by", "count", "--top", "100"]);
    assert!(!texts(&list).iter().any(|text| text.contains("schema")), "{list}");
}

#[test]
fn phrases_can_be_compared_and_ignored() {
    let project = heating();
    for other in ["pump.txt", "site/pump.txt"] {
        assert_eq!(
            texts(&project.json(&["phrases", "site/stove.txt", "--compare", other])),
            ["wood stove"]
        );
    }
    project.write("ignore.txt", "\u{feff}# not wood\r\nHeat, pumps\r\n");
    assert_eq!(
        texts(&project.json(&["phrases", "--ignore", "ignore.txt"])),
        ["wood stove", "compressor"]
    );
}

#[test]
fn text_without_words_is_refused_and_the_output_kept() {
    let project = Project::new();
    project.write("stop.txt", "the of and");
    project.write("empty.txt", "");
    project.write("out.csv", "old");
    assert!(
        project.fails(1, &["phrases", "stop.txt", "-o", "out.csv"]).contains("only stop words")
    );
    assert!(project.fails(1, &["phrases", "empty.txt", "-o", "out.csv"]).contains("no text"));
    assert_eq!(project.read("out.csv"), "old");
    project.fails(2, &["phrases", "stop.txt", "--max-words", "0"]);
}

#[test]
fn the_api_answers_as_the_command_does() {
    let project = heating();
    let server = project.serve(&[]);
    assert_eq!(
        server.get("/api/phrases?by=count&top=4").json(),
        project.json(&["phrases", "--by", "count", "--top", "4"])
    );
    assert_eq!(
        texts(&server.get("/api/phrases?url=stove.txt&compare_url=pump.txt").json()),
        ["wood stove"]
    );
    assert_eq!(texts(&server.post("/api/phrases", "The tide table.").json()), ["tide table"]);
    project.write("private.txt", "The safe code.");
    for (query, status) in [("url=private.txt", 404), ("top=0", 400), ("q=zzzzzz", 422)] {
        assert_eq!(server.get(&format!("/api/phrases?{query}")).status, status, "{query}");
    }
}

#[test]
fn a_list_never_replaces_a_file_that_is_read() {
    let project = Project::new();
    project.write("a.md", "oak");
    project.write("b.md", "elm");
    for args in [&["a.md"][..], &["b.md", "--compare", "a.md"], &["b.md", "--ignore", "a.md"]] {
        project.fails(2, &[&["phrases", "-o", "a.md"], args].concat());
    }
    assert_eq!(project.read("a.md"), "oak");
}
