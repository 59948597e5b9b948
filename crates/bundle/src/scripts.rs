//! The code of a bundle: `search.js`, the dialog, and the WebAssembly modules.

use std::collections::BTreeMap;

use serde_json::json;

use crate::{EncodedIndex, File};

/// Begins both scripts, and tells them from a site's own files of those names.
pub(crate) const BANNER: &str = "// Written by `trawline bundle`, which replaces this file.";
pub(crate) const SEARCH: &str = "search.js";
pub(crate) const WIDGET: &str = "widget.js";

/// `cargo xtask wasm` writes these. Each module is compressed, and the stemmers are a postcard
/// list of names and modules.
const SEARCH_MODULE: &[u8] = include_bytes!("../wasm/search.bin");
const STEMMER_MODULES: &[u8] = include_bytes!("../wasm/stemmers.bin");

/// The dialog, without the way that it searches.
const DIALOG: [&str; 4] = [
    include_str!("../assets/widget-messages.js"),
    include_str!("../assets/widget-highlight.js"),
    include_str!("../assets/widget-dialog.js"),
    include_str!("../assets/widget.js"),
];

/// All the files of a bundle.
pub struct Scripts {
    /// Those that are named by their content.
    pub(crate) files: Vec<File>,
    /// The two that name the others.
    pub(crate) entry_points: [File; 2],
}

impl Scripts {
    /// Adds the code to an index. `roots` has the URL that the ids of each site are relative to,
    /// from the bundle's folder; for a site that is not there, it is the folder above.
    #[must_use]
    pub fn new(index: EncodedIndex, roots: &BTreeMap<String, String>) -> Self {
        let EncodedIndex { manifest, mut files, stemmers, .. } = index;
        let module = File::new(SEARCH_MODULE.to_vec());
        let stemmers: BTreeMap<_, _> = stemmer_modules(&stemmers)
            .map(|(name, bytes)| (name, File::new(bytes.to_vec())))
            .collect();
        let names: BTreeMap<_, _> =
            stemmers.iter().map(|(name, file)| (name, &file.name)).collect();
        let build = json!({ "module": module.name, "manifest": manifest.name, "stemmers": names, "roots": roots });
        let search =
            format!("const BUILD = {build};\n{}", code(include_str!("../assets/search.js")));
        let widget = dialog_script(include_str!("../assets/widget-bundle.js"));
        files.extend([manifest, module].into_iter().chain(stemmers.into_values()));
        let entry_points = [(WIDGET, widget), (SEARCH, search)].map(|(name, script)| File {
            name: name.to_owned(),
            bytes: format!("{BANNER}\n{script}").into_bytes(),
        });
        Self { files, entry_points }
    }
}

/// The number of files that the code takes, with these stemmers.
pub(crate) fn file_count(stemmers: &[&str]) -> usize {
    3 + stemmer_modules(stemmers).count()
}

/// English has none, as it is part of the main module.
fn stemmer_modules(names: &[&str]) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let all: Vec<(&str, &[u8])> =
        postcard::from_bytes(STEMMER_MODULES).expect("a test reads the checked-in modules");
    all.into_iter().filter(|(name, _)| names.contains(name))
}

/// The search dialog as a classic script. `backend` is the module that starts it with a way to search.
#[must_use]
pub fn dialog_script(backend: &str) -> String {
    classic_script(include_str!("../assets/widget.css"), &[DIALOG.as_slice(), &[backend]].concat())
}

/// Joins modules, after the parts that all widgets share, into one classic script that needs no
/// further request and leaves no name in the page that loads it.
#[must_use]
pub fn classic_script(style: &str, modules: &[&str]) -> String {
    let all = code(&[&[include_str!("../assets/widget-parts.js")], modules].concat().concat());
    let mut is_import = false;
    let lines = all.lines().filter(|line| {
        let is_dropped = is_import || line.starts_with("import ");
        is_import = is_dropped && !line.ends_with(';');
        !is_dropped
    });
    let lines: Vec<_> = lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect();
    format!("(() => {{\n\"use strict\";\nconst STYLE = `{style}`;\n{}\n}})();\n", lines.join("\n"))
}

/// A script without its indentation and its lines of comment, which are a third of its gzipped bytes.
fn code(script: &str) -> String {
    let is_comment = |line: &str| {
        ["//", "* ", "*/"].iter().any(|start| line.starts_with(start))
            || line.starts_with("/**") && line.find("*/").is_none_or(|at| at + 2 == line.len())
    };
    let lines = script
        .lines()
        .map(str::trim)
        .filter(|line| !matches!(*line, "" | "*") && !is_comment(line));
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use trawline_text::Language;

    #[test]
    fn every_language_with_a_stemmer_has_its_module() {
        let codes =
            ('a'..='z').flat_map(|first| ('a'..='z').map(move |last| format!("{first}{last}")));
        for name in codes.filter_map(|code| Language::from_code(&code).stemmer_name()) {
            assert_eq!(
                super::stemmer_modules(&[name]).count(),
                usize::from(name != "english"),
                "{name}"
            );
        }
    }
}
