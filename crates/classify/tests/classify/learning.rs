use std::fs;

use fastrand::Rng;
use trawline_classify::learn::{Examples, Learned};
use trawline_classify::{ClassifyError, Tree, classify};
use trawline_text::Language;

use crate::memory::Memory;
use crate::{assert_fails, thresholds};

const LABELS: [(&str, &str, &str); 4] = [
    ("science/space", "lab", "orbit"),
    ("science/medicine", "lab", "dose"),
    ("sport/golf", "match", "putt"),
    ("sport/rowing", "match", "oar"),
];

/// Words of the label's branch and leaf, words of no topic, and one of some other leaf.
fn document(label: usize, rng: &mut Rng) -> String {
    let (_, branch, leaf) = LABELS[label];
    let stray = LABELS[rng.usize(..LABELS.len())].2;
    let families = [branch, branch, leaf, leaf, leaf, leaf, "any", "any", "any", stray];
    families.map(|family| format!("{family}{}", rng.u8(..25))).join(" ")
}

fn learn<S: AsRef<str>>(
    documents: impl IntoIterator<Item = (&'static str, S)>,
) -> Result<Learned, ClassifyError> {
    let mut examples = Examples::default();
    for (label, text) in documents {
        examples.add(label, text.as_ref()).unwrap();
    }
    examples.learn(Language::from_code("en"))
}

fn learned() -> Learned {
    let mut rng = Rng::with_seed(1);
    learn((0..2000).map(|at| (LABELS[at % 4].0, document(at % 4, &mut rng)))).unwrap()
}

fn database(sizes: [usize; 4]) -> Memory {
    let mut rng = Rng::with_seed(2);
    let labels = (0..4).flat_map(|label| std::iter::repeat_n(label, sizes[label]));
    labels.map(|label| document(label, &mut rng)).collect()
}

#[test]
fn learned_probes_are_precise_on_held_out_documents() {
    let Learned { tree, reports } = learned();
    let paths: Vec<_> = reports.iter().map(|report| &report.path[5..]).collect();
    assert_eq!(
        paths,
        ["science", "science/medicine", "science/space", "sport", "sport/golf", "sport/rowing"]
    );
    for report in &reports {
        assert_eq!(report.held_out * 5, report.documents);
        assert!(report.precision > Some(0.85) && report.recall > Some(0.7), "{report:?}");
    }
    assert!(tree.to_files().values().all(|text| !text.contains("any")));
    assert_eq!(tree.to_files(), learned().tree.to_files(), "learning is deterministic");
}

#[test]
fn adjusted_coverage_is_near_the_true_number_of_documents() {
    let tree = learned().tree;
    let result =
        classify(&tree, &mut database([700, 100, 200, 0]), thresholds(0.4, 10.0), 0).unwrap();
    assert_eq!(result.classification.categories, ["Root/science/space"]);
    for (node, truth) in result.classification.nodes.iter().zip([800, 700, 100, 200]) {
        assert!(node.coverage.abs_diff(truth) < 70, "{node:?}");
    }
}

#[test]
fn queries_are_spent_where_the_decision_is_close() {
    let tree = learned().tree;
    let queries = |sizes| {
        classify(&tree, &mut database(sizes), thresholds(0.4, 10.0), 0).unwrap().answers.len()
    };
    let (clear, close) = (queries([500, 0, 0, 0]), queries([300, 200, 0, 0]));
    assert!(clear <= 24 && close >= 2 * clear, "{clear} and {close}");
}

#[test]
fn no_leaf_is_lost_among_very_many() {
    let mut rng = Rng::with_seed(3);
    let mut text = |leaf: usize| [(); 3].map(|()| format!("leaf{leaf}x{}", rng.u8(..6))).join(" ");
    for branches in [1, 2] {
        let label =
            |leaf: usize| format!("{}/{leaf}", ["", "a", "b"][leaf % branches + branches - 1]);
        let mut examples = Examples::default();
        for leaf in (0..3000).map(|at| at % 100) {
            examples.add(&label(leaf), &text(leaf)).unwrap();
        }
        let tree = examples.learn(Language::from_code("en")).unwrap().tree;
        let mut database: Memory = (0..600).map(|at| text(98 + at % 2)).collect();
        let result = classify(&tree, &mut database, thresholds(0.3, 10.0), 0).unwrap();
        let leaves = result
            .classification
            .nodes
            .iter()
            .filter(|it| it.path.ends_with("/98") || it.path.ends_with("/99"));
        assert_eq!(leaves.filter(|it| it.qualifies && it.coverage.abs_diff(300) < 100).count(), 2);
    }
}

#[test]
fn labels_that_only_a_pair_of_words_marks_get_pairs() {
    let kinds = [("a", "red apple"), ("a", "green car"), ("b", "red car"), ("b", "green apple")];
    let Learned { tree, reports } = learn(kinds.into_iter().cycle().take(120)).unwrap();
    assert!(tree.to_files()["root.txt"].starts_with("a apple red\na car green\n"));
    assert_eq!(reports[0].recall, Some(1.0));
}

#[test]
fn awkward_labels_survive_being_saved() {
    let labels =
        ["Machine Learning/misc/#1", "machine learning/misc/x", "a/misc/root", "../a", "Root/a/a"];
    let texts = ["alpha", "beta", "gamma", "delta", "epsilon"];
    let tree = learn(labels.into_iter().zip(texts)).unwrap().tree;
    let folder = tempfile::tempdir().unwrap();
    tree.save(folder.path()).unwrap();
    let loaded = Tree::load(folder.path()).unwrap();
    assert_eq!(loaded.to_files(), tree.to_files());
    assert_eq!((loaded.ids().len(), loaded.warnings()), (tree.ids().len(), &[][..]));
}

#[test]
fn saving_replaces_a_learned_tree_whole_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let flat = learn([("science", "atom"), ("sport", "ball")]).unwrap().tree;
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    learned().tree.save(folder.path()).unwrap();
    flat.save(folder.path()).unwrap();
    assert_eq!(Tree::load(folder.path()).unwrap().ids().len(), 3);
    assert!(folder.path().join("notes.txt").exists());

    fs::remove_file(folder.path().join("matrix.tsv")).unwrap();
    assert_fails(flat.save(folder.path()), &["root.txt", "not replaced"]);
}

#[test]
fn too_little_to_learn_from_is_refused_with_the_cause() {
    assert_fails(learn([("a", "one"), ("a", "two")]), &["at least two labels"]);
    assert_fails(learn([("a", "orbit"), ("b", "the 42")]), &["Root/b", "more documents"]);
    assert_fails(Examples::default().add("//", "text"), &["label is empty"]);
    let mut examples = Examples::default();
    assert_fails((0..501).try_for_each(|at| examples.add(&at.to_string(), "x")), &["500 labels"]);
}
