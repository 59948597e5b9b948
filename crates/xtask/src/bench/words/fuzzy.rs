//! Fuzzy inference. Both sides are timed on rows that are already in memory.

use std::fmt::Write;
use std::fs;
use std::hint::black_box;

use anyhow::Result;
use trawline_fuzzy::{Controller, Scratch};

use crate::bench::{Bench, Part};
use crate::measure::{interleave, median, timed};
use crate::peers::fuzzylite::{self, FUZZYLITE};
use crate::process::output;
use crate::table::{Table, Target, cells};

pub(in crate::bench) const PART: Part = Part {
    name: "fuzzy",
    about: "Fuzzy inference, against fuzzylite; needs --data",
    by_default: false,
    sites: &[],
    prepare: |_| FUZZYLITE.command().map(drop),
    run,
};

const ROWS: usize = 100_000;
/// The span of the output's terms in `classic.fcl`.
const OUTPUT_RANGE: (f64, f64) = (0.0, 90.0);

fn run(bench @ &Bench { trawline, cache, runs, .. }: &Bench) -> Result<()> {
    let (rules, scratch) = (bench.data()?.join("fuzzy/classic.fcl"), cache.scratch()?);
    let fcl = fs::read_to_string(&rules)?;
    let controller = Controller::parse(&fcl)?;

    // Each input ranges over all of its terms.
    let mut random = fastrand::Rng::with_seed(1);
    let rows: Vec<_> = (0..ROWS)
        .map(|_| [500_000, 50_000, 120_000].map(|most| f64::from(random.u32(..most)) / 1000.0))
        .collect();
    let mut text = "title heading body\n".to_owned();
    for [title, heading, body] in &rows {
        writeln!(text, "{title} {heading} {body}")?;
    }
    let [fll, fld, csv] =
        ["rules.fll", "rows.fld", "rows.csv"].map(|name| scratch.path().join(name));
    fs::write(&fll, fuzzylite::to_fll(&fcl, OUTPUT_RANGE)?)?;
    fs::write(&csv, text.replace(' ', ","))?;
    fs::write(&fld, text)?;

    let times = interleave(runs, || {
        let mut memory = Scratch::default();
        let mut evaluate =
            |row: &[f64; 3]| black_box(controller.evaluate(row, &mut memory)).map(drop);
        let (library, outcome) = timed(|| rows.iter().try_for_each(&mut evaluate));
        outcome?;
        let mut command = trawline.command(scratch.path(), "fuzzy");
        let (whole, printed) =
            timed(|| output(command.arg(&rules).args(["--json", "--inputs"]).arg(&csv)));
        printed?;
        Ok([library, whole, fuzzylite::seconds(&fll, &fld)?])
    })?;
    let [library, whole, theirs] = times.map(|seconds| ROWS as f64 / median(seconds));

    let mut table = Table::new(
        "Evaluations a second",
        ["Trawline as", "Trawline", "fuzzylite", "Times faster"],
    );
    for (form, ours, target) in [
        ("Inference alone", library, Some(Target::AtLeast(4.0))),
        ("A command, CSV to JSON", whole, None),
    ] {
        let ratio = ours / theirs;
        table.row(cells!["{form}", "{ours:.0}", "{theirs:.0}", "{ratio:.1}"], ratio, target);
    }
    println!("{table}");
    Ok(())
}
