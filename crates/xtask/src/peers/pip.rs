//! Peers that come from the Python package index, each in an environment of its own.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cache::Cache;
use crate::process::{Tool, output};

const PYTHON: Tool = Tool { name: "python3", source: "Debian's python3-venv" };

/// The interpreter of the cached environment `name`, which holds `requirements`.
pub fn python_with(cache: &Cache, name: &str, requirements: &[&str]) -> Result<PathBuf> {
    let environment = cache.entry(name, |environment| {
        output(PYTHON.command()?.args(["-m", "venv"]).arg(environment))?;
        output(Command::new(environment.join("bin/pip")).arg("install").args(requirements))?;
        Ok(())
    })?;
    Ok(environment.join("bin/python"))
}
