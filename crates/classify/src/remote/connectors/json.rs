//! Documents that come as JSON of a shape that is not known beforehand.

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

use crate::Hit;

/// Fields that name or place a document. Their values are not its words.
const NOT_TEXT: [&str; 6] = ["id", "_id", "uid", "url", "_root_", "_version_"];

/// The elements of an array; none for anything else.
pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// A hit with every string of `document` as its text, known by its content.
pub(super) fn whole_document(document: &Value) -> Hit {
    let id = format!("{:032x}", xxh3_128(document.to_string().as_bytes()));
    Hit { id, text: Some(text(document)) }
}

/// Every string in `value`, a line each. The parser has bounded its depth.
pub(super) fn text(value: &Value) -> String {
    let lines: Vec<String> = match value {
        Value::String(line) => return line.clone(),
        Value::Array(items) => items.iter().map(text).collect(),
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(name, _)| !NOT_TEXT.contains(&name.as_str()));
            fields.map(|(_, value)| text(value)).collect()
        }
        _ => Vec::new(),
    };
    lines.join("\n")
}
