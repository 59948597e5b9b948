//! YAKE's keyphrases, from its port to Rust.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::pip;
use crate::cache::Cache;
use crate::process::output;

/// A Python that has yake-rust, fetched if need be.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    pip::python_with(cache, "yake-rust-1.2", &["yake-rust==1.2.*"])
}

/// The seconds that extraction takes once the documents are read, and the ten phrases of each.
pub fn keyphrases(
    cache: &Cache,
    documents: &Path,
    language: &str,
) -> Result<(f64, Vec<Vec<String>>)> {
    let mut python = Command::new(fetch(cache)?);
    python
        .args(["-c", include_str!("../../assets/yake_keyphrases.py")])
        .arg(documents)
        .arg(language);
    let printed = output(&mut python)?;
    let (seconds, phrases) = printed.split_once('\n').context("yake-rust printed no time")?;
    Ok((seconds.parse()?, serde_json::from_str(phrases)?))
}
