//! What Chromium shows of a site's pages.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::cache::Cache;
use crate::process::{Tool, output};

const NODE: Tool = Tool { name: "node", source: "Node.js, and run `npm ci`" };
const CHROMIUM: Tool = Tool { name: "chromium", source: "Debian's chromium" };

/// A page as it is shown, with its scripts run and its folds open.
#[derive(Deserialize)]
pub struct View {
    /// Its path below the site's top.
    pub page: String,
    /// The letters and digits of the whole page, in lower case.
    pub letters: String,
    /// For each fragment, how many of those come before its element; none if that is hidden.
    pub targets: HashMap<String, Option<usize>>,
    /// The text of the main content.
    pub main: String,
    /// The headings in it.
    pub headings: Vec<String>,
    /// The listings in it.
    pub code: Vec<String>,
}

/// Views `pages` of the site in `folder`, unless an earlier run did. Those that redirect are left out.
pub fn view(cache: &Cache, folder: &Path, main: &str, pages: &[String]) -> Result<Vec<View>> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/browser/view-pages.js");
    let inputs = (fs::read(&script)?, folder, fs::metadata(folder)?.modified()?, main, pages);
    let name = format!("views/{:016x}", xxh3_64(format!("{inputs:?}").as_bytes()));
    let entry = cache.entry(&name, |entry| {
        let mut node = NODE.command()?;
        node.env("CHROMIUM", CHROMIUM.command()?.get_program());
        let views = output(node.arg(&script).arg(folder).arg(main).args(pages))?;
        Ok(fs::write(entry.join("views.jsonl"), views)?)
    })?;
    let views = fs::read_to_string(entry.join("views.jsonl"))?;
    Ok(views.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}
