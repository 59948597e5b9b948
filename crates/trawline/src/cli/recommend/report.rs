//! Recommendations for people and for spreadsheets.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};
use trawline_engine::{Answer, Gap, Recommendation, Related};
use trawline_sheets::Cell;

use crate::cli::output::Report;
use crate::cli::output::style::{Plain, QUIET, STRONG};
use crate::cli::search::describe_hit;

/// The columns that are added once, and for each hit.
const POST_COLUMNS: [&str; 3] = ["confident", "note", "keywords"];
const HIT_COLUMNS: [&str; 4] = ["section", "link", "excerpt", "terms"];

/// How a batch went.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub posts: u64,
    pub confident: u64,
    pub empty: u64,
    pub has_local_hits: bool,
}

impl Tally {
    pub fn count(&mut self, answer: &Answer) {
        self.posts += 1;
        self.confident += u64::from(answer.confident);
        self.empty += u64::from(answer.empty);
        self.has_local_hits |= answer.hits.iter().any(|found| found.hit.local);
    }
}

/// The user's columns, then ours under names that the user has not taken.
pub fn columns(own: &[String], limit: usize) -> Vec<String> {
    let of_hits = (1..=limit).flat_map(|rank| HIT_COLUMNS.map(|name| format!("{name} {rank}")));
    let mut columns = own.to_vec();
    for mut name in POST_COLUMNS.map(str::to_owned).into_iter().chain(of_hits) {
        while own.iter().any(|taken| taken.eq_ignore_ascii_case(&name)) {
            name.insert_str(0, "new ");
        }
        columns.push(name);
    }
    columns
}

/// A cell for each of [`columns`].
pub fn cells(answer: &Answer, limit: usize) -> Vec<Cell> {
    let mut cells = answer.row.cells.all.clone();
    cells.extend([Cell::Bool(answer.confident), remark(answer).into(), keywords(answer).into()]);
    let width = cells.len() + limit * HIT_COLUMNS.len();
    for Recommendation { hit, terms } in &answer.hits {
        let trail = hit.best.trail.iter().chain([&hit.best.heading]).map(String::as_str);
        cells.extend([
            trail.collect::<Vec<_>>().join(" › ").into(),
            Cell::Link(hit.best.url.clone()),
            hit.best.snippet.text.clone().into(),
            terms.join(", ").into(),
        ]);
    }
    cells.resize(width, Cell::Empty);
    cells
}

fn remark(answer: &Answer) -> &'static str {
    match answer {
        Answer { empty: true, .. } => "empty post",
        Answer { confident: false, .. } => "nothing seems to answer it",
        _ => "",
    }
}

fn keywords(answer: &Answer) -> String {
    answer.keywords.iter().map(|keyword| &*keyword.text).collect::<Vec<_>>().join(", ")
}

/// An answer, with the shape of the table that it is a row of.
#[derive(Serialize)]
pub struct Answered<'a> {
    #[serde(flatten)]
    pub answer: Answer,
    #[serde(skip)]
    pub columns: &'a [String],
    #[serde(skip)]
    pub limit: usize,
}

impl Report for Answered<'_> {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let answer = &self.answer;
        let (id, headline) = (Plain(&answer.row.id), Plain(answer.row.post.headline()));
        writeln!(out, "{QUIET}Post {id}{QUIET:#} {STRONG}{headline}{STRONG:#}")?;
        if !answer.keywords.is_empty() {
            writeln!(out, "{QUIET}Keywords{QUIET:#} {}", Plain(keywords(answer)))?;
        }
        if !answer.confident {
            let nearest = if answer.hits.is_empty() { "" } else { "; these come nearest" };
            writeln!(out, "({}{nearest})", remark(answer))?;
        }
        describe_hits(&answer.hits, out)?;
        writeln!(out)
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let cells = cells(&self.answer, self.limit);
        let row = self.columns.iter().zip(&cells).map(|(name, cell)| (name.clone(), cell.as_str()));
        Ok(vec![row.collect()])
    }
}

impl Report for Gap {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let phrase = if self.phrase.is_empty() { "(no keyphrase)" } else { &self.phrase };
        writeln!(out, "\n{:>5}  {STRONG}{}{STRONG:#}", self.count, Plain(phrase))?;
        self.examples.iter().try_for_each(|example| {
            writeln!(out, "       {QUIET}{}{QUIET:#}  {}", Plain(&example.id), Plain(&example.text))
        })
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let examples: Vec<&str> = self.examples.iter().map(|example| &*example.text).collect();
        Ok(vec![
            json!({ "phrase": self.phrase, "count": self.count, "examples": examples, "ids": self.ids }),
        ])
    }
}

impl Report for Related {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let what = if self.hits.is_empty() { "Nothing is related" } else { "Related" };
        writeln!(out, "{what} to {STRONG}{}{STRONG:#}", Plain(&self.title))?;
        describe_hits(&self.hits, out)
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let row = |(rank, Recommendation { hit, terms }): (usize, &Recommendation)| {
            json!({
                "rank": rank, "site": hit.site, "url": hit.best.url, "title": hit.title,
                "heading": hit.best.heading, "excerpt": hit.best.snippet.text, "terms": terms,
            })
        };
        Ok((1..).zip(&self.hits).map(row).collect())
    }
}

fn describe_hits(hits: &[Recommendation], out: &mut dyn Write) -> io::Result<()> {
    for (rank, Recommendation { hit, terms }) in (1..).zip(hits) {
        describe_hit(rank, hit, out)?;
        if !terms.is_empty() {
            writeln!(out, "    {QUIET}matches {}{QUIET:#}", Plain(terms.join(", ")))?;
        }
    }
    Ok(())
}
