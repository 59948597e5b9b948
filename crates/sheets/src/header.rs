//! Finds the header among the first rows of a grid.

use std::cmp::Reverse;

use crate::{Column, Layout, Row, headerless};

/// How many rows that are not empty are looked at.
pub(crate) const SAMPLE_ROWS: usize = 100;

/// A longer cell is a value, not the name of a column.
const LONGEST_NAME: usize = 120;

/// The row that names the columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    /// Its position in the sample.
    pub at: usize,
    /// How many of the wanted columns it names.
    pub matched: usize,
}

impl Header {
    /// The header of a table that is laid out so, which is added to `sample` if it may lack one.
    pub fn of(sample: &mut Vec<Row>, layout: &Layout<'_>) -> Option<Self> {
        if layout.in_order {
            headerless::header(sample, layout.columns)
        } else {
            let header = Self::find(sample, layout.columns)?;
            let is_chosen = layout.columns.iter().any(|column| column.chosen.is_some());
            let list = layout.list.filter(|_| header.matched == 0 && !is_chosen);
            Some(list.and_then(|role| headerless::list(sample, role)).unwrap_or(header))
        }
    }

    /// The first row with most of the wanted names; of equals, one that is as wide as the table,
    /// which a title is not. There is none only if `sample` is empty.
    fn find(sample: &[Row], wanted: &[Column<'_>]) -> Option<Self> {
        let mut widths: Vec<usize> = sample.iter().map(Row::filled).collect();
        widths.sort_unstable();
        let usual_width = *widths.get(widths.len() * 3 / 4)?;
        (0..sample.len()).map(|at| Self { at, matched: matched(sample, at, wanted) }).max_by_key(
            |header| {
                let is_wide = sample[header.at].filled() * 3 >= usual_width * 2;
                (header.matched, is_wide, Reverse(header.at))
            },
        )
    }

    /// The position and name of each column. One without a name counts if several rows fill it;
    /// a lone cell is a stray.
    pub fn columns(self, sample: &[Row]) -> Vec<(usize, String)> {
        let (header, rows) = (&sample[self.at], &sample[self.at + 1..]);
        let width = sample[self.at..].iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let name = |at: usize| match header.text(at) {
            "" => {
                let filled = rows.iter().filter(|row| !row.text(at).is_empty()).count();
                (filled > 1).then(|| format!("column {}", at + 1))
            }
            name => Some(name.to_owned()),
        };
        (0..width).filter_map(|at| Some((at, name(at)?))).collect()
    }
}

fn matched(sample: &[Row], at: usize, wanted: &[Column<'_>]) -> usize {
    let row = &sample[at];
    let names = row.texts();
    if at > 0 && names.iter().any(|name| name.len() > LONGEST_NAME) {
        return 0;
    }
    // "question" may be a column's name or a value of a column of types, but only values recur.
    let recurs = |column: usize| {
        at > 0
            && sample
                .iter()
                .any(|other| other.text(column) == names[column] && other.cells != row.cells)
    };
    // Words such as "no" are common values, so they name a column only at the start of a row.
    let first = names.iter().position(|name| !name.is_empty());
    let is_named = |column: &&Column<'_>| {
        let counts = |at: usize| Some(at) == first || column.fit(names[at]).is_some();
        column.matches(&names).into_iter().any(|at| counts(at) && !recurs(at))
    };
    // One usual name is too little to pass over a row that could be the header itself.
    let least = row.filled().max(2);
    match wanted.iter().filter(is_named).count() {
        1 if sample[..at].iter().any(|earlier| earlier.filled() >= least) => 0,
        count => count,
    }
}
