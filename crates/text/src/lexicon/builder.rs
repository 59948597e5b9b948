//! Building a lexicon from the terms of an index.

use foldhash::HashSet;
#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

use super::layer::{Entry, Layer, Term};
use super::{Lexicon, stem_hash};
use crate::language::{is_inflectable, language_bit};
use crate::{Language, fold};

/// Gathers the terms of an index.
#[derive(Debug)]
pub struct LexiconBuilder {
    text: String,
    entries: Vec<Entry>,
    codes: Vec<String>,
    stop_words: Vec<HashSet<&'static str>>,
}

impl LexiconBuilder {
    /// Begins a lexicon for pages in the languages with these codes.
    #[must_use]
    pub fn new(codes: Vec<String>) -> Self {
        let stop_words = |code: &String| Language::from_code(code).stop_words().iter().copied();
        Self {
            text: String::new(),
            entries: Vec::new(),
            stop_words: codes.iter().map(|code| stop_words(code).collect()).collect(),
            codes,
        }
    }

    /// Makes room for so many more terms.
    pub fn reserve(&mut self, terms: usize) {
        self.entries.reserve(terms);
    }

    /// Adds a term, once, with the fields that hold it and its frequency in each language.
    pub fn add(&mut self, term: &str, fields: u16, frequencies: &[u32]) {
        let folded = fold(term);
        let unfolded = if folded == term { "" } else { term };
        let frequency: u32 = frequencies.iter().sum();
        let (Ok(start), Ok(folded_len), Ok(term_len), 1..) = (
            u32::try_from(self.text.len()),
            u16::try_from(folded.len()),
            u16::try_from(unfolded.len()),
            frequency,
        ) else {
            return;
        };
        let (mut as_stop_word, mut languages) = (0, 0);
        for (language, &count) in frequencies.iter().enumerate().filter(|(_, count)| **count > 0) {
            languages |= language_bit(language);
            if self.stop_words[language].contains(term) {
                as_stop_word += count;
            }
        }
        self.text.extend([&*folded, unfolded]);
        let is_stop_word = as_stop_word > frequency / 2;
        self.entries.push(Entry {
            start,
            folded_len,
            term_len,
            frequency,
            fields,
            is_stop_word,
            languages,
        });
    }

    /// Adds a term of another lexicon in the same languages.
    pub(super) fn copy(&mut self, term: Term<'_>) {
        let Ok(start) = u32::try_from(self.text.len()) else { return };
        let unfolded = if term.entry.term_len == 0 { "" } else { term.term() };
        self.text.extend([term.folded(), unfolded]);
        self.entries.push(Entry { start, ..*term.entry });
    }

    /// Stems and orders the terms.
    #[must_use]
    pub fn build(self) -> Lexicon {
        let Self { text, mut entries, codes, .. } = self;
        // Terms come nearly in order, which a stable sort turns to account.
        entries.sort_by_key(|entry| entry.folded(&text));

        let languages: Vec<_> = codes.iter().map(|code| Language::from_code(code)).collect();
        let mut stems = Vec::with_capacity(entries.len());
        for (number, &language) in languages.iter().enumerate() {
            let is_stemmed = |(_, entry): &(u32, &Entry)| {
                entry.languages & language_bit(number) != 0 && is_inflectable(entry.term(&text))
            };
            let first = stems.len();
            stems.extend((0..).zip(&entries).filter(is_stemmed).map(|(place, _)| ([0; 8], place)));
            #[cfg(not(target_family = "wasm"))]
            let unhashed = stems[first..].par_iter_mut();
            #[cfg(target_family = "wasm")]
            let unhashed = stems[first..].iter_mut();
            unhashed.for_each(|(hash, place)| {
                *hash = stem_hash(entries[*place as usize].term(&text), number, language);
            });
        }
        let order = |&(hash, place): &([u8; 8], u32)| (u64::from_be_bytes(hash), place);
        #[cfg(not(target_family = "wasm"))]
        stems.par_sort_unstable_by_key(order);
        #[cfg(target_family = "wasm")]
        stems.sort_unstable_by_key(order);
        let base = Layer { text, entries, stems, ..Layer::default() }.into();
        Lexicon { base, languages: codes, ..Lexicon::default() }
    }
}
