//! The spider crate, which crawls a site and indexes nothing.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::cache::Cache;
use crate::measure::Cost;
use crate::process::{CARGO, output};

/// A small program around the crate, built if need be. It is a project of its own, which keeps
/// spider's dependencies out of this workspace.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    let project = cache.entry("spider", |project| {
        fs::create_dir_all(project.join("src"))?;
        fs::write(project.join("Cargo.toml"), include_str!("../../assets/spider.toml"))?;
        fs::write(project.join("src/main.rs"), include_str!("../../assets/spider.rs"))?;
        let build = ["build", "--release", "--target-dir", "target"];
        output(CARGO.command()?.args(build).current_dir(project)).map(drop)
    })?;
    Ok(project.join("target/release/spider-peer"))
}

/// Crawls from `url`, and returns the cost and the number of URLs visited.
pub fn crawl(cache: &Cache, url: &str, connections: &str) -> Result<(Cost, u32)> {
    let (cost, visited) = Cost::of(Command::new(fetch(cache)?).args([url, connections]))?;
    Ok((cost, visited.trim().parse().context("spider printed no count")?))
}
