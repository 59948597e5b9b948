//! Planning: from the words of a query to the clauses that an index can match.

mod extras;
pub(crate) mod variants;

use std::ops::Range;

use trawline_model::index::{Clause, FieldSet, Pattern, TermVariant};
use trawline_text::Lexicon;

use crate::query::{Query, Word};
use crate::request::MAX_EXCLUSIONS;
use crate::{SearchError, Synonyms};

/// One bit of a `u64` for each.
const MAX_DEMANDS: usize = 64;
/// Of a long pasted text, only this many of the rarest words are searched.
const MAX_WORDS: usize = 32;
/// A stop word is not searched in running text where reading its matches would take longer than
/// the rest of the query, and tell nothing.
const COMMON_FREQUENCY: u32 = 1000;
/// A query of stop words that are all this frequent is looked for in titles and headings first.
const SKIM_FREQUENCY: u32 = 10_000;
const STOP_WORD_WEIGHT: f32 = 0.7;

/// A query, ready for an index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan<'a> {
    pub clauses: Vec<Clause<'a>>,
    /// What to call each clause in an explanation.
    pub labels: Vec<String>,
    pub excluded: Vec<Pattern<'a>>,
    /// The demands of a complete match: the phrases, and the words but for stop words.
    pub all_terms: u64,
    /// The demands that are phrases.
    pub phrases: u64,
    /// Whether running text is left unsearched for words that are demanded.
    pub is_skimmed: bool,
}

/// Builds a [`Plan`].
pub(crate) struct Planner<'a, 'q> {
    lexicon: &'a Lexicon,
    query: &'q Query,
    /// Whether every word must match as typed or inflected, with no guesses.
    is_strict: bool,
    plan: Plan<'a>,
    /// For each word of the query, the demands that it makes.
    demands: Vec<u64>,
    issued: usize,
}

impl<'a> Plan<'a> {
    pub fn new(
        query: &Query,
        lexicon: &'a Lexicon,
        synonyms: &Synonyms,
        is_strict: bool,
    ) -> Result<Self, SearchError> {
        if query.excluded.len() > MAX_EXCLUSIONS {
            return Err(SearchError::TooManyExclusions(query.excluded.len()));
        }
        let plan = Self::default();
        let mut planner =
            Planner { lexicon, query, is_strict, plan, demands: Vec::new(), issued: 0 };
        planner.add_phrases();
        planner.add_words();
        planner.add_symbols();
        if is_strict && planner.issued > MAX_DEMANDS {
            return Err(SearchError::TooManyWords(MAX_DEMANDS));
        }
        planner.add_compounds();
        planner.add_name();
        if !is_strict {
            planner.add_joins();
            planner.add_completions();
            planner.add_synonyms(synonyms);
        }
        for words in &query.excluded {
            let pattern = match words.as_slice() {
                [word] => Pattern::Word(variants::inflected(lexicon, &word.term)),
                phrase => planner.phrase(phrase),
            };
            planner.plan.excluded.push(pattern);
        }
        Ok(planner.plan)
    }

    /// The patterns that count against a request's [`Budget`](crate::budget::Budget).
    pub fn costly_patterns(&self) -> impl Iterator<Item = &Pattern<'a>> {
        let patterns = self.clauses.iter().map(|clause| &clause.pattern);
        patterns.filter(|pattern| matches!(pattern, Pattern::Phrase(_))).chain(&self.excluded)
    }

    /// The same plan without running text, if the query is only words such as "of the". Nearly
    /// every section holds those, so the ones that say something about them are headed by them.
    pub fn skimmed(&self, query: &Query, lexicon: &Lexicon) -> Option<Self> {
        let is_everywhere = |word: &Word| {
            variants::frequency(lexicon, &word.term) >= SKIM_FREQUENCY
                && variants::is_stop_word(lexicon, &word.term)
        };
        (self.phrases == 0 && !query.words.is_empty() && query.words.iter().all(is_everywhere))
            .then(|| {
                let mut plan = Self { is_skimmed: true, ..self.clone() };
                for clause in plan.clauses.iter_mut().filter(|clause| clause.position.is_some()) {
                    clause.skipped_fields = FieldSet::LONG;
                    clause.min_frequency = SKIM_FREQUENCY;
                }
                plan
            })
    }
}

impl<'a> Planner<'a, '_> {
    fn add_phrases(&mut self) {
        let limit = if self.is_strict { usize::MAX } else { MAX_WORDS / 2 };
        for words in self.query.phrases.iter().take(limit) {
            let demand = self.demand();
            self.plan.phrases |= demand;
            let label = words.iter().map(|word| &*word.term).collect::<Vec<_>>().join(" ");
            self.push(format!("\"{label}\""), clause(self.phrase(words), 1.0, demand));
        }
    }

    fn phrase(&self, words: &[Word]) -> Pattern<'a> {
        let first = words.first().map_or(0, |word| word.position);
        let slot =
            |word: &Word| (word.position - first, variants::spelled(self.lexicon, &word.term));
        Pattern::Phrase(words.iter().map(slot).collect())
    }

    fn add_words(&mut self) {
        let words = &self.query.words;
        let is_stop_word = |word: &Word| variants::is_stop_word(self.lexicon, &word.term);
        let needs_stop_words =
            self.is_strict || (self.query.phrases.is_empty() && words.iter().all(is_stop_word));
        let most_frequent = self.frequency_limit();
        for (at, word) in words.iter().enumerate() {
            let earlier = words[..at].iter().position(|other| other.term == word.term);
            let frequency = variants::frequency(self.lexicon, &word.term);
            let demands = match earlier {
                Some(earlier) => self.demands[earlier],
                None if frequency > most_frequent => 0,
                None if !self.is_strict && self.issued >= MAX_DEMANDS => 0,
                None if is_stop_word(word) && !needs_stop_words => {
                    self.add_stop_word(word, frequency);
                    0
                }
                None => self.add_word(word),
            };
            self.demands.push(demands);
        }
    }

    /// The frequency past which a word is left out, so that [`MAX_WORDS`] known ones remain.
    fn frequency_limit(&self) -> u32 {
        if self.is_strict || self.query.words.len() <= MAX_WORDS {
            return u32::MAX;
        }
        let mut known: Vec<(u32, &str)> = (self.query.words.iter())
            .map(|word| (variants::frequency(self.lexicon, &word.term), &*word.term))
            .filter(|&(frequency, _)| frequency > 0)
            .collect();
        known.sort_unstable();
        known.dedup();
        known.get(MAX_WORDS - 1).map_or(u32::MAX, |&(frequency, _)| frequency)
    }

    /// Adds a word or, if no page has it whole, its parts. Returns the demands that it makes.
    fn add_word(&mut self, word: &Word) -> u64 {
        let variants = variants::inflected(self.lexicon, &word.term);
        if variants.is_empty() && self.query.words.len() > MAX_WORDS && !self.is_strict {
            // No page can meet such demands, so one stands for them all.
            self.plan.all_terms |= 1 << (MAX_DEMANDS - 1);
            return 0;
        }
        if !variants.is_empty() || word.parts.is_empty() || self.is_strict {
            return self.add_demanded(&word.term, variants, Some(word.position));
        }
        let has_pairs = word.parts.iter().any(|part| part.chars().count() > 1);
        let parts = word.parts.iter().filter(|part| !has_pairs || part.chars().count() > 1);
        parts.fold(0, |demands, part| {
            demands | self.add_demanded(part, variants::inflected(self.lexicon, part), None)
        })
    }

    fn add_demanded(
        &mut self,
        term: &str,
        variants: Vec<TermVariant<'a>>,
        position: Option<u32>,
    ) -> u64 {
        let demand = self.demand();
        self.push(
            term.to_owned(),
            Clause { position, ..clause(Pattern::Word(variants), 1.0, demand) },
        );
        demand
    }

    /// Adds a word that no page needs, but that tells "the `with` statement" from the others.
    fn add_stop_word(&mut self, word: &Word, frequency: u32) {
        let pattern = Pattern::Word(variants::spelled(self.lexicon, &word.term));
        let skipped_fields =
            if frequency > COMMON_FREQUENCY { FieldSet::LONG } else { FieldSet::default() };
        let position = Some(word.position);
        let clause = clause(pattern, STOP_WORD_WEIGHT, 0);
        self.push(
            word.term.clone(),
            Clause { position, skipped_fields, min_frequency: frequency, ..clause },
        );
    }

    /// Operators are demanded only of a query that has nothing else.
    fn add_symbols(&mut self) {
        let is_alone = self.issued == 0;
        for symbol in self.query.symbols.iter().take(4) {
            let demand = if is_alone { self.demand() } else { 0 };
            let pattern = Pattern::Word(variants::spelled(self.lexicon, symbol));
            self.push(symbol.clone(), clause(pattern, 1.0, demand));
        }
    }

    /// A new demand of a complete match; none once they have run out.
    fn demand(&mut self) -> u64 {
        let demand = if self.issued < MAX_DEMANDS { 1 << self.issued } else { 0 };
        self.issued += 1;
        self.plan.all_terms |= demand;
        demand
    }

    fn demands_of(&self, words: Range<usize>) -> u64 {
        self.demands[words].iter().fold(0, |all, demands| all | demands)
    }

    fn push(&mut self, label: String, clause: Clause<'a>) {
        if clause.pattern.variants().next().is_some() {
            self.plan.labels.push(label);
            self.plan.clauses.push(clause);
        }
    }
}

fn clause(pattern: Pattern<'_>, weight: f32, satisfies: u64) -> Clause<'_> {
    let skipped_fields = FieldSet::default();
    Clause { pattern, weight, satisfies, position: None, skipped_fields, min_frequency: 0 }
}
