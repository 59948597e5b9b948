//! scikit-learn's linear SVM.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::pip;
use crate::cache::Cache;
use crate::process::output;

/// A Python that has scikit-learn, fetched if need be.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    pip::python_with(cache, "scikit-learn", &["scikit-learn"])
}

/// The seconds that vectorising and fitting take, once Python has started and read `labelled`.
pub fn fit(cache: &Cache, labelled: &Path) -> Result<f64> {
    let mut python = Command::new(fetch(cache)?);
    python.args(["-c", include_str!("../../assets/sklearn_svm.py")]).arg(labelled);
    output(&mut python)?.trim().parse().context("scikit-learn printed no time")
}
