//! Recommendations for people and for spreadsheets.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};
use trawline_engine::{Answer, AnswerTable, AskedSubject, Gap, Recommendation, Related};

use crate::cli::output::{Report, describe_hit};
use crate::terminal::{Plain, QUIET, STRONG};

/// How a batch went.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub posts: u64,
    pub confident: u64,
    pub empty: u64,
    pub has_local_hits: bool,
}

impl Counts {
    pub fn count(&mut self, answer: &Answer) {
        self.posts += 1;
        self.confident += u64::from(answer.confident);
        self.empty += u64::from(answer.empty);
        self.has_local_hits |= answer.hits.iter().any(|found| found.hit.local);
    }
}

/// An answer, with the shape of the table that it is a row of.
#[derive(Serialize)]
pub struct Answered<'a> {
    #[serde(flatten)]
    pub answer: Answer,
    #[serde(skip)]
    pub table: &'a AnswerTable,
}

impl Report for Answered<'_> {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let answer = &self.answer;
        let (id, headline) = (Plain(&answer.row.id), Plain(answer.row.headline()));
        writeln!(out, "{QUIET}Post {id}{QUIET:#} {STRONG}{headline}{STRONG:#}")?;
        if !answer.keywords.is_empty() {
            writeln!(out, "{QUIET}Keywords{QUIET:#} {}", Plain(answer.keyword_list()))?;
        }
        if !answer.confident {
            let nearest = if answer.hits.is_empty() { "" } else { "; these come nearest" };
            writeln!(out, "({}{nearest})", answer.remark())?;
        }
        describe_hits(&answer.hits, out)?;
        writeln!(out)
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let cells = self.table.cells(&self.answer);
        let columns = self.table.columns().iter();
        let row = columns.zip(&cells).map(|(name, cell)| (name.clone(), cell.as_str()));
        Ok(vec![row.collect()])
    }
}

impl Report for Gap {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let phrase = if self.phrase.is_empty() { "(no keyphrase)" } else { &self.phrase };
        write!(out, "\n{:>5}  {STRONG}{}{STRONG:#}", self.count, Plain(phrase))?;
        if !self.phrase.is_empty() {
            write!(out, "  {QUIET}missing {}{QUIET:#}", self.missing())?;
        }
        if let Some(page) = &self.nearest {
            write!(out, "{QUIET}; nearest page {}{QUIET:#}", Plain(&page.url))?;
        }
        writeln!(out)?;
        self.examples.iter().try_for_each(|example| {
            writeln!(out, "       {QUIET}{}{QUIET:#}  {}", Plain(&example.id), Plain(&example.text))
        })
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let cells = self.cells();
        let row = Self::COLUMNS.into_iter().zip(&cells).map(|(name, cell)| (name, cell.as_str()));
        let mut row: Value = row.collect();
        row["count"] = self.count.into();
        Ok(vec![row])
    }
}

impl Report for AskedSubject {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { phrase, count, answered } = self;
        writeln!(out, "{count:>5}  {}  {QUIET}{answered} answered{QUIET:#}", Plain(phrase))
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
