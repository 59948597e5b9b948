//! Writing a document that is too large for one request.
//!
//! Its fields are sent in parts, each an update that stores the part under `content`, which is not
//! indexed. A last update joins them, so the document appears whole or not at all. Every update
//! can be repeated, even by two processes at once.

use serde_json::{Map, Value, json};

/// The Painless script that replaces a document with its joined parts, if all of them are there.
const JOIN: &str = "
    def parts = ctx._source.content;
    if (parts == null || parts.size() < params.parts) { ctx.op = 'noop'; return; }
    ctx._source.clear();
    for (int number = 0; number < params.parts; number++) {
        for (field in parts[String.valueOf(number)].entrySet()) {
            def before = ctx._source[field.key];
            if (before instanceof List) { before.addAll(field.value); }
            else { ctx._source[field.key] = before == null ? field.value : before + field.value; }
        }
    }";

/// The updates that make `document`, to be applied in order. Each holds less than twice `bytes`
/// of it, provided that no single item of a list is larger than `bytes`.
pub(super) fn updates(document: &Value, bytes: usize) -> Vec<Value> {
    let (mut parts, mut filled) = (vec![Map::new()], 0);
    for (name, value) in document.as_object().into_iter().flatten() {
        for (piece, size) in pieces(value, bytes) {
            if filled >= bytes || parts.last().is_some_and(|part| part.contains_key(name)) {
                parts.push(Map::new());
                filled = 0;
            }
            filled += size;
            parts.last_mut().map(|part| part.insert(name.clone(), piece));
        }
    }
    let join = json!({ "script": { "source": JOIN, "params": { "parts": parts.len() } } });
    // With `since`, the next build deletes the parts of one that was abandoned.
    let store = |(number, part): (usize, _)| {
        let fields = json!({ "since": document["since"], "content": { number.to_string(): part } });
        json!({ "doc": fields, "doc_as_upsert": true })
    };
    parts.into_iter().enumerate().map(store).chain([join]).collect()
}

/// Cuts a string or a list into pieces of at most about `bytes`, and gives the size of each.
fn pieces(value: &Value, bytes: usize) -> Vec<(Value, usize)> {
    match value {
        Value::String(text) if text.len() > bytes => {
            let mut rest = text.as_str();
            let next = || {
                let piece;
                (piece, rest) = rest.split_at(rest.floor_char_boundary(bytes));
                (!piece.is_empty()).then(|| (piece.into(), piece.len()))
            };
            std::iter::from_fn(next).collect()
        }
        Value::Array(items) => {
            let mut pieces = vec![(Vec::new(), 0)];
            for item in items {
                let size = item.to_string().len();
                match pieces.last_mut().filter(|(_, filled)| filled + size <= bytes) {
                    Some((piece, filled)) => {
                        piece.push(item.clone());
                        *filled += size;
                    }
                    None => pieces.push((vec![item.clone()], size)),
                }
            }
            pieces.into_iter().map(|(piece, size)| (piece.into(), size)).collect()
        }
        _ => vec![(value.clone(), value.to_string().len())],
    }
}
