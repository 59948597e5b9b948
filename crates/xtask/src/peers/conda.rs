//! Programs from conda-forge.

use std::path::PathBuf;

use anyhow::Result;

use crate::cache::Cache;
use crate::process::{Tool, output};

const MICROMAMBA: Tool = Tool { name: "micromamba", source: "it from conda-forge" };

/// The executable of the package of the same name, fetched if need be.
pub fn program(cache: &Cache, name: &str, version: &str) -> Result<PathBuf> {
    Ok(programs(cache, &[&format!("{name}={version}")])?.join(name))
}

/// The folder of the executables of some packages, each written `NAME=VERSION`.
pub fn programs(cache: &Cache, packages: &[&str]) -> Result<PathBuf> {
    let entry = cache.entry(&packages.join("+").replace('=', "-"), |entry| {
        let mut create = MICROMAMBA.command()?;
        create.args(["create", "-y", "-c", "conda-forge"]).args(packages).arg("-p");
        output(create.arg(entry.join("env"))).map(drop)
    })?;
    Ok(entry.join("env/bin"))
}
