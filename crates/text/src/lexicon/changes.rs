//! Changes to a lexicon, which spare a small publish from stemming and writing every term, and its
//! readers from loading them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Layer, Lexicon, LexiconBuilder};
use crate::fold;

/// The terms that have been counted anew since a lexicon was built.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LexiconChanges {
    /// All of them, in order.
    terms: Vec<String>,
    /// Those that still occur.
    lexicon: Lexicon,
}

impl LexiconChanges {
    /// The number of terms that have changed.
    #[must_use]
    pub fn terms(&self) -> usize {
        self.terms.len()
    }

    /// Adds later changes: `terms` are counted anew, and `lexicon` has those that still occur.
    #[must_use]
    pub fn then(mut self, terms: Vec<String>, lexicon: Lexicon) -> Self {
        let later = Self { terms, lexicon };
        let both = self.lexicon.with(&later);
        let mut merged = LexiconBuilder::new(later.lexicon.languages);
        both.find(Layer::all).for_each(|term| merged.copy(term));
        self.lexicon = merged.build();
        self.terms.extend(later.terms);
        self.terms.sort();
        self.terms.dedup();
        self
    }
}

impl Lexicon {
    /// A lexicon that answers as a build with these changes would, and shares the terms that this
    /// one was built with. Both must have the same languages.
    #[must_use]
    pub fn with(&self, LexiconChanges { terms, lexicon: new }: &LexiconChanges) -> Self {
        let base = Arc::clone(&self.base);
        let place_of =
            |term: &String| base.with_spelling(&fold(term)).find(|&at| base.at(at).term() == term);
        let mut replaced: Vec<_> = terms.iter().filter_map(place_of).collect();
        replaced.sort_unstable();
        let (changes, languages) = (Arc::clone(&new.base), self.languages.clone());
        Self { base, changes, replaced, languages, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn build(counts: &BTreeMap<String, u32>) -> Lexicon {
        let mut builder = LexiconBuilder::new(vec!["de".into()]);
        for (term, &count) in counts {
            builder.add(term, 1, &[count]);
        }
        builder.build()
    }

    fn answers<'a>(it: &'a Lexicon, term: &str) -> [Vec<crate::Spelling<'a>>; 5] {
        let neighbours = it.neighbours(term, 1).into_iter().map(|it| it.0).collect();
        let spellings = it.spellings(term).collect();
        [spellings, it.inflections(term), it.completions(term, 4), it.compounds(term), neighbours]
    }

    #[test]
    fn changes_give_the_answers_of_a_fresh_build() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut draw = |terms: usize| -> BTreeMap<String, u32> {
            let parts = ["e", "é", "n", "s", "haus", "häus", "daten"];
            let term = |_| {
                let term = (0..rng.usize(1..4)).map(|_| parts[rng.usize(..parts.len())]).collect();
                (term, rng.u32(..3))
            };
            (0..terms).map(term).collect()
        };
        let (base, mut changes) = (draw(300), LexiconChanges::default());
        let mut counts = base.clone();
        for _ in 0..20 {
            let later = draw(30);
            changes = changes.then(later.keys().cloned().collect(), build(&later));
            counts.extend(later);
            let (layered, fresh) = (build(&base).with(&changes), build(&counts));
            assert_eq!(layered.max_frequency(), fresh.max_frequency());
            for term in counts.keys().step_by(7) {
                assert_eq!(answers(&layered, term), answers(&fresh, term), "{term}");
            }
        }
    }
}
