//! The general topic tree that is built in.

use std::path::Path;

use super::Tree;

macro_rules! topics {
    ($($name:literal),*) => {
        [$((concat!($name, ".txt"), include_str!(concat!("../../topics/", $name, ".txt")))),*]
    };
}

const FILES: [(&str, &str); 11] = topics![
    "root",
    "arts",
    "business",
    "computers",
    "health",
    "home",
    "recreation",
    "religion",
    "science",
    "society",
    "sports"
];

impl Tree {
    /// Eleven general topics with their subtopics, for documents in English.
    #[must_use]
    #[expect(clippy::missing_panics_doc, reason = "the files are fixed, and a test reads them")]
    pub fn general() -> Self {
        let files = FILES.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect();
        let tree = Self::from_files(&files, Path::new("topics"));
        Self { is_general: true, ..tree.expect("the built-in probes are well formed") }
    }
}
