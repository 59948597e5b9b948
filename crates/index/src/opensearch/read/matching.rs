//! Queries that say exactly which pages a recall matches.
//!
//! OpenSearch takes 1,024 parts in a query. So all the words that could meet a demand share one
//! part for each field.

use serde_json::{Value, json};
use trawline_model::index::{
    Clause, Field, FieldSet, Filter, Matching, PageKey, Pattern, Retrieval, TermVariant,
};

use crate::opensearch::layout::page::label;
use crate::opensearch::layout::{self, SECTIONS, terms};

/// A longer phrase is matched by its beginning here, and in full once a page is proposed.
const MAX_PHRASE_WORDS: usize = 48;

/// Alternatives, parted by the documents that they look at.
#[derive(Default)]
pub(super) struct Alternatives {
    pub(super) in_page: Vec<Value>,
    pub(super) in_section: Vec<Value>,
}

impl Alternatives {
    /// The ways in which any of `patterns` can match, each in its own set of fields.
    pub(super) fn of<'a>(patterns: impl IntoIterator<Item = (&'a Pattern<'a>, FieldSet)>) -> Self {
        let patterns: Vec<_> = patterns.into_iter().collect();
        let mut alternatives = Self::default();
        for field in Field::ALL {
            let (path, mut words) = (layout::path(field), Vec::new());
            for (pattern, _) in patterns.iter().filter(|(_, fields)| fields.contains(field)) {
                match pattern {
                    Pattern::Word(variants) => {
                        words.extend(terms_in(variants, field).map(terms::escaped));
                    }
                    Pattern::Phrase(phrase) => {
                        let query = |text| json!({ "match_phrase": { &path: text } });
                        alternatives.of_field(field).extend(phrase_text(phrase, field).map(query));
                    }
                }
            }
            if !words.is_empty() {
                alternatives.of_field(field).push(json!({ "terms": { path: words } }));
            }
        }
        alternatives
    }

    /// The ways in which any of `clauses` can match in `fields`.
    pub(super) fn of_clauses<'a>(
        clauses: impl Iterator<Item = &'a Clause<'a>>,
        fields: FieldSet,
    ) -> Self {
        Self::of(
            clauses.map(move |clause| (&clause.pattern, fields.without(clause.skipped_fields))),
        )
    }

    pub(super) fn of_field(&mut self, field: Field) -> &mut Vec<Value> {
        if FieldSet::OF_PAGE.contains(field) { &mut self.in_page } else { &mut self.in_section }
    }

    /// The query for the pages where any of them matches.
    pub(super) fn pages(&self) -> Value {
        let nested =
            json!({ "path": SECTIONS, "score_mode": "none", "query": any(&self.in_section) });
        let nested = (!self.in_section.is_empty()).then(|| json!({ "nested": nested }));
        any(&self.in_page.iter().cloned().chain(nested).collect::<Vec<_>>())
    }
}

/// The query for what any of `queries` matches. An empty `bool` would match everything.
pub(super) fn any(queries: &[Value]) -> Value {
    match queries {
        [] => json!({ "match_none": {} }),
        _ => json!({ "bool": { "should": queries } }),
    }
}

/// The query for the pages that count as matches, whatever their category. Unless `matching` is
/// [`Matching::Complete`], partial matches do.
pub(super) fn matches(retrieval: &Retrieval<'_>, matching: Matching) -> Value {
    let demands = retrieval.required_terms
        | if matching == Matching::Complete { retrieval.all_terms } else { 0 };
    let meeting = |demand: u64| {
        let matching_fields =
            retrieval.clauses.iter().filter(move |clause| clause.satisfies & demand != 0);
        Alternatives::of_clauses(matching_fields, retrieval.matching_fields).pages()
    };
    let bits = (0..u64::BITS).map(|bit| 1 << bit).filter(|bit| demands & bit != 0);
    let mut conditions: Vec<Value> = bits.map(meeting).collect();
    if conditions.is_empty() {
        conditions.push(Alternatives::of_clauses(retrieval.clauses.iter(), FieldSet::ALL).pages());
    }
    conditions.extend(passing(retrieval.filter));
    let excluded = Alternatives::of(retrieval.excluded.iter().map(|it| (it, FieldSet::OWN_TEXT)));
    json!({ "bool": { "filter": conditions, "must_not": excluded.pages() } })
}

/// The conditions of a filter, but for its categories, which OpenSearch does not know.
pub(super) fn passing(filter: &Filter) -> Vec<Value> {
    let lists =
        [("site", &filter.sites), ("language", &filter.languages), ("version", &filter.versions)];
    let among = |(name, values): (&str, &Vec<String>)| json!({ "terms": { name: values.iter().map(|it| label(it)).collect::<Vec<_>>() } });
    let paths: Vec<Value> =
        filter.paths.iter().map(|it| json!({ "prefix": { "id": label(it) } })).collect();
    let lists = lists.into_iter().filter(|(_, values)| !values.is_empty());
    lists.map(among).chain((!paths.is_empty()).then(|| any(&paths))).collect()
}

/// The query for the pages with these keys.
pub(super) fn keyed(keys: impl Iterator<Item = PageKey>) -> Value {
    json!({ "terms": { "key": keys.map(|key| key.0.cast_signed()).collect::<Vec<_>>() } })
}

/// A phrase as the text that a field would hold, unless the field can't hold it.
pub(super) fn phrase_text(phrase: &[(u32, Vec<TermVariant<'_>>)], field: Field) -> Option<String> {
    let (mut text, mut position) = (String::new(), 0);
    for (offset, variants) in phrase.iter().take(MAX_PHRASE_WORDS) {
        let mut step = Some(offset.saturating_sub(std::mem::replace(&mut position, *offset)));
        for term in terms_in(variants, field) {
            terms::push(&mut text, term, step.take().unwrap_or(0));
        }
        if step.is_some() {
            return None;
        }
    }
    Some(text).filter(|text| !text.is_empty() && FieldSet::OWN_TEXT.contains(field))
}

pub(super) fn terms_in<'a>(
    variants: &'a [TermVariant<'_>],
    field: Field,
) -> impl Iterator<Item = &'a str> {
    variants
        .iter()
        .filter(move |variant| variant.fields.contains(field))
        .map(|variant| &*variant.term)
}
