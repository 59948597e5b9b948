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
    index_only(cache, site, "*.html:text/html")
}

/// Builds an index of the files of `site` that `kind`, written `GLOB:MEDIA_TYPE`, names.
pub fn index_only(cache: &Cache, site: &Path, kind: &str) -> Result<Cost> {
    let index = cache.scratch()?;
    let mut command = OMINDEX.command()?;
    command.arg("--db").arg(index.path());
    command.args(["--url", "/", "-G", kind, "-G", "*:skip"]).arg(site);
    Ok(Cost::of(&command)?.0)
}
