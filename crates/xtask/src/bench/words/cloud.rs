//! A cloud of 200 words. Trawline's whole process is timed, against the peer's layout and save.

use anyhow::Result;
use serde::Deserialize;

use crate::bench::{Bench, Part};
use crate::measure::{interleave, median, timed};
use crate::peers::wordcloud;
use crate::process::output;
use crate::table::{Table, Target, cells};

pub(in crate::bench) const PART: Part = Part {
    name: "cloud",
    about: "A cloud of 200 words, against wordcloud; needs --data",
    by_default: false,
    sites: &[],
    prepare: |cache| wordcloud::fetch(cache).map(drop),
    run,
};

#[derive(Deserialize)]
struct Summary {
    placed: f64,
}

fn run(bench @ &Bench { trawline, cache, runs, .. }: &Bench) -> Result<()> {
    let (words, scratch) = (bench.data()?.join("cloud/words200.tsv"), cache.scratch()?);
    let (picture, mut seed) = (scratch.path().join("trawline.png"), 0);
    let samples = interleave(runs, || {
        seed += 1;
        let mut command = trawline.command(scratch.path(), "cloud");
        command.args(["--json", "--size", "1600x900", "--seed", &seed.to_string(), "--words"]);
        let (ours, summary) = timed(|| output(command.arg(&words).arg("-o").arg(&picture)));
        let Summary { placed } = serde_json::from_str(&summary?)?;
        let [theirs, their_ink, our_ink] = wordcloud::draw(cache, &words, &picture, seed)?;
        Ok([ours, theirs, 100.0 * our_ink, 100.0 * their_ink, placed])
    })?;
    let [ours, theirs, our_ink, their_ink, placed] = samples.map(median);

    let mut table =
        Table::new("200 words at 1600x900", ["Measure", "Trawline", "wordcloud", "Figure"]);
    let ratio = theirs / ours;
    table.row(
        cells!["Times faster", "{ours:.3} s", "{theirs:.2} s", "{ratio:.1}"],
        ratio,
        Target::AtLeast(10.0),
    );
    table.row(
        cells!["Ink, %", "{our_ink:.1}", "{their_ink:.1}", "{our_ink:.1}"],
        our_ink,
        Target::AtLeast(35.0),
    );
    table.row(cells!["Words placed", "{placed}", "", "{placed}"], placed, Target::AtLeast(200.0));
    println!("{table}");
    Ok(())
}
