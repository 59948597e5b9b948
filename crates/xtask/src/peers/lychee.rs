//! lychee, a link checker.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::conda;
use crate::cache::Cache;
use crate::measure::Cost;

/// The executable, fetched if need be.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    conda::program(cache, "lychee", "0.23")
}

/// Checks the links and fragments of a folder's HTML, offline. Gives the addresses below the
/// folder that it calls broken, as they are written in a URL.
pub fn check(cache: &Cache, site: &Path) -> Result<(Cost, BTreeSet<String>)> {
    let site = site.canonicalize()?;
    // It exits with 2 if it finds a broken link, which is no failure here.
    let mut command = Command::new("sh");
    command.args(["-c", r#""$0" "$@" || [ $? = 2 ]"#]).arg(fetch(cache)?);
    command.args(["--offline", "--include-fragments", "--no-progress", "--format", "json"]);
    command.args(["--extensions", "html", "--no-ignore", "--root-dir"]).arg(&site).arg(&site);
    let (cost, report) = Cost::of(&command)?;
    let report: Value = serde_json::from_str(&report).context("can't read lychee's report")?;
    let by_page = report["error_map"].as_object().context("lychee's report has no error_map")?;
    let root = format!("file://{}/", site.display());
    let errors = by_page.values().filter_map(Value::as_array).flatten();
    let broken = errors.filter_map(|error| error["url"].as_str()?.strip_prefix(&root));
    Ok((cost, broken.map(str::to_owned).collect()))
}
