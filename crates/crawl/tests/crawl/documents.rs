//! JSON Lines of documents.

use trawline_model::Status;

use crate::harness::{Bench, Found, crawl, folder, name};
use crate::mock::gzip;

fn crawl_lines(lines: &str) -> Found {
    crawl(&name(folder(&[("d.jsonl", lines)]).path().join("d.jsonl")))
}

#[test]
fn documents_are_read_as_people_save_them() {
    let found = crawl_lines(concat!(
        "\u{feff}{\"ID\": 12345678901234567890123, \"Title\": \"Big\", \"TEXT\": \"one\"}\r\n\r\n",
        "{\"_id\": \"a/../b #1\", \"text\": \"two\", \"url\": \"https://u:p@example.com/b#c\"}\n",
        "{\"id\": 1.50, \"title\": null, \"text\": \"three\", \"url\": \"javascript:x()\", \"more\": [1]}",
    ));
    assert_eq!(found.indexed(), ["1.50", "12345678901234567890123", "a/../b #1"]);
    assert_eq!(found.page("12345678901234567890123").metadata.title, "Big");
    let metadata = &found.page("a/../b #1").metadata;
    assert_eq!(metadata.own_id.as_deref(), Some("a/../b #1"));
    assert_eq!(metadata.own_url.as_deref(), Some("https://example.com/b#c"));
    assert_eq!(found.page("1.50").metadata.own_url, None);
}

#[test]
fn bad_lines_and_repeated_ids_are_reported_by_number() {
    let found = crawl_lines(concat!(
        "{\"id\": 1, \"text\": \"first\"}\n{\"id\": 2, \"text\": \n{\"id\": \"1\", \"text\": \"again\"}\n",
        "{\"text\": \"nameless\"}\n{\"id\": 5, \"tag\": \"x\"}\n[6]\n{\"id\": 7, \"text\": \"last\"}\n",
    ));
    assert_eq!(found.indexed(), ["1", "7"]);
    assert_eq!(found.page("1").body.text, "first\n");
    for (line, cause) in [
        (2, "not valid JSON"),
        (3, "the id \"1\" is taken"),
        (4, "it has no \"id\""),
        (5, "it has neither"),
        (6, "not a JSON object"),
    ] {
        found.expect(
            &format!("d.jsonl:{line}"),
            Status::Unreadable,
            &format!("line {line}: {cause}"),
        );
    }
    assert!(found.notes.incomplete.is_some(), "a broken line may hide a document that is stored");
}

#[test]
fn a_file_of_something_else_is_given_up_early() {
    assert_eq!(crawl_lines(&"a,b\n".repeat(10_000)).entries.len(), 101);
}

#[test]
fn unchanged_documents_in_a_gzipped_file_of_a_folder_keep_their_content() {
    let lines = |text| {
        gzip(format!("{{\"id\":\"a\",\"text\":\"same\"}}\n{{\"id\":\"b\",\"text\":\"{text}\"}}"))
    };
    let folder = folder(&[("sub/d.jsonl.gz", lines("old"))]);
    let bench = Bench::new(&name(&folder));
    let first = bench.crawl();
    std::fs::write(folder.path().join("sub/d.jsonl.gz"), lines("new")).unwrap();
    let second = bench.crawl();
    assert_eq!(first.capture("a"), second.capture("a"));
    assert_eq!(second.page("b").body.text, "new\n");
}

#[test]
fn other_ways_of_saving_json_get_a_message_that_names_the_cause() {
    let folder =
        folder(&[("array.jsonl", &b"[1, 2]"[..]), ("wide.jsonl", b"\xFF\xFE{\0}\0\n\0{\0")]);
    for (file, cause) in [("array.jsonl", "one document on each line"), ("wide.jsonl", "UTF-16")] {
        let found = crawl(&name(folder.path().join(file)));
        found.expect(&format!("{file}:1"), Status::Unreadable, cause);
        assert_eq!(found.entries.len(), 1);
    }
}

#[test]
fn exports_of_other_tools_keep_their_ids_and_texts() {
    let found = crawl_lines(
        r#"{"id": "ok", "_id": {"x": 1}, "url": {}, "text": "one", "content": []}
        {"_id": {"$oid": "5f"}, "title": "T", "content": "two"}
        {"id": "cut", "body": "thr\u00e9e\ud83d"}"#,
    );
    let texts = ["ok", "5f", "cut"].map(|id| found.page(id).body.text.lines().last().unwrap());
    assert_eq!(texts, ["one", "two", "thrée"]);
    assert!(found.notes.warnings.is_empty());
}

#[test]
fn a_text_under_an_unknown_name_is_pointed_out() {
    let line = format!(r#"{{"id": 1, "title": "T", "article": "{}"}}"#, "word ".repeat(30));
    assert!(crawl_lines(&line).notes.warnings[0].contains("\"article\""));
}
