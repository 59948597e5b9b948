//! Whether the largest gaps name the subjects whose pages are withheld from a site.

use std::fs::{self, File};
use std::io::read_to_string;
use std::path::Path;

use anyhow::Result;
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use super::{Ticket, pages, read, write};
use crate::bench::{Bench, Part};
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::json_lines;

pub(in crate::bench) const PART: Part = Part {
    name: "gaps",
    about: "The withheld subjects that the five largest gaps name; needs --data",
    by_default: false,
    sites: &[Site::Python],
    prepare: |_| Ok(()),
    run,
};

/// Each site, its posts, and sets of five subjects that the posts ask about. The rules were
/// developed on the first two sets of each. A subject is the beginnings of its names.
const SITES: [(&str, &str, &[&str]); 4] = [
    (
        "python",
        "posts/python.jsonl",
        &[
            "csv, json, random, regex|regular expression, subprocess",
            "tk, argparse, multiprocessing, xml, unicode",
            "csv, json, sqlite, tk, xml",
        ],
    ),
    (
        "ray",
        "questions/ray/queries.jsonl",
        &[
            "serve, actor, log, kuberay|kubernetes, dashboard",
            "tune, job, map_batches, dataset, memory",
        ],
    ),
    (
        "travail-fr",
        "questions/travail-fr/queries.jsonl",
        &[
            "rupture conventionnelle, essai, retraite, démission, inaptitude",
            "préavis, heures supplémentaires, sabbatique, faute, parental",
            "harcèlement, ancienneté, paternité, intéressement, intérim",
        ],
    ),
    (
        "techqa",
        "questions/techqa/posts.jsonl",
        &[
            "datapower, spss, portal, filenet, db2",
            "java, linux, agent, iib|wmb, ssl",
            "netcool, oracle, tivoli, dash, itnm",
        ],
    ),
];

#[derive(Deserialize)]
struct Page {
    id: String,
    title: String,
}

#[derive(Deserialize)]
struct Gap {
    phrase: String,
}

fn run(bench: &Bench) -> Result<()> {
    let mut table = Table::new(
        "Five subjects withheld. Covered: the share of the posts on them, before and after (%)",
        ["Site", "Subjects", "Pages", "Covered", "The five largest gaps", "Named"],
    );
    for (site, file, sets) in SITES {
        let (source, tickets) = (pages(bench, site)?, read(bench, file)?);
        let whole = crawl(bench, &source, &[])?;
        let all: Vec<Page> =
            json_lines(bench.trawline.command(whole.path(), "pages").arg("--json"))?;
        for (set, subjects) in ["Developed on", "Developed on", "Held out"].into_iter().zip(sets) {
            let is_on_any = |text: &str| subjects.split(", ").any(|it| names(text, it));
            let withheld = all.iter().filter(|page| is_on_any(&page.title) || is_on_any(&page.id));
            let withheld: Vec<&str> = withheld.map(|page| &*page.id).collect();
            let data = crawl(bench, &source, &withheld)?;

            let mut asking = tickets.clone();
            asking.retain(|it| is_on_any(if it.title.is_empty() { &it.text } else { &it.title }));
            let (before, after) =
                (covered(bench, &whole, &asking)?, covered(bench, &data, &asking)?);
            let mut command = bench.trawline.command(data.path(), "recommend");
            command.arg(write(data.path(), &tickets)?).args(["--gaps", "--json"]);
            let gaps = json_lines::<Gap>(&mut command)?.into_iter().take(5);
            let gaps = gaps.map(|gap| gap.phrase).collect::<Vec<_>>().join(", ");
            let named = subjects.split(", ").filter(|subject| names(&gaps, subject)).count();
            let pages = withheld.len();
            table.row(
                cells![
                    "{site}",
                    "{set}",
                    "{pages}",
                    "{before:.0}, {after:.0}",
                    "{gaps}",
                    "{named}"
                ],
                named as f64,
                Target::AtLeast(4.0),
            );
        }
    }
    println!("{table}");
    Ok(())
}

/// Whether a word of the text begins with one of a subject's names.
fn names(text: &str, subject: &str) -> bool {
    let text = text.to_lowercase();
    let mut places = subject.split('|').flat_map(|name| text.match_indices(name));
    places.any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric))
}

fn covered(bench: &Bench, data: &TempDir, tickets: &[Ticket]) -> Result<f64> {
    let mut command = bench.trawline.command(data.path(), "recommend");
    let answers: Vec<Value> = json_lines(command.arg(write(data.path(), tickets)?).arg("--json"))?;
    let covered = answers.iter().filter(|answer| answer["covered"] == true).count();
    Ok(100.0 * covered as f64 / answers.len() as f64)
}

/// Crawls a folder, or a packed file of records, without the pages that have these ids.
fn crawl(bench: &Bench, source: &Path, withheld: &[&str]) -> Result<TempDir> {
    let data = bench.cache.scratch()?;
    if source.is_dir() {
        let globs = Site::Python.index_pages().iter().map(|&glob| glob.to_owned());
        let globs: Vec<_> = globs.chain(withheld.iter().map(|id| format!("/{id}"))).collect();
        let options: Vec<&str> = globs.iter().flat_map(|glob| ["--exclude", glob]).collect();
        bench.trawline.crawl(data.path(), source, &options)?;
    } else {
        let records = read_to_string(GzDecoder::new(File::open(source)?))?;
        let is_kept = |line: &&str| !withheld.iter().any(|id| line.contains(&format!("\"{id}\"")));
        let kept = bench.cache.scratch()?;
        let file = kept.path().join("site.jsonl");
        fs::write(&file, records.lines().filter(is_kept).collect::<Vec<_>>().join("\n"))?;
        bench.trawline.crawl(data.path(), file, &[])?;
    }
    Ok(data)
}
