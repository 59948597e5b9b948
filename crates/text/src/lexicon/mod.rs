//! The lexicon: every term of an index, and the ways from a typed word to the terms that it means.

mod builder;
mod changes;
mod compounds;
mod partial;
mod typos;

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub use builder::LexiconBuilder;
pub use changes::LexiconChanges;
pub use compounds::compound_endings;
pub use partial::Lookup;

use crate::clitics::prefixed_forms;
use crate::language::language_bit;
use crate::{Language, LanguageSet, fold, name_key};

/// The entries from one of [`Lexicon::samples`] to the next.
const SAMPLE_STEP: usize = 16;

/// Every term of an index.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Lexicon {
    /// For each entry its folded spelling, then its term if that differs.
    text: String,
    /// Ordered by folded spelling.
    entries: Vec<Entry>,
    /// The hash of each stem, beside an entry that has it. Ordered by hash.
    stems: Vec<([u8; 8], u32)>,
    /// The codes of the languages of the pages.
    languages: Vec<String>,
    /// The [`prefix`] of every few entries. A binary search of these reads little memory.
    #[serde(skip)]
    samples: OnceLock<Vec<u64>>,
    #[serde(skip)]
    sketches: OnceLock<typos::Sketches>,
    #[serde(skip)]
    max_frequency: OnceLock<u32>,
    #[serde(skip)]
    compound_index: OnceLock<compounds::CompoundIndex>,
    #[serde(skip)]
    analysers: OnceLock<Vec<Language>>,
    /// Only a partial lexicon has this.
    #[serde(skip)]
    lookups: Option<Mutex<Vec<Lookup>>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Entry {
    start: u32,
    folded_len: u16,
    /// Zero where the term is its own folded spelling.
    term_len: u16,
    frequency: u32,
    fields: u16,
    is_stop_word: bool,
    /// A bit for each language that it occurs in.
    languages: u64,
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
        let frequencies = self.entries.iter().map(|entry| entry.frequency);
        *self.max_frequency.get_or_init(|| frequencies.max().unwrap_or(0))
    }

    /// The terms that differ from `term` in accents at most.
    pub fn spellings(&self, term: &str) -> impl Iterator<Item = Spelling<'_>> + use<'_> {
        self.with_spelling(&fold(term)).map(|at| self.spelling(at))
    }

    /// The terms that share a stem with `term` or one of its spellings, in the language of a page
    /// that holds them; and in Arabic and Hebrew, the word with other attached prefixes. A stop
    /// word is no inflection in its language: `wills` shares a stem with `will`, which every page has.
    #[must_use]
    pub fn inflections(&self, term: &str) -> Vec<Spelling<'_>> {
        let folded = fold(term);
        let spellings = self.with_spelling(&folded).map(|at| &self.entries[at]);
        let others =
            spellings.map(|it| (it.term(&self.text), it.languages)).filter(|it| it.0 != term);
        let mut found = Vec::new();
        for (spelling, languages) in others.chain([(term, u64::MAX)]) {
            for (number, language) in self.languages().enumerate() {
                let bit = language_bit(number) & languages;
                self.record(|| Lookup::Stem(fold(&language.stem(spelling)).into_owned()));
                let hash = stem_hash(spelling, number, language);
                let first = self.stems.partition_point(|(other, _)| {
                    u64::from_be_bytes(*other) < u64::from_be_bytes(hash)
                });
                let same = self.stems[first..].iter().take_while(|(other, _)| *other == hash);
                found.extend(same.map(|&(_, at)| (at as usize, bit)));
            }
        }
        for form in prefixed_forms(&folded) {
            found.extend(self.with_spelling(&form).map(|at| (at, u64::MAX)));
        }
        for (at, languages) in &mut found {
            *languages &= !self.stop_languages(&self.entries[*at]);
        }
        self.spellings_in(found)
    }

    /// The bits of the languages in which an entry occurs as a stop word.
    fn stop_languages(&self, entry: &Entry) -> u64 {
        if entry.languages.is_power_of_two() {
            return if entry.is_stop_word { entry.languages } else { 0 };
        }
        let own =
            self.languages().enumerate().filter(|it| language_bit(it.0) & entry.languages != 0);
        own.filter(|(_, language)| language.is_stop_word(entry.term(&self.text)))
            .fold(0, |all, (number, _)| all | language_bit(number))
    }

    /// The `limit` most frequent terms that begin with `prefix` and go on, most frequent first.
    #[must_use]
    pub fn completions(&self, prefix: &str, limit: usize) -> Vec<Spelling<'_>> {
        let folded = fold(prefix);
        self.record(|| Lookup::Prefix(folded.to_string()));
        let mut best: Vec<usize> = Vec::new();
        for at in self.beginning_with(&folded) {
            let entry = &self.entries[at];
            let place =
                best.partition_point(|&other| self.entries[other].frequency >= entry.frequency);
            if place < limit && usize::from(entry.folded_len) > folded.len() {
                best.insert(place, at);
                best.truncate(limit);
            }
        }
        best.into_iter().map(|at| self.spelling(at)).collect()
    }

    /// The spellings of entries, each given with languages in which it is what was looked for.
    fn spellings_in(&self, mut found: Vec<(usize, u64)>) -> Vec<Spelling<'_>> {
        found.sort_unstable();
        let spelling = |same: &[(usize, u64)]| {
            let (at, related) = (same[0].0, same.iter().fold(0, |all, it| all | it.1));
            let languages = self.entries[at].languages;
            let unrelated_in = LanguageSet::new(languages & !related, &self.languages);
            (languages & related != 0).then(|| Spelling { unrelated_in, ..self.spelling(at) })
        };
        found.chunk_by(|a, b| a.0 == b.0).filter_map(spelling).collect()
    }

    /// The entries with this folded spelling.
    fn with_spelling(&self, folded: &str) -> Range<usize> {
        self.record(|| Lookup::Spelling(folded.to_owned()));
        self.find_spelling(folded)
    }

    /// The same, without recording a lookup.
    fn find_spelling(&self, folded: &str) -> Range<usize> {
        let first = self.first_from(folded);
        let same = self.entries[first..].iter().take_while(|entry| self.folded(entry) == folded);
        first..first + same.count()
    }

    fn first_from(&self, folded: &str) -> usize {
        let sample = || self.entries.iter().step_by(SAMPLE_STEP).map(|it| prefix(self.folded(it)));
        let (samples, prefix) = (self.samples.get_or_init(|| sample().collect()), prefix(folded));
        let start = samples.partition_point(|&it| it < prefix).saturating_sub(1) * SAMPLE_STEP;
        let end =
            (samples.partition_point(|&it| it <= prefix) * SAMPLE_STEP).min(self.entries.len());
        start + self.entries[start..end].partition_point(|entry| self.folded(entry) < folded)
    }

    fn beginning_with(&self, folded: &str) -> Range<usize> {
        let first = self.first_from(folded);
        first
            ..first
                + self.entries[first..]
                    .partition_point(|entry| self.folded(entry).starts_with(folded))
    }

    fn folded(&self, entry: &Entry) -> &str {
        entry.folded(&self.text)
    }

    fn spelling(&self, at: usize) -> Spelling<'_> {
        let entry = &self.entries[at];
        Spelling {
            term: entry.term(&self.text),
            frequency: entry.frequency,
            fields: entry.fields,
            is_stop_word: entry.is_stop_word,
            unrelated_in: LanguageSet::default(),
        }
    }
}

impl Entry {
    fn folded<'a>(&self, text: &'a str) -> &'a str {
        &text[self.start as usize..][..usize::from(self.folded_len)]
    }

    fn term<'a>(&self, text: &'a str) -> &'a str {
        let after = &text[self.start as usize + usize::from(self.folded_len)..];
        if self.term_len == 0 { self.folded(text) } else { &after[..usize::from(self.term_len)] }
    }
}

/// The first eight bytes of a text, as a number that sorts as they do.
fn prefix(text: &str) -> u64 {
    let (mut bytes, length) = ([0; 8], text.len().min(8));
    bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
    u64::from_be_bytes(bytes)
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
