//! A sorted table of terms that never changes. A lexicon is a large one under a small one.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Spelling;
use super::compounds::CompoundIndex;
use super::typos::Sketches;
use crate::LanguageSet;

/// The entries from one of [`Layer::samples`] to the next.
const SAMPLE_STEP: usize = 16;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Layer {
    /// For each entry its folded spelling, then its term if that differs.
    pub text: String,
    /// Ordered by folded spelling, and then by term.
    pub entries: Vec<Entry>,
    /// The hash of each stem, beside an entry that has it. Ordered by hash.
    pub stems: Vec<([u8; 8], u32)>,
    /// The [`prefix`] of every few entries. A binary search of these reads little memory.
    #[serde(skip)]
    pub samples: OnceLock<Vec<u64>>,
    #[serde(skip)]
    pub sketches: OnceLock<Sketches>,
    #[serde(skip)]
    pub compound_index: OnceLock<CompoundIndex>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub start: u32,
    pub folded_len: u16,
    /// Zero where the term is its own folded spelling.
    pub term_len: u16,
    pub frequency: u32,
    pub fields: u16,
    pub is_stop_word: bool,
    /// A bit for each language that it occurs in.
    pub languages: u64,
}

/// An entry, with the text of its layer.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    pub entry: &'a Entry,
    text: &'a str,
}

impl Layer {
    #[inline]
    pub fn at(&self, at: usize) -> Term<'_> {
        Term { entry: &self.entries[at], text: &self.text }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.entries.len()
    }

    /// The entries with this folded spelling.
    pub fn with_spelling(&self, folded: &str) -> Range<usize> {
        let first = self.first_from(folded);
        let same = self.entries[first..].iter().take_while(|it| it.folded(&self.text) == folded);
        first..first + same.count()
    }

    /// The entries whose folded spelling begins like this.
    pub fn beginning_with(&self, folded: &str) -> Range<usize> {
        let first = self.first_from(folded);
        let begins = |entry: &Entry| entry.folded(&self.text).starts_with(folded);
        first..first + self.entries[first..].partition_point(begins)
    }

    /// The entries whose stem has this hash.
    pub fn with_stem(&self, hash: [u8; 8]) -> impl Iterator<Item = usize> {
        let number = u64::from_be_bytes;
        let first = self.stems.partition_point(|it| number(it.0) < number(hash));
        self.stems[first..].iter().take_while(move |it| it.0 == hash).map(|it| it.1 as usize)
    }

    fn first_from(&self, folded: &str) -> usize {
        let Self { text, entries, samples, .. } = self;
        let sample = || entries.iter().step_by(SAMPLE_STEP).map(|it| prefix(it.folded(text)));
        let (samples, prefix) = (samples.get_or_init(|| sample().collect()), prefix(folded));
        let start = samples.partition_point(|&it| it < prefix).saturating_sub(1) * SAMPLE_STEP;
        let end = (samples.partition_point(|&it| it <= prefix) * SAMPLE_STEP).min(entries.len());
        start + entries[start..end].partition_point(|entry| entry.folded(text) < folded)
    }
}

impl Entry {
    #[inline]
    pub fn folded<'a>(&self, text: &'a str) -> &'a str {
        &text[self.start as usize..][..usize::from(self.folded_len)]
    }

    pub fn term<'a>(&self, text: &'a str) -> &'a str {
        let after = &text[self.start as usize + usize::from(self.folded_len)..];
        if self.term_len == 0 { self.folded(text) } else { &after[..usize::from(self.term_len)] }
    }
}

impl<'a> Term<'a> {
    pub fn folded(self) -> &'a str {
        self.entry.folded(self.text)
    }

    pub fn term(self) -> &'a str {
        self.entry.term(self.text)
    }

    /// What a layer is ordered by.
    pub fn key(self) -> (&'a str, &'a str) {
        (self.folded(), self.term())
    }

    pub fn spelling(self) -> Spelling<'a> {
        let &Entry { frequency, fields, is_stop_word, .. } = self.entry;
        let unrelated_in = LanguageSet::default();
        Spelling { term: self.term(), frequency, fields, is_stop_word, unrelated_in }
    }
}

/// The first eight bytes of a text, as a number that sorts as they do.
fn prefix(text: &str) -> u64 {
    let (mut bytes, length) = ([0; 8], text.len().min(8));
    bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
    u64::from_be_bytes(bytes)
}

pub(super) fn serialize<S: Serializer>(layer: &Arc<Layer>, to: S) -> Result<S::Ok, S::Error> {
    Layer::serialize(layer, to)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<Layer>, D::Error> {
    Layer::deserialize(from).map(Arc::new)
}
