//! The terms that stand for one typed word.

use trawline_model::index::{FieldSet, TermVariant};
use trawline_text::{Lexicon, Spelling};

/// What a spelling with other accents counts for, beside the one that was typed.
const VARIANT_WEIGHT: f32 = 0.7;
/// What another inflection counts for. In a manual, `setting` and `set` are seldom the same thing.
const INFLECTION_WEIGHT: f32 = 0.45;

/// The word as typed, and with other accents.
pub(crate) fn spelled<'a>(lexicon: &'a Lexicon, term: &str) -> Vec<TermVariant<'a>> {
    Spellings::of(lexicon, term).variants()
}

/// The word in every spelling and inflection.
pub(crate) fn inflected<'a>(lexicon: &'a Lexicon, term: &str) -> Vec<TermVariant<'a>> {
    Spellings::of(lexicon, term).with_inflections(lexicon, term).variants()
}

/// The terms of a lexicon that stand for a word, each with what it counts for.
pub(crate) struct Spellings<'a>(pub Vec<(Spelling<'a>, f32)>);

impl<'a> Spellings<'a> {
    pub fn of(lexicon: &'a Lexicon, term: &str) -> Self {
        let weight =
            |spelling: Spelling<'_>| if spelling.term == term { 1.0 } else { VARIANT_WEIGHT };
        Self(lexicon.spellings(term).map(|spelling| (spelling, weight(spelling))).collect())
    }

    pub fn with_inflections(mut self, lexicon: &'a Lexicon, term: &str) -> Self {
        let weight = if self.0.is_empty() { 1.0 } else { INFLECTION_WEIGHT };
        for spelling in lexicon.inflections(term) {
            if self.0.iter().all(|(held, _)| held.term != spelling.term) {
                self.0.push((spelling, weight));
            }
        }
        self
    }

    pub fn is_stop_word(&self, term: &str) -> bool {
        self.0.iter().any(|&(spelling, _)| is_stop_word_itself(spelling, term))
    }

    pub fn variants(&self) -> Vec<TermVariant<'a>> {
        self.0.iter().map(|&(spelling, weight)| variant(spelling, weight)).collect()
    }
}

pub(crate) fn variant(spelling: Spelling<'_>, weight: f32) -> TermVariant<'_> {
    TermVariant { term: spelling.term.into(), weight, fields: FieldSet(spelling.fields) }
}

pub(crate) fn frequency(lexicon: &Lexicon, term: &str) -> u32 {
    lexicon.spellings(term).map(|spelling| spelling.frequency).fold(0, u32::saturating_add)
}

pub(crate) fn is_stop_word(lexicon: &Lexicon, term: &str) -> bool {
    lexicon.spellings(term).any(|spelling| is_stop_word_itself(spelling, term))
}

fn is_stop_word_itself(spelling: Spelling<'_>, term: &str) -> bool {
    spelling.term == term && spelling.is_stop_word
}
