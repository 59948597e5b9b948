//! The judged sites, and the signals of their queries' candidates.

use std::collections::BTreeSet;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use trawline_search::TrainingSample;

use crate::cache::Cache;
use crate::process::{Tool, output};
use crate::sites::Site;
use crate::trawline::{Trawline, json_lines};

const TAR: Tool = Tool { name: "tar", source: "the Debian packages tar and xz-utils" };

/// A sample of a site has this many of the best candidates of each query, beside its judged pages.
const POOL_DEPTH: usize = 3;

/// How a set's queries are asked, and what is learned from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Questions, by `search`, each followed by a space so that its last word is no prefix.
    Questions,
    /// The same questions by `recommend`, as titles. They only calibrate confidence.
    Titles,
    Posts,
    /// Posts that no page answers. They only calibrate confidence.
    Unanswered,
    /// The terms of a back-of-book index.
    LookUps,
    /// The same with a typo each. Nothing is learned from them.
    Typos,
}

impl Kind {
    pub fn is_post(self) -> bool {
        matches!(self, Self::Titles | Self::Posts | Self::Unanswered)
    }
}

/// The judged queries of one kind on one site.
#[derive(Clone)]
pub struct Set {
    pub site: &'static str,
    pub kind: Kind,
    /// Whether they were asked with the site's vectors.
    pub is_semantic: bool,
    /// As in [`Embedded::sample`].
    pub sample: Option<usize>,
    pub samples: Vec<TrainingSample>,
}

impl Set {
    /// A sample of a site, by words alone, is there only to compare its semantic scores with.
    pub fn trains_ranking(&self) -> bool {
        matches!(self.kind, Kind::Questions | Kind::Posts | Kind::LookUps)
            && (self.is_semantic || self.sample.is_none())
    }
}

/// A site that is to be embedded, written as `SITE` or `SITE:QUERIES`.
#[derive(Clone)]
pub struct Embedded {
    site: &'static str,
    /// Ask only the first so many queries of each set, of a site of only their likeliest pages.
    sample: Option<usize>,
}

impl FromStr for Embedded {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, sample) = text.split_once(':').map_or((text, None), |it| (it.0, Some(it.1)));
        let names = SITES.map(|site| site.0);
        let site = names.into_iter().find(|&site| site == name);
        let site = site.with_context(|| format!("the sites are {}", names.join(", ")))?;
        Ok(Self { site, sample: sample.map(str::parse).transpose()? })
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::Questions => "questions by search",
            Kind::Titles => "questions by recommend",
            Kind::Posts => "posts",
            Kind::Unanswered => "unanswered posts",
            Kind::LookUps => "look-ups",
            Kind::Typos => "look-ups with typos",
        })?;
        f.write_str(if self.sample.is_some() { ", sample" } else { "" })?;
        f.write_str(if self.is_semantic { ", semantic" } else { "" })
    }
}

/// Where a site's pages come from.
enum Source {
    /// A corpus and its queries, in the folder of `questions/` that has the site's name.
    Questions,
    Manual(Site),
}

/// A site's name, its pages, and its judgments apart from its questions.
type JudgedSite = (&'static str, Source, &'static [(Kind, &'static str)]);

const SITES: [JudgedSite; 7] = [
    ("ray", Source::Questions, &[]),
    ("travail-fr", Source::Questions, &[]),
    ("aws", Source::Questions, &[]),
    (
        "techqa",
        Source::Questions,
        &[
            (Kind::Posts, "questions/techqa/posts.jsonl"),
            (Kind::Unanswered, "questions/techqa/unanswered.jsonl"),
        ],
    ),
    (
        "python",
        Source::Manual(Site::Python),
        &[
            (Kind::LookUps, "search/python.jsonl"),
            (Kind::Typos, "search/python-typos.jsonl"),
            (Kind::Posts, "posts/python.jsonl"),
        ],
    ),
    (
        "postgres",
        Source::Manual(Site::Postgres),
        &[(Kind::LookUps, "search/postgres.jsonl"), (Kind::Typos, "search/postgres-typos.jsonl")],
    ),
    ("jdk", Source::Manual(Site::Jdk), &[(Kind::Posts, "posts/java.jsonl")]),
];

/// Every set, site by site. Data folders stay in the cache, so only what has changed is read again.
pub fn gather(
    trawline: &Trawline,
    cache: &Cache,
    data: &Path,
    semantic: &[Embedded],
    recrawls: bool,
) -> Result<Vec<Set>> {
    let (mut sets, scratch) = (Vec::new(), cache.scratch()?);
    for (site, source, others) in SITES {
        eprintln!("judging {site}");
        let mut judged: Vec<_> =
            others.iter().map(|&(kind, file)| (kind, data.join(file))).collect();
        let (pages, excluded) = match source {
            Source::Manual(manual) => (manual.fetch(cache)?, manual.index_pages()),
            Source::Questions => {
                let folder = data.join("questions").join(site);
                judged.splice(
                    ..0,
                    [Kind::Questions, Kind::Titles].map(|it| (it, folder.join("queries.jsonl"))),
                );
                (corpus(cache, site, &folder)?, [].as_slice())
            }
        };
        let index = |name: &str, options: &[&str]| {
            let index = cache.entry(&format!("fit-{site}{name}"), |_| Ok(()))?.join("data");
            if recrawls || !index.exists() {
                let excluded = excluded.iter().flat_map(|glob| ["--exclude", glob]);
                let all = excluded.chain(options.iter().copied()).chain(["--accept-loss"]);
                trawline.crawl(&index, &pages, &all.collect::<Vec<_>>())?;
            }
            Ok::<_, anyhow::Error>(index)
        };
        let ask = |index: &Path, is_semantic: bool, sample: Option<usize>| {
            let ask_set = |(kind, file): &(Kind, PathBuf)| {
                let asked = scratch.path().join("judgments.jsonl");
                fs::write(&asked, as_asked(*kind, file, sample.unwrap_or(usize::MAX))?)?;
                let mut eval = trawline.command(index, "eval");
                eval.arg(asked).args(["--signals", "--json"]);
                eval.args((!is_semantic).then_some("--no-semantic"));
                Ok(Set { site, kind: *kind, is_semantic, sample, samples: json_lines(&mut eval)? })
            };
            judged.iter().map(ask_set).collect::<Result<Vec<_>>>()
        };

        let mut own = ask(&index("", &[])?, false, None)?;
        if let Some(&Embedded { sample, .. }) = semantic.iter().find(|it| it.site == site) {
            let pool = sample.map_or_else(BTreeSet::new, |queries| pool(&own, queries));
            let options = pool.iter().flat_map(|id| ["--include", id]).chain(["--semantic"]);
            let name = if sample.is_some() { "-sample" } else { "-semantic" };
            let index = index(name, &options.collect::<Vec<_>>())?;
            if sample.is_some() {
                own.extend(ask(&index, false, sample)?);
            }
            own.extend(ask(&index, true, sample)?);
        }
        sets.append(&mut own);
    }
    Ok(sets)
}

/// The ids of the best and the judged candidates of the first `queries` of each set.
fn pool(sets: &[Set], queries: usize) -> BTreeSet<String> {
    let samples = sets
        .iter()
        .filter(|set| set.trains_ranking())
        .flat_map(|set| set.samples.iter().take(queries));
    let ranked = samples.flat_map(|sample| sample.candidates.iter().enumerate());
    ranked.filter(|(at, it)| *at < POOL_DEPTH || it.grade > 0.0).map(|it| it.1.id.clone()).collect()
}

/// The pages of one of the sites of `questions/`, whose folder is given.
pub fn corpus(cache: &Cache, site: &str, folder: &Path) -> Result<PathBuf> {
    let archive = folder.join("corpus.tar.xz");
    if !archive.exists() {
        return Ok(folder.join("corpus.jsonl.gz"));
    }
    let unpack =
        |into: &Path| output(TAR.command()?.arg("-xf").arg(&archive).arg("-C").arg(into)).map(drop);
    Ok(cache.entry(&format!("questions-{site}"), unpack)?.join("corpus"))
}

/// The first `count` judgments of a file, in the form that makes `eval` ask them as `kind` says.
fn as_asked(kind: Kind, file: &Path, count: usize) -> Result<String> {
    let text = fs::read_to_string(file)
        .with_context(|| format!("can't read {}; check --data", file.display()))?;
    let line = |line: &str| {
        let mut it: Value = serde_json::from_str(line)?;
        match kind {
            Kind::Questions => {
                it["query"] = format!("{} ", it["query"].as_str().unwrap_or_default()).into();
            }
            Kind::Titles => it = json!({ "title": it["query"], "relevant": it["relevant"] }),
            // `eval` leaves out what has no relevant page.
            Kind::Unanswered => it["relevant"] = json!(["(no page)"]),
            Kind::Posts | Kind::LookUps | Kind::Typos => {}
        }
        Ok(format!("{it}\n"))
    };
    text.lines().take(count).map(line).collect()
}
