//! What `--render` costs a site that has no use for it.

use anyhow::Result;

use super::{Bench, CONNECTIONS, Part};
use crate::cache::Cache;
use crate::measure::{Cost, interleave};
use crate::peers::nginx;
use crate::process::Tool;
use crate::sites::Site;
use crate::table::{Table, Target, cells};

pub(super) const PART: Part = Part {
    name: "render",
    about: "A static site with --render, against the same crawl without it",
    by_default: true,
    sites: Site::ALL,
    prepare,
    run,
};

const CHROMIUM: Tool = Tool { name: "chromium", source: "Debian's chromium" };

fn prepare(_: &Cache) -> Result<()> {
    nginx::NGINX.command()?;
    CHROMIUM.command().map(drop)
}

fn run(&Bench { trawline, cache, sites, runs, .. }: &Bench) -> Result<()> {
    let mut table = Table::new(
        "A static site with --render: time (peak memory)",
        ["Site", "With", "Without", "Times as long"],
    );
    for site in sites {
        let home = cache.scratch()?;
        let server = nginx::serve(&site.warm(cache)?, home.path())?;
        let crawl = |more: &[&str]| -> Result<Cost> {
            let options = [&["--concurrency", CONNECTIONS], more].concat();
            Ok(trawline.crawl(cache.scratch()?.path(), server.url("/"), &options)?.0)
        };
        let costs = interleave(runs, || Ok([crawl(&["--render"])?, crawl(&[])?]))?;
        let [with, without] = costs.map(|costs| Cost::median(&costs));
        let ratio = with.seconds / without.seconds;
        table.row(
            cells!["{site}", "{with}", "{without}", "{ratio:.2}"],
            ratio,
            Target::AtMost(1.1),
        );
    }
    println!("{table}");
    Ok(())
}
