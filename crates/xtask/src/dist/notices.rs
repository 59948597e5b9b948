//! The licences and copyright notices of the crates that the binary is built from.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use walkdir::WalkDir;

use crate::process::{CARGO, output};

/// How the names of notices begin, in upper case.
const NOTICES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
/// Deep enough for the notice of a C library that a crate bundles.
const DEPTH: usize = 4;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    /// Absent for our own crates.
    source: Option<String>,
    manifest_path: PathBuf,
}

/// A list of the crates, then each distinct notice under the crates that carry it.
pub(super) fn gather(checkout: &Path, platform: &str) -> Result<String> {
    let cargo = |args: &str| output(CARGO.command()?.args(args.split(' ')).current_dir(checkout));
    let tree = cargo("tree --locked --package trawline --edges normal --prefix none")?;
    let linked: BTreeSet<Vec<_>> =
        tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
    let metadata =
        cargo(&format!("metadata --locked --format-version 1 --filter-platform {platform}"))?;

    let mut text =
        "Trawline is built from these crates. The source of each is on crates.io.\n\n".to_owned();
    let mut carriers: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for package in serde_json::from_str::<Metadata>(&metadata)?.packages {
        let Package { name, version, license, source, manifest_path } = package;
        if source.is_some() && linked.contains(&vec![&*name, &format!("v{version}")]) {
            writeln!(text, "{name} {version}: {}", license.as_deref().unwrap_or("see its notice"))?;
            for notice in notices(&manifest_path.with_file_name(""))? {
                carriers.entry(notice).or_default().insert(name.clone());
            }
        }
    }
    for (notice, names) in carriers {
        writeln!(text, "\n==== {} ====\n\n{notice}", Vec::from_iter(names).join(", "))?;
    }
    Ok(text)
}

fn notices(folder: &Path) -> Result<Vec<String>> {
    let mut notices = Vec::new();
    for entry in WalkDir::new(folder).max_depth(DEPTH) {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.file_type().is_file() && NOTICES.iter().any(|start| name.starts_with(start)) {
            notices.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
        }
    }
    Ok(notices)
}
