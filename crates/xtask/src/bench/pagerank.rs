//! PageRank on a million pages. Both sides are timed from a built graph to its ranks.

use anyhow::Result;
use trawline_graph::GraphBuilder;

use super::{Bench, Part};
use crate::generated::graphs;
use crate::measure::{interleave, median, timed};
use crate::peers::igraph;
use crate::table::{Table, Target, cells};

pub(super) const PART: Part = Part {
    name: "pagerank",
    about: "PageRank on 1 M pages and 10 M links, against igraph",
    by_default: true,
    sites: &[],
    prepare: |cache| igraph::fetch(cache).map(drop),
    run,
};

const PAGES: u32 = 1_000_000;
const LINKS: usize = 10_000_000;

fn run(&Bench { cache, runs, .. }: &Bench) -> Result<()> {
    let mut speed = Table::new(
        format!("PageRank of {PAGES} pages and {LINKS} distinct links"),
        ["Graph", "Trawline", "igraph", "Times faster"],
    );
    let mut accuracy = Table::new("PageRank's distance from igraph's", ["Graph", "L1"]);

    let shapes =
        [("Uniform", graphs::uniform(PAGES, LINKS)), ("Web-like", graphs::web_like(PAGES, LINKS))];
    for (shape, links) in shapes {
        let mut builder = GraphBuilder::new(PAGES as usize);
        for &(from, to) in &links {
            builder.link(from, to)?;
        }
        let graph = builder.build()?;

        let mut distance = 0.0;
        let times = interleave(runs, || {
            let (ours, ranks) = timed(|| graph.pagerank());
            let (theirs, reference) = igraph::pagerank(cache, PAGES, &links)?;
            distance = ranks?.iter().zip(reference).map(|(a, b)| (a - b).abs()).sum();
            Ok([ours, theirs])
        })?;
        let [ours, theirs] = times.map(median);

        let ratio = theirs / ours;
        speed.row(
            cells!["{shape}", "{ours:.2} s", "{theirs:.2} s", "{ratio:.1}"],
            ratio,
            Target::AtLeast(2.0),
        );
        accuracy.row(cells!["{shape}", "{distance:.1e}"], distance, Target::AtMost(1e-6));
    }
    println!("{speed}\n{accuracy}");
    Ok(())
}
