//! `cargo xtask relevance`: how often search puts the right page first.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::cache::Cache;
use crate::cluster::Cluster;
use crate::measure::timed;
use crate::process::output;
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::{Binary, Trawline};
use crate::{model, namespace};

/// A manual that is judged by its own back-of-book index.
struct Manual {
    site: Site,
    /// The name of its judgment files.
    judgments: &'static str,
    mrr: Target,
    mrr_with_typos: Target,
}

const MANUALS: [Manual; 2] = [
    Manual {
        site: Site::Python,
        judgments: "python",
        mrr: Target::AtLeast(0.93),
        mrr_with_typos: Target::AtLeast(0.91),
    },
    Manual {
        site: Site::Postgres,
        judgments: "postgres",
        mrr: Target::AtLeast(0.85),
        mrr_with_typos: Target::AtLeast(0.83),
    },
];

/// The arguments of `relevance`.
#[derive(clap::Args)]
pub struct Options {
    /// The evaluation data: a folder with search/python.jsonl, search/scifact and so on
    #[arg(long, value_name = "DIR", env = "TRAWLINE_TEST_DATA")]
    data: PathBuf,
    /// Score only this manual, and not SciFact; repeatable
    #[arg(long = "site", value_name = "SITE")]
    sites: Vec<Site>,
    /// Also score SciFact and the Python posts with embeddings, which takes many minutes
    #[arg(long)]
    semantic: bool,
    /// Score on PostgreSQL and OpenSearch instead, with one shard and three, against a data folder
    #[arg(long, conflicts_with = "semantic")]
    cluster: bool,
    #[command(flatten)]
    binary: Binary,
    #[command(flatten)]
    cache: Cache,
}

/// What `eval --json` prints.
#[derive(Deserialize)]
struct Scores {
    queries: u32,
    mrr: f64,
    ndcg: f64,
    success_1: f64,
    success_10: f64,
    anchor_accuracy: Option<f64>,
}

impl Scores {
    fn of(trawline: &Trawline, data: &Path, judgments: &Path) -> Result<Self> {
        Self::by(&mut trawline.command(data, "eval"), judgments)
    }

    fn by(eval: &mut Command, judgments: &Path) -> Result<Self> {
        let summary = output(eval.arg(judgments).arg("--json"))?;
        serde_json::from_str(&summary).context("can't read the summary of `eval`")
    }

    fn add_to(&self, table: &mut Table<6>, set: &str, measure: &str, figure: f64, target: Target) {
        let Self { queries, success_1, success_10, .. } = self;
        let cells = cells![
            "{set}",
            "{queries}",
            "{success_1:.3}",
            "{success_10:.3}",
            "{measure}",
            "{figure:.3}"
        ];
        table.row(cells, figure, target);
    }
}

/// Indexes each collection with default settings, and scores its judgments.
pub fn run(Options { data, sites, semantic, cluster, binary, cache }: &Options) -> Result<()> {
    let sets = data.join("search");
    ensure!(sets.is_dir(), "{} is missing: name the evaluation data with --data", sets.display());
    ensure!(
        !sites.contains(&Site::Jdk),
        "the JDK site has no judgments: choose python or postgres"
    );
    let manuals = MANUALS.iter().filter(|manual| sites.is_empty() || sites.contains(&manual.site));
    for manual in manuals.clone() {
        manual.site.fetch(cache)?;
    }
    let model = semantic.then(|| Site::Python.fetch(cache).and(model::fetch(cache))).transpose()?;
    let trawline = binary.resolve()?;
    if *cluster {
        // Only folders are crawled, so no link is followed, and the servers need no namespace.
        return compare_modes(&trawline, cache, &sets, manuals, sites.is_empty());
    }
    namespace::enter(&trawline)?;

    let mut table =
        Table::new("Relevance", ["Set", "Queries", "First", "In top 10", "Measure", "Score"]);
    for Manual { site, judgments, mrr, mrr_with_typos } in manuals {
        let index = cache.scratch()?;
        let options: Vec<_> =
            site.index_pages().iter().flat_map(|glob| ["--exclude", glob]).collect();
        trawline.crawl(index.path(), site.fetch(cache)?, &options)?;

        let clean = Scores::of(&trawline, index.path(), &sets.join(format!("{judgments}.jsonl")))?;
        clean.add_to(&mut table, &site.to_string(), "MRR@10", clean.mrr, *mrr);
        if let Some(accuracy) = clean.anchor_accuracy {
            clean.add_to(
                &mut table,
                &site.to_string(),
                "Right section",
                accuracy,
                Target::AtLeast(0.9),
            );
        }
        let typos =
            Scores::of(&trawline, index.path(), &sets.join(format!("{judgments}-typos.jsonl")))?;
        typos.add_to(&mut table, &format!("{site}, typos"), "MRR@10", typos.mrr, *mrr_with_typos);
    }
    if sites.is_empty() {
        let index = cache.scratch()?;
        trawline.crawl(index.path(), sets.join("scifact/corpus.jsonl.gz"), &[])?;
        let scores = Scores::of(&trawline, index.path(), &sets.join("scifact"))?;
        scores.add_to(&mut table, "SciFact", "nDCG@10", scores.ndcg, Target::AtLeast(0.68));
    }
    if let Some(model) = model {
        score_semantic(&trawline, cache, data, &model, &mut table)?;
    }
    println!("{table}");
    Ok(())
}

/// Copies each collection into a cluster, and scores it there and in its data folder.
fn compare_modes<'a>(
    trawline: &Trawline,
    cache: &Cache,
    sets: &Path,
    manuals: impl Iterator<Item = &'a Manual>,
    has_scifact: bool,
) -> Result<()> {
    let mut collections = Vec::new();
    for Manual { site, judgments, .. } in manuals {
        let judged = ["", "-typos"].map(|kind| format!("{judgments}{kind}.jsonl")).to_vec();
        collections.push((site.fetch(cache)?, site.index_pages(), judged));
    }
    if has_scifact {
        collections.push((sets.join("scifact/corpus.jsonl.gz"), &[], vec!["scifact".to_owned()]));
    }
    let columns = ["Set", "Shards", "Data folder", "Cluster", "A query", "Difference"];
    let (mut table, cluster) = (Table::new("MRR@10 in both modes", columns), Cluster::start(1)?);
    for (source, excluded, judged) in collections {
        let data = cache.scratch()?;
        let options: Vec<_> = excluded.iter().flat_map(|glob| ["--exclude", glob]).collect();
        trawline.crawl(data.path(), source, &options)?;
        for shards in [1, 3] {
            let options = cluster.fresh_options(shards);
            output(trawline.command(data.path(), "copy").arg("to-cluster").args(&options))?;
            for set in &judged {
                let ours = Scores::of(trawline, data.path(), &sets.join(set))?.mrr;
                let mut eval = trawline.command(data.path(), "eval");
                let (seconds, scores) = timed(|| Scores::by(eval.args(&options), &sets.join(set)));
                let Scores { mrr, queries, .. } = scores?;
                let (each, gap) = (seconds * 1e3 / f64::from(queries), (mrr - ours).abs());
                let cells = cells![
                    "{set}",
                    "{shards}",
                    "{ours:.4}",
                    "{mrr:.4}",
                    "{each:.0} ms",
                    "{gap:.4}"
                ];
                table.row(cells, gap, Target::AtMost(0.01));
            }
        }
    }
    println!("{table}");
    Ok(())
}

fn score_semantic(
    trawline: &Trawline,
    cache: &Cache,
    data: &Path,
    model: &Path,
    table: &mut Table<6>,
) -> Result<()> {
    let model = model.to_str().context("the cache's path is not UTF-8")?;
    let score = |source: PathBuf, excludes: &[&str], judgments: &str| {
        let index = cache.scratch()?;
        let mut options = vec!["--semantic", "--model", model];
        options.extend(excludes.iter().flat_map(|glob| ["--exclude", glob]));
        eprintln!("embedding {}", source.display());
        trawline.crawl(index.path(), source, &options)?;
        Scores::of(trawline, index.path(), &data.join(judgments))
    };
    let [python, ..] = &MANUALS;
    let posts = score(python.site.fetch(cache)?, python.site.index_pages(), "posts/python.jsonl")?;
    posts.add_to(table, "Python posts, semantic", "MRR@10", posts.mrr, Target::AtLeast(0.47));
    let claims = score(data.join("search/scifact/corpus.jsonl.gz"), &[], "search/scifact")?;
    claims.add_to(table, "SciFact, semantic", "nDCG@10", claims.ndcg, Target::AtLeast(0.72));
    Ok(())
}
