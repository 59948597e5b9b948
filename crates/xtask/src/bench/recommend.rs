//! Recommendation: how right it is, whether it knows when it is not, and how fast a batch runs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::search::sections;
use super::topics::newsgroups::Newsgroups;
use super::{Bench, Part};
use crate::measure::{Cost, interleave, median, timed};
use crate::peers::meilisearch;
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::json_lines;

pub(super) const QUALITY: Part = Part {
    name: "posts",
    about: "MRR@10 and confidence of recommendations for forum posts; needs --data",
    by_default: false,
    sites: &[Site::Python, Site::Jdk],
    prepare: |_| Ok(()),
    run: quality,
};

pub(super) const SPEED: Part = Part {
    name: "recommend",
    about: "Posts a second, against Meilisearch, and the memory of 100,000; needs --data",
    by_default: false,
    sites: &[Site::Python],
    prepare: |cache| meilisearch::fetch(cache).map(drop),
    run: speed,
};

const LARGE_BATCH: usize = 100_000;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
struct Post {
    title: String,
    text: String,
    code: String,
    #[serde(skip_serializing)]
    relevant: Vec<String>,
}

#[derive(Deserialize)]
struct Answer {
    covered: bool,
    hits: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    id: String,
}

impl Post {
    fn pages(&self) -> impl Iterator<Item = &str> {
        self.relevant.iter().filter_map(|url| url.split('#').next())
    }

    fn reciprocal_rank(&self, answer: &Answer) -> f64 {
        let place = answer.hits.iter().position(|hit| self.pages().any(|page| page == hit.id));
        place.map_or(0.0, |place| 1.0 / (place + 1) as f64)
    }
}

/// A site's judged posts, and the MRR@10 that they should reach.
fn judged(bench: &Bench, site: Site) -> Result<(Vec<Post>, f64)> {
    ensure!(site != Site::Postgres, "{site} has no posts: choose python or jdk");
    let (name, target) = if site == Site::Python { ("python", 0.40) } else { ("java", 0.52) };
    let data = bench.options.data.as_ref().context("name the evaluation data with --data")?;
    let path = data.join(format!("posts/{name}.jsonl"));
    let text =
        fs::read_to_string(&path).with_context(|| format!("can't read {}", path.display()))?;
    Ok((text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?, target))
}

/// Crawls a site without its index pages, and without `left_out`.
fn crawl(bench: &Bench, site: Site, left_out: &BTreeSet<&str>) -> Result<TempDir> {
    let data = bench.cache.scratch()?;
    let globs = site.index_pages().iter().chain(left_out);
    let options: Vec<&str> = globs.flat_map(|glob| ["--exclude", glob]).collect();
    bench.trawline.crawl(data.path(), site.fetch(bench.cache)?, &options)?;
    Ok(data)
}

fn write<'a>(folder: &Path, posts: impl IntoIterator<Item = &'a Post>) -> Result<PathBuf> {
    let lines: Result<Vec<_>, _> = posts.into_iter().map(serde_json::to_string).collect();
    let path = folder.join("posts.jsonl");
    fs::write(&path, lines?.join("\n"))?;
    Ok(path)
}

fn answers(bench: &Bench, data: &TempDir, posts: &[Post]) -> Result<Vec<Answer>> {
    let mut command = bench.trawline.command(data.path(), "recommend");
    json_lines(command.arg(write(data.path(), posts)?).args(["-n", "10", "--json"]))
}

fn quality(bench: &Bench) -> Result<()> {
    let mut table = Table::new("Recommendation", ["Site", "Measure", "Posts", "Score"]);
    let mut elsewhere = Newsgroups::read(bench)?.posts;
    elsewhere.retain(|post| {
        ["politics/", "/baseball", "/hockey"].iter().any(|subject| post.label.contains(subject))
    });
    let elsewhere: Vec<_> =
        elsewhere.into_iter().map(|post| Post { text: post.text, ..Post::default() }).collect();
    for &site in bench.sites {
        let mut row = |measure: &str, values: Vec<f64>, least: Option<f64>| {
            let (count, mean) = (values.len(), values.iter().sum::<f64>() / values.len() as f64);
            let cells = cells!["{site}", "{measure}", "{count}", "{mean:.3}"];
            table.row(cells, mean, least.map(Target::AtLeast));
        };
        let unsure =
            |answers: Vec<Answer>| answers.iter().map(|it| f64::from(!it.covered)).collect();
        let ((posts, target), data) = (judged(bench, site)?, crawl(bench, site, &BTreeSet::new())?);
        let found = answers(bench, &data, &posts)?;
        let ranks = posts.iter().zip(&found).map(|(post, answer)| post.reciprocal_rank(answer));
        row("MRR@10", ranks.clone().collect(), Some(target));
        row("MRR@10, odd lines (tuned on)", ranks.clone().step_by(2).collect(), None);
        row("MRR@10, even lines", ranks.clone().skip(1).step_by(2).collect(), None);

        let right = ranks.zip(&found).filter(|&(rank, _)| rank > 0.5);
        let sure = right.map(|(_, answer)| f64::from(answer.covered));
        row("Covered where the first hit is right", sure.collect(), Some(0.85));
        let off_topic = unsure(answers(bench, &data, &elsewhere)?);
        row("Not covered on sport and politics", off_topic, Some(0.85));
        let without = crawl(bench, site, &posts.iter().flat_map(Post::pages).collect())?;
        let unanswerable = unsure(answers(bench, &without, &posts)?);
        row("Not covered with all answering pages left out", unanswerable, None);
    }
    println!("{table}");
    Ok(())
}

fn speed(bench @ &Bench { trawline, cache, runs, .. }: &Bench) -> Result<()> {
    let mut table = Table::new(
        "Batches of posts, top 10. Trawline's time includes its start, excerpts and keywords",
        ["Site", "Measure", "Trawline", "Meilisearch, no snippets", "Times better"],
    );
    for &site in bench.sites {
        let ((posts, _), data) = (judged(bench, site)?, crawl(bench, site, &BTreeSet::new())?);
        let sections = sections(trawline, data.path(), &site.fetch(cache)?)?;
        let home = cache.scratch()?;
        let server = meilisearch::serve(cache, home.path(), &sections)?;
        let texts: Vec<_> =
            posts.iter().map(|post| [&*post.title, &post.text, &post.code].join("\n")).collect();
        let batch = |count: usize, options: &[&str]| {
            let mut command = trawline.command(data.path(), "recommend");
            command.arg(write(data.path(), posts.iter().cycle().take(count))?).args(options);
            Ok::<_, anyhow::Error>(Cost::of(&command)?.0)
        };
        let round = || {
            let (theirs, outcome) = timed(|| meilisearch::search_all(&server, &texts));
            outcome?;
            Ok([batch(posts.len(), &["-n", "10", "--json"])?.seconds, theirs])
        };
        // The first round warms their server and gathers our glossary.
        round()?;
        let [ours, theirs] =
            interleave(runs, round)?.map(|times| posts.len() as f64 / median(times));
        let ratio = ours / theirs;
        let cells = cells!["{site}", "Posts a second", "{ours:.0}", "{theirs:.0}", "{ratio:.1}"];
        table.row(cells, ratio, Target::AtLeast(2.0));

        let answers = data.path().join("answers.xlsx");
        let Cost { seconds, peak_mb } = batch(LARGE_BATCH, &["-o", &answers.to_string_lossy()])?;
        let cells = cells![
            "{site}",
            "{LARGE_BATCH} posts to xlsx",
            "{peak_mb:.0} MB, {seconds:.0} s",
            "",
            ""
        ];
        table.row(cells, peak_mb, Target::AtMost(500.0));
    }
    println!("{table}");
    Ok(())
}
