//! `cargo xtask bench`: speed and memory, side by side with peers.
//!
//! A part is one file that defines a [`Part`], named in [`PARTS`].

mod archive;
mod audit;
mod changes;
mod embedding;
mod embedding_quality;
mod folder;
mod growth;
mod lookup;
mod overload;
mod pagerank;
mod pdf;
mod recommend;
mod recrawl;
mod render;
mod scale;
mod search;
mod serving;
mod sizing;
mod tickets;
mod topic_crawl;
mod topics;
mod url;
mod words;
mod workers;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::value_parser;

use crate::cache::Cache;
use crate::namespace;
use crate::sites::Site;
use crate::trawline::{Binary, Trawline};

const PARTS: &[Part] = &[
    folder::PART,
    url::PART,
    archive::PART,
    render::PART,
    pdf::PART,
    lookup::PART,
    pagerank::PART,
    recrawl::PART,
    changes::PART,
    audit::PART,
    search::PART,
    search::QUESTIONS,
    serving::BUSY,
    serving::ENDURANCE,
    serving::SCREENS,
    overload::PART,
    embedding::PART,
    embedding_quality::PART,
    topic_crawl::PART,
    recommend::SPEED,
    recommend::QUALITY,
    tickets::mail::PART,
    tickets::gaps::PART,
    growth::PART,
    scale::PART,
    sizing::PART,
    words::keyphrases::SITES,
    words::keyphrases::DOCUMENTS,
    words::cloud::PART,
    words::fuzzy::PART,
    topics::SPEED,
    topics::QUALITY,
    topics::manuals::PART,
    workers::SPEED,
    workers::SCALE,
];

/// How many requests every crawler may have open at once.
const CONNECTIONS: &str = "16";

/// One benchmark.
struct Part {
    name: &'static str,
    about: &'static str,
    /// Whether it runs when no part is named.
    by_default: bool,
    /// The real sites that it runs on, unless `--site` names others.
    sites: &'static [Site],
    /// Fetches its peers and checks for its tools, while the network is still there.
    prepare: fn(&Cache) -> Result<()>,
    /// Measures, and prints its tables.
    run: fn(&Bench) -> Result<()>,
}

/// What a part works with.
struct Bench<'a> {
    trawline: &'a Trawline,
    cache: &'a Cache,
    sites: &'a [Site],
    runs: u32,
    options: &'a Options,
}

impl Bench<'_> {
    /// The folder of evaluation data.
    fn data(&self) -> Result<&std::path::Path> {
        self.options.data.as_deref().context("name the evaluation data with --data")
    }
}

/// The arguments of `bench`.
#[derive(clap::Args)]
pub struct Options {
    /// The parts to run [default: all but changes, scale, sizing, workers, workers-scale and those that need --data]
    #[arg(value_name = "PART", value_parser = part_names())]
    parts: Vec<String>,
    /// Run on this site rather than on each part's own; repeatable
    #[arg(long = "site", value_name = "SITE")]
    sites: Vec<Site>,
    /// How many runs each median is taken over
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    runs: u32,
    /// For search, busy, endurance and overload: the length of each run
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    seconds: u32,
    /// For endurance: the least number of searches
    #[arg(long, default_value_t = 1_000_000, value_parser = value_parser!(u64).range(10..))]
    requests: u64,
    /// For changes, scale, sizing and workers-scale: the size of the large site
    #[arg(long, default_value_t = 1_000_000, value_parser = value_parser!(u32).range(1..=100_000_000))]
    pages: u32,
    /// For workers: the connections of each worker
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u16).range(1..))]
    connections: u16,
    /// The evaluation data, for the parts that need it
    #[arg(long, value_name = "DIR", env = "TRAWLINE_TEST_DATA")]
    data: Option<PathBuf>,
    #[command(flatten)]
    binary: Binary,
    #[command(flatten)]
    cache: Cache,
}

impl Options {
    fn selects(&self, part: &Part) -> bool {
        if self.parts.is_empty() {
            part.by_default
        } else {
            self.parts.iter().any(|name| name == part.name)
        }
    }

    fn sites_of(&self, part: &Part) -> &[Site] {
        if self.sites.is_empty() || part.sites.is_empty() { part.sites } else { &self.sites }
    }
}

fn part_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        PARTS.iter().map(|part| PossibleValue::new(part.name).help(part.about)),
    )
}

/// Fetches what the chosen parts need, leaves the network, and runs them.
pub fn run(options: &Options) -> Result<()> {
    let Options { cache, runs, .. } = options;
    let parts = PARTS.iter().filter(|part| options.selects(part));
    for part in parts.clone() {
        (part.prepare)(cache)?;
        for site in options.sites_of(part) {
            site.fetch(cache)?;
        }
    }
    let trawline = &options.binary.resolve()?;
    namespace::enter(trawline)?;

    println!("Cores: {}. Runs to a median: {runs}.\n", std::thread::available_parallelism()?);
    for part in parts {
        eprintln!("measuring {}", part.name);
        let bench = Bench { trawline, cache, sites: options.sites_of(part), runs: *runs, options };
        (part.run)(&bench).with_context(|| format!("the part `{}` failed", part.name))?;
    }
    Ok(())
}
