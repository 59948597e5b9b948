//! `recommend`, `related` and their twins, on a small help centre.

use std::fs::File;

use serde_json::{Value, json};
use trawline_sheets::{Cell, Format, Layout, Table, Writer};

use crate::harness::{Project, Ran, strings};

const PAGES: [(&str, &str); 5] = [
    (
        "printing.md",
        "# Printing\n## Paper jams\nOpen the rear tray of the printer and pull out the paper.\n\
         ## Toner\nReplace the toner cartridge when pages are faint.",
    ),
    ("supplies.md", "# Supplies\n## Ordering\nOrder a toner cartridge from the office."),
    ("billing.md", "# Billing\n## Refunds\nAsk for a refund within 30 days of the invoice."),
    (
        "api.html",
        "<h1>API</h1><dl><dt id=rotate>keys.rotate_all(days)<dd>Raises QuotaError past the limit.\
         <dt id=open>open(path)<dd>Reads a stored file.<dt id=lease>lease token<dd>Proves a claim.</dl>",
    ),
    (
        "index.md",
        "# Contents\n- [Printer paper jams and toner](printing.md)\n- [Invoice refunds](billing.md)",
    ),
];

fn help_centre() -> Project {
    Project::with_site(PAGES)
}

fn answer(project: &Project, text: &str) -> Value {
    project.json(&["recommend", "--text", text])
}

fn urls(answer: &Value) -> Vec<String> {
    strings(answer["hits"].as_array().unwrap(), "url")
}

#[test]
fn a_post_gets_its_section_with_trail_excerpt_and_terms() {
    let answer = answer(&help_centre(), "Hello, the printer upstairs jams on every job. Thanks!");
    let hit = &answer["hits"][0];
    assert_eq!([&hit["url"], &hit["heading"]], ["printing.md#paper-jams", "Paper jams"]);
    assert_eq!([&hit["trail"], &hit["terms"]], [&json!(["Printing"]), &json!(["printer", "jams"])]);
    assert!(hit["snippet"].as_str().unwrap().starts_with("Open the rear tray"));
    assert_eq!(answer["confident"], true);
    assert!(!urls(&answer).iter().any(|url| url.starts_with("index.md")), "{answer}");
}

#[test]
fn code_and_error_messages_count() {
    let args = ["recommend", "--title", "It fails", "--code", "QuotaError: at rotate_all(3)"];
    assert_eq!(urls(&help_centre().json(&args))[0], "api.html#rotate");
}

#[test]
fn an_excerpt_has_at_most_sixty_words() {
    let project = Project::with_site([("a.md", format!("# A\ntoner {}", "x y ".repeat(200)))]);
    let excerpt = &answer(&project, "toner")["hits"][0]["snippet"];
    assert_eq!(excerpt.as_str().unwrap().split(' ').count(), 60);
}

#[test]
fn a_chance_match_is_not_confident() {
    let answer = answer(&help_centre(), "The senate read a paper on the election budget");
    assert!(urls(&answer).contains(&"printing.md#paper-jams".into()));
    assert_eq!(answer["confident"], false);
}

#[test]
fn one_everyday_word_is_enough_only_as_a_heading() {
    let project = help_centre();
    assert_eq!(answer(&project, "I lost my keys")["confident"], false);
    assert_eq!(answer(&project, "Can I have a refund today?")["confident"], true);
}

#[test]
fn a_post_is_answered_alike_whatever_came_before_it() {
    let project = help_centre();
    let post = "Toner is faint and the paper jams";
    project.write("posts.csv", format!("text\nOrder toner, toner and paper\n{post}\n"));
    let batch = project.lines(&["recommend", "posts.csv"]);
    assert_eq!(batch[1]["hits"], answer(&project, post)["hits"]);
}

#[test]
fn a_word_does_not_match_a_stop_word_of_its_stem() {
    let project = Project::with_site([("a.md", "# Plans\n\nThat is all, and that is the plan.")]);
    assert_eq!(answer(&project, "thats")["hits"], json!([]));
}

#[test]
fn synonyms_lead_to_the_sites_own_words() {
    let project = help_centre();
    project.write("same.txt", "money back, refund");
    let args = ["recommend", "--text", "I want my money back", "--synonyms", "same.txt"];
    assert_eq!(urls(&project.json(&args))[0], "billing.md#refunds");
}

#[test]
fn keywords_come_with_their_places_in_characters() {
    let answer = answer(&help_centre(), "Café 東京: we open it,\nLease Tokens fail in open()");
    let keyword = |text, start, end| json!({ "text": text, "positions": [{ "field": "text", "start": start, "end": end }] });
    assert_eq!(
        answer["keywords"],
        json!([keyword("lease token", 21, 33), keyword("open", 42, 46)])
    );
}

#[test]
fn the_glossary_follows_a_recrawl() {
    let project = help_centre();
    assert_eq!(answer(&project, "lease token")["keywords"][0]["text"], "lease token");
    project.write("site/api.html", "<h1>API</h1><dl><dt>grant ticket<dd>Proves a claim.</dl>");
    project.ok(&["crawl"]);
    let answer = answer(&project, "lease token or grant ticket");
    assert_eq!(strings(answer["keywords"].as_array().unwrap(), "text"), ["grant ticket"]);
}

#[test]
fn named_pages_give_keywords() {
    let project = help_centre();
    project.write("site/words.md", "# Words\n- Out of office: away\n");
    project.ok(&["crawl"]);
    let args = ["recommend", "--text", "I am out of office", "--keywords-from"];
    let answer = project.json(&[&args[..], &["word*"]].concat());
    assert_eq!(answer["keywords"][0]["text"], "Out of office");
    assert!(project.fails(2, &[&args[..], &["none*"]].concat()).contains("none*"));
}

#[test]
fn a_workbook_keeps_its_columns_and_rows_and_gains_links() {
    let project = help_centre();
    project.ok(&["crawl", "site", "--site", "site", "--base-url", "https://help.example/"]);
    let file = File::create(project.path("posts.xlsx")).unwrap();
    let mut posts = Writer::new(file, Format::Xlsx, &["Ticket ID", "Note", "BODY"]).unwrap();
    posts.row(&["007", "=1+1", "<p>A <b>refund</b>, please</p>"].map(Cell::from)).unwrap();
    posts.row(&["008", "打印机", ""].map(Cell::from)).unwrap();
    posts.finish().unwrap();
    project.ok(&["recommend", "posts.xlsx", "-n", "1", "-o", "answers.xlsx"]);

    let table = Table::open(&project.path("answers.xlsx"), &Layout::default()).unwrap();
    let columns = "Ticket ID|Note|BODY|confident|new note|keywords|section 1|link 1|excerpt 1|terms 1|confidence|covered";
    assert_eq!(table.columns().join("|"), columns);
    let [first, second] = table.sample() else { panic!("{:?}", table.sample()) };
    assert_eq!(
        [0, 1, 2].map(|at| first.text(at)),
        ["007", "=1+1", "<p>A <b>refund</b>, please</p>"]
    );
    assert_eq!(first.text(7), "https://help.example/billing.md#refunds");
    assert_eq!([1, 3, 4].map(|at| second.text(at)), ["打印机", "false", "empty post"]);
}

#[test]
fn answers_come_in_the_order_of_the_posts() {
    let project = help_centre();
    let ids: Vec<String> = (0..700).map(|id| format!("{id:04}")).collect();
    project.write("posts.csv", format!("May\n\nid;text\n{};toner\n", ids.join(";refund\n")));
    assert_eq!(strings(&project.lines(&["recommend", "posts.csv"]), "id"), ids);
}

#[test]
fn the_input_is_never_overwritten() {
    let project = help_centre();
    project.write("posts.csv", "text\nrefund\n");
    let message = project.fails(2, &["recommend", "posts.csv", "-o", "site/../posts.csv"]);
    assert!(message.contains("overwrite"), "{message}");
    let mut piped = project.command(&["recommend", "-", "-o", "posts.csv"]);
    assert_eq!(Ran::of(piped.stdin(File::open(project.path("posts.csv")).unwrap())).code, Some(2));
    assert_eq!(project.read("posts.csv"), "text\nrefund\n");
}

#[test]
fn text_in_a_column_of_another_name_is_read_or_if_two_could_be_it_asked_for() {
    let project = help_centre();
    project.write("posts.csv", "subject,Inhalt\nHelp,I would like a refund of this\n");
    assert_eq!(urls(&project.json(&["recommend", "posts.csv"])), ["billing.md#refunds"]);
    let two = "subject,Inhalt,Antwort\nHelp,I would like a refund of this,Open the tray and look\n";
    project.write("posts.csv", two);
    let message = project.fails(1, &["recommend", "posts.csv"]);
    assert!(message.contains("\"Inhalt\"") && message.contains("--text-column"), "{message}");
    let answer = project.json(&["recommend", "posts.csv", "--text-column", "inhalt"]);
    assert_eq!(urls(&answer), ["billing.md#refunds"]);
}

#[test]
fn a_mail_is_answered_by_its_question_and_keeps_its_text() {
    let project = help_centre();
    let mail = "Hi,\n\nMy lease token is gone.\n\nRegards,\nFirstname\nToner Cartridge Supplies";
    let answer = answer(&project, mail);
    assert_eq!(answer["hits"], self::answer(&project, "My lease token is gone.")["hits"]);
    assert_eq!(answer["text"], mail);
    assert_eq!(answer["keywords"][0]["positions"][0]["start"], 8);
    let greeting = json!({"field": "text", "start": 0, "end": 3, "kind": "greeting"});
    assert_eq!(answer["set_aside"][0], greeting);
}

#[test]
fn standard_input_is_a_table_or_one_post() {
    let project = help_centre();
    for (input, posts) in [
        ("Hi,\n\nDescription\n\"my toner, it is faint\n", 1),
        ("My toner list fails, why?\nid,description\n1,Widget\n2,Gadget\n", 1),
        ("Question, on toner\nid,description\n1,Widget\n2,Gadget\n", 1),
        ("{\"code\":\"toner cartridge faint\"}", 1),
        ("\nsep=;\r\nid;body\r\n1;toner\r\n2;refund\r\n", 2),
        ("id,body\n1,toner\n2,refund\n", 2),
        ("{\"body\":\"toner\"}\n{\"body\":\"\"}\n", 2),
    ] {
        project.write("input", input);
        let mut command = project.command(&["--json", "recommend"]);
        let ran = Ran::of(command.stdin(File::open(project.path("input")).unwrap()));
        assert!(
            ran.out.lines().count() == posts && ran.out.contains("#toner"),
            "{input}: {}",
            ran.err
        );
    }
}

#[test]
fn a_question_in_the_place_of_a_file_is_pointed_to_its_option() {
    let project = help_centre();
    assert!(project.fails(2, &["recommend", "My toner is faint."]).contains("--text"));
    assert!(project.fails(1, &["recommend", "old tickets.xlsx"]).contains("can't be read"));
}

#[test]
fn gaps_group_unanswered_posts_largest_first() {
    let project = help_centre();
    let posts = [
        "Is there a dark mode?",
        "How do I log in with Okta?",
        "My printer jams",
        "Okta groups do not sync",
        "Please add a dark mode for the evening",
        "We moved to Okta last week",
    ];
    project.write("posts.csv", format!("text\n{}", posts.join("\n")));
    let gaps = project.lines(&["recommend", "posts.csv", "--gaps"]);
    assert_eq!(strings(&gaps, "phrase"), ["Okta", "dark mode"]);
    assert_eq!((&gaps[0]["count"], &gaps[0]["ids"]), (&json!(3), &json!(["2", "4", "6"])));
    assert_eq!(gaps[1]["examples"][0]["text"], posts[0]);
}

#[test]
fn a_subject_that_pages_only_mention_is_not_covered_and_its_gap_takes_all_its_posts() {
    let project = Project::new();
    project.write("docs/export.md", "# Exporting orders\n\nOrders go to a file, such as CSV.");
    project.write("docs/import.md", "# Importing orders\n\nOrders come from a file, never CSV.");
    project.write("docs/refunds.md", "# Refunds\n\nOrders are refunded to the card.");
    project.ok(&["crawl", "docs"]);
    project.write(
        "posts.csv",
        "text\nCSV orders\nCSV file of orders\nIs CSV quoted?\nImporting orders\n",
    );
    let args = ["recommend", "posts.csv", "--min-confidence", "1"];
    let answers = project.lines(&args);
    assert_eq!([&answers[1]["covered"], &answers[3]["covered"]], [false, true]);
    let gap = project.lines(&[&args[..], &["--gaps"]].concat()).remove(0);
    assert_eq!(json!([gap["phrase"], gap["count"], gap["covered"]]), json!(["CSV", 3, false]));
}

#[test]
fn related_sections_leave_out_what_they_are_related_to() {
    let project = help_centre();
    for name in ["printing.md", "printing.md#toner"] {
        let urls = urls(&project.json(&["related", name]));
        assert!(urls.contains(&"supplies.md#ordering".into()), "{urls:?}");
        assert!(!urls.iter().any(|url| url.starts_with(name)), "{urls:?}");
    }
}

#[test]
fn eval_scores_recommendation_where_the_judgments_are_posts() {
    let project = help_centre();
    let judged = json!({ "title": "Broken", "code": "rotate_all(1)", "relevant": ["api.html"] });
    project.write("posts.jsonl", judged.to_string());
    assert_eq!(project.json(&["eval", "posts.jsonl"])["mrr"], 1.0);
}

#[test]
fn the_api_gives_what_the_commands_print() {
    let project = help_centre();
    let server = project.serve(&[]);
    let post = |path: &str, body: &str| {
        let head = format!("Host: {}\r\nContent-Length: {}", server.host, body.len());
        server.send(&format!("POST {path} HTTP/1.0\r\n{head}\r\n\r\n{body}"))
    };
    let printed = answer(&project, "refund");
    assert_eq!(server.get("/api/recommend?text=refund").json(), printed);
    assert_eq!(post("/api/recommend", r#"{"text": "refund"}"#).json(), printed);
    assert_eq!(post("/api/recommend/batch", "text\nrefund\n").json(), json!([printed]));
    let gaps = post("/api/gaps", "text\nIs there a dark mode?\n").json();
    assert_eq!(gaps["groups"][0]["phrase"], "dark mode");
    let related = project.json(&["related", "printing.md"]);
    assert_eq!(server.get("/api/related?url=printing.md").json(), related);
    assert_eq!(post("/api/recommend/batch", "a,b\n1,2\n").status, 400);
    assert_eq!(server.get("/api/recommend").status, 400);
}

#[test]
fn a_broken_table_on_standard_input_is_not_taken_for_one_post() {
    let project = help_centre();
    project.write("input", "id,text\n1,\"toner\n2,my 27\" screen\n");
    let mut command = project.command(&["recommend"]);
    let ran = Ran::of(command.stdin(File::open(project.path("input")).unwrap()));
    assert!(ran.code == Some(1) && ran.err.contains("line 2"), "{}", ran.err);
}

#[test]
fn a_body_is_a_json_object_or_else_text() {
    let project = help_centre();
    let server = project.serve(&[]);
    for text in ["It fails on this file, why?\nid,description\n1,Widget", "{\"a\":1} is refused"] {
        assert_eq!(server.post("/api/recommend", text).json()["text"], text);
    }
    let answer = server.post("/api/recommend", r#"{"code":"QuotaError: at rotate_all(3)"}"#).json();
    assert_eq!(urls(&answer)[0], "api.html#rotate");
    for body in ["", r#"{"other":"toner"}"#] {
        assert_eq!(server.post("/api/recommend", body).status, 400);
    }
}

#[test]
fn a_ticket_column_gives_the_ids() {
    let project = help_centre();
    project
        .write("posts.csv", "Ticket,Kind,Problem\nT1,Bug,toner\nT2,Question,refund\nT3,Bug,jam\n");
    assert!(project.fails(1, &["recommend", "posts.csv"]).contains("--text-column"));
    let answers = project.lines(&["recommend", "posts.csv", "--text-column", "problem"]);
    assert_eq!(strings(&answers, "id"), ["T1", "T2", "T3"]);
}

#[test]
fn a_huge_number_of_sections_is_refused() {
    let ran = help_centre().run(&["recommend", "--text", "toner", "-n", "99999999999"]);
    assert_eq!(ran.code, Some(2), "{}", ran.err);
}

#[test]
fn synonyms_and_queries_are_never_overwritten() {
    let project = help_centre();
    let (synonyms, queries) = ("money back, refund", r#"{"id":1,"query":"toner"}"#);
    project.write("same.txt", synonyms);
    project.write("queries.jsonl", queries);
    for command in [
        "recommend --text toner --synonyms same.txt -o same.txt",
        "search toner --synonyms same.txt -o same.txt",
        "search --queries queries.jsonl -o queries.jsonl",
    ] {
        let args: Vec<_> = command.split(' ').collect();
        assert!(project.fails(2, &args).contains("overwrite"), "{command}");
    }
    assert_eq!([project.read("same.txt"), project.read("queries.jsonl")], [synonyms, queries]);
}
