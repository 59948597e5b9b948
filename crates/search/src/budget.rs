//! The limit on what one request's phrases and exclusions may cost.
//!
//! A query's words are bounded by their number, and their scores are cached. A phrase of common
//! words has its positions compared in most documents, and can be varied without end. Costs are
//! estimated from the lexicon, so a request is refused at once, and whatever the caches hold.

use std::cell::Cell;

use trawline_model::index::{Pattern, TermVariant};
use trawline_text::Lexicon;

use crate::plan::term_variants;

/// The cost of comparing a word's positions in a document, where reading a posting costs 1.
const POSITIONS_COST: u64 = 4;
/// The cost of looking a term up in every field.
const LOOK_UP_COST: u64 = 500;
/// The budget, as a multiple of the postings of the commonest term. That allows one phrase such as
/// "to be or not to be" on a site of any size.
const COMMONEST_TERMS: u64 = 10;
/// The budget on a small site, where any query is quick.
const MIN_BUDGET: u64 = 1_000_000;

/// What one request may still spend.
pub(crate) struct Budget<'a> {
    lexicon: &'a Lexicon,
    left: Cell<u64>,
}

impl<'a> Budget<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        let left = MIN_BUDGET.max(COMMONEST_TERMS * u64::from(lexicon.max_frequency()));
        Self { lexicon, left: left.into() }
    }

    /// Takes the cost of matching `patterns`, if that much is left.
    pub fn try_spend<'p>(&self, patterns: impl Iterator<Item = &'p Pattern<'p>>) -> bool {
        let left = self.left.get().checked_sub(patterns.map(|it| self.cost(it)).sum());
        left.inspect(|&left| self.left.set(left)).is_some()
    }

    fn cost(&self, pattern: &Pattern<'_>) -> u64 {
        let postings = |word: &[TermVariant<'_>]| -> u64 {
            word.iter().map(|it| u64::from(term_variants::frequency(self.lexicon, &it.term))).sum()
        };
        let reading = match pattern {
            Pattern::Word(word) => postings(word),
            Pattern::Phrase(words) => {
                let rarest = words.iter().map(|(_, word)| postings(word)).min().unwrap_or(0);
                POSITIONS_COST * rarest * words.len() as u64
            }
        };
        reading + LOOK_UP_COST * pattern.variants().count() as u64
    }
}
