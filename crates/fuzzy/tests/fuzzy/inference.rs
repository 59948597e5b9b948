use proptest::prelude::*;
use proptest::sample::select;
use trawline_fuzzy::{Controller, Explanation, Scratch};

use crate::{FAN, assert_near, seeded};

/// A controller in which `a IS on` and `b IS on` hold to the degrees `a` and `b`.
fn controller(output: &str, rules: &str) -> Controller {
    Controller::parse(&format!(
        "FUNCTION_BLOCK VAR_INPUT a : REAL; b : REAL; END_VAR VAR_OUTPUT y : REAL; END_VAR
         FUZZIFY a TERM on := (0, 0) (1, 1); END_FUZZIFY FUZZIFY b TERM on := (0, 0) (1, 1); END_FUZZIFY
         DEFUZZIFY y {output} END_DEFUZZIFY RULEBLOCK r {rules} END_RULEBLOCK END_FUNCTION_BLOCK"
    ))
    .unwrap()
}

const VOTES: &str = "RULE 1 : IF a IS on THEN y IS p; RULE 2 : IF b IS on THEN y IS q;";

fn explain(controller: &Controller, inputs: [f64; 2]) -> Explanation {
    controller.explain(&inputs, &mut Scratch::default()).unwrap()
}

fn value(output: &str, settings: &str, inputs: [f64; 2]) -> f64 {
    explain(&controller(output, &format!("{settings} {VOTES}")), inputs).outputs[0].value
}

fn truth(settings: &str, condition: &str) -> f64 {
    let rules = format!("RULE 1 : IF {condition} THEN y IS p; {settings}");
    explain(&controller("TERM p := 1;", &rules), [0.5, 0.8])
        .rules
        .first()
        .map_or(0.0, |rule| rule.degree)
}

#[test]
fn naming_one_operator_implies_its_partner() {
    for (and, or, both, either) in [
        ("MIN", "MAX", 0.5, 0.8),
        ("PROD", "ASUM", 0.4, 0.9),
        ("BDIF", "BSUM", 0.3, 1.0),
        ("DMIN", "DMAX", 0.0, 1.0),
        ("NIPMIN", "NIPMAX", 0.5, 1.0),
        ("HAMACHER", "EINSTEIN", 0.4 / 0.9, 1.3 / 1.4),
    ] {
        for setting in [format!("AND : {and};"), format!("OR : {or};")] {
            assert_near(truth(&setting, "a IS on AND b IS on"), both, 1e-12);
            assert_near(truth(&setting, "a IS on OR b IS on"), either, 1e-12);
        }
    }
}

#[test]
fn not_binds_tightest_then_and_then_or() {
    assert_near(truth("", "b IS on OR a IS on AND b IS NOT on"), 0.8, 1e-12);
    assert_near(truth("", "(b IS on OR a IS on) AND b IS NOT on"), 0.2, 1e-12);
    assert_near(truth("", "NOT b IS on OR a IS on"), 0.5, 1e-12);
    assert_near(truth("", "NOT (b IS on OR a IS on)"), 0.2, 1e-12);
}

#[test]
fn terms_have_their_textbook_degrees() {
    for (shape, x, degree) in [
        ("(2, 0.25) (4, 1)", -9.0, 0.25),
        ("(2, 0.25), (4, 1)", 9.0, 1.0),
        ("TRIAN 0 0 4", 0.0, 1.0),
        ("TRIAN 0 0 4", -0.1, 0.0),
        ("TRAPE -4 -2 1 1", -3.5, 0.25),
        ("TRAPE -4 -2 1 1", 1.0, 1.0),
        ("GAUSS 1 2", 3.0, (-0.5_f64).exp()),
        ("GAUSS2 1 2 5 1", 4.0, 1.0),
        ("GAUSS2 1 2 5 1", 7.0, (-2.0_f64).exp()),
        ("GBELL 2 3 1", 5.0, 1.0 / 65.0),
        ("SIGM -4 3", 3.0, 0.5),
        ("DSIGM 50 0 50 4", 4.0, 0.5),
        ("COSINE 2 1", 2.0, 0.5),
        ("COSINE 2 1", 5.0, 0.0),
        ("2.5", 2.5, 1.0),
        ("SINGLETONS (3, .4) (1, 1)", 3.0, 0.4),
        ("(0, 0) (damp, 1)", 2.0, 0.25),
    ] {
        let fan = Controller::parse(&FAN.replace("(0, 1) (10, 0)", shape)).unwrap();
        assert_near(explain(&fan, [x, 8.0]).inputs[0].terms[0].1, degree, 1e-12);
    }
}

#[test]
fn each_method_is_exact_on_straight_terms() {
    let terms = "TERM p := TRIAN 0 0 6; TERM q := TRIAN 8 9 10;";
    for (method, inputs, expected) in [
        ("COG", [1.0, 0.0], 2.0),
        ("COG", [1.0, 1.0], 3.75),
        ("COA", [1.0, 0.0], 6.0 - 18_f64.sqrt()),
        ("LM", [0.2, 0.5], 8.5),
        ("RM", [0.5, 0.2], 3.0),
        ("MM", [0.5, 0.5], 3.375),
        ("MM", [1.0, 1.0], 4.5),
    ] {
        assert_near(value(&format!("{terms} METHOD : {method};"), "", inputs), expected, 1e-12);
    }
}

#[test]
fn the_centre_of_area_of_two_equal_halves_lies_midway() {
    let output = "TERM p := TRIAN 0 1 2; TERM q := TRIAN 8 9 10; METHOD : COA;";
    assert_near(value(output, "", [0.3, 0.3]), 5.0, 1e-6);
}

#[test]
fn a_range_cuts_terms_and_extends_their_ends() {
    let terms = "TERM p := (0, 1) (2, 1); TERM q := GAUSS 700 0.5;";
    assert_near(value(&format!("{terms} RANGE := (1..1000);"), "", [1.0, 0.0]), 500.5, 1e-9);
    assert_near(value(&format!("{terms} RANGE := (1..1000);"), "", [0.0, 0.7]), 700.0, 1e-2);
}

#[test]
fn singletons_give_a_weighted_mean_and_may_follow_the_inputs() {
    assert_near(value("TERM p := -2; TERM q := 8; METHOD : COGS;", "", [0.2, 0.6]), 5.5, 1e-12);
    assert_near(value("TERM p := -2; TERM q := 8; METHOD : LM;", "", [0.2, 0.6]), 8.0, 0.0);
    let sugeno = "TERM p := FUNCTION 1 + 2 * 3^2 - ABS(-a) / a -4; TERM q := b; METHOD : COGF;";
    assert_near(value(sugeno, "", [0.5, 0.5]), 7.25, 1e-12);
}

#[test]
fn with_weighs_the_conclusions_before_it() {
    for (conclusions, expected) in [
        ("y IS p, y IS q WITH 0.5", 0.5),
        ("y IS p WITH 0.25, y IS q", 0.8),
        ("y IS p WITH b, y IS q WITH 0.9", 0.9),
    ] {
        let rules = format!("RULE 1 : IF a IS on THEN {conclusions};");
        let weighted = controller("TERM p := 0; TERM q := 1;", &rules);
        assert_near(explain(&weighted, [1.0, 0.1]).outputs[0].value, expected, 1e-12);
    }
}

#[test]
fn the_default_applies_when_no_rule_fires_and_nc_keeps_the_last_value() {
    for (default, expected) in [("-1", -1.0), ("NC", 3.0)] {
        let held = controller(&format!("TERM p := 3; TERM q := 5; DEFAULT := {default};"), VOTES);
        let mut scratch = Scratch::default();
        held.evaluate(&[1.0, 0.0], &mut scratch).unwrap();
        let output = &held.explain(&[0.0, 0.0], &mut scratch).unwrap().outputs[0];
        assert!(output.defaulted);
        assert_near(output.value, expected, 0.0);
    }
}

#[test]
fn letter_case_and_the_order_of_sections_change_nothing() {
    let rules = &FAN[FAN.find("RULEBLOCK").unwrap()..FAN.find("END_FUNCTION_BLOCK").unwrap()];
    let reordered = FAN.replace(rules, "").replace("VAR_INPUT", &format!("{rules} VAR_INPUT"));
    let speed = |source: &str| explain(&Controller::parse(source).unwrap(), [3.0, 4.0]).outputs;
    for variant in [FAN.to_lowercase(), FAN.replace("IF heat", "If HEAT"), reordered] {
        assert_eq!(speed(&variant), speed(FAN));
    }
}

#[test]
fn a_file_may_hold_several_function_blocks() {
    let two = format!("{FAN}{}", FAN.replace("fan", "pump"));
    let blocks = Controller::parse_all(&two).unwrap();
    assert_eq!(blocks.iter().map(Controller::name).collect::<Vec<_>>(), ["fan", "pump"]);
    assert_eq!(Controller::parse(&two).unwrap_err().line, 16);
}

#[test]
fn an_explanation_lists_the_rules_that_fired_strongest_first() {
    let rules = format!("{VOTES} RULE 3 : IF a IS on THEN\n y IS p (* never *) WITH 0;");
    assert_eq!(
        explain(&controller("TERM p := 0; TERM q := 1;", &rules), [0.25, 0.75]).to_string(),
        "a = 0.25, on 0.250\nb = 0.75, on 0.750\n  0.750  RULE 2: IF b IS on THEN y IS q\n  \
         0.250  RULE 1: IF a IS on THEN y IS p\ny = 0.7500\n"
    );
}

fn trapezoid() -> impl Strategy<Value = [f64; 4]> {
    (0..4, 0..3, 1..3, 0..3)
        .prop_map(|(a, b, c, d)| [a, a + b, a + b + c, a + b + c + d].map(f64::from))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn centroids_agree_with_fine_sampling(
        p in trapezoid(),
        q in trapezoid(),
        strengths in [0.05..=1.0, 0.05..=1.0],
        act in select(vec!["MIN", "PROD"]),
        accu in select(vec!["MAX", "BSUM", "NSUM", "PROBOR"]),
    ) {
        let activated = |[a, b, c, d]: [f64; 4], strength: f64, x: f64| {
            let degree = ((x - a) / (b - a)).min((d - x) / (d - c)).clamp(0.0, 1.0);
            if act == "MIN" { degree.min(strength) } else { degree * strength }
        };
        let (mut moment, mut area) = (0.0, 0.0);
        for x in (0..9_000).map(|step| (f64::from(step) + 0.5) / 1_000.0) {
            let (left, right) = (activated(p, strengths[0], x), activated(q, strengths[1], x));
            let height = match accu {
                "MAX" => left.max(right),
                "BSUM" => (left + right).min(1.0),
                "NSUM" => left + right,
                _ => left + right - left * right,
            };
            moment += x * height;
            area += height;
        }
        let [p, q] = [p, q].map(|corners| corners.map(|x| x.to_string()).join(" "));
        let output = format!("TERM p := TRAPE {p}; TERM q := TRAPE {q};");
        assert_near(value(&output, &format!("ACT : {act}; ACCU : {accu};"), strengths), moment / area, 1e-4);
    }
}
