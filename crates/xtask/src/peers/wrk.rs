//! wrk, which loads a server with requests.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use crate::http::Service;
use crate::process::{Tool, output};

/// The installed program.
pub const WRK: Tool = Tool { name: "wrk", source: "Debian's wrk" };

/// How a server bore the load.
#[derive(Deserialize)]
pub struct Load {
    /// The number of replies.
    pub requests: u64,
    /// Replies a second.
    pub per_second: f64,
    /// The time within which 99 replies in 100 came.
    pub p99_ms: f64,
    errors: u64,
}

const CONNECTIONS: u32 = 8;

/// Requests `paths` in turn over eight connections. Any failed request is an error.
pub fn load(server: &Service, paths: &[String], seconds: u32) -> Result<Load> {
    load_over(CONNECTIONS, server, paths, seconds)
}

/// As [`load`], over any number of connections.
pub fn load_over(
    connections: u32,
    server: &Service,
    paths: &[String],
    seconds: u32,
) -> Result<Load> {
    run(connections, server, paths, seconds, None)
}

/// As [`load`], ending before any path would be requested a second time.
pub fn load_once(server: &Service, paths: &[String]) -> Result<Load> {
    // Each connection may send one more request while wrk stops.
    run(CONNECTIONS, server, paths, 600, Some(paths.len() - CONNECTIONS as usize))
}

fn run(
    connections: u32,
    server: &Service,
    paths: &[String],
    seconds: u32,
    limit: Option<usize>,
) -> Result<Load> {
    let folder = TempDir::new()?;
    fs::write(folder.path().join("script.lua"), include_str!("../../assets/wrk.lua"))?;
    fs::write(folder.path().join("paths"), paths.join("\n"))?;

    let url = server.url("/");
    let mut wrk = WRK.command()?;
    wrk.args(["-t1", &format!("-c{connections}"), &format!("-d{seconds}")]);
    wrk.args(["--timeout=30", "--script=script.lua"]);
    wrk.args([&url, "--", "paths"]).args(limit.map(|limit| limit.to_string()));
    let report = output(wrk.current_dir(&folder))?;
    let load: Load = serde_json::from_str(report.lines().last().unwrap_or_default())
        .with_context(|| format!("can't read wrk's report: {report}"))?;
    ensure!(load.errors == 0, "{} requests to {url} failed: {report}", load.errors);
    Ok(load)
}
