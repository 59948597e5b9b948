//! Keyphrases: how many are right, how fast they come, and how a whole site fares.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use frostem::{Algorithm, Stemmer};
use serde::Deserialize;

use crate::bench::{Bench, Part};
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

/// Each set, and its target. The rating was fitted to the two that have none.
const SETS: [(&str, Option<Target>); 3] =
    [("inspec-test", Some(Target::AtLeast(38.0))), ("inspec-dev", None), ("semeval2010-dev", None)];

#[derive(Deserialize)]
struct Gold {
    keyphrases: Vec<String>,
}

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
    for (set, target) in SETS {
        let packed = bench.data()?.join(format!("keyphrases/{set}.jsonl.gz"));
        let file =
            File::open(&packed).with_context(|| format!("can't read {}", packed.display()))?;
        let (text, plain) =
            (io::read_to_string(GzDecoder::new(file))?, scratch.path().join("set.jsonl"));
        let gold: Vec<Gold> = text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        fs::write(&plain, text)?;

        let mut scores = [0.0; 2];
        let times = interleave(runs, || {
            let (ours, found) = timed(|| keyphrases(trawline, &plain));
            let (theirs, reference) = yake::keyphrases(cache, &plain)?;
            scores = [f1(&found?, &gold), f1(&reference, &gold)];
            Ok([ours, theirs])
        })?;
        let [ours, theirs] = scores;
        quality.row(cells!["{set}", "{theirs:.1}", "{ours:.1}"], ours, target);
        let [ours, theirs] = times.map(|seconds| gold.len() as f64 / median(seconds));
        let ratio = ours / theirs;
        speed.row(
            cells!["{set}", "{ours:.0}", "{theirs:.0}", "{ratio:.1}"],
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

/// Micro F1 in percent, on lower-cased Porter stems. Gold phrases that the text lacks count too.
fn f1(found: &[Vec<String>], gold: &[Gold]) -> f64 {
    let stemmer = Stemmer::new(Algorithm::Porter);
    let stems = |phrase: &String| -> Vec<String> {
        phrase
            .to_lowercase()
            .split_whitespace()
            .map(|word| stemmer.stem(word).into_owned())
            .collect()
    };
    let (mut right, mut all) = (0, 0);
    for (found, gold) in found.iter().zip(gold) {
        let [found, gold]: [HashSet<_>; 2] =
            [found, &gold.keyphrases].map(|phrases| phrases.iter().map(stems).collect());
        right += found.intersection(&gold).count();
        all += found.len() + gold.len();
    }
    200.0 * right as f64 / all as f64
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

#[cfg(test)]
mod tests {
    use super::{Gold, f1};

    #[test]
    fn inflections_match_once_and_absent_gold_counts() {
        let found = ["Heat pumps", "heat pump", "stove"].map(str::to_owned).to_vec();
        let gold = Gold { keyphrases: ["heat pump", "boiler", "flue"].map(str::to_owned).to_vec() };
        assert!((f1(&[found], &[gold]) - 40.0).abs() < 1e-9);
    }
}
