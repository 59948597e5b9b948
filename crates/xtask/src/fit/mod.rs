//! `cargo xtask fit`: learning the weights of the ranking, and scoring them on held-out sites.
//!
//! Each judged site is indexed, and `trawline eval --signals` lists the signals of each query's
//! candidates. Those don't depend on the weights, so any weights can be scored from that list.

mod learn;
mod sets;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trawline_search::{
    ConfidenceInputs, DEFAULT_MIN_CONFIDENCE, Model, SIGNALS, TrainingSample, score,
};

use crate::cache::Cache;
use crate::trawline::Binary;
pub use sets::corpus;
use sets::{Embedded, Kind, Set};

/// The hits that are judged.
const DEPTH: usize = 10;

/// The arguments of `fit`.
#[derive(clap::Args)]
pub struct Options {
    /// The evaluation data: a folder with questions/, search/ and posts/
    #[arg(long, value_name = "DIR", env = "TRAWLINE_TEST_DATA")]
    data: PathBuf,
    /// Also fit the weights of --semantic, on these sites. Embedding one takes many minutes, once.
    /// SITE:N takes only its first N queries, and only their best and their judged pages
    #[arg(long, value_name = "SITE[:N]", value_delimiter = ',')]
    semantic: Vec<Embedded>,
    /// Also score the ranking without each signal in turn
    #[arg(long)]
    ablate: bool,
    /// Keep the pages that the last run stored, which will do if extraction has not changed
    #[arg(long)]
    no_recrawl: bool,
    /// Replace crates/search/src/rank/model.txt with the fit on all sites
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    binary: Binary,
    #[command(flatten)]
    cache: Cache,
}

/// Fits the model on all sites, and once more without each.
pub fn run(
    Options { data, semantic, ablate, no_recrawl, write, binary, cache }: &Options,
) -> Result<()> {
    let mut sets = sets::gather(&binary.resolve()?, cache, data, semantic, !no_recrawl)?;
    let model = learn::model(&sets.iter().collect::<Vec<_>>(), Model::built_in());
    let held_out = held_out_models(&sets, &model);

    println!("| Site | Set | Queries | MRR@10, held out | Fitted on all |\n|---|---|---|---|---|");
    for (set, held_out) in sets.iter().zip(&held_out).filter(|it| it.0.kind != Kind::Unanswered) {
        let (site, queries) = (set.site, set.samples.len());
        let (fair, fitted) = (mrr(set, held_out), mrr(set, &model));
        let fair = if is_held_out(set, &sets) { format!("{fair:.3}") } else { String::new() };
        println!("| {site} | {set} | {queries} | {fair} | {fitted:.3} |");
    }
    println!("\n{}", summary(&sets, &held_out));
    report_confidence(&sets, &held_out);

    if *write {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../search/src/rank/model.txt");
        fs::write(&path, model.to_string())
            .with_context(|| format!("can't write {}", path.display()))?;
    } else {
        println!("\n```text\n{model}```");
    }
    for (at, signal) in SIGNALS.iter().enumerate().filter(|_| *ablate) {
        let kept = sets.clone();
        let candidates =
            sets.iter_mut().flat_map(|it| &mut it.samples).flat_map(|it| &mut it.candidates);
        candidates.for_each(|candidate| candidate.signals[at] = 0.0);
        println!(
            "\nWithout `{}`: {}",
            signal.name,
            summary(&sets, &held_out_models(&sets, &model))
        );
        sets = kept;
    }
    Ok(())
}

/// For each set, the model that is fitted on the other sites. `start` only speeds the fit up.
fn held_out_models(sets: &[Set], start: &Model) -> Vec<Model> {
    let without = |own: &[Set]| {
        let others: Vec<_> = sets.iter().filter(|set| set.site != own[0].site).collect();
        vec![learn::model(&others, start); own.len()]
    };
    sets.chunk_by(|a, b| a.site == b.site).flat_map(without).collect()
}

/// Whether the weights for a set can be fitted without its site. They can't if it alone has vectors.
fn is_held_out(set: &Set, sets: &[Set]) -> bool {
    sets.iter().any(|other| other.is_semantic == set.is_semantic && other.site != set.site)
}

/// The mean held-out score of each kind of set.
fn summary(sets: &[Set], models: &[Model]) -> String {
    let mut kinds: Vec<(String, Vec<f64>)> = Vec::new();
    let is_scored = |set: &Set| set.kind != Kind::Unanswered && is_held_out(set, sets);
    for (set, model) in sets.iter().zip(models).filter(|it| is_scored(it.0)) {
        match kinds.iter_mut().find(|kind| kind.0 == set.to_string()) {
            Some((_, scores)) => scores.push(mrr(set, model)),
            None => kinds.push((set.to_string(), vec![mrr(set, model)])),
        }
    }
    let means =
        kinds.iter().map(|(kind, scores)| format!("{kind} {:.3}", mean(scores.iter().copied())));
    format!("Held-out means: {}", means.collect::<Vec<_>>().join("; "))
}

/// For each site, how far `confident` and `confidence` can be trusted on its posts.
fn report_confidence(sets: &[Set], models: &[Model]) {
    println!(
        "\n| Site | Posts | Right where confident | Confident where right | Mean confidence | Right |"
    );
    println!("|---|---|---|---|---|---|");
    let judged: Vec<_> = sets.iter().zip(models).collect();
    for of_site in judged.chunk_by(|a, b| a.0.site == b.0.site) {
        for is_semantic in [false, true] {
            let own = of_site
                .iter()
                .filter(|it| it.0.sample.is_none())
                .filter(|it| it.0.is_semantic == is_semantic && is_held_out(it.0, sets));
            // A site's questions stand in only where it has no posts.
            let has_posts = own.clone().any(|it| it.0.kind == Kind::Posts);
            let posts =
                own.filter(|it| it.0.kind.is_post() && !(has_posts && it.0.kind == Kind::Titles));
            let outcomes = posts.flat_map(|&(set, model)| {
                let outcomes = set.samples.iter().map(|sample| first_hit(sample, model));
                outcomes.map(|(inputs, is_right)| (inputs.chance(&model.confidence), is_right))
            });
            let outcomes: Vec<(f32, bool)> = outcomes.collect();
            if outcomes.is_empty() {
                continue;
            }
            let is_confident = |it: &(f32, bool)| it.0 >= DEFAULT_MIN_CONFIDENCE;
            println!(
                "| {}{} | {} | {:.2} | {:.2} | {:.2} | {:.2} |",
                of_site[0].0.site,
                if is_semantic { ", semantic" } else { "" },
                outcomes.len(),
                mean(outcomes.iter().filter(|it| is_confident(it)).map(|it| it.1.into())),
                mean(outcomes.iter().filter(|it| it.1).map(|it| is_confident(it).into())),
                mean(outcomes.iter().map(|it| it.0.into())),
                mean(outcomes.iter().map(|it| it.1.into())),
            );
        }
    }
}

/// The score of each candidate and whether it is relevant, in the order that a search gives.
fn ranking(sample: &TrainingSample, model: &Model) -> Vec<(f32, bool)> {
    let weights = model.weights(sample.length, sample.semantic);
    let scored =
        sample.candidates.iter().map(|it| (score(it.boost, &it.signals, &weights), it.grade > 0.0));
    let mut ranking: Vec<_> = scored.collect();
    ranking.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranking
}

/// What confidence is worked out from, and whether the first hit is right.
fn first_hit(sample: &TrainingSample, model: &Model) -> (ConfidenceInputs, bool) {
    let ranking = ranking(sample, model);
    let inputs = ConfidenceInputs::new(ranking.iter().map(|it| it.0), sample.coverage);
    (inputs, ranking.first().is_some_and(|first| first.1))
}

fn mrr(set: &Set, model: &Model) -> f64 {
    let rank = |sample| ranking(sample, model).iter().take(DEPTH).position(|it| it.1);
    mean(set.samples.iter().map(|sample| rank(sample).map_or(0.0, |at| 1.0 / (at + 1) as f64)))
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
