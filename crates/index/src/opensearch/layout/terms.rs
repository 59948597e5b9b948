//! Our tokens, written so that OpenSearch's analysers take them as they are.
//!
//! Spaces separate positions, commas separate the terms at one position, and a lone comma is a
//! position with no term. In a combined field, each term is followed by `|` and its boosted
//! frequency.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::{Value, json};
use trawline_model::index::{Field, FieldSet};

/// The field that combines all of a section's fields, or all of a page's own.
pub(crate) const COMBINED: &str = "combined";
/// The field that combines the text of a whole page.
pub(crate) const WHOLE_PAGE: &str = "whole_page";

/// Well above the longest token of our analyser, and well below the length at which Lucene refuses
/// a document.
const MAX_TERM_BYTES: usize = 255;

/// The weight of an occurrence in a combined field, where one in running text has [`BODY_BOOST`]. It
/// affects only which pages are rescored, never their final scores.
pub(crate) fn field_boost(field: Field) -> u8 {
    match field {
        Field::Opening | Field::Code | Field::Menu => 1,
        Field::Body | Field::Breadcrumb => BODY_BOOST,
        Field::Emphasis | Field::Name => 4,
        Field::PageAnchorText => 6,
        Field::Title | Field::AnchorText => 9,
        Field::Heading | Field::DefinedTerm | Field::PageName => 12,
    }
}

pub(crate) const BODY_BOOST: u8 = 3;

/// A term with the separators of this encoding escaped.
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

/// Appends a term to a field's text, with the position increment `increment`.
pub(crate) fn push(text: &mut String, term: &str, increment: u32) {
    if !text.is_empty() {
        text.extend((1..increment).map(|_| " ,"));
        text.push(if increment == 0 { ',' } else { ' ' });
    }
    text.push_str(&escaped(term));
}

/// Appends a term and its frequency to a combined field.
pub(crate) fn push_counted(combined: &mut String, term: &str, count: u32) {
    let _ = write!(combined, "{}|{count} ", escaped(term));
}

pub(super) fn analysis() -> Value {
    json!({
        "tokenizer": { "positions": { "type": "whitespace", "max_token_length": 1 << 16 } },
        "filter": {
            "unstack": { "type": "pattern_capture", "patterns": ["([^,]+)"], "preserve_original": false },
            "gaps": { "type": "stop", "stopwords": [","] },
        },
        "analyzer": {
            "positions": { "tokenizer": "positions", "filter": ["gaps", "unstack"] },
            "frequencies": { "tokenizer": "positions", "filter": ["delimited_term_freq"] },
        },
    })
}

pub(super) fn similarities() -> Value {
    json!({
        COMBINED: { "type": "BM25", "k1": 2 * BODY_BOOST, "b": 0.3 },
        WHOLE_PAGE: { "type": "BM25", "k1": 2, "b": 0.6 },
    })
}

pub(super) fn mapping(field: Field) -> Value {
    let kept = if FieldSet::OWN_TEXT.contains(field) { "positions" } else { "docs" };
    json!({ "type": "text", "analyzer": "positions", "index_options": kept, "norms": kept != "docs" })
}

pub(super) fn combined_mapping(similarity: &str) -> Value {
    json!({
        "type": "text", "analyzer": "frequencies", "search_analyzer": "positions",
        "index_options": "freqs", "similarity": similarity,
    })
}
