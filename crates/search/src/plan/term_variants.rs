//! The terms of an index that match one typed word.

use trawline_model::index::{FieldSet, TermVariant};
use trawline_text::{Lexicon, Spelling};

/// The weight of a spelling with other accents, where the one that was typed has 1.
const SPELLING_WEIGHT: f32 = 0.7;
/// The weight of another inflection. In a manual, `setting` and `set` are seldom the same thing.
const INFLECTION_WEIGHT: f32 = 0.55;
/// The weight of a compound that has the word as a part.
const COMPOUND_WEIGHT: f32 = 0.25;

/// The word as typed, and with other accents.
pub(crate) fn spelled<'a>(lexicon: &'a Lexicon, term: &str) -> Vec<TermVariant<'a>> {
    let weight =
        |spelling: &Spelling<'_>| if spelling.term == term { 1.0 } else { SPELLING_WEIGHT };
    lexicon.spellings(term).map(|spelling| variant(spelling, weight(&spelling))).collect()
}

/// The word in every spelling and inflection.
pub(crate) fn inflected<'a>(lexicon: &'a Lexicon, term: &str) -> Vec<TermVariant<'a>> {
    let mut variants = spelled(lexicon, term);
    let weight = if variants.is_empty() { 1.0 } else { INFLECTION_WEIGHT };
    add_new(&mut variants, lexicon.inflections(term).into_iter(), weight);
    variants
}

/// Adds the compounds that have the word as a part.
pub(crate) fn add_compounds<'a>(
    variants: &mut Vec<TermVariant<'a>>,
    lexicon: &'a Lexicon,
    term: &str,
) {
    add_new(variants, lexicon.compounds(term).into_iter(), COMPOUND_WEIGHT);
}

/// `text` as the whole name of a page or section.
pub(crate) fn names<'a>(lexicon: &'a Lexicon, text: &str, weight: f32) -> Vec<TermVariant<'a>> {
    let name = |(key, unrelated_in): (String, _)| TermVariant {
        term: key.into(),
        weight,
        fields: FieldSet::NAMES,
        unrelated_in,
    };
    lexicon.name_keys(text).into_iter().map(name).collect()
}

pub(crate) fn variant(spelling: Spelling<'_>, weight: f32) -> TermVariant<'_> {
    let Spelling { term, fields, unrelated_in, .. } = spelling;
    TermVariant { term: term.into(), weight, fields: FieldSet(fields), unrelated_in }
}

/// The postings of the word as typed, and with other accents.
pub(crate) fn frequency(lexicon: &Lexicon, term: &str) -> u32 {
    lexicon.spellings(term).map(|spelling| spelling.frequency).fold(0, u32::saturating_add)
}

/// Whether the word is a stop word on most pages that hold it or, if none does, in any language.
pub(crate) fn is_stop_word(lexicon: &Lexicon, term: &str) -> bool {
    lexicon.spellings(term).find(|spelling| spelling.term == term).map_or_else(
        || lexicon.languages().any(|language| language.is_stop_word(term)),
        |spelling| spelling.is_stop_word,
    )
}

fn add_new<'a>(
    variants: &mut Vec<TermVariant<'a>>,
    spellings: impl Iterator<Item = Spelling<'a>>,
    weight: f32,
) {
    for spelling in spellings {
        if variants.iter().all(|held| held.term != spelling.term) {
            variants.push(variant(spelling, weight));
        }
    }
}
