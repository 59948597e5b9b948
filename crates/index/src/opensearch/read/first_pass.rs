//! The first pass of ranking, in OpenSearch: plain BM25 on combined fields. That is close enough to
//! BM25F for the best pages to be within a generous rescore window.

use serde_json::{Value, json};
use trawline_model::index::{Clause, Field, FieldSet, Pattern, Retrieval, TermVariant};

use super::matching::{Disjunction, any, phrase_text, terms_in};
use crate::opensearch::layout::{self, SECTIONS, terms};

/// The clauses that OpenSearch allows in a query, less some for the filter of a generation's alias.
const MAX_CLAUSES: usize = 1000;
/// The weight of a page's own fields. It is below 1 since BM25F saturates them together with a
/// section's.
const PAGE_SHARE: f32 = 0.6;
/// The part of a word's score that only the variants as typed earn.
const TYPED_SHARE: f32 = 0.4;

/// The query that ranks the pages that meet `conditions`.
pub(super) fn query(retrieval: &Retrieval<'_>, conditions: &[Value]) -> Value {
    let mut clauses: Vec<_> = retrieval.clauses.iter().collect();
    clauses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut should = Disjunction::default();
    let mut room = MAX_CLAUSES.saturating_sub(conditions.iter().map(clause_count).sum());
    for clause in clauses {
        let mut more = Disjunction::default();
        match &clause.pattern {
            Pattern::Word(variants) if !clause.skipped_fields.contains(Field::Body) => {
                add_combined(&mut more, variants, clause.weight, retrieval.bm25.page);
            }
            _ => add_by_field(&mut more, clause),
        }
        if let Some(left) =
            room.checked_sub(more.in_page.iter().chain(&more.in_section).map(clause_count).sum())
        {
            should.in_page.extend(more.in_page);
            should.in_section.extend(more.in_section);
            room = left;
        }
    }
    let best = json!({ "path": SECTIONS, "score_mode": "max", "query": any(&should.in_section) });
    should.in_page.push(json!({ "nested": best }));
    json!({ "bool": { "filter": conditions, "should": should.in_page } })
}

/// An upper bound on the clauses that OpenSearch counts in a query: each list of terms, and each
/// word of a text.
fn clause_count(query: &Value) -> usize {
    match query {
        Value::Object(query) if query.contains_key("terms") => 1,
        Value::Object(query) => query.values().map(clause_count).sum(),
        Value::Array(queries) => queries.iter().map(clause_count).sum(),
        Value::String(text) => text.split(' ').count(),
        _ => 0,
    }
}

/// Variants at one position score as synonyms: their frequencies add up, and they share an IDF.
fn add_combined(
    should: &mut Disjunction,
    variants: &[TermVariant<'_>],
    weight: f32,
    whole_page: f32,
) {
    let all = synonyms(variants.iter().map(|variant| &*variant.term));
    let typed = synonyms(
        variants.iter().filter(|variant| variant.weight >= 1.0).map(|variant| &*variant.term),
    );
    let section = format!("{SECTIONS}.{}", terms::COMBINED);
    should.in_page.push(scoring("match", terms::COMBINED, &all, weight * PAGE_SHARE));
    should.in_page.push(scoring("match", terms::WHOLE_PAGE, &all, weight * whole_page));
    if typed == all || typed.is_empty() {
        should.in_section.push(scoring("match", &section, &all, weight));
    } else {
        should.in_section.push(scoring("match", &section, &all, weight * (1.0 - TYPED_SHARE)));
        should.in_section.push(scoring("match", &section, &typed, weight * TYPED_SHARE));
    }
}

/// Queries each field separately, since a combined field has no positions for a phrase and can't
/// leave out the running text for a stop word.
#[expect(clippy::cast_precision_loss, reason = "a phrase has few words")]
fn add_by_field(should: &mut Disjunction, clause: &Clause<'_>) {
    for field in FieldSet::OWN_TEXT.without(clause.skipped_fields).fields() {
        // Lucene adds up the IDFs of a phrase's words.
        let (kind, text, words) = match &clause.pattern {
            Pattern::Word(variants) => ("match", synonyms(terms_in(variants, field)), 1),
            Pattern::Phrase(words) => {
                ("match_phrase", phrase_text(words, field).unwrap_or_default(), words.len())
            }
        };
        let field_boost =
            (f32::from(terms::field_boost(field)) / f32::from(terms::BODY_BOOST)).sqrt();
        let boost = clause.weight * field_boost / words as f32;
        let part = (!text.is_empty()).then(|| scoring(kind, &layout::path(field), &text, boost));
        should.of_field(field).extend(part);
    }
}

fn synonyms<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    words.for_each(|term| terms::push(&mut text, term, 0));
    text
}

fn scoring(kind: &str, path: &str, text: &str, boost: f32) -> Value {
    json!({ kind: { path: { "query": text, "boost": boost } } })
}
