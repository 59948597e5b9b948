//! Filter queries that select exactly the pages that a retrieval matches.
//!
//! OpenSearch allows 1,024 clauses in a query. So all the variants that can satisfy a query term
//! share one `terms` clause for each field.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use trawline_model::index::{
    Clause, Field, FieldSet, Filter, Matching, PageKey, Pattern, Retrieval, SiteTerms, TermVariant,
};

use crate::opensearch::layout::page::label;
use crate::opensearch::layout::{self, SECTIONS, terms};

/// A longer phrase is matched by its beginning here, and in full during rescoring.
const MAX_PHRASE_WORDS: usize = 48;

/// Queries joined by OR, grouped by whether they search a page's fields or its nested sections.
#[derive(Default)]
pub(super) struct Disjunction {
    pub(super) in_page: Vec<Value>,
    pub(super) in_section: Vec<Value>,
    /// Queries for whole pages, of the variants that match only in some languages.
    by_language: Vec<Value>,
}

impl Disjunction {
    /// The queries that match any of `patterns`, each in its own set of fields.
    pub(super) fn of<'a>(patterns: impl IntoIterator<Item = (&'a Pattern<'a>, FieldSet)>) -> Self {
        let patterns: Vec<_> = patterns.into_iter().collect();
        let mut disjunction = Self::default();
        for field in Field::ALL {
            // The terms, by the languages in which they don't match.
            let (path, mut words) = (layout::path(field), BTreeMap::<Vec<_>, Vec<_>>::new());
            for (pattern, _) in patterns.iter().filter(|(_, fields)| fields.contains(field)) {
                match pattern {
                    Pattern::Word(variants) => {
                        for variant in variants.iter().filter(|it| it.fields.contains(field)) {
                            let languages = variant.unrelated_in.codes().map(label).collect();
                            words.entry(languages).or_default().push(terms::escaped(&variant.term));
                        }
                    }
                    Pattern::Phrase(phrase) => {
                        let query = |text| json!({ "match_phrase": { &path: text } });
                        disjunction.of_field(field).extend(phrase_text(phrase, field).map(query));
                    }
                }
            }
            for (languages, words) in words {
                let query = json!({ "terms": { &path: words } });
                if languages.is_empty() {
                    disjunction.of_field(field).push(query);
                    continue;
                }
                let mut holding = Self::default();
                holding.of_field(field).push(query);
                let (holding, others) =
                    (holding.pages(), json!({ "terms": { "language": languages } }));
                disjunction
                    .by_language
                    .push(json!({ "bool": { "filter": holding, "must_not": others } }));
            }
        }
        disjunction
    }

    /// The queries that match any of `clauses` in `fields`.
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
        any(&self
            .in_page
            .iter()
            .chain(&self.by_language)
            .cloned()
            .chain(nested)
            .collect::<Vec<_>>())
    }
}

/// The query for what any of `queries` matches. An empty `bool` would match everything.
pub(super) fn any(queries: &[Value]) -> Value {
    match queries {
        [] => json!({ "match_none": {} }),
        _ => json!({ "bool": { "should": queries } }),
    }
}

/// The query for the pages of `sites` that count as matches, whatever their category. Under
/// [`Matching::CompleteElsePartial`], partial matches do on the sites that allow them.
pub(super) fn matches(
    retrieval: &Retrieval<'_>,
    matching: Matching,
    sites: &[String],
    filter: Vec<Value>,
) -> Value {
    let conditions = |terms: u64, is_complete: bool| {
        let needed =
            retrieval.required_terms | if is_complete { retrieval.all_terms & terms } else { 0 };
        let mut conditions = term_queries(retrieval, needed, sites);
        if conditions.is_empty() {
            conditions.push(holding_any(retrieval, terms));
        }
        conditions
    };
    let of_group = |group: &SiteTerms<'_>| {
        let is_complete = matching == Matching::Complete
            || matching == Matching::CompleteElsePartial && !group.allows_partial;
        let mut conditions = conditions(group.terms, is_complete);
        conditions.push(on_sites(group, sites));
        json!({ "bool": { "filter": conditions } })
    };
    let mut conditions = match retrieval.site_terms {
        [] => conditions(u64::MAX, matching == Matching::Complete),
        groups => vec![any(&groups.iter().map(of_group).collect::<Vec<_>>())],
    };
    conditions.extend(filter);
    let excluded = Disjunction::of(retrieval.excluded.iter().map(|it| (it, FieldSet::OWN_TEXT)));
    json!({ "bool": { "filter": conditions, "must_not": excluded.pages() } })
}

/// For each of the query terms in the bit set `terms`, the query for the pages that hold it, or on
/// whose site it is a stop word.
pub(super) fn term_queries(retrieval: &Retrieval<'_>, terms: u64, sites: &[String]) -> Vec<Value> {
    let query = |term: u64| {
        let exempt = retrieval.site_terms.iter().filter(|group| group.terms & term == 0);
        let exempt = exempt.map(|group| on_sites(group, sites));
        any(&exempt.chain([holding_any(retrieval, term)]).collect::<Vec<_>>())
    };
    (0..u64::BITS).map(|bit| 1 << bit).filter(|bit| terms & bit != 0).map(query).collect()
}

fn on_sites(group: &SiteTerms<'_>, sites: &[String]) -> Value {
    let names = group.sites.iter().map(|&site| label(&sites[site as usize]));
    json!({ "terms": { "site": names.collect::<Vec<_>>() } })
}

/// The query for the pages that hold any of the query terms in the bit set `terms`.
fn holding_any(retrieval: &Retrieval<'_>, terms: u64) -> Value {
    let clauses = retrieval.clauses.iter().filter(move |clause| clause.satisfies & terms != 0);
    Disjunction::of_clauses(clauses, retrieval.matching_fields).pages()
}

/// The conditions of a filter, except its categories, which are not indexed.
pub(super) fn filter_conditions(filter: &Filter) -> Vec<Value> {
    let lists =
        [("site", &filter.sites), ("language", &filter.languages), ("version", &filter.versions)];
    let among = |(name, values): (&str, &Vec<String>)| json!({ "terms": { name: values.iter().map(|it| label(it)).collect::<Vec<_>>() } });
    let paths: Vec<Value> =
        filter.paths.iter().map(|it| json!({ "prefix": { "id": label(it) } })).collect();
    let lists = lists.into_iter().filter(|(_, values)| !values.is_empty());
    lists.map(among).chain((!paths.is_empty()).then(|| any(&paths))).collect()
}

/// The query for the pages with these keys.
pub(super) fn by_keys(keys: impl Iterator<Item = PageKey>) -> Value {
    json!({ "terms": { "key": keys.map(|key| key.0.cast_signed()).collect::<Vec<_>>() } })
}

/// A phrase in the encoding of a field's text, or `None` if it can't match in that field.
pub(super) fn phrase_text(phrase: &[(u32, Vec<TermVariant<'_>>)], field: Field) -> Option<String> {
    let (mut text, mut position) = (String::new(), 0);
    for (offset, variants) in phrase.iter().take(MAX_PHRASE_WORDS) {
        let mut increment = Some(offset.saturating_sub(std::mem::replace(&mut position, *offset)));
        for term in terms_in(variants, field) {
            terms::push(&mut text, term, increment.take().unwrap_or(0));
        }
        if increment.is_some() {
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
