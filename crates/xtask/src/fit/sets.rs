//! The judged sites, and the signals of their queries' candidates.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use serde_json::{Value, json};
use trawline_search::TrainingSample;

use crate::cache::Cache;
use crate::process::{Tool, output};
use crate::sites::Site;
use crate::trawline::{Trawline, json_lines};

const TAR: Tool = Tool { name: "tar", source: "the Debian packages tar and xz-utils" };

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

    pub fn trains_ranking(self) -> bool {
        matches!(self, Self::Questions | Self::Posts | Self::LookUps)
    }
}

/// The judged queries of one kind on one site.
#[derive(Clone)]
pub struct Set {
    pub site: &'static str,
    pub kind: Kind,
    /// Whether they were asked with the site's vectors.
    pub is_semantic: bool,
    pub samples: Vec<TrainingSample>,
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

pub fn site_names() -> PossibleValuesParser {
    PossibleValuesParser::new(SITES.map(|site| site.0))
}

/// Every set, site by site. Data folders stay in the cache, so only what has changed is read again.
pub fn gather(
    trawline: &Trawline,
    cache: &Cache,
    data: &Path,
    semantic: &[String],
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
        let is_embedded = semantic.iter().any(|name| name == site);
        let mut options: Vec<_> = excluded.iter().flat_map(|glob| ["--exclude", glob]).collect();
        options.extend(is_embedded.then_some("--semantic"));
        let name = format!("fit-{site}{}", if is_embedded { "-semantic" } else { "" });
        let index = cache.entry(&name, |_| Ok(()))?.join("data");
        if recrawls || !index.exists() {
            trawline.crawl(&index, pages, &options)?;
        }

        for is_semantic in [false, true].into_iter().filter(|&it| is_embedded || !it) {
            for (kind, file) in &judged {
                let asked = scratch.path().join("judgments.jsonl");
                fs::write(&asked, as_asked(*kind, file)?)?;
                let mut eval = trawline.command(&index, "eval");
                eval.arg(asked)
                    .args(["--signals", "--json"])
                    .args((!is_semantic).then_some("--no-semantic"));
                sets.push(Set { site, kind: *kind, is_semantic, samples: json_lines(&mut eval)? });
            }
        }
    }
    Ok(sets)
}

fn corpus(cache: &Cache, site: &str, folder: &Path) -> Result<PathBuf> {
    let archive = folder.join("corpus.tar.xz");
    if !archive.exists() {
        return Ok(folder.join("corpus.jsonl.gz"));
    }
    let unpack =
        |into: &Path| output(TAR.command()?.arg("-xf").arg(&archive).arg("-C").arg(into)).map(drop);
    Ok(cache.entry(&format!("questions-{site}"), unpack)?.join("corpus"))
}

/// The judgments of a file, in the form that makes `eval` ask them as `kind` says.
fn as_asked(kind: Kind, file: &Path) -> Result<String> {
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
    text.lines().map(line).collect()
}
