//! Each database is crawled as a site and classified through the binary.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use trawline_text::{Language, TokenKind, tokenize};

use super::newsgroups::{self, Newsgroups, Post};
use crate::bench::Bench;
use crate::process::output;
use crate::table::{Table, Target, cells};
use crate::trawline::json_lines;

/// The sizes of sample that count as about 100 documents.
const ABOUT_100: std::ops::RangeInclusive<u32> = 80..=120;
/// How many subjects of each newsgroup's training posts serve as queries for selection.
const SUBJECTS: usize = 20;

/// Where each newsgroup belongs in the general tree.
const GENERAL: [(&str, &str); 19] = [
    ("computers/graphics", "Computers/Graphics"),
    ("computers/mac-hardware", "Computers/Hardware"),
    ("computers/ms-windows", "Computers/Systems"),
    ("computers/pc-hardware", "Computers/Hardware"),
    ("computers/x-windows", "Computers/Systems"),
    ("politics/guns", "Society/Politics"),
    ("politics/mideast", "Society/Politics"),
    ("politics/misc", "Society/Politics"),
    ("recreation/autos", "Recreation/Cars"),
    ("recreation/baseball", "Sports/Baseball"),
    ("recreation/hockey", "Sports/Hockey"),
    ("recreation/motorcycles", "Recreation/Motorcycles"),
    ("religion/atheism", "Religion/Atheism"),
    ("religion/christianity", "Religion/Christianity"),
    ("religion/misc", "Religion"),
    ("science/cryptography", "Computers/Security"),
    ("science/electronics", "Science/Electronics"),
    ("science/medicine", "Health/Diseases"),
    ("science/space", "Science/Space"),
];

/// What `classify --json` prints.
#[derive(Deserialize)]
struct Classified {
    categories: Vec<String>,
    queries: u32,
    summaries: Vec<SummaryFile>,
}

#[derive(Deserialize)]
struct SummaryFile {
    file: PathBuf,
    documents: u32,
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let newsgroups = Newsgroups::read(bench)?;
    println!("{}", general(bench, &newsgroups)?);
    println!("{}", learned(bench, &newsgroups)?);
    Ok(())
}

fn learned(bench: &Bench, newsgroups: &Newsgroups) -> Result<Table<3>> {
    let scratch = bench.cache.scratch()?;
    let (probes, summaries) = (scratch.path().join("probes"), scratch.path().join("summaries"));
    let training = newsgroups.write_training(scratch.path())?;
    output(bench.trawline.command(scratch.path(), "learn").arg(training).arg("-o").arg(&probes))?;

    let labels = newsgroups.groups("test").into_keys().map(|label| format!("Root/{label}"));
    let nodes: BTreeSet<String> = labels.flat_map(|leaf| lineage(&leaf)).collect();
    let (mut f1s, mut queries, mut coverages) = (Vec::new(), Vec::new(), Vec::new());
    for database in &newsgroups.databases {
        let posts: Vec<_> =
            newsgroups.posts.iter().filter(|it| database.docs.contains(&it.id)).collect();
        let result = classify(bench, "database", &posts, Some(&probes), &summaries)?;
        f1s.push(hierarchical_f1(&nodes, &result.categories, &database.categories));
        queries.push(result.queries.into());
        for summary in result.summaries.iter().filter(|it| ABOUT_100.contains(&it.documents)) {
            coverages.push(word_coverage(&summary.file, &posts)?);
        }
    }
    let mut table =
        Table::new("Learned probes on databases of test posts", ["Measure", "Cases", "Mean"]);
    for (measure, values, target) in [
        ("Hierarchical F1", f1s, Target::AtLeast(0.9)),
        ("Queries", queries, Target::AtMost(120.0)),
        ("Word occurrences in a summary of 80 to 120 documents", coverages, Target::AtLeast(0.75)),
    ] {
        let (cases, mean) = (values.len(), mean(&values));
        table.row(cells!["{measure}", "{cases}", "{mean:.3}"], mean, target);
    }
    Ok(table)
}

/// Places each newsgroup in the general tree, and then picks among their summaries.
fn general(bench: &Bench, newsgroups: &Newsgroups) -> Result<Table<4>> {
    let summaries = bench.cache.scratch()?;
    let title = "The general tree on each newsgroup's test posts";
    let mut table = Table::new(title, ["Newsgroup", "Belongs in", "Placed in", "Selected first"]);
    let (tests, mut shares) = (newsgroups.groups("test"), Vec::new());
    let name = |label: &str| label.replace('/', "-");
    let placed = GENERAL
        .iter()
        .map(|(label, _)| classify(bench, &name(label), &tests[label], None, summaries.path()));
    let placed: Vec<Classified> = placed.collect::<Result<_>>()?;

    let training = newsgroups.groups("train");
    for ((label, expected), result) in GENERAL.into_iter().zip(placed) {
        let subjects = training[label].iter().filter_map(|post| post.text.lines().next());
        let mut firsts = Vec::new();
        for subject in subjects.filter(|it| it.contains(char::is_alphabetic)).take(SUBJECTS) {
            let mut select = bench.trawline.command(summaries.path(), "select");
            select.args(["--json", "--summary"]).arg(summaries.path()).args(["--", subject]);
            firsts.push(f64::from(json_lines::<Value>(&mut select)?[0]["database"] == name(label)));
        }
        let (found, share) = (result.categories.join(", "), mean(&firsts));
        table.row(cells!["{label}", "Root/{expected}", "{found}", "{share:.2}"], share, None);
        shares.push(share);
    }
    let share = mean(&shares);
    table.row(cells!["Mean", "", "", "{share:.2}"], share, None);
    Ok(table)
}

fn classify(
    bench: &Bench,
    name: &str,
    posts: &[&Post],
    probes: Option<&Path>,
    summaries: &Path,
) -> Result<Classified> {
    let scratch = bench.cache.scratch()?;
    let (data, documents) = (scratch.path().join("data"), scratch.path().join("posts.jsonl"));
    newsgroups::write(&documents, posts)?;
    bench.trawline.crawl(&data, documents, &["--site", name])?;
    let mut command = bench.trawline.command(&data, "classify");
    command
        .args([name, "--json", "--specificity", "0.4", "--coverage", "10", "--summary"])
        .arg(summaries);
    command.args(probes.into_iter().flat_map(|probes| [Path::new("--probes"), probes]));
    json_lines(&mut command)?.pop().context("`classify` printed nothing")
}

/// The F1 of two answers, each expanded to all its descendants among `nodes`.
fn hierarchical_f1(nodes: &BTreeSet<String>, found: &[String], right: &[String]) -> f64 {
    let (mut both, mut sizes) = (0.0, 0.0);
    for node in nodes {
        let [found, right] =
            [found, right].map(|answer| lineage(node).iter().any(|it| answer.contains(it)));
        both += f64::from(found && right);
        sizes += f64::from(found) + f64::from(right);
    }
    2.0 * both / sizes
}

fn lineage(path: &str) -> Vec<String> {
    let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    ends.map(|end| path[..end].to_owned()).collect()
}

/// The share of the posts' word occurrences, stop words aside, whose word a sampled document holds.
fn word_coverage(summary: &Path, posts: &[&Post]) -> Result<f64> {
    let text = fs::read_to_string(summary)?;
    let entries = text.lines().filter_map(|line| line.rsplit_once('#')?.0.rsplit_once('#'));
    let sampled: HashSet<&str> =
        entries.filter(|&(_, count)| count != "0").map(|(word, _)| word).collect();
    let stop_words: HashSet<&str> =
        Language::from_code("en").stop_words().iter().copied().collect();
    let mut occurrences = Vec::new();
    for post in posts {
        tokenize(&post.text, |token| {
            if token.kind == TokenKind::Word && !stop_words.contains(token.term) {
                occurrences.push(f64::from(sampled.contains(token.term)));
            }
        });
    }
    Ok(mean(&occurrences))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parent_gets_partial_credit_for_its_child() {
        let nodes = ["Root/a/x", "Root/a/y", "Root/b"].into_iter().flat_map(lineage).collect();
        let f1 =
            |found: &str| hierarchical_f1(&nodes, &[found.to_owned()], &["Root/a/x".to_owned()]);
        assert_eq!(
            format!("{:.2?}", ["Root/a/x", "Root/a", "Root", "Root/b"].map(f1)),
            "[1.00, 0.50, 0.33, 0.00]"
        );
    }
}
