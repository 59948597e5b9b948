//! Pagefind, which indexes a folder of HTML.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::pip;
use crate::cache::Cache;
use crate::measure::Cost;
use crate::process::output;

/// Pagefind's own executable, so that Python's start is not timed. It is fetched if need be.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    let python = pip::python_with(cache, "pagefind-1.6", &["pagefind[bin]==1.6.*"])?;
    let script = "import pagefind_bin; print(pagefind_bin.get_executable())";
    Ok(output(Command::new(python).args(["-c", script]))?.trim().into())
}

/// Builds an index of `site` from nothing.
pub fn index(cache: &Cache, site: &Path) -> Result<Cost> {
    let index = cache.scratch()?;
    let mut command = Command::new(fetch(cache)?);
    Ok(Cost::of(command.arg("--site").arg(site).arg("--output-path").arg(index.path()))?.0)
}
