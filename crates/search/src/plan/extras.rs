//! Clauses beyond a query's words: what the words say together, and what else they may mean.

use trawline_model::index::{Clause, FieldSet, Pattern, TermVariant};
use trawline_text::name_key;

use super::{MAX_WORDS, Planner, clause, variants};
use crate::{Synonyms, synonyms};

// What each kind of clause counts for, beside a word of the query.
const COMPOUND_WEIGHT: f32 = 0.7;
const NAME_WEIGHT: f32 = 0.5;
const JOIN_WEIGHT: f32 = 0.3;
const COMPLETION_WEIGHT: f32 = 0.15;
const SYNONYM_WEIGHT: f32 = 0.8;

/// Longer queries are prose, in which words that happen to run together are not meant to.
const MAX_WORDS_TO_JOIN: usize = 5;
/// The completions that stand for a word that no page has, and beside one that pages have.
const COMPLETIONS: (usize, usize) = (16, 4);
/// A word this frequent is taken as finished, unless a completion is far more frequent still.
const FINISHED_FREQUENCY: u32 = 30;

impl Planner<'_, '_> {
    /// `os.path.join` and `--force` as they stand, beside their words.
    pub(super) fn add_compounds(&mut self) {
        for (term, words) in self.query.compounds.iter().take(MAX_WORDS / 2) {
            let pattern = Pattern::Word(variants::spelled(self.lexicon, term));
            self.push(
                term.clone(),
                clause(pattern, COMPOUND_WEIGHT, self.demands_of(words.clone())),
            );
        }
    }

    /// The whole query, as the name of a page or section.
    pub(super) fn add_name(&mut self) {
        let keys = self
            .lexicon
            .languages()
            .filter_map(|language| name_key(&self.query.wanted_text, language));
        let mut keys: Vec<String> = keys.collect();
        keys.sort_unstable();
        keys.dedup();
        let variant =
            |key: String| TermVariant { term: key.into(), weight: 1.0, fields: FieldSet::NAMES };
        let pattern = Pattern::Word(keys.into_iter().map(variant).collect());
        self.push("(whole name)".to_owned(), clause(pattern, NAME_WEIGHT, 0));
    }

    /// "data base" as `database`, and "max connections" as `max_connections`.
    pub(super) fn add_joins(&mut self) {
        let words = &self.query.words;
        if words.len() > MAX_WORDS_TO_JOIN {
            return;
        }
        for span in
            (0..words.len()).flat_map(|start| (start + 2..=words.len()).map(move |end| start..end))
        {
            let terms: Vec<&str> = words[span.clone()].iter().map(|word| &*word.term).collect();
            if terms.iter().all(|term| term.starts_with(|first: char| first.is_ascii_digit())) {
                continue;
            }
            let joined = ["", "_"].map(|joint| terms.join(joint));
            let variants =
                joined.iter().flat_map(|term| variants::spelled(self.lexicon, term)).collect();
            let clause = clause(Pattern::Word(variants), JOIN_WEIGHT, self.demands_of(span));
            self.push(terms.join("+"), clause);
        }
    }

    /// The words that the last one may be the beginning of.
    pub(super) fn add_completions(&mut self) {
        let Some(word) = self.query.words.last().filter(|_| self.query.is_open) else { return };
        let frequency = variants::frequency(self.lexicon, &word.term);
        let is_known = frequency > 0;
        let is_number = word.term.bytes().all(|byte| byte.is_ascii_digit());
        if is_number || (is_known && word.term.len() < 2) {
            return;
        }
        let inflections = self.lexicon.inflections(&word.term);
        let limit = if is_known { COMPLETIONS.1 } else { COMPLETIONS.0 };
        let mut completions = self.lexicon.completions(&word.term, limit + inflections.len());
        completions.retain(|completion| {
            !inflections.contains(completion)
                && (!is_known || !completion.is_stop_word)
                && (frequency < FINISHED_FREQUENCY || completion.frequency / 4 > frequency)
        });
        completions.truncate(limit);
        let variants =
            completions.into_iter().map(|completion| variants::variant(completion, 1.0)).collect();
        let is_guess = !inflections.is_empty() || is_known;
        let weight = if is_guess { COMPLETION_WEIGHT } else { 1.0 };
        let last = self.query.words.len() - 1;
        let clause = clause(Pattern::Word(variants), weight, self.demands[last]);
        let position = (!is_guess).then_some(word.position);
        self.push(
            format!("{}…", word.term),
            Clause { position, min_frequency: frequency, ..clause },
        );
    }

    pub(super) fn add_synonyms(&mut self, synonyms: &Synonyms) {
        let words = &self.query.words;
        for start in (0..words.len().min(MAX_WORDS)).filter(|_| !synonyms.is_empty()) {
            for end in start + 1..=words.len().min(start + synonyms::MAX_WORDS) {
                for other in synonyms.of(words[start..end].iter().map(|word| &*word.term)) {
                    let mut slots =
                        other.iter().map(|term| variants::inflected(self.lexicon, term));
                    let pattern = match other.len() {
                        1 => Pattern::Word(slots.next().unwrap_or_default()),
                        _ => Pattern::Phrase((0..).zip(slots).collect()),
                    };
                    let clause = clause(pattern, SYNONYM_WEIGHT, self.demands_of(start..end));
                    self.push(format!("={}", other.join(" ")), clause);
                }
            }
        }
    }
}
