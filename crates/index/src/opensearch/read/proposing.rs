//! The query by which OpenSearch proposes pages: plain BM25 on blended fields, which is near
//! enough to BM25F that the best pages are among a generous number of its best.

use serde_json::{Value, json};
use trawline_model::index::{Clause, Field, FieldSet, Pattern, Retrieval, TermVariant};

use super::matching::{Alternatives, any, phrase_text, terms_in};
use crate::opensearch::layout::{self, SECTIONS, terms};

/// The parts that OpenSearch takes in a query, less some for the filter of a generation's alias.
const MAX_PARTS: usize = 1000;
/// What a page's own fields count for. BM25F saturates them together with a section's.
const PAGE_SHARE: f32 = 0.6;
/// The part of a word's score that only the variants as typed earn.
const TYPED_SHARE: f32 = 0.4;

/// The query for the pages that meet `conditions`, the likeliest best first.
pub(super) fn query(retrieval: &Retrieval<'_>, conditions: &[Value]) -> Value {
    let mut clauses: Vec<_> = retrieval.clauses.iter().collect();
    clauses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut parts = Alternatives::default();
    let mut room = MAX_PARTS.saturating_sub(conditions.iter().map(size).sum());
    for clause in clauses {
        let mut more = Alternatives::default();
        match &clause.pattern {
            Pattern::Word(variants) if !clause.skipped_fields.contains(Field::Body) => {
                add_blended(&mut more, variants, clause.weight, retrieval.bm25.page);
            }
            _ => add_by_field(&mut more, clause),
        }
        if let Some(left) =
            room.checked_sub(more.in_page.iter().chain(&more.in_section).map(size).sum())
        {
            parts.in_page.extend(more.in_page);
            parts.in_section.extend(more.in_section);
            room = left;
        }
    }
    let best = json!({ "path": SECTIONS, "score_mode": "max", "query": any(&parts.in_section) });
    parts.in_page.push(json!({ "nested": best }));
    json!({ "bool": { "filter": conditions, "should": parts.in_page } })
}

/// The most parts that OpenSearch may count in a query: each list of terms, and each word of a text.
fn size(query: &Value) -> usize {
    match query {
        Value::Object(query) if query.contains_key("terms") => 1,
        Value::Object(query) => query.values().map(size).sum(),
        Value::Array(queries) => queries.iter().map(size).sum(),
        Value::String(text) => text.split(' ').count(),
        _ => 0,
    }
}

/// Forms at one position score as one word: their counts add up, and they share a rarity.
fn add_blended(
    parts: &mut Alternatives,
    variants: &[TermVariant<'_>],
    weight: f32,
    whole_page: f32,
) {
    let all = stacked(variants.iter().map(|variant| &*variant.term));
    let typed = stacked(
        variants.iter().filter(|variant| variant.weight >= 1.0).map(|variant| &*variant.term),
    );
    let section = format!("{SECTIONS}.{}", terms::BLEND);
    parts.in_page.push(scoring("match", terms::BLEND, &all, weight * PAGE_SHARE));
    parts.in_page.push(scoring("match", terms::WHOLE, &all, weight * whole_page));
    if typed == all || typed.is_empty() {
        parts.in_section.push(scoring("match", &section, &all, weight));
    } else {
        parts.in_section.push(scoring("match", &section, &all, weight * (1.0 - TYPED_SHARE)));
        parts.in_section.push(scoring("match", &section, &typed, weight * TYPED_SHARE));
    }
}

/// A blend has no positions for a phrase, and can't leave out the running text for a stop word.
#[expect(clippy::cast_precision_loss, reason = "a phrase has few words")]
fn add_by_field(parts: &mut Alternatives, clause: &Clause<'_>) {
    for field in FieldSet::OWN_TEXT.without(clause.skipped_fields).fields() {
        // Lucene adds up the rarities of a phrase's words.
        let (kind, text, words) = match &clause.pattern {
            Pattern::Word(variants) => ("match", stacked(terms_in(variants, field)), 1),
            Pattern::Phrase(words) => {
                ("match_phrase", phrase_text(words, field).unwrap_or_default(), words.len())
            }
        };
        let prominence = (f32::from(terms::prominence(field)) / f32::from(terms::ORDINARY)).sqrt();
        let boost = clause.weight * prominence / words as f32;
        let part = (!text.is_empty()).then(|| scoring(kind, &layout::path(field), &text, boost));
        parts.of_field(field).extend(part);
    }
}

fn stacked<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    words.for_each(|term| terms::push(&mut text, term, 0));
    text
}

fn scoring(kind: &str, path: &str, text: &str, boost: f32) -> Value {
    json!({ kind: { path: { "query": text, "boost": boost } } })
}
