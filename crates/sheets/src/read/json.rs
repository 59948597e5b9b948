//! JSON Lines, or one array of objects.

use std::collections::HashMap;
use std::io::{BufReader, Read, Seek};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{MAX_COLUMNS, Rows, Source, TOO_WIDE, Text};
use crate::{Cell, Problem, Row};

/// Whether a file that starts so is JSON. A comment or a code fence may come first, which the
/// parser then refuses by its line; read as CSV, such a file would get a baffling message.
pub(super) fn begins(start: &str) -> bool {
    let is_preamble = |line: &&str| line.is_empty() || line.starts_with(['/', '`']);
    let mut marks = start.lines().map(str::trim).skip_while(is_preamble).flat_map(str::chars);
    let mut next = || marks.find(|mark| !mark.is_whitespace());
    matches!((next(), next()), (Some('{'), Some('"' | '\'' | '}')) | (Some('['), Some('{' | ']')))
}

/// Reads the file twice, since any record may bring a new column.
pub(super) fn table(
    mut source: Box<dyn Source>,
    start: &str,
) -> Result<(Vec<String>, Rows), Problem> {
    let is_array = start.trim_start().starts_with('[');
    let (mut names, mut positions) = (Vec::new(), HashMap::new());
    for record in records(&mut source, is_array) {
        for (name, _) in record?.0 {
            positions.entry(name).or_insert_with_key(|name| {
                names.push(name.clone());
                names.len() - 1
            });
        }
        if names.len() > MAX_COLUMNS {
            return Err(TOO_WIDE);
        }
    }
    source.rewind()?;
    let rows = records(source, is_array).zip(1..).map(move |(record, number)| {
        let mut cells = vec![Cell::Empty; positions.len()];
        for (name, value) in record?.0 {
            if let Some(&at) = positions.get(&name) {
                cells[at] = cell(value.get());
            }
        }
        Ok(Row { number, cells })
    });
    Ok((names, Box::new(rows)))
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
