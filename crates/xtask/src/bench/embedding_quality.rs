//! What multiplying in eight bits costs in relevance. SciFact's abstracts are ranked by their vectors
//! alone, since the words of a query would hide a difference.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::read_to_string;

use anyhow::Result;
use flate2::read::GzDecoder;
use serde::Deserialize;
use trawline_embed::{Embedder, Role};

use super::{Bench, Part};
use crate::model;
use crate::peers::onnxruntime;
use crate::table::{Table, Target, cells};

pub(super) const PART: Part = Part {
    name: "embedding-quality",
    about: "MRR@10 of Trawline's vectors, against onnxruntime's in floats; needs --data",
    by_default: false,
    sites: &[],
    prepare: |cache| onnxruntime::fetch(cache).map(drop),
    run,
};

/// An abstract or a query.
#[derive(Deserialize)]
struct Record {
    #[serde(rename = "_id")]
    id: String,
    #[serde(default)]
    title: String,
    text: String,
}

fn run(bench: &Bench) -> Result<()> {
    let folder = bench.data()?.join("search/scifact");
    let parse = |lines: String| -> serde_json::Result<Vec<Record>> {
        lines.lines().map(serde_json::from_str).collect()
    };
    let corpus =
        parse(read_to_string(GzDecoder::new(File::open(folder.join("corpus.jsonl.gz"))?))?)?;
    let mut queries = parse(fs::read_to_string(folder.join("queries.jsonl"))?)?;
    let qrels = fs::read_to_string(folder.join("qrels.tsv"))?;
    let mut relevant = HashMap::<&str, HashSet<&str>>::new();
    for line in qrels.lines().skip(1) {
        if let [query, document, ..] = line.split('\t').collect::<Vec<_>>()[..] {
            relevant.entry(query).or_default().insert(document);
        }
    }
    queries.retain(|query| relevant.contains_key(&*query.id));

    let all = queries.iter().chain(&corpus);
    let texts: Vec<_> = all.map(|it| format!("{}\n{}", it.title, it.text)).collect();
    let count = f64::from(u32::try_from(queries.len())?);
    let mrr = |vectors: Vec<Vec<f32>>| {
        let (of_queries, of_corpus) = vectors.split_at(queries.len());
        let ranks = queries.iter().zip(of_queries).map(|(query, vector)| {
            reciprocal_rank(vector, of_corpus, |at| relevant[&*query.id].contains(&*corpus[at].id))
        });
        ranks.sum::<f64>() / count
    };
    // This model has no prompts, so the role is of no account.
    let ours = mrr(Embedder::load(&model::fetch(bench.cache)?)?.embed(Role::Passage, &texts));
    let theirs = mrr(onnxruntime::vectors(bench.cache, &texts)?);

    let columns = ["Queries", "Trawline", "onnxruntime", "Loss"];
    let (mut table, loss) =
        (Table::new("MRR@10 on SciFact, by vectors alone", columns), theirs - ours);
    table.row(
        cells!["{count}", "{ours:.4}", "{theirs:.4}", "{loss:.4}"],
        loss,
        Target::AtMost(0.005),
    );
    println!("{table}");
    Ok(())
}

/// Among the ten `documents` that are nearest to `query`.
fn reciprocal_rank(
    query: &[f32],
    documents: &[Vec<f32>],
    is_relevant: impl Fn(usize) -> bool,
) -> f64 {
    let similarity = |other: &Vec<f32>| query.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    let mut ranked: Vec<_> = documents.iter().map(similarity).enumerate().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let found = (1..=10).zip(ranked).find(|&(_, (at, _))| is_relevant(at));
    found.map_or(0.0, |(rank, _)| 1.0 / f64::from(rank))
}

#[test]
fn the_rank_is_that_of_the_nearest_relevant_document() {
    let documents = [vec![0.0, 1.0], vec![1.0, 0.0], vec![0.6, 0.8]];
    let ranks = [1, 2, 7].map(|only| reciprocal_rank(&[1.0, 0.0], &documents, |at| at == only));
    assert_eq!(format!("{ranks:?}"), "[1.0, 0.5, 0.0]");
}
