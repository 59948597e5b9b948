//! CSV and TSV.

use std::cmp::Reverse;
use std::io::{self, Cursor, Read};

use super::Rows;
use crate::cell::is_formula;
use crate::header::{Header, SAMPLE_ROWS};
use crate::{Cell, Column, Problem, Row};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The separator under which the header shows most of the wanted names.
///
/// Counting separators would not do: a column of prose or code holds more commas and semicolons
/// than the table around it.
pub(super) fn separator(start: &str, wanted: &[Column<'_>]) -> u8 {
    let fit = |&separator: &u8| {
        let sample = rows(Cursor::new(start.to_owned()), separator).map_while(Result::ok);
        let sample: Vec<Row> = sample.take(SAMPLE_ROWS).collect();
        let header = Header::find(&sample, wanted)?;
        let names = &sample[header.at];
        let overflowing = sample.iter().filter(|row| row.cells.len() > names.cells.len()).count();
        Some((header.matched, Reverse(header.at), names.filled(), Reverse(overflowing)))
    };
    // Of equals the last is taken.
    SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',')
}

/// The rows that are not empty.
pub(super) fn rows(text: impl Read + Send + 'static, separator: u8) -> Rows {
    let fields = Fields { text, separator, state: State::Start, line: 1, opened: 0 };
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(fields);
    let row = |record: csv::StringRecord| Row {
        number: record.position().map_or(0, csv::Position::line),
        cells: record.iter().map(cell).collect(),
    };
    // A first line of `sep=;` is meant for Excel, and a code fence was copied along with the table.
    let is_hint = |row: &Row| {
        (row.number == 1 && row.text(0).starts_with("sep="))
            || (row.cells.len() == 1 && row.text(0) == "```")
    };
    let rows = reader.into_records().map(move |record| record.map(row).map_err(problem));
    Box::new(
        rows.filter(move |row| !row.as_ref().is_ok_and(|row| row.filled() == 0 || is_hint(row))),
    )
}

/// Undoes the apostrophe by which exports, ours included, keep text from running as a formula.
fn cell(field: &str) -> Cell {
    Cell::typed(field.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(field))
}

fn problem(error: csv::Error) -> Problem {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.downcast().unwrap_or_else(Problem::Io),
        _ => Problem::NotATable,
    }
}

/// Mends two ways in which the `csv` crate misreads without a word: it takes a quote after `, `
/// for text, and lets a quote that is never closed swallow the rest of the file.
struct Fields<R> {
    text: R,
    separator: u8,
    state: State,
    line: u64,
    opened: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Start,
    Bare,
    Quoted,
    Closed,
}

impl<R> Fields<R> {
    fn keeps(&mut self, byte: u8) -> bool {
        self.line += u64::from(byte == b'\n');
        self.state = match (self.state, byte) {
            (State::Start, b' ') => return false,
            (State::Start, b'"') => {
                self.opened = self.line;
                State::Quoted
            }
            (State::Quoted, b'"') => State::Closed,
            (State::Quoted, _) | (State::Closed, b'"') => State::Quoted,
            _ if [self.separator, b'\n', b'\r'].contains(&byte) => State::Start,
            _ => State::Bare,
        };
        true
    }
}

impl<R: Read> Read for Fields<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.text.read(buffer)?;
            if read == 0 && self.state == State::Quoted {
                return Err(io::Error::other(Problem::UnclosedQuote(self.opened)));
            }
            let mut kept = 0;
            for at in 0..read {
                buffer[kept] = buffer[at];
                kept += usize::from(self.keeps(buffer[at]));
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}
