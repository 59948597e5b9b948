//! `trawline cloud` and its twin.

use serde_json::{Value, json};
use trawline_mock::{Mock, leaf, page};

use crate::harness::{Project, sorted, strings};

fn words(cloud: &Value) -> Vec<String> {
    strings(cloud["words"].as_array().unwrap(), "text")
}

#[test]
fn a_repeated_word_is_drawn_once() {
    let project = Project::new();
    project.write("a.txt", "disk disk disk disk cache cache");
    let cloud = project.json(&["cloud", "a.txt", "-o", "a.svg"]);
    assert_eq!(words(&cloud), ["disk", "cache"]);
    assert_eq!((&cloud["requested"], &cloud["placed"]), (&json!(2), &json!(2)));
    assert!(project.read("a.svg").contains("<title>cache</title>"));
}

#[test]
fn a_table_gives_the_same_png_for_the_same_seed() {
    let project = Project::new();
    project.write("w.tsv", "oak\t9\nelm\t5\nyew\t2\nash\t1\nfir\t1\nbox\t1\nbay\t1\nfig\t1\n");
    let draw = |seed| {
        project
            .ok(&["cloud", "--words", "w.tsv", "--size", "320x200", "--seed", seed, "-o", "w.PNG"]);
        std::fs::read(project.path("w.PNG")).unwrap()
    };
    let picture = draw("1");
    assert_eq!(picture[16..24], [0, 0, 1, 64, 0, 0, 0, 200]);
    assert!(picture == draw("1") && picture != draw("2"));
    project.write("no.txt", "# trees\rELM");
    assert_eq!(
        words(&project.json(&["cloud", "--words", "w.tsv", "--top", "2", "--ignore", "no.txt"])),
        ["oak", "yew"]
    );
}

#[test]
fn rules_weigh_the_words_and_explain_themselves() {
    let project = Project::new();
    project.write("a.html", "<title>Oak</title><p>An elm is an elm.");
    assert_eq!(words(&project.json(&["cloud", "a.html"])), ["oak", "elm"]);
    let rules = project.ok(&["fuzzy", "--print"]).replace("WITH 0.353", "WITH 0.001");
    project.write("body.fcl", rules);
    assert_eq!(words(&project.json(&["cloud", "a.html", "--rules", "body.fcl"])), ["elm", "oak"]);
    assert!(project.ok(&["cloud", "a.html", "--explain"]).contains("IF title IS nominal"));
}

#[test]
fn a_topic_is_crawled_within_its_budget_and_not_stored() {
    let site = Mock::new(|hit| match hit.path.as_str() {
        "/" => Some(page("Welcome", ["/a", "/b", "/c", "/replication"])),
        "/replication" => Some(leaf("Replication is for the standby.")),
        "/a" | "/b" | "/c" => Some(leaf(&format!("The biscuit of {}", hit.path))),
        _ => None,
    });
    let project = Project::new();
    let cloud = project.json(&[
        "cloud",
        &site.url("/"),
        "--topic",
        "replication",
        "--max-pages",
        "2",
        "-o",
        "c.png",
    ]);
    assert!(words(&cloud).contains(&"standby".to_owned()), "{cloud}");
    assert!(!site.paths().contains(&"/c".to_owned()));
    assert!(project.path("c.png").exists() && !project.path(".trawline").exists());
}

#[test]
fn a_topic_weighs_stored_pages() {
    let project =
        Project::with_site([("a.txt", "The oak, the acorn."), ("b.txt", "The cod, the net.")]);
    assert_eq!(sorted(words(&project.json(&["cloud", "--topic", "oaks"]))), ["acorn", "oak"]);
    assert!(
        project
            .fails(1, &["cloud", "--topic", "zebra", "-o", "c.png"])
            .contains("no page mentions")
    );
}

#[test]
fn a_glyph_that_no_font_has_costs_only_its_word() {
    let project = Project::new();
    project.write("a.txt", "oak, elm 🦀, yew, \u{16E60}\u{16E61}");
    let cloud = project.json(&["cloud", "a.txt", "-o", "a.png"]);
    assert!(["oak", "elm", "yew"].iter().all(|word| words(&cloud).contains(&(*word).to_owned())));
}

#[test]
fn bad_input_leaves_the_old_picture_whole() {
    let project = Project::new();
    for (name, text) in [
        ("c.png", "old"),
        ("stop.txt", "the of"),
        ("w.tsv", "oak\t1\nelm\t-2\n"),
        ("r.fcl", "FUZZ"),
    ] {
        project.write(name, text);
    }
    let cases: [(&[&str], i32, &str); 7] = [
        (&["stop.txt"], 1, "only stop words"),
        (&["--words", "w.tsv"], 1, "row 2"),
        (&["stop.txt", "--rules", "r.fcl"], 1, "line 1, column 1"),
        (&["stop.txt", "--mask", "c.png"], 2, "-o"),
        (&["stop.txt", "--rotate", "90"], 2, "from 0 to 1"),
        (&["stop.txt", "--emphasis", "9"], 2, "from 0.1 to 4"),
        (&["stop.txt", "--size", "99999x99999"], 2, "not a usable size"),
    ];
    for (args, code, message) in cases {
        let error = project.fails(code, &[&["cloud", "-o", "c.png"], args].concat());
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(project.read("c.png"), "old");
    assert!(project.fails(2, &["cloud", "stop.txt", "-o", "c.jpg"]).contains("FILE.png"));
}

#[test]
fn the_api_draws_as_the_command_does() {
    let project = Project::with_site([("a.txt", "The oak, the acorn.")]);
    let server = project.serve(&[]);
    project.ok(&["cloud", "--size", "300x200", "-o", "c.svg"]);
    assert_eq!(server.get("/api/cloud?size=300x200").body, project.read("c.svg"));
    assert!(
        server.get("/api/cloud?size=300x200&format=png").head.contains("content-type: image/png")
    );
    assert!(server.get("/api/cloud?size=300x200&links").body.contains("\"/?q=acorn\""));
    assert_eq!(
        words(&server.post("/api/cloud?words&format=json", "elm\t1\nyew\t2").json()),
        ["yew", "elm"]
    );
    assert_eq!(server.get("/api/cloud?size=8000x8000").status, 400);
}

#[test]
fn the_output_of_phrases_is_a_table_of_weights() {
    let project = Project::new();
    project.write("a.txt", "oak, oak, elm");
    for table in ["a.csv", "a.xlsx"] {
        project.ok(&["phrases", "a.txt", "--by", "count", "-o", table]);
        assert_eq!(words(&project.json(&["cloud", "--words", table])), ["oak", "elm"]);
    }
}
