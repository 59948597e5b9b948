//! The lexicon: every term of an index, and the ways from a typed word to the terms that it means.

mod builder;
mod changes;
mod compounds;
mod layer;
mod partial;
mod typos;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub use builder::LexiconBuilder;
pub use changes::LexiconChanges;
pub use compounds::compound_endings;
use layer::{Layer, Term};
pub use partial::Lookup;

use crate::clitics::prefixed_forms;
use crate::language::language_bit;
use crate::{Language, LanguageSet, fold, name_key};

/// Every term of an index.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Lexicon {
    /// The terms as they were built, which the lexicons of several generations share.
    #[serde(with = "layer")]
    base: Arc<Layer>,
    /// The terms that have been counted anew since.
    #[serde(with = "layer")]
    changes: Arc<Layer>,
    /// The entries of `base` that are gone or among the changes, in order.
    replaced: Vec<usize>,
    /// The codes of the languages of the pages.
    languages: Vec<String>,
    #[serde(skip)]
    max_frequency: OnceLock<u32>,
    #[serde(skip)]
    analysers: OnceLock<Vec<Language>>,
    /// Only a partial lexicon has this.
    #[serde(skip)]
    lookups: Option<Mutex<Vec<Lookup>>>,
}

/// A term of the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelling<'a> {
    /// The term.
    pub term: &'a str,
    /// The number of fields of sections that hold it.
    pub frequency: u32,
    /// The index's own bit set of the fields that hold it.
    pub fields: u16,
    /// Whether it is a stop word on most of the pages that hold it.
    pub is_stop_word: bool,
    /// The languages in which it occurs but is unrelated to the word that was looked up. `serve`
    /// has the stem of `server` on a French page, and not on an English one.
    pub unrelated_in: LanguageSet<'a>,
}

impl Lexicon {
    /// The languages of the pages.
    pub fn languages(&self) -> impl Iterator<Item = Language> {
        let all = || self.languages.iter().map(|code| Language::from_code(code)).collect();
        self.analysers.get_or_init(all).iter().copied()
    }

    /// Whether any page is in English, or is taken to be.
    #[must_use]
    pub fn has_english(&self) -> bool {
        self.languages.iter().any(|code| matches!(code.as_str(), "" | "en"))
    }

    /// Each [`name_key`] of `text`, with the languages in which `text` has another.
    #[must_use]
    pub fn name_keys(&self, text: &str) -> Vec<(String, LanguageSet<'_>)> {
        let (mut keys, mut all) = (Vec::<(String, u64)>::new(), 0);
        for (number, language) in self.languages().enumerate() {
            let Some(key) = name_key(text, language) else { break };
            match keys.binary_search_by(|other| other.0.cmp(&key)) {
                Ok(at) => keys[at].1 |= language_bit(number),
                Err(at) => keys.insert(at, (key, language_bit(number))),
            }
            all |= language_bit(number);
        }
        let others = |own: u64| LanguageSet::new(all & !own, &self.languages);
        keys.into_iter().map(|(key, own)| (key, others(own))).collect()
    }

    /// The [`Spelling::frequency`] of the commonest term.
    pub fn max_frequency(&self) -> u32 {
        let commonest = || self.most_frequent(Layer::all, 1, 0).pop();
        *self.max_frequency.get_or_init(|| commonest().map_or(0, |it| it.entry.frequency))
    }

    /// The terms that differ from `term` in accents at most.
    pub fn spellings(&self, term: &str) -> impl Iterator<Item = Spelling<'_>> + use<'_> {
        self.with_spelling(&fold(term)).map(Term::spelling)
    }

    /// The terms that share a stem with `term` or one of its spellings, in the language of a page
    /// that holds them; and in Arabic and Hebrew, the word with other attached prefixes. A stop
    /// word is no inflection in its language: `wills` shares a stem with `will`, which every page has.
    #[must_use]
    pub fn inflections(&self, term: &str) -> Vec<Spelling<'_>> {
        let folded = fold(term);
        let spellings = self.with_spelling(&folded);
        let others = spellings.map(|it| (it.term(), it.entry.languages)).filter(|it| it.0 != term);
        let mut found = Vec::new();
        for (spelling, languages) in others.chain([(term, u64::MAX)]) {
            for (number, language) in self.languages().enumerate() {
                let bit = language_bit(number) & languages;
                self.record(|| Lookup::Stem(fold(&language.stem(spelling)).into_owned()));
                let hash = stem_hash(spelling, number, language);
                found.extend(self.find(|layer| layer.with_stem(hash)).map(|it| (it, bit)));
            }
        }
        for form in prefixed_forms(&folded) {
            found.extend(self.with_spelling(&form).map(|it| (it, u64::MAX)));
        }
        for (term, languages) in &mut found {
            *languages &= !self.stop_languages(*term);
        }
        self.spellings_in(found)
    }

    /// The bits of the languages in which a term occurs as a stop word.
    fn stop_languages(&self, term: Term<'_>) -> u64 {
        let entry = term.entry;
        if entry.languages.is_power_of_two() {
            return if entry.is_stop_word { entry.languages } else { 0 };
        }
        let own =
            self.languages().enumerate().filter(|it| language_bit(it.0) & entry.languages != 0);
        own.filter(|(_, language)| language.is_stop_word(term.term()))
            .fold(0, |all, (number, _)| all | language_bit(number))
    }

    /// The `limit` most frequent terms that begin with `prefix` and go on, most frequent first.
    #[must_use]
    pub fn completions(&self, prefix: &str, limit: usize) -> Vec<Spelling<'_>> {
        let folded = fold(prefix);
        self.record(|| Lookup::Prefix(folded.to_string()));
        let best = self.most_frequent(|it| it.beginning_with(&folded), limit, folded.len() + 1);
        best.into_iter().map(Term::spelling).collect()
    }

    /// The `limit` most frequent terms in a range of each layer, of those with at least `min_bytes`.
    fn most_frequent(
        &self,
        range: impl Fn(&Layer) -> Range<usize>,
        limit: usize,
        min_bytes: usize,
    ) -> Vec<Term<'_>> {
        let mut all: Vec<Term<'_>> = Vec::new();
        for (layer, replaced) in self.layers() {
            let mut best: Vec<Term<'_>> = Vec::new();
            for at in range(layer) {
                let term = layer.at(at);
                let place = best.partition_point(|it| it.entry.frequency >= term.entry.frequency);
                if place < limit
                    && usize::from(term.entry.folded_len) >= min_bytes
                    && replaced.binary_search(&at).is_err()
                {
                    best.insert(place, term);
                    best.truncate(limit);
                }
            }
            for term in best {
                let order = |it: &Term<'_>| Reverse(it.entry.frequency);
                let before = |it: &Term<'_>| (order(it), it.key()) < (order(&term), term.key());
                all.insert(all.partition_point(before), term);
            }
        }
        all.truncate(limit);
        all
    }

    /// The spellings of terms, each given with languages in which it is what was looked for.
    fn spellings_in<'a>(&'a self, mut found: Vec<(Term<'a>, u64)>) -> Vec<Spelling<'a>> {
        found.sort_unstable_by_key(|(term, _)| term.key());
        let spelling = |same: &[(Term<'a>, u64)]| {
            let (term, related) = (same[0].0, same.iter().fold(0, |all, it| all | it.1));
            let languages = term.entry.languages;
            let unrelated_in = LanguageSet::new(languages & !related, &self.languages);
            (languages & related != 0).then(|| Spelling { unrelated_in, ..term.spelling() })
        };
        found.chunk_by(|a, b| a.0.term() == b.0.term()).filter_map(spelling).collect()
    }

    /// The terms with this folded spelling.
    fn with_spelling<'a>(&'a self, folded: &str) -> impl Iterator<Item = Term<'a>> + use<'a> {
        self.record(|| Lookup::Spelling(folded.to_owned()));
        self.in_order([&self.base, &self.changes].map(|layer| layer.with_spelling(folded)))
    }

    /// The terms whose entries `entries` gives for each layer, in order.
    fn find<'a, I: Iterator<Item = usize>>(
        &'a self,
        entries: impl Fn(&'a Layer) -> I,
    ) -> impl Iterator<Item = Term<'a>> {
        self.in_order([&*self.base, &*self.changes].map(entries))
    }

    /// Merges entries of the base and of the changes, and leaves out those that are replaced.
    fn in_order<I: Iterator<Item = usize>>(
        &self,
        [base, changes]: [I; 2],
    ) -> impl Iterator<Item = Term<'_>> + use<'_, I> {
        let base = base.filter(|at| self.replaced.binary_search(at).is_err());
        let mut base = base.map(|at| self.base.at(at)).peekable();
        let mut changes = changes.map(|at| self.changes.at(at)).peekable();
        std::iter::from_fn(move || {
            let is_next = |it: &Term<'_>| changes.peek().is_none_or(|other| it.key() < other.key());
            base.next_if(is_next).or_else(|| changes.next())
        })
    }

    /// Each layer, with those of its entries that are replaced.
    fn layers(&self) -> [(&Layer, &[usize]); 2] {
        [(&self.base, &self.replaced), (&self.changes, &[])]
    }
}

/// Stands for the stem of `term` in the lexicon's language with this number.
fn stem_hash(term: &str, number: usize, language: Language) -> [u8; 8] {
    let stem = language.stem(term);
    // With the number itself as the seed, `job` in one language would be `joe` in the next.
    let seed = xxh3_64(&(number as u64).to_le_bytes());
    xxh3_64_with_seed(fold(&stem).as_bytes(), seed).to_be_bytes()
}

#[cfg(test)]
mod tests;
