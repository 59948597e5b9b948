//! Keyphrases: how many are right, how fast they come, and how a whole site fares.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use crate::bench::{Bench, Part};
use crate::keyphrases::SETS;
use crate::measure::{Cost, interleave, median, timed};
use crate::peers::yake;
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::{Trawline, json_lines};

pub(in crate::bench) const DOCUMENTS: Part = Part {
    name: "keyphrases",
    about: "F1@10 and speed of keyphrases, against yake-rust; needs --data",
    by_default: false,
    sites: &[],
    prepare: |cache| yake::fetch(cache).map(drop),
    run: documents,
};

pub(in crate::bench) const SITES: Part = Part {
    name: "phrases",
    about: "The phrases of a whole stored site",
    by_default: true,
    sites: Site::ALL,
    prepare: |_| Ok(()),
    run: sites,
};

#[derive(Deserialize)]
struct List {
    phrases: Vec<Phrase>,
}

#[derive(Deserialize)]
struct Phrase {
    text: String,
}

fn documents(bench @ &Bench { trawline, cache, runs, .. }: &Bench) -> Result<()> {
    let mut quality = Table::new("Keyphrases, micro F1@10", ["Set", "yake-rust", "Trawline"]);
    let mut speed = Table::new(
        "Documents a second on one thread: Trawline's whole process, yake-rust's extraction alone",
        ["Set", "Trawline", "yake-rust", "Times faster"],
    );
    let scratch = cache.scratch()?;
    for set in &SETS {
        let ((text, gold), plain) = (set.read(bench.data()?)?, scratch.path().join("set.jsonl"));
        fs::write(&plain, text)?;

        let mut scores = [0.0; 2];
        let times = interleave(runs, || {
            let (ours, found) = timed(|| keyphrases(trawline, &plain));
            let (theirs, reference) = yake::keyphrases(cache, &plain, set.language)?;
            scores = [set.f1(&found?, &gold), set.f1(&reference, &gold)];
            Ok([ours, theirs])
        })?;
        // Only `fit-keyphrases` gives a fair score for a set that the model is fitted to.
        let target = set.target.filter(|_| !set.is_fitted).map(Target::AtLeast);
        let ([ours, theirs], name) = (scores, set.name());
        quality.row(cells!["{name}", "{theirs:.1}", "{ours:.1}"], ours, target);
        let [ours, theirs] = times.map(|seconds| gold.len() as f64 / median(seconds));
        let ratio = ours / theirs;
        speed.row(
            cells!["{name}", "{ours:.0}", "{theirs:.0}", "{ratio:.1}"],
            ratio,
            Target::AtLeast(10.0),
        );
    }
    println!("{quality}\n{speed}");
    Ok(())
}

fn keyphrases(trawline: &Trawline, documents: &Path) -> Result<Vec<Vec<String>>> {
    let mut command = trawline.command(&documents.with_extension("data"), "phrases");
    command.arg(documents).args(["--each", "--top", "10", "--json"]).env("RAYON_NUM_THREADS", "1");
    let texts = |list: List| list.phrases.into_iter().map(|phrase| phrase.text).collect();
    Ok(json_lines(&mut command)?.into_iter().map(texts).collect())
}

fn sites(&Bench { trawline, cache, sites, runs, .. }: &Bench) -> Result<()> {
    let mut table = Table::new(
        "The phrases of a stored site: time (peak memory)",
        ["Site", "By count", "By score"],
    );
    for &site in sites {
        let data = cache.scratch()?;
        trawline.crawl(data.path(), site.fetch(cache)?, &[])?;
        let cost = |by| Cost::of(trawline.command(data.path(), "phrases").args(["--by", by]));
        let costs = interleave(runs, || Ok([cost("count")?.0, cost("score")?.0]))?;
        let [count, score] = costs.map(|costs| Cost::median(&costs));
        table.row(cells!["{site}", "{count}", "{score}"], score.seconds, Target::AtMost(2.0));
    }
    println!("{table}");
    Ok(())
}
