//! The lexicon: every term of an index, and the ways from a typed word to the terms that it means.

mod builder;
mod typos;

use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub use builder::LexiconBuilder;

use crate::{Language, fold};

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
    #[serde(skip)]
    sketches: OnceLock<typos::Sketches>,
    #[serde(skip)]
    max_frequency: OnceLock<u32>,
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
}

impl Lexicon {
    /// The languages of the pages.
    pub fn languages(&self) -> impl Iterator<Item = Language> {
        self.languages.iter().map(|code| Language::from_code(code))
    }

    /// The [`Spelling::frequency`] of the commonest term.
    pub fn max_frequency(&self) -> u32 {
        let frequencies = self.entries.iter().map(|entry| entry.frequency);
        *self.max_frequency.get_or_init(|| frequencies.max().unwrap_or(0))
    }

    /// The terms that differ from `term` in accents at most.
    pub fn spellings(&self, term: &str) -> impl Iterator<Item = Spelling<'_>> + use<'_> {
        let folded = fold(term);
        let first = self.first_from(&folded);
        let same = self.entries[first..].iter().take_while(|entry| self.folded(entry) == folded);
        (first..first + same.count()).map(|at| self.spelling(at))
    }

    /// The terms that share a stem with `term` or one of its variants, in the language of a page
    /// that holds them.
    #[must_use]
    pub fn inflections(&self, term: &str) -> Vec<Spelling<'_>> {
        let others =
            self.spellings(term).map(|variant| variant.term).filter(|&other| other != term);
        let mut found = Vec::new();
        for variant in others.chain([term]) {
            for (number, language) in self.languages().enumerate() {
                let hash = stem_hash(variant, number, language);
                let first = self.stems.partition_point(|(other, _)| *other < hash);
                let same = self.stems[first..].iter().take_while(|(other, _)| *other == hash);
                found.extend(same.map(|&(_, at)| at as usize));
            }
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|at| self.spelling(at)).collect()
    }

    /// The `limit` most frequent terms that begin with `prefix` and go on, most frequent first.
    #[must_use]
    pub fn completions(&self, prefix: &str, limit: usize) -> Vec<Spelling<'_>> {
        let folded = fold(prefix);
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

    fn first_from(&self, folded: &str) -> usize {
        self.entries.partition_point(|entry| self.folded(entry) < folded)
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

/// Stands for the stem of `term` in the lexicon's language with this number.
fn stem_hash(term: &str, number: usize, language: Language) -> [u8; 8] {
    let stem = language.stem(term);
    // With the number itself as the seed, `job` in one language would be `joe` in the next.
    let seed = xxh3_64(&(number as u64).to_le_bytes());
    xxh3_64_with_seed(fold(&stem).as_bytes(), seed).to_be_bytes()
}

#[cfg(test)]
mod tests;
