//! JSON Lines, or one array of objects.

use std::collections::HashMap;
use std::io::{BufReader, Read, Seek};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{MAX_COLUMNS, Rows, Source, TOO_WIDE, Text};
use crate::column::Fit;
use crate::{Cell, Column, Problem, Row};

/// Whether a file that starts so is JSON. A comment or a code fence may come first, which the
/// parser then refuses by its line; read as CSV, such a file would get a baffling message.
pub(super) fn begins(start: &str) -> bool {
    let is_preamble = |line: &&str| line.is_empty() || line.starts_with(['/', '`']);
    let mut marks = start.lines().map(str::trim).skip_while(is_preamble).flat_map(str::chars);
    let mut next = || marks.find(|mark| !mark.is_whitespace());
    matches!((next(), next()), (Some('{'), Some('"' | '\'' | '}')) | (Some('['), Some('{' | ']')))
}

/// Where a record's value goes.
#[derive(PartialEq, Eq, Hash)]
enum Slot {
    /// To a wanted column, however this record spells it.
    Wanted(usize),
    /// To the column of its key.
    Other(String),
}

/// For each key, the wanted column that it may name and how well.
type Fits = HashMap<String, Option<(Fit, usize)>>;

/// Reads the file twice, since any record may bring a new column.
pub(super) fn table(
    mut source: Box<dyn Source>,
    start: &str,
    wanted: &[Column<'_>],
) -> Result<(Vec<String>, Rows), Problem> {
    let is_array = start.trim_start().starts_with('[');
    let (mut names, mut positions, mut fits) = (Vec::new(), HashMap::new(), Fits::new());
    for record in records(&mut source, is_array) {
        let record = record?;
        for (key, _) in &record.0 {
            fits.entry(key.clone()).or_insert_with(|| best_fit(key, wanted));
        }
        for (slot, (key, _)) in record.slots(&fits).into_iter().zip(record.0) {
            let at = *positions.entry(slot).or_insert_with(|| {
                names.push(key.clone());
                names.len() - 1
            });
            // A wanted column goes by the best of its spellings.
            if key != names[at] && fits.get(&key) < fits.get(&names[at]) {
                names[at] = key;
            }
        }
        if names.len() > MAX_COLUMNS {
            return Err(TOO_WIDE);
        }
    }
    source.rewind()?;
    let rows = records(source, is_array).zip(1..).map(move |(record, number)| {
        let (record, mut cells) = (record?, vec![Cell::Empty; positions.len()]);
        for (slot, (_, value)) in record.slots(&fits).iter().zip(&record.0) {
            if let Some(&at) = positions.get(slot) {
                cells[at] = cell(value.get());
            }
        }
        Ok(Row { number, cells })
    });
    Ok((names, Box::new(rows)))
}

/// A key that the user chose for one column is not guessed for another.
fn best_fit(key: &str, wanted: &[Column<'_>]) -> Option<(Fit, usize)> {
    let fits = wanted.iter().enumerate().filter_map(|(at, column)| Some((column.fit(key)?, at)));
    fits.min_by_key(|&(fit, at)| (wanted[at].chosen.is_none(), fit))
}

fn records<'a>(
    source: impl Read + Send + 'a,
    is_array: bool,
) -> Box<dyn Iterator<Item = serde_json::Result<Record>> + Send + 'a> {
    let text = BufReader::new(Text::new(source));
    if !is_array {
        return Box::new(serde_json::Deserializer::from_reader(text).into_iter());
    }
    match serde_json::from_reader::<_, Vec<Record>>(text) {
        Ok(records) => Box::new(records.into_iter().map(Ok)),
        Err(error) => Box::new(std::iter::once(Err(error))),
    }
}

/// An array or object stays the JSON that it is, and so does a string with half a surrogate pair.
fn cell(json: &str) -> Cell {
    match json.as_bytes() {
        b"null" => Cell::Empty,
        b"true" => Cell::Bool(true),
        b"false" => Cell::Bool(false),
        [b'-' | b'0'..=b'9', ..] => Cell::Number(json.to_owned()),
        _ => Cell::typed(serde_json::from_str::<String>(json).as_deref().unwrap_or(json)),
    }
}

/// An object, with its keys in order and its numbers as they are spelled.
struct Record(Vec<(String, Box<RawValue>)>);

impl Record {
    /// The slot of each value. A wanted column takes the key that fits it better than any other.
    fn slots(&self, fits: &Fits) -> Vec<Slot> {
        let fit = |key: &String| fits.get(key).copied().flatten();
        let mut best = HashMap::new();
        for (key, _) in &self.0 {
            let Some((fit, column)) = fit(key) else { continue };
            let leader = best.entry(column).or_insert((fit, Some(key)));
            if fit < leader.0 {
                *leader = (fit, Some(key));
            } else if fit == leader.0 && leader.1 != Some(key) {
                leader.1 = None;
            }
        }
        let slot = |key: &String| match fit(key) {
            Some((fit, column)) if best.get(&column) == Some(&(fit, Some(key))) => {
                Slot::Wanted(column)
            }
            _ => Slot::Other(key.clone()),
        };
        self.0.iter().map(|(key, _)| slot(key)).collect()
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Record {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
