//! How much of what a site says on a topic a crawl finds with a small budget.
//!
//! The pages to find are picked from the site's files, with none of Trawline's code.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use walkdir::WalkDir;

use super::{Bench, Part};
use crate::peers::nginx;
use crate::sites::{Manual, Site};
use crate::table::{Table, Target, cells};
use crate::trawline::json_lines;

pub(super) const PART: Part = Part {
    name: "topic-crawl",
    about: "The share of a topic's top pages that 5% of a site reaches, against breadth first",
    by_default: true,
    sites: &[],
    prepare: |cache| {
        let mut manuals = SETS.iter().flat_map(|set| set.2);
        manuals.try_for_each(|(manual, _)| manual.fetch(cache).map(drop))?;
        nginx::NGINX.command().map(drop)
    },
    run,
};

/// The budget is one in so many of a site's pages, and so are a topic's top pages.
const BUDGET: usize = 20;
const TOP: usize = 40;

/// A name, the target of each site's mean, and the sites with their topics.
type Set = (&'static str, Option<Target>, &'static [(Manual, &'static str)]);

/// No weight of the link scorer was chosen with the held-out sites in view. Keep it so.
const SETS: [Set; 2] = [
    (
        "Developed on",
        None,
        &[
            (
                Site::Postgres.manual(),
                "replication vacuum trigger lock privilege partition backup collation cursor statistics",
            ),
            (
                Site::Jdk.manual(),
                "thread socket certificate locale image font xml database annotation buffer",
            ),
            (
                Site::Python.manual(),
                "signal logging decorator coroutine iterator process regular date test cache",
            ),
            (
                Manual("apache2-doc", "doc/apache2-doc/manual/en"),
                "authentication proxy cache rewrite ssl log filter thread cgi session",
            ),
            (
                Manual("sqlite3-doc", "doc/sqlite3"),
                "trigger lock transaction journal vacuum backup index blob thread collation",
            ),
        ],
    ),
    (
        "Held out",
        Some(Target::AtLeast(55.0)),
        &[
            (
                Manual("python-django-doc", "doc/python-django-doc/html"),
                "cache migration session middleware authentication transaction signal translation widget upload",
            ),
            (
                Manual("gimp-help-en", "gimp/2.0/help/en"),
                "gradient path mask brush palette blur channel font pattern guide",
            ),
        ],
    ),
];

#[derive(Deserialize)]
struct PageRow {
    url: String,
}

fn run(bench: &Bench) -> Result<()> {
    let mut table = Table::new(
        "Top pages of a topic that a budget of 5% reaches, as the mean of ten topics (%)",
        ["Set", "Site", "Budget", "Breadth first", "Best first"],
    );
    for (set, target, manuals) in SETS {
        for &(manual @ Manual(name, _), topics) in manuals {
            let (folder, home) = (manual.fetch(bench.cache)?, bench.cache.scratch()?);
            let server = nginx::serve(&folder, home.path())?;
            let (root, topics) = (server.url("/"), topics.split(' ').collect::<Vec<_>>());
            let pages = word_counts(&folder, &topics)?;
            let budget = (pages.len() / BUDGET).to_string();
            let plain = reached(bench, &root, &["--max-pages", &budget])?;
            let mut shares = Vec::new();
            for (at, topic) in topics.iter().enumerate() {
                let top = top_pages(&pages, at);
                let focused = reached(bench, &root, &["--max-pages", &budget, "--topic", topic])?;
                let share = |read: &HashSet<String>| {
                    mean(top.iter().map(|&it| f64::from(read.contains(it))))
                };
                shares.push([&plain, &focused].map(share));
            }
            let [bfs, best] = [0, 1].map(|at| 100.0 * mean(shares.iter().map(|it| it[at])));
            table.row(cells!["{set}", "{name}", "{budget}", "{bfs:.0}", "{best:.1}"], best, target);
        }
    }
    println!("{table}");
    Ok(())
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The paths of the pages that a first crawl stores.
fn reached(bench: &Bench, root: &str, options: &[&str]) -> Result<HashSet<String>> {
    let data = bench.cache.scratch()?;
    bench.trawline.crawl(data.path(), root, options)?;
    let rows: Vec<PageRow> =
        json_lines(bench.trawline.command(data.path(), "pages").arg("--json"))?;
    let paths = rows.iter().filter_map(|row| row.url.strip_prefix(root));
    Ok(paths.map(|path| if path.is_empty() { "index.html" } else { path }.to_owned()).collect())
}

/// The pages that use a topic's word most. A page that never does is not among them.
fn top_pages(pages: &[(String, Vec<usize>)], topic: usize) -> Vec<&str> {
    let mut users: Vec<_> = pages.iter().filter(|(_, counts)| counts[topic] > 0).collect();
    users.sort_by_key(|(path, counts)| (Reverse(counts[topic]), path));
    users.iter().take(pages.len() / TOP).map(|(path, _)| path.as_str()).collect()
}

/// Each page's path, and how often it has each of `words`, or its plural, outside links.
fn word_counts(folder: &Path, words: &[&str]) -> Result<Vec<(String, Vec<usize>)>> {
    let mut pages = Vec::new();
    for entry in WalkDir::new(folder) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|ending| ending == "html") {
            let counts = count_outside_links(&fs::read_to_string(&path)?.to_lowercase(), words);
            pages.push((path.strip_prefix(folder)?.to_string_lossy().into_owned(), counts));
        }
    }
    Ok(pages)
}

/// This is enough of a parser for generated pages, which close every element.
fn count_outside_links(html: &str, words: &[&str]) -> Vec<usize> {
    let mut counts = vec![0; words.len()];
    let mut is_hidden = false;
    for (tag, text) in html.split('<').filter_map(|piece| piece.split_once('>')) {
        match tag.split_whitespace().next() {
            Some("a" | "script" | "style") => is_hidden = !tag.ends_with('/'),
            Some("/a" | "/script" | "/style") => is_hidden = false,
            _ => {}
        }
        let found = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|_| !is_hidden);
        for found in found {
            let is_it = |word: &&str| matches!(found.strip_prefix(word), Some("" | "s"));
            if let Some(at) = words.iter().position(is_it) {
                counts[at] += 1;
            }
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::count_outside_links;

    #[test]
    fn whole_words_count_outside_links_and_markup() {
        let html = "<p class=lock>locks, <a href=x><b>lock</b></a> <a id=y />a lock; lockstep key";
        assert_eq!(count_outside_links(html, &["lock", "key"]), [2, 1]);
    }
}
