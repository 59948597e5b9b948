//! A site from the archive that wget made of it, against crawling that site.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Bench, CONNECTIONS, Part};
use crate::cache::Cache;
use crate::measure::{Cost, interleave};
use crate::peers::nginx;
use crate::process::Tool;
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::{Trawline, json_lines};

pub(super) const PART: Part = Part {
    name: "archive",
    about: "A site from wget's WARC of it, against crawling it",
    by_default: true,
    sites: &[Site::Jdk],
    prepare,
    run,
};

const WGET: Tool = Tool { name: "wget", source: "Debian's wget" };
/// One page in so many gives its title as a query.
const QUERY_EVERY: usize = 200;

fn prepare(_: &Cache) -> Result<()> {
    nginx::NGINX.command()?;
    WGET.command().map(drop)
}

fn run(&Bench { trawline, cache, sites, runs, .. }: &Bench) -> Result<()> {
    let mut table = Table::new(
        format!("From a WARC, and over {CONNECTIONS} connections: time (peak memory)"),
        ["Site", "Pages", "Same pages and hits", "WARC", "Crawl", "Larger of the two ratios"],
    );
    for site in sites {
        let home = cache.scratch()?;
        let server = nginx::serve(&site.warm(cache)?, home.path())?;
        let url = server.url("/");
        let archive = mirror(&url, home.path())?;

        let (mut pages, mut is_same) = (0, true);
        let costs = interleave(runs, || {
            let (read, live) = (cache.scratch()?, cache.scratch()?);
            let (reading, summary) = trawline.crawl(read.path(), &archive, &["--site", "s"])?;
            let options = ["--site", "s", "--concurrency", CONNECTIONS];
            let (crawling, _) = trawline.crawl(live.path(), &url, &options)?;
            pages = summary.pages;
            is_same &= view(trawline, read.path())? == view(trawline, live.path())?;
            Ok([reading, crawling])
        })?;
        let [read, live] = costs.map(|costs| Cost::median(&costs));

        let ratio = (read.seconds / live.seconds).max(read.peak_mb / live.peak_mb);
        let same = if is_same { "yes" } else { "NO" };
        let cells = cells!["{site}", "{pages}", "{same}", "{read}", "{live}", "{ratio:.2}"];
        table.row(cells, if is_same { ratio } else { f64::INFINITY }, Target::AtMost(1.0));
    }
    println!("{table}");
    Ok(())
}

/// Has wget archive the site at `url`, in `folder`.
fn mirror(url: &str, folder: &Path) -> Result<PathBuf> {
    let mut wget = WGET.command()?;
    wget.args(["--quiet", "--no-config", "--no-proxy", "--recursive", "--level=inf"]);
    wget.args(["--directory-prefix=mirror", "--warc-file=site", url]).current_dir(folder);
    // It ends with 8 if any link is broken.
    let status = wget.status()?;
    ensure!(matches!(status.code(), Some(0 | 8)), "wget failed with {status}");
    Ok(folder.join("site.warc.gz"))
}

/// The pages with their ranks, and the hits for a sample of their titles.
fn view(trawline: &Trawline, data: &Path) -> Result<Vec<Value>> {
    let mut view: Vec<Value> = json_lines(trawline.command(data, "pages").arg("--json"))?;
    let mut hits = Vec::new();
    for title in view.iter().step_by(QUERY_EVERY).filter_map(|page| page["title"].as_str()) {
        let mut search = trawline.command(data, "search");
        let results: Vec<Value> = json_lines(search.args(["--json", "--", title]))?;
        hits.extend(results.into_iter().map(|mut result| result["hits"].take()));
    }
    view.append(&mut hits);
    Ok(view)
}
