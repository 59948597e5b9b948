//! The fuzzy crate, through its public interface.

mod errors;
mod inference;
mod reference;
mod relevance;

use proptest::test_runner::{Config, RngSeed};

/// A small controller that uses most of the grammar.
const FAN: &str = "\
FUNCTION_BLOCK fan
VAR_INPUT heat : REAL; damp : REAL; END_VAR
VAR_OUTPUT speed : REAL; END_VAR
FUZZIFY heat TERM cold := (0, 1) (10, 0); TERM hot := (0, 0) (10, 1); END_FUZZIFY
FUZZIFY damp TERM dry := TRIAN 0 0 10; TERM wet := SIGM 2 5; END_FUZZIFY
DEFUZZIFY speed
  TERM slow := TRAPE 0 0 2 6; TERM fast := GAUSS 8 1; (* a comment *)
  METHOD : COG; DEFAULT := 0; RANGE := (0 .. 10);
END_DEFUZZIFY
RULEBLOCK main
  AND : MIN; ACT : MIN; ACCU : MAX;
  RULE 1 : IF heat IS cold AND NOT (damp IS wet) THEN speed IS slow;
  RULE 2 : IF heat IS hot OR damp IS NOT dry THEN speed IS fast WITH 0.5;
END_RULEBLOCK
END_FUNCTION_BLOCK
";

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(61131),
        failure_persistence: None,
        ..Config::default()
    }
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "got {actual}, expected {expected}");
}
