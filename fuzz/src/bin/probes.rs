//! Probe files: a tree that is read can be written, and reads back the same.
//!
//! The input is a folder. Each file begins with a form feed and a line with its name, but for the
//! first, which is `root.txt`.
#![no_main]

use std::path::Path;

use trawline_classify::{Probe, ProbeFiles, Tree};

libfuzzer_sys::fuzz_target!(|folder: &str| {
    let folder = format!("root.txt\n{folder}");
    let files = folder.split('\x0C').filter_map(|file| file.split_once('\n'));
    let files: ProbeFiles = files.map(|(name, text)| (name.to_lowercase(), text.into())).collect();
    let Ok(tree) = Tree::from_files(&files, Path::new("")) else { return };
    for id in tree.ids().skip(1) {
        assert!(tree[id].parent.is_some_and(|parent| parent < id) && !tree[id].probes.is_empty());
    }
    let again = Tree::from_files(&tree.to_files(), Path::new("")).unwrap();
    assert_eq!(categories(&again), categories(&tree));
});

fn categories(tree: &Tree) -> Vec<(&str, &[Probe])> {
    tree.ids().map(|id| (&*tree[id].path, &*tree[id].probes)).collect()
}
