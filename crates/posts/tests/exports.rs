//! The tables that trackers export, read with no flag.

use trawline_posts::{PostColumns, Posts};

/// Each post as `id|title|text`.
fn read(file: &str) -> Vec<String> {
    let posts = Posts::from_bytes(file.into(), "posts", &PostColumns::default());
    let posts = posts.unwrap_or_else(|error| panic!("{file}: {error}")).map(Result::unwrap);
    posts.map(|row| [row.id, row.post.title, row.post.text].join("|")).collect()
}

#[test]
fn the_usual_columns_of_each_tracker_are_found() {
    for file in [
        "Summary,Issue key,Issue id,Issue Type,Project description,Description,Comment,Comment\nJam,7,10012,Bug,Ours,It jams on every job,a,b",
        "number,title,state,body\n7,Jam,OPEN,It jams on every job",
        "number,short_description,description,comments,sys_id\n7,Jam,It jams on every job,a,9d38",
        "Ticket ID,Subject,Description,Status,Contact ID\n7,Jam,It jams on every job,Open,3",
        r#"{"id":7,"subject":"Jam","description_text":"It jams on every job"}"#,
        "topic_id,topic_title,post_raw,post_cooked\n7,Jam,It jams on every job,<p>It jams on every job</p>",
        "id,title,raw,cooked\n7,Jam,It jams on every job,<p>It jams on every job</p>",
        "Ticket-Nr.;Betreff;Beschreibung;Status\n7;Jam;It jams on every job;offen",
        "id,title,data,status\n7,Jam,It jams on every job,open",
    ] {
        assert_eq!(read(file), ["7|Jam|It jams on every job"], "{file}");
    }
    assert_eq!(
        read("Id,Requester,Subject,Created at\n7,Firstname Lastname,Jam,2025-03-03 09:12"),
        ["7|Jam|"]
    );
}

#[test]
fn every_line_of_a_bare_list_is_a_post() {
    let expected = ["1||Hi, how do I pay?", "2||Refunds; are there any?", "3||Export"];
    assert_eq!(read("Hi, how do I pay?\nRefunds; are there any?\n\nExport\n"), expected);
    assert_eq!(
        read("\"Hi, how do I pay?\"\r\n\"Refunds; are there any?\"\r\nExport\r\n"),
        expected
    );
    assert_eq!(read("how do I pay"), ["1||how do I pay"]);
    assert_eq!(read("Hi, can I pay?\nHi, can I go?").len(), 2);
    for header in ["data", "Questions", "text"] {
        assert_eq!(read(&format!("{header}\nHow do I pay?\n")), ["1||How do I pay?"]);
    }
}

#[test]
fn two_columns_of_prose_need_a_flag() {
    let file = "id,first,second\n7,It jams on every job,Open the tray and look inside";
    let error = Posts::from_bytes(file.into(), "posts", &PostColumns::default()).err().unwrap();
    assert!(error.to_string().contains("--text-column"), "{error}");
}
