//! The table of phrases: a choice and an order of those that the engine keeps.

use std::cmp::Ordering;

use trawline_engine::PhraseSummary;
use trawline_engine::phrases::Phrase;

use crate::http::problem::Problem;
use crate::web::screen_url::{Chip, ScreenUrl};

const ROWS: usize = 14;

/// Puts two phrases in a column's usual order.
type Order = fn(&Phrase, &Phrase) -> Ordering;

/// Each column's name in `sort`, its heading and its order. Without `sort`, it is the last.
const COLUMNS: [(&str, &str, Order); 5] = [
    ("phrase", "Phrase", |a, b| a.text.to_lowercase().cmp(&b.text.to_lowercase())),
    ("density", "Density", |a, b| b.density.total_cmp(&a.density)),
    ("count", "Count", |a, b| b.count.cmp(&a.count)),
    ("pages", "Pages", |a, b| b.pages.cmp(&a.pages)),
    ("score", "Score", |a, b| b.score.total_cmp(&a.score)),
];

pub(super) struct PhraseTable {
    pub columns: Vec<Column>,
    pub lengths: Vec<Chip>,
    pub rows: Vec<Phrase>,
    /// The highest density of the chosen phrases, on any page of the table.
    pub densest: f64,
    /// The highest score of all phrases. As on the command line, it is shown as 100.
    pub best_score: f64,
    pub offset: usize,
    pub total: usize,
    pub previous: Option<String>,
    pub next: Option<String>,
}

pub(super) struct Column {
    pub name: &'static str,
    pub heading: &'static str,
    /// The table in this column's order or, if it is that already, reversed.
    pub address: String,
    /// Its `aria-sort`, if the table is in its order.
    pub direction: Option<&'static str>,
}

impl PhraseTable {
    pub fn new(summary: &PhraseSummary, screen_url: &ScreenUrl) -> Result<Self, Problem> {
        let (sort, params) = (screen_url.params.get("sort").unwrap_or("score"), &screen_url.params);
        let Some(&(_, _, order)) = COLUMNS.iter().find(|(name, ..)| *name == sort) else {
            let names = COLUMNS.map(|(name, ..)| name).join(", ");
            return Err(Problem::bad_request(format!("sort must be one of {names}")));
        };
        let (is_reversed, length) = (params.flag("reverse")?, params.number("length", 0)?);
        let mut rows: Vec<_> =
            summary.phrases.iter().filter(|row| length == 0 || row.words == length).collect();
        rows.sort_by(|a, b| if is_reversed { order(b, a) } else { order(a, b) });
        let offset = params.number("offset", 0)?.min(rows.len().saturating_sub(1));

        let column = |(name, heading, _): (&'static str, &'static str, Order)| {
            let reverse = if name == sort && !is_reversed { "1" } else { "" };
            let ascends = (name == "phrase") != is_reversed;
            Column {
                name,
                heading,
                address: screen_url.with(&[("sort", name), ("reverse", reverse), ("offset", "")]),
                direction: (name == sort).then_some(if ascends {
                    "ascending"
                } else {
                    "descending"
                }),
            }
        };
        let page_at = |offset: usize| screen_url.with(&[("offset", &offset.to_string())]);
        let lengths = [("All", ""), ("1 word", "1"), ("2", "2"), ("3", "3"), ("4", "4")];
        Ok(Self {
            columns: COLUMNS.map(column).into(),
            lengths: lengths
                .map(|(label, n)| screen_url.chip(label, ("length", n), &["offset"]))
                .into(),
            densest: rows.iter().map(|row| row.density).fold(f64::MIN_POSITIVE, f64::max),
            best_score: summary
                .phrases
                .iter()
                .map(|row| row.score)
                .fold(f64::MIN_POSITIVE, f64::max),
            offset,
            total: rows.len(),
            previous: (offset > 0).then(|| page_at(offset.saturating_sub(ROWS))),
            next: (offset + ROWS < rows.len()).then(|| page_at(offset + ROWS)),
            rows: rows.into_iter().skip(offset).take(ROWS).cloned().collect(),
        })
    }
}
