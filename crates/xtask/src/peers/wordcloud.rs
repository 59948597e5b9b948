//! The wordcloud package for Python.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow};

use super::pip;
use crate::cache::Cache;
use crate::process::output;

/// A Python that has wordcloud, fetched if need be.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    pip::python_with(cache, "wordcloud-1.9", &["wordcloud==1.9.*"])
}

/// The seconds to lay out and save `words` at 1600x900, the share of that picture that is ink, and
/// the same share of the picture `ours`.
pub fn draw(cache: &Cache, words: &Path, ours: &Path, seed: u32) -> Result<[f64; 3]> {
    let mut python = Command::new(fetch(cache)?);
    python.args(["-c", include_str!("../../assets/wordcloud_draw.py")]);
    python.args([words, &ours.with_file_name("wordcloud.png"), ours]).arg(seed.to_string());
    let figures: Vec<f64> =
        output(&mut python)?.lines().map(str::parse).collect::<Result<_, _>>()?;
    figures.try_into().map_err(|figures| anyhow!("wordcloud printed {figures:?}"))
}
