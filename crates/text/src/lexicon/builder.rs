//! Building a lexicon from the terms of an index.

use foldhash::HashSet;
#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

use super::{Entry, Lexicon, stem_hash};
use crate::language::{is_inflectable, language_bit};
use crate::{Language, fold};

/// Gathers the terms of an index.
#[derive(Debug)]
pub struct LexiconBuilder {
    text: String,
    entries: Vec<Entry>,
    /// An entry, and a language that it occurs in.
    uses: Vec<(u32, usize)>,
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
            uses: Vec::new(),
            stop_words: codes.iter().map(|code| stop_words(code).collect()).collect(),
            codes,
        }
    }

    /// Adds a term, once, with the fields that hold it and its frequency in each language.
    pub fn add(&mut self, term: &str, fields: u16, frequencies: &[u32]) {
        let folded = fold(term);
        let unfolded = if folded == term { "" } else { term };
        let frequency: u32 = frequencies.iter().sum();
        let (Ok(number), Ok(start), Ok(folded_len), Ok(term_len), 1..) = (
            u32::try_from(self.entries.len()),
            u32::try_from(self.text.len()),
            u16::try_from(folded.len()),
            u16::try_from(unfolded.len()),
            frequency,
        ) else {
            return;
        };
        let (mut as_stop_word, mut languages) = (0, 0);
        for (language, &count) in frequencies.iter().enumerate().filter(|(_, count)| **count > 0) {
            self.uses.extend(is_inflectable(term).then_some((number, language)));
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

    /// Stems and orders the terms.
    #[must_use]
    pub fn build(self) -> Lexicon {
        let Self { text, entries, uses, codes, .. } = self;
        // Terms come nearly in order, which a stable sort turns to account.
        let mut numbered: Vec<(usize, Entry)> = entries.into_iter().enumerate().collect();
        numbered.sort_by_key(|(_, entry)| entry.folded(&text));
        let mut places = vec![0; numbered.len()];
        for (place, (number, _)) in (0u32..).zip(&numbered) {
            places[*number] = place;
        }
        let entries: Vec<Entry> = numbered.into_iter().map(|(_, entry)| entry).collect();

        let languages: Vec<_> = codes.iter().map(|code| Language::from_code(code)).collect();
        #[cfg(not(target_family = "wasm"))]
        let uses = uses.into_par_iter();
        #[cfg(target_family = "wasm")]
        let uses = uses.into_iter();
        let mut stems: Vec<_> = uses
            .map(|(number, language)| {
                let place = places[number as usize];
                let term = entries[place as usize].term(&text);
                (stem_hash(term, language, languages[language]), place)
            })
            .collect();
        let order = |&(hash, place): &([u8; 8], u32)| (u64::from_be_bytes(hash), place);
        #[cfg(not(target_family = "wasm"))]
        stems.par_sort_unstable_by_key(order);
        #[cfg(target_family = "wasm")]
        stems.sort_unstable_by_key(order);
        Lexicon { text, entries, stems, languages: codes, ..Lexicon::default() }
    }
}
