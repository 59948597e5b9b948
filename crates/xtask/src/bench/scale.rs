//! Whether a crawl keeps its pace, and its memory, as a site grows.

use anyhow::{Result, ensure};

use super::{Bench, CONNECTIONS, Part};
use crate::generated::{Edition, Server, Site};
use crate::measure::{Cost, interleave};
use crate::table::{Table, Target, cells};

pub(super) const PART: Part = Part {
    name: "scale",
    about: "A generated site of --pages pages, against one of 10,000",
    by_default: false,
    sites: &[],
    prepare: |_| Ok(()),
    run,
};

const SMALL: u32 = 10_000;

fn run(bench: &Bench) -> Result<()> {
    let pages = bench.options.pages;
    let [small] = interleave(bench.runs, || Ok([crawl(bench, SMALL)?]))?;
    let small = Cost::median(&small);
    // The large crawl is long enough to even out noise by itself.
    let large = crawl(bench, pages)?;

    let (small_pace, pace) = (f64::from(SMALL) / small.seconds, f64::from(pages) / large.seconds);
    let (ratio, peak) = (pace / small_pace, large.peak_mb);
    let columns = ["Measure", &format!("{SMALL} pages"), &format!("{pages} pages"), "Result"];
    let mut table = Table::new("A generated site, from URL to searchable index", columns);
    let cells = cells!["Pages a second", "{small_pace:.0}", "{pace:.0}", "{ratio:.2} of the pace"];
    table.row(cells, ratio, Target::AtLeast(0.5));
    let cells = cells!["Time (peak memory)", "{small}", "{large}", "{peak:.0} MB"];
    table.row(cells, peak, Target::AtMost(700.0));
    println!("{table}");
    Ok(())
}

fn crawl(bench: &Bench, pages: u32) -> Result<Cost> {
    let server = Server::start(Site::new(pages, Edition::First))?;
    let data = bench.cache.scratch()?;
    let (cost, summary) =
        bench.trawline.crawl(data.path(), server.url(), &["--concurrency", CONNECTIONS])?;
    ensure!(summary.pages == pages, "a crawl of {pages} pages gave {summary:?}");
    Ok(cost)
}
