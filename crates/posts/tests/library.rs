//! Sheets in a real store.

use std::path::Path;

use trawline_model::Store;
use trawline_posts::{Library, PostColumns, Upload};
use trawline_store::SqliteStore;

#[test]
fn what_a_killed_upload_left_is_cleared_and_whole_sheets_stay() {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    let library = Library(store.key_values());
    let add = |name| library.add(Upload::new(name, b"text\njams".into()).unwrap(), None).unwrap();
    let (whole, killed) = (add("a.csv"), add("b.csv"));
    store.key_values().delete("sheets", &killed.id).unwrap();

    library.clear_unfinished().unwrap();
    let kinds = store.key_values().kinds().unwrap();
    assert_eq!(kinds, ["sheets".to_owned(), format!("sheets/{}", whole.id)]);
    assert_eq!(library.posts_at(&whole, &[0]).unwrap()[0].post.text, "jams");
}

#[test]
fn a_sheet_is_known_by_its_whole_path_or_in_format_1_by_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    let upload =
        Upload::of_file(Path::new("/may/a.csv"), b"text\njams".into(), PostColumns::default());
    let sheet = Library(store.key_values()).add(upload.unwrap(), None).unwrap();
    assert!(sheet.is_from(Path::new("/may/a.csv")) && !sheet.is_from(Path::new("/june/a.csv")));

    let mut old = serde_json::to_value(&sheet).unwrap();
    old["origin"] = 12_345.into();
    let old: trawline_posts::Sheet = serde_json::from_value(old).unwrap();
    assert!(old.is_from(Path::new("/may/a.csv")) && !old.is_from(Path::new("/may/b.csv")));
}
