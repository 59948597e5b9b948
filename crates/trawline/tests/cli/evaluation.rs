//! `trawline eval` and batches of queries.

use serde_json::json;

use crate::harness::Project;

fn project() -> Project {
    Project::with_site([
        ("a.md", "# Apple\n\nFruit.\n\n## Core\n\nSeeds."),
        ("b.md", "# Pie\n\nMade of apple."),
    ])
}

#[test]
fn judgments_are_scored_by_page_and_by_section() {
    let project = project();
    let judgments = [
        json!({"id": 1, "query": "seeds", "relevant": {"a.md#core": "2"}}),
        json!({"id": 2, "query": "apple", "relevant": "b.md"}),
    ];
    project.write("j.jsonl", judgments.map(|line| line.to_string()).join("\r\n\r\n"));
    let scores = project.json(&["eval", "j.jsonl"]);
    assert_eq!(
        [&scores["mrr"], &scores["success_1"], &scores["anchor_accuracy"]],
        [0.75, 0.5, 1.0]
    );
    assert!((scores["ndcg"].as_f64().unwrap() - 0.815_465).abs() < 1e-6);
    assert_eq!(scores["worst"][0]["query"], "apple");
    assert!(project.fails(1, &["eval", "j.jsonl", "--min-mrr", "0.8"]).contains("0.7500"));
}

#[test]
fn a_beir_folder_is_scored_on_its_judged_queries() {
    let project = project();
    project.write(
        "beir/queries.jsonl",
        "{\"_id\": \"q1\", \"text\": \"pie\"}\n{\"_id\": \"q2\", \"text\": \"x\"}",
    );
    for grades in [
        "query-id\tcorpus-id\tscore\nq1\tb.md\t2\nq1\ta.md\t0\n",
        "q1\tb.md\t2\rq1\ta.md\t0\r",
        "Score;Corpus ID;Query ID;Note\n\"2\";b.md;q1;x\n0;a.md;q1;y\n",
    ] {
        project.write("beir/qrels/test.tsv", grades);
        let scores = project.json(&["eval", "beir"]);
        assert_eq!((&scores["queries"], &scores["ndcg"]), (&json!(1), &json!(1.0)), "{grades}");
    }
    for grade in ["n/a", "inf", ""] {
        project.write("beir/qrels/test.tsv", format!("q1\ta.md\t{grade}\nq1\tb.md\t2\n"));
        assert!(project.fails(1, &["eval", "beir"]).contains("row 1: `score`"), "{grade}");
    }
    project.write("beir/qrels/test.tsv", "q1\tb.md\t2\nq4\ta.md\t1\nq3\ta.md\t1\n");
    assert!(project.fails(1, &["eval", "beir"]).contains("lacks (2 in all, such as \"q3\")"));
}

#[test]
fn a_batch_answers_in_order_with_its_ids_and_a_bad_line_is_named() {
    let project = project();
    project.write(
        "q.jsonl",
        "{\"id\": 7, \"query\": \"pie\"}\n{\"ID\": \"07\", \"Query\": \"seeds\"}\n",
    );
    let answers = project.lines(&["search", "--queries", "q.jsonl"]);
    let seen: Vec<_> =
        answers.iter().map(|answer| json!([answer["id"], answer["hits"][0]["id"]])).collect();
    assert_eq!(seen, [json!([7, "b.md"]), json!(["07", "a.md"])]);
    project.write("q.jsonl", "{\"query\": \"pie\"}\n\n{\"id\": 2}\n");
    assert!(project.fails(1, &["search", "--queries", "q.jsonl"]).contains("line 3"));
}
