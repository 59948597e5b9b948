//! igraph's PageRank.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::pip;
use crate::cache::Cache;
use crate::process::output;

/// A Python that has igraph, fetched if need be.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    pip::python_with(cache, "igraph-1.0", &["igraph==1.0.*", "numpy"])
}

/// The seconds that ranking takes once the graph is built, and the ranks.
pub fn pagerank(cache: &Cache, pages: u32, links: &[(u32, u32)]) -> Result<(f64, Vec<f64>)> {
    let scratch = cache.scratch()?;
    let [input, result] = ["links", "ranks"].map(|name| scratch.path().join(name));
    let ends = links.iter().flat_map(|&(from, to)| [from, to]);
    fs::write(&input, ends.flat_map(u32::to_le_bytes).collect::<Vec<_>>())?;

    let mut python = Command::new(fetch(cache)?);
    python.args(["-c", include_str!("../../assets/igraph_pagerank.py"), &pages.to_string()]);
    let seconds = output(python.args([&input, &result]))?;

    let bytes = fs::read(result)?;
    let ranks: Vec<_> = bytes.as_chunks().0.iter().map(|&rank| f64::from_le_bytes(rank)).collect();
    ensure!(ranks.len() == pages as usize, "igraph ranked {} of {pages} pages", ranks.len());
    Ok((seconds.trim().parse().context("igraph printed no time")?, ranks))
}
