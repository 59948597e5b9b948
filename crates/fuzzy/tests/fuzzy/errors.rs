use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use trawline_fuzzy::{Controller, InputError, MAX_RULES, MAX_SOURCE_BYTES, MAX_TERMS, Scratch};

use crate::{FAN, seeded};

fn fault(from: &str, to: &str) -> String {
    assert!(FAN.contains(from), "{from}");
    Controller::parse(&FAN.replacen(from, to, 1)).unwrap_err().to_string()
}

#[test]
fn a_fault_gives_line_column_and_what_was_expected() {
    assert_eq!(
        fault("IS cold", "IS cool"),
        "line 12, column 23: expected a term of `heat` (cold, hot), found `cool`"
    );
    assert_eq!(
        fault("heat : REAL;", "heat : REAL"),
        "line 2, column 23: expected `;`, found `damp`"
    );
}

#[test]
fn each_kind_of_fault_is_named() {
    for (from, to, expected) in [
        ("(0, 1) (10, 0)", "(10, 1) (0, 0)", "from left to right"),
        ("(0, 1)", "(0, 1.5)", "from 0 to 1"),
        ("WITH 0.5", "WITH 2", "from 0 to 1"),
        ("GAUSS 8 1", "GAUSS 8 0", "above 0"),
        ("GAUSS 8 1", "GAUSS 8 1e999", "no larger than"),
        ("GAUSS 8 1", "8", "not both"),
        ("GAUSS 8 1", "GAUSS heat 1", "only place a singleton"),
        ("TRIAN", "TRIANGEL", "TRIAN, TRAPE"),
        ("TERM hot", "TERM COLD", "not yet in use"),
        ("(0 .. 10)", "(10 .. 0)", "above 10"),
        ("comment *)", "comment", "close this comment"),
        ("speed : REAL;", "speed : REAL; noise : REAL;", "has a DEFUZZIFY block"),
        ("METHOD : COG;", "ACCU : BSUM;", "already has"),
        ("METHOD : COG", "METHOD : \u{1b}", "`\\u{1b}`"),
        ("END_VAR", "", "`END_VAR`"),
        ("END_RULEBLOCK", "", "END_RULEBLOCK"),
        ("END_FUNCTION_BLOCK", "", "the end of the file"),
        ("IF heat", "IF speed", "an input (heat, damp)"),
    ] {
        let message = fault(from, to);
        assert!(message.contains(expected), "{to}: {message}");
    }
}

#[test]
fn positions_do_not_depend_on_line_endings_or_a_byte_order_mark() {
    let broken = FAN.replace("IS cold", "IS cool");
    for ending in ["\r\n", "\r"] {
        let saved = format!("\u{feff}{}", broken.replace('\n', ending));
        assert_eq!(Controller::parse(&saved).unwrap_err(), Controller::parse(&broken).unwrap_err());
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    for opener in ["(", "NOT "] {
        assert!(fault("IF ", &format!("IF {}", opener.repeat(100_000))).contains("nesting"));
    }
    for opener in ["(", "-", "2^", "ABS("] {
        assert!(
            fault("GAUSS", &format!("FUNCTION {}", opener.repeat(100_000))).contains("nesting")
        );
    }
    assert!(fault("fan", &" ".repeat(MAX_SOURCE_BYTES)).contains("bytes"));
    let rules = "RULE 0 : IF heat IS hot THEN speed IS fast;".repeat(MAX_RULES);
    assert!(fault("AND : MIN;", &rules).contains("at most 10000 rules"));
    let mut terms = String::new();
    (0..MAX_TERMS).for_each(|n| write!(terms, "TERM t{n} := 1;").unwrap());
    assert!(fault("TERM hot := (0, 0) (10, 1);", &terms).contains("at most 2000 terms"));
}

#[test]
fn inputs_must_be_complete_and_finite() {
    let (fan, mut scratch) = (Controller::parse(FAN).unwrap(), Scratch::default());
    assert!(matches!(fan.evaluate(&[1.0], &mut scratch), Err(InputError::Count { given: 1, .. })));
    assert_eq!(
        fan.evaluate(&[1.0, f64::NAN], &mut scratch),
        Err(InputError::NotFinite("damp".into()))
    );
}

#[test]
fn thousands_of_conclusions_are_summed_until_their_points_pass_the_limit() {
    let source = |count| {
        format!(
            "FUNCTION_BLOCK VAR_INPUT x : REAL; END_VAR VAR_OUTPUT y : REAL; END_VAR
            FUZZIFY x TERM any := (0, 1); END_FUZZIFY
            DEFUZZIFY y TERM low := TRIAN 0 1 2; TERM high := {} ACCU : SUM; END_DEFUZZIFY
            RULEBLOCK RULE 1 : IF x IS any THEN y IS low{}; END_RULEBLOCK END_FUNCTION_BLOCK",
            if count < 10_000 { "TRIAN 4 5 6;" } else { "GAUSS 5 1;" },
            ", y IS high".repeat(count)
        )
    };
    let controller = Controller::parse(&source(4999)).unwrap();
    let centroid = controller.evaluate(&[0.0], &mut Scratch::default()).unwrap()[0];
    assert!((centroid - (1.0 + 4999.0 * 5.0) / 5000.0).abs() < 1e-9, "{centroid}");
    assert!(Controller::parse(&source(30_000)).unwrap_err().expected.contains("points in all"));
}

/// Any text either evaluates to finite numbers or is refused at a place inside it.
fn check(source: &str, value: f64) {
    match Controller::parse(source) {
        Ok(controller) => {
            let inputs = vec![value; controller.inputs().len()];
            let explanation = controller.explain(&inputs, &mut Scratch::default()).unwrap();
            assert!(explanation.outputs.iter().all(|output| output.value.is_finite()));
        }
        Err(error) => assert!(error.line <= source.split(['\n', '\r']).count() && error.column > 0),
    }
}

const PIECES: &str = "( ) ; , .. := - 0 1e100 1e-320 . (* // é heat FUNCTION SINGLETONS GBELL DSIGM NOT NC \
    END_VAR RULEBLOCK END_RULEBLOCK FUNCTION_BLOCK END_FUNCTION_BLOCK TERM RANGE WITH";

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn arbitrary_text_never_panics(source in "(FUNCTION_BLOCK )?(?s:.){0,40}") {
        check(&source, 0.0);
    }

    #[test]
    fn damaged_files_never_panic(
        edits in prop::collection::vec((any::<Index>(), select(PIECES.split(' ').collect::<Vec<_>>()), 0..3), 1..4),
    ) {
        let mut words: Vec<&str> = FAN.split(' ').collect();
        for (place, piece, edit) in edits {
            let place = place.index(words.len());
            match edit {
                0 => words[place] = piece,
                1 => words.insert(place, piece),
                _ => drop(words.remove(place)),
            }
        }
        check(&words.join(" "), 4.0);
    }

    #[test]
    fn extreme_numbers_give_finite_outputs(
        numbers in prop::array::uniform4(select(vec!["-1e100", "-1", "0", "1e-320", "1e-9", "3", "1e100"])),
        shape in select(vec![("TRAPE", 4), ("GAUSS2", 4), ("GBELL", 3), ("DSIGM", 4), ("COSINE", 2), ("SIGM", 2)]),
        method in select(vec!["COG", "COA", "LM", "MM"]),
        accumulation in select(vec!["MAX", "BSUM", "PROBOR"]),
        range in select(vec!["", "RANGE := (0 .. 1e-320);", "RANGE := (-1e100 .. 1e100);"]),
        value in select(vec![f64::MIN, 0.0, 1e-320, 4.0, f64::MAX]),
    ) {
        let term = format!("{} {}", shape.0, numbers[..shape.1].join(" "));
        let source = FAN.replace("GAUSS 8 1", &term).replace("SIGM 2 5", &term).replace("COG", method);
        check(&source.replace("MAX", accumulation).replace("RANGE := (0 .. 10);", range), value);
    }
}
