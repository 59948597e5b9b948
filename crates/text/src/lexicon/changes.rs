//! Changes to a lexicon, which spare a small publish from stemming and writing every term.

use serde::{Deserialize, Serialize};

use super::{Entry, Lexicon};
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
        self.lexicon = self.lexicon.with(&later);
        self.terms.extend(later.terms);
        self.terms.sort();
        self.terms.dedup();
        self
    }
}

impl Lexicon {
    /// The lexicon that a build with these changes would give. Both must have the same languages.
    #[must_use]
    #[expect(
        clippy::cast_possible_truncation,
        reason = "entries and their text are counted in u32"
    )]
    pub fn with(self, LexiconChanges { terms, lexicon: new }: &LexiconChanges) -> Self {
        const GONE: u32 = u32::MAX;
        if terms.is_empty() {
            return self;
        }
        let place_of = |term: &str| {
            let mut same = self.find_spelling(&fold(term));
            same.find(|&at| self.entries[at].term(&self.text) >= term).unwrap_or(same.end)
        };
        let mut places = vec![0; self.entries.len()];
        for term in terms {
            let at = place_of(term);
            if self.entries.get(at).is_some_and(|entry| entry.term(&self.text) == term) {
                places[at] = GONE;
            }
        }

        let mut entries = Vec::with_capacity(self.entries.len() + new.entries.len());
        let (mut new_places, mut copied) = (Vec::new(), 0);
        let mut copy_up_to = |end: usize, entries: &mut Vec<Entry>| {
            let range = std::mem::replace(&mut copied, end)..end;
            for (place, entry) in places[range.clone()].iter_mut().zip(&self.entries[range]) {
                if *place != GONE {
                    *place = entries.len() as u32;
                    entries.push(*entry);
                }
            }
        };
        for entry in &new.entries {
            copy_up_to(place_of(entry.term(&new.text)), &mut entries);
            new_places.push(entries.len() as u32);
            entries.push(Entry { start: entry.start + self.text.len() as u32, ..*entry });
        }
        copy_up_to(self.entries.len(), &mut entries);

        let Self { mut text, mut stems, .. } = self;
        text.push_str(&new.text);
        stems.retain_mut(|(_, at)| {
            *at = places[*at as usize];
            *at != GONE
        });
        stems.extend(new.stems.iter().map(|&(hash, at)| (hash, new_places[at as usize])));
        // A stable sort merges the two sorted runs in one pass.
        stems.sort_by_key(|&(hash, at)| (u64::from_be_bytes(hash), at));
        Self { text, entries, stems, languages: new.languages.clone(), ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::LexiconBuilder;

    fn build(counts: &BTreeMap<String, u32>) -> Lexicon {
        let mut builder = LexiconBuilder::new(vec!["en".into()]);
        for (term, &count) in counts {
            builder.add(term, 1, &[count]);
        }
        builder.build()
    }

    fn content(it: &Lexicon) -> (Vec<crate::Spelling<'_>>, &[([u8; 8], u32)]) {
        ((0..it.entries.len()).map(|at| it.spelling(at)).collect(), &it.stems)
    }

    #[test]
    fn changes_give_the_lexicon_of_a_fresh_build() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut draw = |terms: usize| -> BTreeMap<String, u32> {
            let letters = ['e', 'é', 'k', 's', 'z'];
            let term = |_| {
                let term = (0..rng.usize(1..5)).map(|_| letters[rng.usize(..5)]).collect();
                (term, rng.u32(..3))
            };
            (0..terms).map(term).collect()
        };
        let (base, mut changes) = (draw(200), LexiconChanges::default());
        let mut counts = base.clone();
        for _ in 0..20 {
            let later = draw(30);
            changes = changes.then(later.keys().cloned().collect(), build(&later));
            counts.extend(later);
            assert_eq!(content(&build(&base).with(&changes)), content(&build(&counts)));
        }
    }
}
