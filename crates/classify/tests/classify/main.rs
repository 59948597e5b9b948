//! Query probing, from probe files to summaries, on databases in memory, on mocks and on real servers.

mod connectors;
mod described;
mod learning;
mod memory;
mod mock;
mod probing;
mod reference;
mod resuming;
mod services;
mod summaries;
mod trees;

use std::path::Path;

use trawline_classify::remote::{Remote, RemoteOptions};
use trawline_classify::{Answer, ClassifyError, Database, Probe, Thresholds, Tree};

fn try_tree(files: &[(&str, &str)]) -> Result<Tree, ClassifyError> {
    let files = files.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect();
    Tree::from_files(&files, Path::new("probes"))
}

/// Three levels: Health (Fitness (Running, Lifting), Diseases) and Sports.
fn small_tree() -> Tree {
    try_tree(&[
        ("root.txt", "Health doctor\nHealth heart rate\nSports league"),
        ("health.txt", "Fitness workout\nDiseases cancer"),
        ("fitness.txt", "Running marathon\nLifting barbell"),
    ])
    .unwrap()
}

fn thresholds(specificity: f64, coverage: f64) -> Thresholds {
    Thresholds::new(specificity, coverage).unwrap()
}

fn probe(words: &str) -> Probe {
    Probe::parse(words).unwrap()
}

/// Asks a remote target one probe, with an empty cache. A failure is given as its message.
fn ask(target: &str, options: &RemoteOptions, words: &str) -> Result<(Answer, Remote), String> {
    let caches = tempfile::tempdir().unwrap();
    let mut remote = Remote::open(target, options, caches.path()).map_err(|it| it.to_string())?;
    let answer = remote.ask(&probe(words), 4).map_err(|it| it.to_string())?;
    Ok((answer, remote))
}

#[track_caller]
fn assert_fails<T>(result: Result<T, impl ToString>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected a failure with {parts:?}") };
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
