//! Agreement with tables that other engines computed.

use std::path::Path;
use std::{env, fs};

use trawline_fuzzy::{Controller, Occurrences, Relevance, Scratch};

use crate::assert_near;

fn read(name: &str) -> String {
    let folder = env::var("TRAWLINE_TEST_DATA").expect("TRAWLINE_TEST_DATA names the data folder");
    fs::read_to_string(Path::new(&folder).join("fuzzy").join(name)).unwrap()
}

/// The rows of numbers in a table, each divided by `scale`.
fn rows(name: &str, scale: f64) -> Vec<Vec<f64>> {
    let number = |cell: &str| cell.trim().parse::<f64>().ok().map(|n| n / scale);
    let rows: Vec<Vec<f64>> = read(name)
        .lines()
        .filter_map(|line| line.trim().split([',', '\t']).map(number).collect())
        .collect();
    assert!(rows.len() >= 100, "{name}");
    rows
}

fn assert_outputs(rules: &str, table: &str, scale: f64, tolerance: f64) {
    let (controller, mut scratch) = (Controller::parse(&read(rules)).unwrap(), Scratch::default());
    for row in rows(table, scale) {
        let (expected, inputs) = row.split_last().unwrap();
        assert_near(controller.evaluate(inputs, &mut scratch).unwrap()[0], *expected, tolerance);
    }
}

#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn the_classic_controller_is_exact() {
    assert_outputs("classic.fcl", "classic.csv", 1.0, 1e-6);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn the_classic_controller_scores_relevance() {
    let classic = Relevance::parse(&read("classic.fcl")).unwrap();
    assert_near(
        classic.score(Occurrences { title: 0, heading: 0, body: 55 }),
        63.333_333 / 90.0,
        1e-6,
    );
}

#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn tippers_agree_with_jfuzzylogic_within_its_sampling_error() {
    assert_outputs("jfuzzylogic/tipper.fcl", "jfuzzylogic/tipper.txt", 1.0, 0.01);
    assert_outputs("jfuzzylogic/junit_tipper.fcl", "jfuzzylogic/junit_tipper.txt", 100.0, 0.01);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn memberships_agree_with_jfuzzylogic_within_its_rounding() {
    for shape in ["gauss", "gbell", "piecewise_linear", "sigmoid", "singletons", "trape", "triang"]
    {
        let controller =
            Controller::parse(&read(&format!("jfuzzylogic/junit_{shape}.fcl"))).unwrap();
        for row in rows(&format!("jfuzzylogic/junit_{shape}.txt"), 100.0) {
            let explanation = controller.explain(&row[..1], &mut Scratch::default()).unwrap();
            for ((_, degree), expected) in explanation.inputs[0].terms.iter().zip(&row[1..]) {
                assert_near(*degree, *expected, 0.005_001);
            }
        }
    }
}
