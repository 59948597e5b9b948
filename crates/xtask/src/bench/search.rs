//! Searches a second over HTTP. Both servers get the same sections and the same queries.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde::Deserialize;

use super::{Bench, Part};
use crate::http::Service;
use crate::measure::{interleave, median};
use crate::peers::meilisearch::{self, Document};
use crate::peers::wrk;
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::{Trawline, json_lines};

pub(super) const PART: Part = Part {
    name: "search",
    about: "Searches a second over HTTP, against Meilisearch without snippets",
    by_default: true,
    sites: &[Site::Python, Site::Jdk],
    prepare: |cache| wrk::WRK.command().and_then(|_| meilisearch::fetch(cache)).map(drop),
    run,
};

pub(super) const QUESTIONS: Part = Part {
    name: "questions",
    about: "Real questions a second on AWS's guides, against Meilisearch; needs --data",
    by_default: false,
    sites: &[],
    run: questions,
    ..PART
};

/// The queries that warm a server, and are not timed.
const WARM_UP: usize = 400;
const QUERIES_PER_RUN: usize = 5000;

/// What both servers are sent.
struct Queries {
    warm_up: Vec<String>,
    /// For each run, queries that no other has. Without any, each run loops over the warm-up's.
    runs: Vec<Vec<String>>,
}

fn run(bench: &Bench) -> Result<()> {
    let mut table = table(&format!("{QUERIES_PER_RUN} queries a run, none sent twice"));
    for site in bench.sites {
        let queries = |sections: &[Document]| {
            let mut warm_up =
                draw_queries(sections, WARM_UP + bench.runs as usize * QUERIES_PER_RUN)?;
            let runs = warm_up.split_off(WARM_UP).chunks(QUERIES_PER_RUN).map(Vec::from).collect();
            Ok(Queries { warm_up, runs })
        };
        compare(bench, (&site.to_string(), &site.fetch(bench.cache)?), queries, 6.0, &mut table)?;
    }
    println!("{table}");
    Ok(())
}

fn questions(bench: &Bench) -> Result<()> {
    #[derive(Deserialize)]
    struct Judged {
        query: String,
    }
    let (mut table, folder) =
        (table("real questions, in a loop"), bench.data()?.join("questions/aws"));
    let queries = |_: &[Document]| {
        let lines = fs::read_to_string(folder.join("queries.jsonl"))?;
        let queries = lines.lines().map(|line| Ok(serde_json::from_str::<Judged>(line)?.query));
        Ok(Queries { warm_up: queries.collect::<Result<_>>()?, runs: Vec::new() })
    };
    let pages = crate::fit::corpus(bench.cache, "aws", &folder)?;
    compare(bench, ("AWS", &pages), queries, 4.0, &mut table)?;
    println!("{table}");
    Ok(())
}

fn table(queries: &str) -> Table<5> {
    Table::new(
        format!("Search over HTTP: {queries}, top 10, wrk -t1 -c8"),
        ["Site", "Measure", "Trawline", "Meilisearch, no snippets", "Times better"],
    )
}

/// Adds the rows of one site, on which Trawline should be `target` times as fast.
fn compare(
    &Bench { trawline, cache, runs, options, .. }: &Bench,
    (site, folder): (&str, &Path),
    queries: impl FnOnce(&[Document]) -> Result<Queries>,
    target: f64,
    table: &mut Table<5>,
) -> Result<()> {
    let (data, home) = (cache.scratch()?, cache.scratch()?);
    trawline.crawl(data.path(), folder, &[])?;
    let sections = sections(trawline, data.path(), folder)?;
    let queries = queries(&sections)?;

    let ours = trawline.serve(data.path())?;
    let theirs = meilisearch::serve(cache, home.path(), &sections)?;
    let servers = [(&ours, "/api/search?n=10&q="), (&theirs, meilisearch::SEARCH)];
    for (server, prefix) in servers {
        rehearse(server, prefix, &queries.warm_up)?;
    }
    let mut unsent = queries.runs.iter();
    let loads = interleave(runs, || {
        let fresh = unsent.next();
        let [ours, theirs] = servers.map(|(server, prefix)| match fresh {
            Some(fresh) => wrk::load_once(server, &search_paths(prefix, fresh)),
            None => wrk::load(server, &search_paths(prefix, &queries.warm_up), options.seconds),
        });
        Ok([ours?, theirs?])
    })?;

    let [ours, theirs] =
        loads.each_ref().map(|loads| median(loads.iter().map(|load| load.per_second)));
    let ratio = ours / theirs;
    let cells = cells!["{site}", "Searches a second", "{ours:.0}", "{theirs:.0}", "{ratio:.1}"];
    table.row(cells, ratio, Target::AtLeast(target));

    let [ours, theirs] = loads.map(|loads| median(loads.iter().map(|load| load.p99_ms)));
    let ratio = theirs / ours;
    let cells = cells!["{site}", "p99", "{ours:.1} ms", "{theirs:.1} ms", "{ratio:.1}"];
    table.row(cells, ratio, Target::AtLeast(1.0));
    Ok(())
}

/// The sections of a folder, as Trawline extracts them.
pub(super) fn sections(trawline: &Trawline, data: &Path, folder: &Path) -> Result<Vec<Document>> {
    #[derive(Deserialize)]
    struct Page {
        source: String,
        title: String,
        sections: Vec<Section>,
    }
    #[derive(Deserialize)]
    struct Section {
        heading: Option<String>,
        anchor: Option<String>,
        text: String,
    }

    let mut pages: Vec<Page> =
        json_lines(trawline.command(data, "extract").arg(folder).arg("--json"))?;
    // The queries must not depend on the order in which pages happen to be read.
    pages.sort_by(|a, b| a.source.cmp(&b.source));
    let mut documents = Vec::new();
    for Page { source, title, sections } in pages {
        for Section { heading, anchor, text } in sections {
            let url = format!("{source}#{}", anchor.unwrap_or_default());
            let (title, heading) = (title.clone(), heading.unwrap_or_default());
            documents.push(Document { id: documents.len(), url, title, heading, text });
        }
    }
    Ok(documents)
}

/// Distinct runs of one to four words, in equal parts, from random places in random sections.
pub(super) fn draw_queries(sections: &[Document], count: usize) -> Result<Vec<String>> {
    let mut rng = Rng::with_seed(1);
    let mut queries = BTreeSet::new();
    for _ in 0..count * 100 {
        let Some(section) = rng.choice(sections).filter(|_| queries.len() < count) else { break };
        let words =
            section.text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1);
        if let Some(run) = rng.choice(words.collect::<Vec<_>>().windows(1 + queries.len() % 4)) {
            queries.insert(run.join(" ").to_lowercase());
        }
    }
    ensure!(queries.len() == count, "the site has too little text for {count} queries");
    let mut queries = Vec::from_iter(queries);
    rng.shuffle(&mut queries);
    Ok(queries)
}

/// The path of each query's search.
pub(super) fn search_paths(prefix: &str, queries: &[String]) -> Vec<String> {
    let encode =
        |query: &String| form_urlencoded::byte_serialize(query.as_bytes()).collect::<String>();
    queries.iter().map(|query| format!("{prefix}{}", encode(query))).collect()
}

/// Sends each query once, which warms the server and shows that it does the work: every reply
/// must be a 200, and nearly all must have hits. Returns the paths that were requested.
pub(super) fn rehearse(server: &Service, prefix: &str, queries: &[String]) -> Result<Vec<String>> {
    let paths = search_paths(prefix, queries);
    let mut empty = 0;
    for path in &paths {
        empty += usize::from(server.get(path)?["hits"][0].is_null());
    }
    ensure!(empty * 10 <= paths.len(), "{empty} queries found nothing at {}", server.url(prefix));
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(text: &str) -> [Document; 1] {
        let (url, title, heading) = Default::default();
        [Document { id: 0, url, title, heading, text: text.to_owned() }]
    }

    #[test]
    fn queries_are_runs_of_the_text_with_each_length_as_often() {
        let text = "one two three four five six seven eight";
        let queries = draw_queries(&section(text), 8).unwrap();
        assert!(queries.iter().all(|query| text.contains(query)));
        let mut lengths: Vec<_> = queries.iter().map(|query| query.split(' ').count()).collect();
        lengths.sort_unstable();
        assert_eq!(lengths, [1, 1, 2, 2, 3, 3, 4, 4]);
    }

    #[test]
    fn too_little_text_is_an_error() {
        assert!(draw_queries(&section("one two"), 8).is_err());
        assert!(draw_queries(&[], 8).is_err());
    }
}
