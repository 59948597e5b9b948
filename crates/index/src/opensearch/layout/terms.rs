//! Our tokens, written so that OpenSearch's analysers take them as they are.
//!
//! Spaces part positions, commas part the terms at one position, and a lone comma is a position
//! with no term. In a blend, each term is followed by `|` and its weighted count.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::{Value, json};
use trawline_model::index::{Field, FieldSet};

/// The blend of a section's fields, or of a page's own.
pub(crate) const BLEND: &str = "blend";
/// The blend of all of a page's own text.
pub(crate) const WHOLE: &str = "whole";

/// Far above the analyser's limit, and far below the length at which Lucene refuses a document.
const MAX_TERM_BYTES: usize = 255;

/// What an occurrence counts for in a blend, where one in running text counts for
/// [`ORDINARY`]. This decides only which pages are proposed, never how they score.
pub(crate) fn prominence(field: Field) -> u8 {
    match field {
        Field::Code | Field::Menu => 1,
        Field::Body | Field::Trail => ORDINARY,
        Field::Keyword | Field::Name => 4,
        Field::PageAnchorText => 6,
        Field::Title => 9,
        Field::Heading | Field::Term | Field::PageName => 12,
        Field::AnchorText => 15,
    }
}

pub(crate) const ORDINARY: u8 = 3;

/// A term as OpenSearch has it.
pub(crate) fn escaped(term: &str) -> Cow<'_, str> {
    let term = &term[..term.floor_char_boundary(MAX_TERM_BYTES)];
    let is_special = |it: char| it.is_whitespace() || it.is_control() || ",|%".contains(it);
    if term.is_empty() {
        return "%".into();
    } else if !term.contains(is_special) {
        return term.into();
    }
    let mut escaped = String::new();
    for character in term.chars() {
        if is_special(character) {
            let _ = write!(escaped, "%{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Adds a term to a text, `step` positions past the one before.
pub(crate) fn push(text: &mut String, term: &str, step: u32) {
    if !text.is_empty() {
        text.extend((1..step).map(|_| " ,"));
        text.push(if step == 0 { ',' } else { ' ' });
    }
    text.push_str(&escaped(term));
}

/// Adds a term to a blend.
pub(crate) fn push_counted(blend: &mut String, term: &str, count: u32) {
    let _ = write!(blend, "{}|{count} ", escaped(term));
}

pub(super) fn analysis() -> Value {
    json!({
        "tokenizer": { "positions": { "type": "whitespace", "max_token_length": 1 << 16 } },
        "filter": {
            "unstack": { "type": "pattern_capture", "patterns": ["([^,]+)"], "preserve_original": false },
            "gaps": { "type": "stop", "stopwords": [","] },
        },
        "analyzer": {
            "placed": { "tokenizer": "positions", "filter": ["gaps", "unstack"] },
            "counted": { "tokenizer": "positions", "filter": ["delimited_term_freq"] },
        },
    })
}

pub(super) fn similarities() -> Value {
    json!({
        BLEND: { "type": "BM25", "k1": 2 * ORDINARY, "b": 0.3 },
        WHOLE: { "type": "BM25", "k1": 2, "b": 0.6 },
    })
}

pub(super) fn mapping(field: Field) -> Value {
    let kept = if FieldSet::OWN_TEXT.contains(field) { "positions" } else { "docs" };
    json!({ "type": "text", "analyzer": "placed", "index_options": kept, "norms": kept != "docs" })
}

pub(super) fn blend_mapping(similarity: &str) -> Value {
    json!({
        "type": "text", "analyzer": "counted", "search_analyzer": "placed",
        "index_options": "freqs", "similarity": similarity,
    })
}
