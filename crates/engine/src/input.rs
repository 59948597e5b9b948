//! Reading the files that users name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::{Map, Value};

use crate::Error;

/// The most that is read of a file that is held in memory whole.
pub(crate) const MAX_BYTES: u64 = 256 << 20;

/// Reads a file, or standard input for `-`.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let is_piped = path == Path::new("-");
    let name = || if is_piped { "standard input".into() } else { path.to_owned() };
    let mut bytes = Vec::new();
    let mut read = |input: &mut dyn Read| input.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    let length = if is_piped {
        read(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| read(&mut file))
    };
    if length.map_err(|cause| Error::File { path: name(), cause })? as u64 > MAX_BYTES {
        return Err(Error::FileTooLarge(name()));
    }
    Ok(bytes)
}

/// As [`read_bytes`], for a text in whatever encoding it was saved.
pub fn read_text(path: &Path) -> Result<String, Error> {
    Ok(trawline_extract::decode(&read_bytes(path)?, None).into_owned())
}

/// An object of a JSON Lines file.
pub(crate) struct Record<'a> {
    path: &'a Path,
    pub line: usize,
    pub fields: Map<String, Value>,
}

/// Reads JSON Lines. An object may span lines, and an array stands for its members.
pub(crate) fn read_records(path: &Path) -> Result<Vec<Record<'_>>, Error> {
    parse_records(&read_text(path)?, path)
}

/// As [`read_records`], for a text that errors call `path`.
pub(crate) fn parse_records<'a>(text: &str, path: &'a Path) -> Result<Vec<Record<'a>>, Error> {
    let malformed = |line, problem: String| Error::Malformed { path: path.into(), line, problem };
    let (mut records, mut line, mut counted) = (Vec::new(), 1, 0);
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    while let Some(value) = values.next() {
        let value = value.map_err(|error| {
            malformed(error.line(), format!("is not JSON ({error}); write one object a line"))
        })?;
        line += text[counted..values.byte_offset()].matches('\n').count();
        counted = values.byte_offset();
        let members = if let Value::Array(members) = value { members } else { vec![value] };
        for member in members {
            let Value::Object(fields) = member else {
                return Err(malformed(line, "is not an object; write one object a line".into()));
            };
            records.push(Record { path, line, fields });
        }
    }
    Ok(records)
}

impl Record<'_> {
    /// The first of these fields that is there and not null, in any letter case.
    pub fn field(&self, names: &[&str]) -> Option<&Value> {
        let field =
            |name: &&str| self.fields.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
        names.iter().filter_map(field).map(|(_, value)| value).find(|value| !value.is_null())
    }

    /// A field that must be a string or a number, as it was typed.
    pub fn text(&self, names: &[&str]) -> Result<String, Error> {
        self.field(names).and_then(scalar).ok_or_else(|| self.lacks(names[0]))
    }

    /// The record's `id`, else its place among the records, from 1.
    pub fn id(&self, place: usize) -> String {
        self.field(&["id", "_id"]).and_then(scalar).unwrap_or_else(|| (place + 1).to_string())
    }

    pub fn lacks(&self, field: &str) -> Error {
        let problem = format!("has no usable \"{field}\"; add that field");
        Error::Malformed { path: self.path.into(), line: self.line, problem }
    }
}

/// A string or a number as text.
pub(crate) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
