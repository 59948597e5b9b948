//! `trawline fuzzy` and its twin.

use serde_json::json;

use crate::harness::Project;

/// `fan` is 25 times `heat`, for a heat from 0 to 4.
const RULES: &str = "FUNCTION_BLOCK cooling
VAR_INPUT heat : REAL; END_VAR
VAR_OUTPUT fan : REAL; END_VAR
FUZZIFY heat TERM cold := (0, 1) (4, 0); TERM hot := (0, 0) (4, 1); END_FUZZIFY
DEFUZZIFY fan TERM off := 0; TERM full := 100; METHOD : COGS; END_DEFUZZIFY
RULEBLOCK main
RULE 1 : IF heat IS cold THEN fan IS off;
RULE 2 : IF heat IS hot THEN fan IS full;
END_RULEBLOCK
END_FUNCTION_BLOCK
";

fn project() -> Project {
    let project = Project::new();
    project.write("r.fcl", RULES);
    project
}

#[test]
fn a_file_is_checked_and_a_fault_is_placed() {
    let project = project();
    assert_eq!(project.ok(&["fuzzy", "r.fcl"]), "cooling is valid: 2 rules from heat to fan.\n");
    project.write("r.fcl", RULES.replace("IS hot", "IS warm"));
    assert!(project.fails(1, &["fuzzy", "r.fcl"]).contains("r.fcl: line 8, column 21: expected"));
}

#[test]
fn each_row_is_evaluated_however_the_table_was_saved() {
    let project = project();
    for table in
        ["note,heat\nx,1\ny,2.5\n", "\u{feff}Readings\r\n\r\nHeat;note\r\n1;x\r\n;\r\n2,5;y\r\n"]
    {
        project.write("t.csv", table);
        let rows = project.lines(&["fuzzy", "r.fcl", "--inputs", "t.csv"]);
        assert_eq!(rows, [json!({ "fan": 25.0 }), json!({ "fan": 62.5 })]);
    }
}

#[test]
fn a_value_that_is_no_plain_number_is_named() {
    let project = project();
    for value in ["warm", "NaN", "1,250", ""] {
        project.write("t.tsv", format!("heat\tnote\n1\tx\n{value}\ty\n"));
        let error = project.fails(1, &["fuzzy", "r.fcl", "--inputs", "t.tsv"]);
        assert!(error.contains(&format!("row 3: `heat` is {value:?}")), "{error}");
    }
}

#[test]
fn a_point_among_decimal_commas_is_not_guessed_at() {
    let project = project();
    for (rows, cause) in [("2,5;x\n1.25;y", "the table mixes"), ("2;x\n1.200;y", "two ways")] {
        project.write("t.csv", format!("heat;note\n{rows}"));
        let error = project.fails(1, &["fuzzy", "r.fcl", "--inputs", "t.csv"]);
        assert!(error.contains("row 3") && error.contains(cause), "{error}");
    }
}

#[test]
fn one_of_several_blocks_is_chosen_by_name() {
    let project = project();
    project
        .write("r.fcl", RULES.to_owned() + &RULES.replace("cooling", "gentle").replace("100", "8"));
    assert!(project.fails(2, &["fuzzy", "r.fcl", "--set", "heat=1"]).contains("--block"));
    assert!(project.fails(2, &["fuzzy", "--set", "title=1"]).contains("title, heading, body"));
    assert_eq!(
        project.json(&["fuzzy", "r.fcl", "--set", "heat=1", "--block", "gentle"]),
        json!({ "fan": 2.0 })
    );
}

#[test]
fn the_api_evaluates_built_in_and_posted_rules() {
    let project = Project::with_site([("a.txt", "oak")]);
    let server = project.serve(&[]);
    let command =
        ["fuzzy", "--set", "title=1", "--set", "heading=0", "--set", "body=3", "--explain"];
    assert_eq!(server.get("/api/fuzzy?title=1&body=3&explain").json(), project.json(&command));
    let post = |rules| {
        server.post("/api/fuzzy", &json!({ "rules": rules, "inputs": [{ "heat": 1 }] }).to_string())
    };
    assert_eq!(post(RULES).json()["outputs"], json!([{ "fan": 25.0 }]));
    assert_eq!(post("FUZZ").status, 422);
}

#[test]
fn the_built_in_rules_are_printed_as_json_too() {
    let project = project();
    assert_eq!(project.json(&["fuzzy", "--print"])["rules"], project.ok(&["fuzzy", "--print"]));
}

#[test]
fn results_never_replace_the_table_of_inputs() {
    let project = project();
    project.write("t.csv", "note,heat\nx,1\n");
    project.fails(2, &["fuzzy", "r.fcl", "--inputs", "t.csv", "-o", "t.csv"]);
    assert_eq!(project.read("t.csv"), "note,heat\nx,1\n");
}
