use std::collections::HashSet;

use proptest::prelude::*;
use trawline_fuzzy::{DEFAULT_RULES, Occurrences, Relevance, RelevanceError};

use crate::{FAN, assert_near, seeded};

fn score(relevance: &Relevance, [title, heading, body]: [u32; 3]) -> f64 {
    relevance.score(Occurrences { title, heading, body })
}

#[test]
fn the_default_runs_from_zero_to_one() {
    assert_near(score(&Relevance::default(), [0; 3]), 0.0, 0.0);
    assert_near(score(&Relevance::default(), [u32::MAX; 3]), 1.0, 1e-12);
}

#[test]
fn title_counts_over_heading_over_body() {
    let default = Relevance::default();
    for n in 1..2_000 {
        assert!(score(&default, [n, 0, 0]) > score(&default, [0, n, 0]), "{n}");
        assert!(score(&default, [0, n, 0]) > score(&default, [0, 0, n]), "{n}");
    }
}

#[test]
fn every_further_occurrence_adds_something() {
    let default = Relevance::default();
    for n in (0..6_000).chain([99_999, 100_000, 999_998]) {
        assert!(score(&default, [n + 1, 2, 9]) > score(&default, [n, 2, 9]), "{n}");
        assert!(score(&default, [1, n + 1, 9]) > score(&default, [1, n, 9]), "{n}");
        assert!(score(&default, [1, 2, n + 1]) > score(&default, [1, 2, n]), "{n}");
    }
}

#[test]
fn realistic_counts_seldom_tie() {
    let default = Relevance::default();
    let scores: HashSet<_> = (0..4_000)
        .map(|n| format!("{:.9}", score(&default, [n % 4, n / 4 % 10, n / 40])))
        .collect();
    assert!(scores.len() > 3_960, "{}", scores.len());
}

#[test]
fn a_users_inputs_are_matched_by_name_and_the_output_is_scaled_by_its_range() {
    let own = Relevance::parse(
        "FUNCTION_BLOCK VAR_INPUT Headings : REAL; END_VAR VAR_OUTPUT score : REAL; END_VAR
         FUZZIFY Headings TERM many := (0, 0) (5, 1); END_FUZZIFY
         DEFUZZIFY score TERM high := 40; RANGE := (10 .. 50); DEFAULT := NC; END_DEFUZZIFY
         RULEBLOCK RULE 1 : IF Headings IS many THEN score IS high; END_RULEBLOCK END_FUNCTION_BLOCK",
    )
    .unwrap();
    assert_near(score(&own, [0, 3, 0]), 0.75, 1e-12);
    assert_near(score(&own, [9, 0, 9]), 0.0, 0.0);
    assert_eq!(own.explain(Occurrences { heading: 3, ..Occurrences::default() }).rules.len(), 1);
}

#[test]
fn the_example_in_the_manual_scores_relevance() {
    let manual = include_str!("../../../../docs/fuzzy.md");
    let example = manual.split("```").find(|block| block.contains("END_FUNCTION_BLOCK")).unwrap();
    let (_language, example) = example.split_once('\n').unwrap();
    assert_near(score(&Relevance::parse(example).unwrap(), [0; 3]), 0.2, 1e-12);
}

#[test]
fn rules_for_another_job_are_refused() {
    assert_eq!(Relevance::parse(FAN).unwrap_err(), RelevanceError::UnknownInput("heat".into()));
    assert_eq!(
        Relevance::parse("FUNCTION_BLOCK END_FUNCTION_BLOCK").unwrap_err(),
        RelevanceError::NoOutput
    );
    let unbounded = DEFAULT_RULES.replace("RANGE := (0 .. 1);", "TERM raw := body;");
    assert_eq!(
        Relevance::parse(&unbounded).unwrap_err(),
        RelevanceError::NoRange("relevance".into())
    );
}

fn count() -> impl Strategy<Value = u32> {
    prop_oneof![0..6_u32, 0..300_u32, 0..200_000_u32, any::<u32>()]
}

#[test]
fn the_default_never_falls_when_an_input_rises() {
    let default = Relevance::default();
    proptest!(seeded(10_000), |(before in [count(), count(), count()], part in 0..3_usize, rise in count())| {
        let mut after = before;
        after[part] = after[part].saturating_add(rise);
        prop_assert!(score(&default, after) >= score(&default, before));
    });
}
