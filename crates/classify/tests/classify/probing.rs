use trawline_classify::{Accuracy, Classification, Thresholds, Tree, classify};

use crate::memory::Memory;
use crate::{assert_fails, small_tree, thresholds, try_tree};

fn run(tree: &Tree, database: &mut Memory, specificity: f64, coverage: f64) -> Classification {
    classify(tree, database, thresholds(specificity, coverage), 0).unwrap().classification
}

fn figures(result: &Classification) -> Vec<String> {
    let line =
        |it: &trawline_classify::Node| format!("{} {} {:.3}", it.path, it.coverage, it.specificity);
    result.nodes.iter().map(line).collect()
}

fn clinic() -> Memory {
    Memory::of(&[
        (60, "doctor workout marathon"),
        (20, "rate of the heart: cancer"),
        (20, "league heart"),
    ])
}

#[test]
fn specificity_multiplies_down_a_tree_of_any_depth() {
    let result = run(&small_tree(), &mut clinic(), 0.6, 10.0);
    let expected = [
        "Root/Health 80 0.800",
        "Root/Health/Fitness 60 0.600",
        "Root/Health/Fitness/Running 60 0.600",
        "Root/Health/Fitness/Lifting 0 0.000",
        "Root/Health/Diseases 20 0.200",
        "Root/Sports 20 0.200",
    ];
    assert_eq!(figures(&result), expected);
    assert_eq!(result.categories, ["Root/Health/Fitness/Running"]);
    assert!(result.nodes.iter().all(|node| node.accuracy == Accuracy::Exact));
}

#[test]
fn each_threshold_stops_the_descent_and_its_queries() {
    for (specificity, coverage) in [(0.61, 10.0), (0.6, 61.0)] {
        let mut database = clinic();
        assert_eq!(
            run(&small_tree(), &mut database, specificity, coverage).categories,
            ["Root/Health"]
        );
        assert_eq!(database.asked, ["doctor", "heart rate", "league", "workout", "cancer"]);
    }
}

#[test]
fn every_category_that_qualifies_is_given() {
    let expected = ["Root/Health/Fitness/Running", "Root/Health/Diseases", "Root/Sports"];
    assert_eq!(run(&small_tree(), &mut clinic(), 0.2, 20.0).categories, expected);
}

#[test]
fn a_probe_that_two_categories_share_is_asked_once() {
    let tree = try_tree(&[("root.txt", "A x\nB y"), ("a.txt", "C x")]).unwrap();
    let mut database = Memory::of(&[(5, "x")]);
    assert_eq!(run(&tree, &mut database, 0.5, 1.0).categories, ["Root/A/C"]);
    assert_eq!(database.asked, ["x", "y"]);
}

#[test]
fn a_database_at_the_root_is_told_why() {
    let empty = run(&small_tree(), &mut Memory::default(), 0.0, 0.0);
    assert_eq!(empty.categories, ["Root"]);
    assert!(empty.reason.unwrap().contains("empty"));
    let small = run(&small_tree(), &mut clinic(), 0.6, 100.0);
    assert!(small.reason.unwrap().contains("the nearest is Root/Health, with 0.800 and 80"));
}

#[test]
fn a_threshold_out_of_range_is_told_its_range() {
    for specificity in [-0.1, 60.0, f64::NAN] {
        assert_fails(Thresholds::new(specificity, 1.0), &["--specificity", "0 to 1"]);
    }
    for coverage in [-1.0, f64::INFINITY, f64::NAN] {
        assert_fails(Thresholds::new(0.5, coverage), &["--coverage", "0 or more"]);
    }
}

/// `x` hits half of A's documents; `y` hits all of B's, and also half of A's.
const MATRIX: &str = "probe\tRoot/A\tRoot/B\n(documents)\t1000\t1000\nx\t500\t0\ny\t500\t1000\n";

fn mostly_a() -> Memory {
    Memory::of(&[(40, "x z"), (40, "y"), (20, "y")])
}

#[test]
fn the_matrix_corrects_for_probes_that_miss_and_stray() {
    let plain = try_tree(&[("root.txt", "A x\nB y")]).unwrap();
    assert_eq!(run(&plain, &mut mostly_a(), 0.6, 10.0).categories, ["Root/B"]);

    let adjusted = try_tree(&[("root.txt", "A x\nB y"), ("matrix.tsv", MATRIX)]).unwrap();
    let result = run(&adjusted, &mut mostly_a(), 0.6, 10.0);
    assert_eq!(figures(&result), ["Root/A 80 0.800", "Root/B 20 0.200"]);
    assert_eq!(result.nodes[0].accuracy, Accuracy::Estimate);

    // The exact solution would give B fewer than no documents.
    let only_x = run(&adjusted, &mut Memory::of(&[(50, "x")]), 0.6, 10.0);
    assert_eq!(only_x.nodes[1].coverage, 0);
    assert_eq!(run(&adjusted, &mut Memory::default(), 0.6, 10.0).categories, ["Root"]);
}

#[test]
fn probes_that_were_added_after_learning_count_as_they_are() {
    let tree = try_tree(&[("root.txt", "A x\nB y\nB z\nC z"), ("matrix.tsv", MATRIX)]).unwrap();
    assert!(tree.warnings()[0].contains("does not cover 2 of the probes"));
    let result = run(&tree, &mut mostly_a(), 0.6, 10.0);
    assert_eq!(figures(&result), ["Root/A 80 0.444", "Root/B 60 0.333", "Root/C 40 0.222"]);
}
