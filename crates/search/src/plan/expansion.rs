//! Query expansion: clauses for what a query's words say together, and what else they may mean.

use trawline_model::index::{Clause, Field, FieldSet, Pattern, TermVariant};
use trawline_text::{LanguageSet, Lexicon};

use super::{MAX_WORDS, Planner, Source, term_variants};
use crate::document::pin_key;
use crate::query::Query;
use crate::{Synonyms, synonyms};

// The weight of each kind of clause, where a word of the query has 1.
const NAME_WEIGHT: f32 = 0.5;
const JOIN_WEIGHT: f32 = 0.2;
const COMPLETION_WEIGHT: f32 = 0.1;
const SYNONYM_WEIGHT: f32 = 0.8;
/// Enough that a pinned page is always among the candidates.
const PIN_WEIGHT: f32 = 1000.0;

/// What a section named `push` counts for in a search for `Vec::push`, beside one with that whole name.
const MEMBER_WEIGHT: f32 = 0.7;
/// Words are run together only among this many at the start of a text, and only so many at a time.
const JOINED_WORDS: (usize, usize) = (16, 5);
/// The completions that stand for a word that no page has, and beside one that pages have.
const COMPLETIONS: (usize, usize) = (16, 4);
/// A word this frequent is taken as finished, unless a completion is far more frequent still.
const FINISHED_FREQUENCY: u32 = 30;

/// The terms of the pages that are pinned for a query.
pub(crate) fn pin_variants(query: &Query, lexicon: &Lexicon) -> Vec<TermVariant<'static>> {
    let keys = lexicon.languages().filter_map(|language| pin_key(&query.positive_text, language));
    let mut keys: Vec<String> = keys.collect();
    keys.sort_unstable();
    keys.dedup();
    let (fields, unrelated_in) = (FieldSet::of(&[Field::PageName]), LanguageSet::default());
    keys.into_iter()
        .map(|it| TermVariant { term: it.into(), weight: 1.0, fields, unrelated_in })
        .collect()
}

impl Planner<'_, '_> {
    /// The whole query as the name of a page or section. A qualified name also finds the sections
    /// that its last word names, as the definition of a method seldom repeats its type.
    pub(super) fn add_name(&mut self) {
        let Query { words, compounds, positive_text, .. } = self.query;
        let mut names = term_variants::names(self.lexicon, positive_text, 1.0);
        if let ([compound], [_, .., last]) = (compounds.as_slice(), words.as_slice())
            && compound.words.len() == words.len()
            && !compound.term.starts_with('-')
        {
            let members = term_variants::names(self.lexicon, &last.term, MEMBER_WEIGHT).into_iter();
            names.extend(
                members.map(|it| TermVariant { fields: FieldSet::of(&[Field::Name]), ..it }),
            );
        }
        let weight = NAME_WEIGHT * self.plan.clauses.iter().map(|it| it.weight).fold(0.0, f32::max);
        self.push(Source::Name, Clause { weight, ..Pattern::Word(names).into() });
    }

    pub(super) fn add_pin(&mut self) {
        let pattern = Pattern::Word(pin_variants(self.query, self.lexicon));
        let satisfies = self.plan.all_terms;
        self.push(Source::Pin, Clause { weight: PIN_WEIGHT, satisfies, ..pattern.into() });
    }

    /// "data base" as `database`, and "max connections" as `max_connections`.
    pub(super) fn add_joins(&mut self) {
        let words = &self.query.words[..self.query.words.len().min(JOINED_WORDS.0)];
        // In a sentence, only neighbours that are not stop words are likely to be one name.
        let is_sentence = self.query.words.len() > JOINED_WORDS.1;
        for start in 0..words.len() {
            let longest = if is_sentence { 2 } else { JOINED_WORDS.1 };
            for span in (start + 2..=words.len().min(start + longest)).map(|end| start..end) {
                let terms: Vec<&str> = words[span.clone()].iter().map(|it| &*it.term).collect();
                if terms.iter().all(|term| term.starts_with(|first: char| first.is_ascii_digit()))
                    || is_sentence && self.words[span.clone()].iter().any(|word| word.0 == 0)
                {
                    continue;
                }
                let joined = ["", "_"].map(|joint| terms.join(joint));
                let found =
                    joined.iter().flat_map(|term| term_variants::spelled(self.lexicon, term));
                let pattern = Pattern::Word(found.collect());
                let weight = JOIN_WEIGHT * words[start].mention.weight;
                let clause =
                    Clause { weight, satisfies: self.query_terms_of(span), ..pattern.into() };
                self.push(Source::Expansion(terms.concat()), clause);
            }
        }
    }

    /// The words that the last one may be the beginning of.
    pub(super) fn add_completions(&mut self) {
        let Some(word) = self.query.words.last().filter(|_| self.query.is_open) else { return };
        let frequency = term_variants::frequency(self.lexicon, &word.term);
        let is_known = frequency > 0;
        let is_number = word.term.bytes().all(|byte| byte.is_ascii_digit());
        if is_number || (is_known && word.term.len() < 2) {
            return;
        }
        let inflections = self.lexicon.inflections(&word.term);
        let limit = if is_known { COMPLETIONS.1 } else { COMPLETIONS.0 };
        let mut completions = self.lexicon.completions(&word.term, limit + inflections.len());
        completions.retain(|completion| {
            inflections.iter().all(|inflection| inflection.term != completion.term)
                && (!is_known || !completion.is_stop_word)
                && (frequency < FINISHED_FREQUENCY || completion.frequency / 4 > frequency)
        });
        completions.truncate(limit);
        if completions.is_empty() {
            return;
        }
        let last = self.query.words.len() - 1;
        let pattern = Pattern::Word(
            completions.into_iter().map(|it| term_variants::variant(it, 1.0)).collect(),
        );
        let mut clause =
            Clause { satisfies: self.words[last].0, min_frequency: frequency, ..pattern.into() };
        if is_known || !inflections.is_empty() || clause.satisfies == 0 {
            clause.weight = COMPLETION_WEIGHT;
        } else {
            self.words[last].1 = Some(self.plan.clauses.len());
            self.plan.length += 1;
        }
        self.push(Source::Expansion(format!("{}…", word.term)), clause);
    }

    pub(super) fn add_synonyms(&mut self, synonyms: &Synonyms) {
        let (words, limit) = (&self.query.words, self.plan.clauses.len() + 4 * MAX_WORDS);
        for start in (0..words.len()).filter(|_| !synonyms.is_empty()) {
            for end in start + 1..=words.len().min(start + synonyms::MAX_WORDS) {
                for other in synonyms.of(words[start..end].iter().map(|word| &*word.term)) {
                    let label = format!("={}", other.join(" "));
                    let is_new = self.plan.sources.iter().all(|source| source.label() != label);
                    if !is_new || self.plan.clauses.len() == limit {
                        continue;
                    }
                    let mut slots =
                        other.iter().map(|term| term_variants::inflected(self.lexicon, term));
                    let pattern = match other.len() {
                        1 => Pattern::Word(slots.next().unwrap_or_default()),
                        _ => Pattern::Phrase((0..).zip(slots).collect()),
                    };
                    let weight = SYNONYM_WEIGHT * words[start].mention.weight;
                    let satisfies = self.query_terms_of(start..end);
                    self.push(
                        Source::Expansion(label),
                        Clause { weight, satisfies, ..pattern.into() },
                    );
                }
            }
        }
    }
}
