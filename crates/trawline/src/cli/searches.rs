//! `trawline audit --searches`.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;
use trawline_engine::{Engine, SearchScope, Searches};

use super::output::Report;
use super::{Failure, Output};
use crate::search_lists::SearchList;
use crate::terminal::{LINK, Plain, QUIET, STRONG, note};

/// The rows of each list that people are shown, and that scripts are given, unless they name one.
const SHOWN: usize = 10;
const GIVEN: usize = 100;

/// A row of some list.
#[derive(Serialize)]
struct Row {
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    #[serde(flatten)]
    fields: Value,
}

pub fn run(
    engine: &Engine,
    list: Option<SearchList>,
    scope: &SearchScope,
    output: &mut Output,
) -> Result<(), Failure> {
    let log = engine.searches(scope)?;
    if log == Searches::default() {
        note("No such search is logged; `trawline serve --log-searches` counts them.");
    }
    match list {
        Some(list) => {
            output.columns(list.columns());
            list.rows(&log)
                .into_iter()
                .try_for_each(|fields| output.emit(&Row { kind: None, fields }))
        }
        None if output.is_for_people() => overview(&log, &SearchList::SHOWN, SHOWN, output),
        None => {
            let lists =
                [("search", SearchList::Commonest), ("fruitless_search", SearchList::Fruitless)];
            lists.into_iter().try_for_each(|(kind, list)| {
                let mut rows = list.rows(&log).into_iter().take(GIVEN);
                rows.try_for_each(|fields| output.emit(&Row { kind: Some(kind), fields }))
            })
        }
    }
}

/// Shows people the first rows of some lists.
pub fn overview(
    log: &Searches,
    lists: &[SearchList],
    most: usize,
    output: &mut Output,
) -> Result<(), Failure> {
    for list in lists {
        let rows = list.rows(log);
        let total = rows.len();
        if total > 0 {
            writeln!(output, "{STRONG}{}{STRONG:#}", list.title())?;
        }
        rows.into_iter()
            .take(most)
            .try_for_each(|fields| output.emit(&Row { kind: None, fields }))?;
        if total > most {
            writeln!(
                output,
                "{QUIET}{:>8}  --searches {} lists all {total}{QUIET:#}",
                "…",
                list.name()
            )?;
        }
    }
    Ok(())
}

impl Report for Row {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let text = |name| Plain(self.fields[name].as_str().unwrap_or_default());
        let count = |name| self.fields[name].as_u64().unwrap_or_default();
        if self.fields.get("day").is_some() {
            let [none, weak, corrected, opened] =
                ["fruitless", "weak", "corrected", "opened"].map(count);
            writeln!(
                out,
                "{:>8}  {} {}  {QUIET}{none} found nothing, {weak} weak, {corrected} corrected, \
                 {opened} opened{QUIET:#}",
                count("searches"),
                text("day"),
                text("site"),
            )
        } else if self.fields.get("url").is_some() {
            writeln!(out, "{:>8}  {}  {LINK}{}{LINK:#}", count("count"), text("query"), text("url"))
        } else if self.fields.get("count").is_some() {
            writeln!(out, "{:>8}  {}", count("count"), text("query"))
        } else {
            // Judgments are only ever read by `eval`.
            writeln!(out, "{}", Plain(self.fields.to_string()))
        }
    }
}
