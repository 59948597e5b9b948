//! Whether any command or endpoint grows faster than its input.

use std::fs;

use anyhow::Result;
use fastrand::Rng;
use serde_json::json;

use super::{Bench, CONNECTIONS, Part};
use crate::generated::text::push_words;
use crate::generated::{Edition, Server, Site};
use crate::measure::{Cost, interleave, median, timed};
use crate::table::{Table, Target, cells};
use crate::trawline::visit_screens;

pub(super) const PART: Part = Part {
    name: "growth",
    about: "Commands and endpoints on a generated site, and on one of ten times its size",
    by_default: true,
    sites: &[],
    prepare: |_| Ok(()),
    run,
};

const SIZES: [u32; 2] = [1_000, 10_000];
const POSTS: u32 = 300;
/// Ten times the input, and room for sorting and for caches that no longer hold it all.
const MOST_GROWTH: f64 = 15.0;

/// `DATA` stands for the data folder, which holds the same posts at either size.
const COMMANDS: &[&str] = &[
    "crawl",
    "search value file",
    "complete ser",
    "show docs/7.html",
    "explain docs/7.html",
    "related docs/7.html",
    "pages",
    "links",
    "export",
    "phrases",
    "phrases --each",
    "cloud -o DATA/cloud.png",
    "audit",
    "classify docs",
    "recommend --text value",
    "recommend DATA/posts.jsonl --json",
    "recommend DATA/posts.jsonl --gaps",
];

/// These are asked of a server that has prepared the site.
const PATHS: &[&str] = &[
    "/?q=value+file",
    "/read/docs/docs/7.html",
    "/sites/docs",
    "/insights",
    "/insights?page=docs/7.html&wait",
    "/insights?topic=server&wait",
    "/audit",
    "/api/search?q=value&offset=900",
    "/api/pages?offset=900",
    "/api/links",
    "/api/phrases",
    "/api/cloud?site=docs&format=svg",
    "/api/export?format=llms",
];

fn run(bench: &Bench) -> Result<()> {
    let [small, large] =
        interleave(bench.runs, || Ok([survey(bench, SIZES[0])?, survey(bench, SIZES[1])?]))?;
    let [few, many] = SIZES.map(|pages| format!("{pages} pages"));
    let mut table = Table::new("Growth with a generated site", ["Job", &few, &many, "Growth"]);
    for (at, job) in ["crawl URL"].iter().chain(COMMANDS).chain(PATHS).enumerate() {
        let [small, large] = [&small, &large].map(|runs| median(runs.iter().map(|run| run[at])));
        let growth = large / small;
        let cells = cells!["{job}", "{small:.3} s", "{large:.3} s", "{growth:.1}"];
        table.row(cells, growth, Target::AtMost(MOST_GROWTH));
    }
    println!("{table}");
    Ok(())
}

/// The seconds of a first crawl, then of each command, then of each request.
fn survey(&Bench { trawline, cache, .. }: &Bench, pages: u32) -> Result<Vec<f64>> {
    let (site, home) = (Server::start(Site::new(pages, Edition::First))?, cache.scratch()?);
    let (data, options) = (home.path(), ["--site", "docs", "--concurrency", CONNECTIONS]);
    let mut times = vec![trawline.crawl(data, site.url(), &options)?.0.seconds];

    fs::write(data.join("posts.jsonl"), posts())?;
    for line in COMMANDS {
        let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
        let args = rest.split_whitespace().map(|arg| arg.replace("DATA", &data.to_string_lossy()));
        times.push(Cost::of(trawline.command(data, name).args(args))?.0.seconds);
    }

    let server = trawline.serve(data)?;
    visit_screens(&server)?;
    for path in PATHS {
        let (seconds, reply) = timed(|| server.page(path));
        times.push(reply.map(|_| seconds)?);
    }
    Ok(times)
}

fn posts() -> String {
    let mut rng = Rng::with_seed(1);
    let post = |_| {
        let mut text = String::new();
        push_words(&mut text, &mut rng, 60);
        json!({ "text": text }).to_string() + "\n"
    };
    (0..POSTS).map(post).collect()
}
