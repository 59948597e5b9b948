//! The terms that stand for one typed word.

use trawline_model::index::{FieldSet, Form};
use trawline_text::{Lexicon, Spelling};

/// What a spelling with other accents counts for, beside the one that was typed.
const VARIANT_WEIGHT: f32 = 0.7;
/// What another inflection counts for. In a manual, `setting` and `set` are seldom the same thing.
const INFLECTION_WEIGHT: f32 = 0.45;

/// The word as typed, and with other accents.
pub(crate) fn spelled<'a>(lexicon: &'a Lexicon, term: &str) -> Vec<Form<'a>> {
    let weight = |spelling: Spelling<'_>| if spelling.term == term { 1.0 } else { VARIANT_WEIGHT };
    lexicon.variants(term).map(|spelling| form(spelling, weight(spelling))).collect()
}

/// The word in every spelling and inflection.
pub(crate) fn inflected<'a>(lexicon: &'a Lexicon, term: &str) -> Vec<Form<'a>> {
    let mut forms = spelled(lexicon, term);
    let weight = if forms.is_empty() { 1.0 } else { INFLECTION_WEIGHT };
    for spelling in lexicon.inflections(term) {
        if forms.iter().all(|form| form.term != spelling.term) {
            forms.push(form(spelling, weight));
        }
    }
    forms
}

pub(crate) fn form(spelling: Spelling<'_>, weight: f32) -> Form<'_> {
    Form { term: spelling.term.into(), weight, fields: FieldSet(spelling.fields) }
}

pub(crate) fn frequency(lexicon: &Lexicon, term: &str) -> u32 {
    lexicon.variants(term).map(|spelling| spelling.frequency).fold(0, u32::saturating_add)
}

pub(crate) fn is_stop_word(lexicon: &Lexicon, term: &str) -> bool {
    lexicon.variants(term).any(|spelling| spelling.term == term && spelling.is_stop_word)
}
