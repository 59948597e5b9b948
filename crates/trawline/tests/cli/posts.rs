//! The Posts screens, as a client without scripts gets them.

use std::fmt::Write;

use trawline_sheets::{Cell, Format, Writer};

use crate::harness::{Project, Reply, Server};
use crate::insights::following;

fn manual() -> Project {
    Project::with_site([
        ("jams.md", "# Paper jams\n\nWhen the printer jams, open the tray and pull the paper out."),
        ("toner.md", "# Toner\n\nReplace the toner cartridge when pages look faint."),
    ])
}

fn upload(server: &Server, name: &str, text: &str) -> Reply {
    let body = format!(
        "--B\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n{text}\r\n--B--\r\n"
    );
    upload_of_length(server, body.len(), &body)
}

fn upload_of_length(server: &Server, length: usize, body: &str) -> Reply {
    server.send(&format!(
        "POST /posts HTTP/1.0\r\nHost: {}\r\nContent-Type: multipart/form-data; boundary=B\r\n\
         Content-Length: {length}\r\n\r\n{body}",
        server.host
    ))
}

fn location(reply: &Reply) -> String {
    assert_eq!(reply.status, 303, "{}", reply.body);
    following(&reply.head, "location: ", '\r')[0].to_owned()
}

/// The ids of the posts at an address, and the addresses of the pages before and after.
fn page(server: &Server, address: &str) -> (Vec<String>, [Option<String>; 2]) {
    let body = server.get(address).body.replace("&#38;", "&").replace("&amp;", "&");
    let link =
        |rel| following(&body, &format!("rel=\"{rel}\" href=\""), '"').pop().map(str::to_owned);
    let ids = following(&body, "\">Post ", '<').into_iter().map(str::to_owned).collect();
    (ids, ["prev", "next"].map(link))
}

#[test]
fn paging_through_a_filter_meets_each_of_its_posts_once_in_both_directions() {
    let project = manual();
    let server = project.serve(&[]);
    let mut table = String::from("id,type,text\n");
    for id in 0..200 {
        let text = if id % 3 == 0 { "Bake sourdough bread" } else { "The printer jams paper" };
        writeln!(table, "{id:03},{},{text}", if id % 2 == 0 { "Bug" } else { "idea" }).unwrap();
    }
    let sheet = location(&upload(&server, "may.csv", &table));
    let wanted: Vec<_> = (0..200).step_by(6).map(|id| format!("{id:03}")).collect();

    let (first, [none, next]) = page(&server, &format!("{sheet}?type=bug&answered=false"));
    let (second, [previous, end]) = page(&server, &next.unwrap());
    assert_eq!((none, end), (None, None));
    assert_eq!([first.clone(), second].concat(), wanted);
    assert_eq!(page(&server, &previous.unwrap()).0, first);

    let gaps = server.get(&format!("{sheet}/gaps?wait")).body;
    let link = gaps.split_once("\">67 posts").unwrap().0.rsplit('"').next().unwrap();
    assert!(link.contains("sourdough") || link.contains("bread"), "{link}");
    assert_eq!(page(&server, link).0[..2], ["000", "003"]);
}

#[test]
fn what_is_refused_says_why_and_leaves_nothing() {
    let project = manual();
    let server = project.serve(&[]);
    for (reply, status, message) in [
        (upload(&server, "a.pdf", "%PDF-1.7"), 400, "this is no table"),
        (upload(&server, "a.csv", "id,text\n"), 400, "no post in it"),
        (upload(&server, "a.csv", "id,text\n1,\"open\n"), 400, "never closed"),
        (upload(&server, "", ""), 400, "no file came"),
        (upload_of_length(&server, 200 << 20, ""), 413, "up to 100 MB"),
        (server.post("/posts/one", "text=+"), 400, "the post is empty"),
        (server.get("/posts/%00"), 404, "no such sheet"),
    ] {
        assert!(
            reply.status == status && reply.body.contains(message),
            "{message}: {}",
            reply.body
        );
    }
    assert!(!server.get("/posts").body.contains("Remove"));
}

#[test]
fn a_file_named_at_the_start_replaces_what_it_held_before() {
    let project = Project::new();
    for text in ["first", "first", "second"] {
        project.write("posts.csv", format!("text\nThe {text} post"));
        let server = project.serve(&["--posts", "posts.csv"]);
        let list = server.get("/posts").body;
        let [id, _removal] = following(&list, "href=\"/posts/", '"')[..] else { panic!("{list}") };
        let sheet = server.get(&format!("/posts/{id}")).body;
        assert!(sheet.contains(&format!("The {text} post")) && sheet.contains("No site is stored"));
    }
    let message = project.fails(1, &["serve", "--listen", "127.0.0.1:0", "--posts", "none.csv"]);
    assert!(message.contains("none.csv"), "{message}");
}

#[test]
fn recommendations_as_html_link_to_their_sections() {
    let project = manual();
    project.ok(&["crawl", "site", "--site", "site", "--base-url", "https://example.com/a_b/"]);
    project.write("posts.csv", "text,[x](http://h)\nThe printer jams,<i>\n");
    project.ok(&["recommend", "posts.csv", "-n", "1", "-o", "out.html"]);
    let html = project.read("out.html");
    let [link] = following(&html, "<a href=\"", '"')[..] else { panic!("{html}") };
    assert!(link.starts_with("https://example.com/a_b/jams") && !html.contains("<i>"), "{link}");
}

#[test]
fn an_id_keeps_its_number_format_and_another_number_its_value() {
    let (project, mut bytes) = (manual(), Vec::new());
    let mut writer = Writer::new(&mut bytes, Format::Xlsx, &["id", "text", "cost"]).unwrap();
    let number = |value: &str, format: &str| Cell::Formatted(value.into(), format.into());
    writer.row(&[number("7", "\"T-\"0000"), "It jams".into(), number("1.25", "0.0")]).unwrap();
    writer.finish().unwrap();
    project.write("posts.xlsx", bytes);
    let answer = project.json(&["recommend", "posts.xlsx"]);
    assert_eq!([&answer["id"], &answer["columns"]["cost"]], ["T-0007", "1.25"]);
}

#[test]
fn a_languages_keywords_and_those_of_a_named_page_are_highlighted() {
    let project = Project::with_site([
        (
            "syntax.md",
            "# Syntax\n## The `global` statement\nA.\n## `finally` clause\nB.\n## `yield`\nC.",
        ),
        ("words.md", "# Words\n- Out of office: away\n"),
    ]);
    let server = project.serve(&["--keywords-from", "words.md"]);
    let keywords = |row: &str| {
        let sheet = location(&upload(&server, "may.csv", &format!("text,code\n{row}\n")));
        let body = server.get(&format!("{sheet}?wait=1")).body;
        body.matches("class=\"keyword\"").count()
    };
    assert_eq!(keywords("The yield keyword when out of office,\"global x\nfinally:\""), 4);
    assert_eq!(keywords("What does finally do with global?,"), 2);
    assert_eq!(keywords("I finally got a global yield,global = 1"), 0);
}
