//! CSV and TSV.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};

use super::{MAX_COLUMNS, Rows};
use crate::cell::is_formula;
use crate::header::{Header, SAMPLE_ROWS};
use crate::{Cell, Layout, Problem, Row, headerless};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// A byte that no text holds, under which each line is one cell.
const NO_SEPARATOR: u8 = 0x1F;

/// The separator under which the header shows most of the wanted names.
///
/// Counting separators would not do: a column of prose or code holds more commas and semicolons
/// than the table around it.
pub(super) fn separator(start: &str, layout: &Layout<'_>) -> u8 {
    let fit = |&separator: &u8| {
        let sample = rows(Cursor::new(start.to_owned()), separator).map_while(Result::ok);
        let mut sample: Vec<Row> = sample.take(SAMPLE_ROWS).collect();
        let splits = sample.iter().any(|row| row.cells.len() > 1);
        let header = Header::of(&mut sample, layout)?;
        if layout.in_order {
            let numbers = headerless::numbers(&sample, header, layout.columns);
            // Split at its comma, `disk;1,5` has a number in its second cell too.
            return Some((header.matched, [numbers, splits.into(), (separator != b',').into()]));
        }
        let names = &sample[header.at];
        let overflowing = sample.iter().filter(|row| row.cells.len() > names.cells.len()).count();
        Some((header.matched, [SAMPLE_ROWS - header.at, names.filled(), SAMPLE_ROWS - overflowing]))
    };
    // Of equals the last is taken.
    let best = SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',');
    let names_none = || fit(&best).is_none_or(|(matched, _)| matched == 0);
    if layout.list.is_some() && is_prose(start) && names_none() { NO_SEPARATOR } else { best }
}

/// Whether the separators of a text are its punctuation: a space follows them, as in no export.
fn is_prose(start: &str) -> bool {
    let splits = |line: &&str| {
        let mut pairs = line.trim_end().as_bytes().windows(2);
        pairs.any(|pair| SEPARATORS.contains(&pair[0]) && pair[1] != b' ')
    };
    let lines = || start.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    lines().filter(splits).count() * 2 <= lines().count()
}

/// The rows that are not empty.
pub(super) fn rows(text: impl Read + Send + 'static, separator: u8) -> Rows {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(Fields::new(text, separator));
    let mut record = csv::StringRecord::new();
    let rows = std::iter::from_fn(move || match reader.read_record(&mut record) {
        Ok(true) => {
            let number = reader.get_mut().starts.pop_front().unwrap_or_default();
            // One more than fits shows that the row is too wide.
            let cells = record.iter().take(MAX_COLUMNS + 1).map(cell).collect();
            Some(Ok(Row { number, cells }))
        }
        Ok(false) => None,
        Err(error) => Some(Err(problem(error))),
    });
    // A first line of `sep=;` is meant for Excel, and a code fence was copied along with the table.
    let is_hint = |row: &Row| {
        (row.number == 1 && row.text(0).starts_with("sep="))
            || (row.cells.len() == 1 && is_fence(row.text(0)))
    };
    Box::new(
        rows.filter(move |row| !row.as_ref().is_ok_and(|row| row.filled() == 0 || is_hint(row))),
    )
}

fn is_fence(line: &str) -> bool {
    ["```", "```csv", "```tsv"].contains(&line)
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

/// Mends the ways in which the `csv` crate misreads without a word: it takes a quote after `, `
/// for text, lets a quote that is never closed swallow the lines below, and numbers a record too
/// low after CRLF or an empty line.
struct Fields<R> {
    text: R,
    separator: u8,
    state: State,
    previous: u8,
    line: u64,
    /// The line of the last opening quote.
    opened: u64,
    /// The first line of each record that is yet to be taken.
    starts: VecDeque<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    RecordStart,
    FieldStart,
    Bare,
    Quoted,
    Closed,
    /// In spaces after a closing quote.
    Padded,
    /// What seemed to close a quote of an earlier line was in the middle of a field.
    Broken,
}

impl<R> Fields<R> {
    fn new(text: R, separator: u8) -> Self {
        let (state, starts) = (State::RecordStart, VecDeque::new());
        Self { text, separator, state, previous: 0, line: 1, opened: 0, starts }
    }

    fn keeps(&mut self, byte: u8) -> bool {
        let previous = std::mem::replace(&mut self.previous, byte);
        self.line += u64::from(byte == b'\r' || (byte == b'\n' && previous != b'\r'));
        let next = match (self.state, byte) {
            (State::Broken, _) | (State::RecordStart | State::FieldStart, b' ') => return false,
            (State::RecordStart | State::FieldStart, b'"') => {
                self.opened = self.line;
                State::Quoted
            }
            (State::Quoted, b'"') => State::Closed,
            (State::Quoted, _) | (State::Closed, b'"') => State::Quoted,
            (_, b'\n' | b'\r') => State::RecordStart,
            _ if byte == self.separator => State::FieldStart,
            (State::Closed | State::Padded, b' ') => State::Padded,
            (State::Closed | State::Padded, _) if self.line > self.opened => State::Broken,
            _ => State::Bare,
        };
        if self.state == State::RecordStart && next != State::RecordStart {
            self.starts.push_back(self.line);
        }
        self.state = next;
        true
    }
}

impl<R: Read> Read for Fields<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.text.read(buffer)?;
            if self.state == State::Broken || (read == 0 && self.state == State::Quoted) {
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
