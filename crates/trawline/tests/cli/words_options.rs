//! The options that `phrases` and `cloud` share, and `classify` on what is not stored.

use serde_json::{Value, json};
use trawline_mock::{Mock, page};

use crate::harness::{Project, strings};

fn texts(list: &Value, field: &str) -> Vec<String> {
    strings(list[field].as_array().unwrap(), "text")
}

fn heating() -> Project {
    Project::with_site([
        ("pump.txt", "The heat pump is quiet, and a heat pump needs a compressor."),
        ("stove.txt", "The wood stove is by the chimney. Der Ofen ist auch für die Küche da."),
    ])
}

#[test]
fn phrases_are_limited_by_language_length_count_and_topic() {
    let project = heating();
    let list =
        |options: &[&str]| texts(&project.json(&[&["phrases"], options].concat()), "phrases");
    assert_eq!(list(&["--min-count", "2"]), ["heat pump"]);
    assert_eq!(list(&["--min-words", "2"]), ["heat pump", "wood stove"]);
    assert_eq!(list(&["--topic", "compressor"]), ["heat pump", "compressor"]);
    assert_eq!(list(&["--language", "DE-at", "--by", "count", "--top", "1"]), ["ofen"]);
    assert!(project.fails(2, &["phrases", "--language", "German"]).contains("two-letter"));
    assert!(project.fails(1, &["phrases", "--min-count", "9"]).contains("--min-count"));

    let reply = project.serve(&[]).get("/api/phrases?min_count=2&language=en");
    assert_eq!(texts(&reply.json(), "phrases"), ["heat pump"]);
}

#[test]
fn a_comparison_gives_the_counts_of_both_sides() {
    let project = heating();
    let list = project.json(&["phrases", "site/pump.txt", "--compare", "site/stove.txt"]);
    let first = &list["phrases"][0];
    assert_eq!((&first["count"], &first["other_count"]), (&json!(2), &json!(0)));
    assert!(project.json(&["phrases"])["phrases"][0].get("other_count").is_none());
}

#[test]
fn a_small_cloud_is_the_top_of_a_large_one() {
    let project = Project::new();
    let docs = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/crawling.md");
    let cloud = |top| texts(&project.json(&["cloud", docs, "--top", top]), "words");
    assert_eq!(cloud("10"), cloud("60")[..10]);
}

#[test]
fn a_cloud_goes_from_a_search_term_to_its_words() {
    let site = Mock::new(|hit| {
        Some(if hit.path.starts_with("/search") {
            let url = format!("http://{}/otter", hit.header("host").unwrap());
            trawline_mock::typed(
                "application/json",
                json!({ "results": [{ "url": url }] }).to_string(),
            )
        } else {
            page("The otter is in the river.", [""; 0])
        })
    });
    let (project, source) = (Project::new(), format!("searxng:{}", site.url("/search")));
    let cloud = project.json(&["cloud", &source, "--topic", "otter", "--strategy", "dfs"]);
    assert!(texts(&cloud, "words").contains(&"river".to_owned()));
    assert!(project.fails(2, &["cloud", &source, "--json"]).contains("--topic"));
}

#[test]
fn a_small_folder_gets_its_category_and_is_not_kept() {
    let project = Project::new();
    for dish in ["bread", "cake", "pie", "scones"] {
        let text = format!("For {dish}, add a teaspoon of salt and put the dough in the oven.");
        project.write(&format!("recipes/{dish}.txt"), text);
    }
    assert_eq!(project.json(&["classify", "recipes"])["categories"], json!(["Root/Home/Cooking"]));
    assert!(!project.path(".trawline").exists());
    assert_eq!(
        project.json(&["classify", "recipes", "--coverage", "100"])["categories"],
        json!(["Root"])
    );

    project.write("rezepte/brot.html", "<html lang=de><p>Das Brot kommt in den Ofen.");
    assert!(project.run(&["classify", "rezepte"]).err.contains("language is \"de\""));
}
