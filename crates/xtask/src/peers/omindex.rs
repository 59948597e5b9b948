//! Xapian's omindex, which indexes a folder.

use std::path::Path;

use anyhow::Result;

use crate::cache::Cache;
use crate::measure::Cost;
use crate::process::Tool;

/// The installed program.
pub const OMINDEX: Tool = Tool { name: "omindex", source: "Debian's xapian-omega" };

/// Builds an index of the HTML of `site` from nothing.
pub fn index(cache: &Cache, site: &Path) -> Result<Cost> {
    let index = cache.scratch()?;
    let mut command = OMINDEX.command()?;
    command.arg("--db").arg(index.path());
    command.args(["--url", "/", "-G", "*.html:text/html", "-G", "*:skip"]).arg(site);
    Ok(Cost::of(&command)?.0)
}
