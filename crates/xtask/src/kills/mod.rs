//! `cargo xtask kills`: crawls that are killed at random moments must lose nothing.
//!
//! After a kill, readers must see all of the old generation or all of the new one. Running the same
//! command again must then end exactly where an unbroken run does.

mod moment;
mod scenario;
mod view;

use anyhow::{Result, ensure};
use fastrand::Rng;
use rustix::process::Signal;

use crate::generated::Edition;
use crate::table::{Table, Target, cells};
use crate::trawline::Binary;
use moment::Phase;
use scenario::{Outcome, Rig, Source};

/// The arguments of `kills`.
#[derive(clap::Args)]
pub struct Options {
    /// How many crawls to kill
    #[arg(long, default_value_t = 200)]
    count: usize,
    /// Chooses the moments and signals
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The size of the generated site
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(50..=1_000_000))]
    pages: u32,
    #[command(flatten)]
    binary: Binary,
}

/// How many moments one kill may draw, since a crawl can end before its moment comes.
const ATTEMPTS: usize = 20;

/// Kills `count` crawls, and fails if any of them did harm.
pub fn run(&Options { count, seed, pages, ref binary }: &Options) -> Result<()> {
    let rig = Rig::new(binary.resolve()?, pages)?;
    let first = rig.rehearse(Source::Web, Edition::First, None)?;
    let recrawl = rig.rehearse(Source::Web, Edition::Second, Some(&first))?;
    let edits = rig.rehearse(Source::Web, Edition::Edited, Some(&first))?;
    let folder = rig.rehearse(Source::Folder, Edition::First, None)?;
    let folder_edits = rig.rehearse(Source::Folder, Edition::Edited, Some(&folder))?;
    let cases = [
        ("First crawl", &first, Phase::Crawl),
        ("Recrawl", &recrawl, Phase::Publish),
        ("First crawl", &first, Phase::Publish),
        ("Recrawl", &recrawl, Phase::Crawl),
        ("A few edited pages", &edits, Phase::Publish),
        ("A few edited files of a folder", &folder_edits, Phase::Publish),
    ];

    let mut rng = Rng::with_seed(seed);
    let mut tallies = cases.map(|_| Tally::default());
    for kill in 0..count {
        let (name, scenario, phase) = cases[kill % cases.len()];
        // A generator for each kill keeps later kills the same, however many moments this one draws.
        let rng = &mut rng.fork();
        let signal = if rng.u8(..5) == 0 { Signal::INT } else { Signal::KILL };
        let outcome =
            (0..ATTEMPTS).find_map(|_| rig.kill(scenario, phase, signal, rng).transpose());

        let tally = &mut tallies[kill % cases.len()];
        match outcome.unwrap_or_else(|| Err(anyhow::anyhow!("every crawl ended before its signal")))
        {
            Ok(Outcome::OldGeneration) => tally.old += 1,
            Ok(Outcome::NewGeneration) => tally.new += 1,
            Err(error) => {
                tally.failed += 1;
                eprintln!("kill {kill} ({name}, {phase:?}, {signal:?}) failed: {error:#}");
            }
        }
    }

    let columns = ["Run", "Killed in", "Left the old generation", "Left the new", "Failed"];
    let mut table = Table::new(format!("{count} kills, seed {seed}"), columns);
    for ((name, _, phase), &Tally { old, new, failed }) in cases.iter().zip(&tallies) {
        table.row(
            cells!["{name}", "{phase:?}", "{old}", "{new}", "{failed}"],
            failed.into(),
            Target::AtMost(0.0),
        );
    }
    println!("{table}");

    let failed: u32 = tallies.iter().map(|tally| tally.failed).sum();
    ensure!(failed == 0, "{failed} of {count} kills failed; repeat them with --seed {seed}");
    Ok(())
}

#[derive(Default)]
struct Tally {
    old: u32,
    new: u32,
    failed: u32,
}
