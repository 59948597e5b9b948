//! `trawline search` and `trawline complete`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use trawline_engine::{Engine, Hit, Order, SearchRequest, SearchResults, read_queries};

use super::options::{SemanticArgs, SynonymsArg};
use super::output::{Report, describe_hit};
use super::{Failure, Output};
use crate::filter::FilterArgs;
use crate::terminal::{Plain, STRONG, counted};

/// The queries of a file that are searched at once, on all cores.
const BATCH: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    /// Any text. "Quotes" make a phrase, and -word leaves pages out
    #[arg(required_unless_present = "queries", conflicts_with = "queries")]
    query: Option<String>,
    /// Further words of the query
    #[arg(hide = true)]
    more: Vec<String>,
    /// Run each line of a JSON Lines file of {id, query}
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// The number of hits
    #[arg(short = 'n', long, alias = "top", value_name = "N", default_value_t = 10)]
    limit: usize,
    /// The number of hits to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// Only pages with every word or an inflection of it; no correction, prefix or partial match
    #[arg(long)]
    all: bool,
    /// Search for the words as typed, and correct no typo
    #[arg(long)]
    no_correct: bool,
    /// The best match first, or the highest PageRank
    #[arg(long, default_value = "relevance", value_parser = orders())]
    order: Order,
    /// Show each signal's part in each score
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    synonyms: SynonymsArg,
    #[command(flatten)]
    semantic: SemanticArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(clap::Args)]
pub struct CompleteArgs {
    /// The query so far
    query: String,
    /// The number of completions
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    filter: FilterArgs,
}

/// The results of one query.
#[derive(Serialize)]
struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    #[serde(flatten)]
    results: SearchResults,
}

#[derive(Serialize)]
struct Completions {
    query: String,
    completions: Vec<String>,
}

impl Args {
    pub fn run(self, engine: Engine, output: &mut Output) -> Result<(), Failure> {
        self.synonyms.spare(output)?;
        self.queries.iter().try_for_each(|path| output.spare(path))?;
        let engine = self.semantic.apply(self.synonyms.apply(engine)?, &self.filter.site)?;
        let Self { limit, offset, all, order, explain, .. } = self;
        let template = SearchRequest {
            limit,
            offset,
            all,
            correct: !self.no_correct,
            order,
            explain,
            filter: self.filter.into(),
            ..SearchRequest::new("")
        };
        let answer = |(id, query): (Option<Value>, String)| {
            engine
                .search(&SearchRequest { query, ..template.clone() })
                .map(|results| Answer { id, results })
        };
        let Some(path) = self.queries else {
            let words: Vec<String> = self.query.into_iter().chain(self.more).collect();
            return output.emit(&answer((None, words.join(" ")))?);
        };
        let queries = read_queries(&path)?;
        for (id, query) in &queries {
            let checked = SearchRequest { query: query.clone(), ..template.clone() }.check();
            checked.map_err(|error| Failure::Usage(format!("query {id}: {error}")))?;
        }
        engine.warm_up()?;
        for batch in queries.chunks(BATCH) {
            let answers: Vec<_> = batch
                .par_iter()
                .map(|(id, query)| answer((Some(id.clone()), query.clone())))
                .collect();
            answers.into_iter().try_for_each(|answer| output.emit(&answer?))?;
        }
        Ok(())
    }
}

impl CompleteArgs {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        let request = SearchRequest {
            limit: self.limit,
            filter: self.filter.into(),
            ..SearchRequest::new(self.query)
        };
        output.emit(&Completions { completions: engine.complete(&request)?, query: request.query })
    }
}

fn orders() -> impl TypedValueParser<Value = Order> {
    PossibleValuesParser::new(["relevance", "rank"])
        .map(|name| if name == "rank" { Order::Rank } else { Order::Relevance })
}

impl Report for Completions {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        self.completions.iter().try_for_each(|completion| writeln!(out, "{}", Plain(completion)))
    }
}

impl Report for Answer {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let results = &self.results;
        let searched = Plain(results.corrected.as_ref().unwrap_or(&results.query));
        let bound = if results.at_least { "At least " } else { "" };
        write!(out, "{bound}{} for {STRONG}{searched}{STRONG:#}", counted(results.total, "page"))?;
        if results.corrected.is_some() {
            write!(out, ", searched instead of {}", Plain(&results.query))?;
        }
        writeln!(out, "{}", if results.partial { " (with partial matches)" } else { "" })?;
        (results.offset + 1..)
            .zip(&results.hits)
            .try_for_each(|(number, hit)| describe_hit(number, hit, out))?;
        if self.id.is_some() { writeln!(out) } else { Ok(()) }
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let row = |(rank, hit): (usize, &Hit)| {
            json!({
                "query": self.results.query, "rank": rank, "id": hit.id, "site": hit.site, "url": hit.best.url,
                "title": hit.title, "heading": hit.best.heading, "snippet": hit.best.snippet.text,
                "score": hit.best.score, "query_id": self.id,
            })
        };
        Ok((self.results.offset + 1..).zip(&self.results.hits).map(row).collect())
    }
}
