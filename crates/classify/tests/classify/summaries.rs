use std::fs;
use std::path::Path;

use trawline_classify::summary::{Summary, TOP, rank, summarise};
use trawline_classify::{ClassifyError, classify};
use trawline_text::Language;

use crate::memory::Memory;
use crate::{assert_fails, small_tree, thresholds};

/// Writes the summaries of `database`, and returns the warnings.
fn write(database: &mut Memory, folder: &Path, name: &str) -> Result<Vec<String>, ClassifyError> {
    let (tree, mut warnings) = (small_tree(), Vec::new());
    let probing = classify(&tree, database, thresholds(0.6, 1.0), TOP)?;
    for sampled in summarise(&probing, database, &mut |warning| warnings.push(warning))? {
        sampled.summary.save(folder, &sampled.file_stem, name)?;
    }
    Ok(warnings)
}

#[test]
fn each_visited_category_is_summarised_from_documents_that_are_read_once() {
    let mut database =
        Memory::of(&[(9, "Doctor, doctor: cancer"), (1, "league C#"), (1, "workout")]);
    let folder = tempfile::tempdir().unwrap();
    write(&mut database, folder.path(), "clinic").unwrap();

    let text = |category| {
        fs::read_to_string(folder.path().join(format!("{category}-clinic.txt"))).unwrap()
    };
    assert_eq!(text("Root"), "c##1#-1\ncancer#4#9\ndoctor#4#9\nleague#1#1\nworkout#1#1\n");
    assert_eq!(text("Health"), "cancer#4#9\ndoctor#4#9\nworkout#1#1\n");
    assert_eq!(text("Diseases"), "cancer#4#9\ndoctor#4#9\n");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    assert_eq!(database.read, ["0", "1", "10", "2", "3", "9"]);
    assert_eq!(Summary::load_all(folder.path()).unwrap()["clinic"].words["c#"].sampled, 1);
}

#[test]
fn a_lost_document_is_a_warning_and_a_lost_sample_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let mut patchy = Memory::of(&[(1, "doctor withdrawn"), (2, "doctor")]);
    assert!(write(&mut patchy, folder.path(), "a").unwrap()[0].starts_with("1 of 3 results"));
    assert_fails(
        write(&mut Memory::of(&[(2, "doctor withdrawn")]), folder.path(), "b"),
        &["none of the 2", "gone"],
    );
    assert!(!folder.path().join("Root-b.txt").exists());
}

#[test]
fn databases_rank_by_their_likely_matches_and_not_by_their_samples() {
    let folder = tempfile::tempdir().unwrap();
    for (name, copies, text) in [
        ("large", 900, "doctor prescribing insulin"),
        ("small", 4, "doctor prescribed insulin"),
        ("sport", 5000, "league tables"),
    ] {
        write(&mut Memory::of(&[(copies, text)]), folder.path(), name).unwrap();
    }
    let summaries = Summary::load_all(folder.path()).unwrap();
    let ranked = |query| {
        let prospects = rank(&summaries, query, Language::from_code("en"))?.into_iter();
        Ok::<_, ClassifyError>(
            prospects.map(|it| format!("{} {:.0}", it.database, it.score)).collect::<Vec<_>>(),
        )
    };
    assert_eq!(ranked("who prescribes the Insulin?").unwrap(), ["large 900", "small 4", "sport 0"]);
    assert_eq!(ranked("table").unwrap()[0], "sport 5000");
    assert_fails(ranked("?!"), &["no words"]);
}

#[test]
fn a_folder_without_good_summaries_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert_fails(Summary::load_all(folder.path()), &["classify --summary"]);
    fs::write(folder.path().join("Root-a.txt"), "a#1#2\nb#one#2").unwrap();
    assert_fails(Summary::load_all(folder.path()), &["Root-a.txt, line 2"]);
}
