//! The terms within a small edit distance of a typed word.
//!
//! Each term has a sketch: its length and the set of its letters. One edit changes the length by
//! one and the set by two at most, so a scan of sketches leaves few terms to compare in full, and
//! an edit in the first letter costs no more than any other.

use super::{Layer, Lexicon, Lookup, Spelling};
use crate::fold;

/// For each entry, a length in the top byte and a set of letters below it.
#[derive(Debug)]
pub(super) struct Sketches(Vec<u64>);

const LETTERS: u64 = u64::MAX >> 8;

fn sketch(word: &str) -> u64 {
    let (length, letters) = word.chars().fold((0u64, 0u64), |(length, letters), letter| {
        let bit = match letter {
            'a'..='z' => u32::from(letter) - u32::from('a'),
            _ => 26 + u32::from(letter) % 30,
        };
        (length + 1, letters | 1 << bit)
    });
    length.min(255) << 56 | letters
}

impl Lexicon {
    /// The terms that one to `max_edits` wrong, missing, extra or swapped letters turn into
    /// `term`, each with the number of edits.
    #[must_use]
    pub fn neighbours(&self, term: &str, max_edits: u32) -> Vec<(Spelling<'_>, u32)> {
        let folded = fold(term);
        self.record(|| Lookup::Neighbours(folded.to_string(), max_edits));
        let typed = sketch(&folded);
        let is_near = |other: u64| {
            (other >> 56).abs_diff(typed >> 56) <= u64::from(max_edits)
                && has_at_most(other & !typed & LETTERS, max_edits)
                && has_at_most(typed & !other & LETTERS, max_edits)
        };
        let near = self.find(|layer| {
            let sketches = layer.sketches().iter().enumerate();
            sketches.filter(|&(_, &other)| is_near(other)).map(|(at, _)| at)
        });
        near.filter_map(|other| {
            let edits = u32::try_from(strsim::osa_distance(&folded, other.folded())).ok()?;
            (1..=max_edits).contains(&edits).then(|| (other.spelling(), edits))
        })
        .collect()
    }
}

impl Layer {
    fn sketches(&self) -> &[u64] {
        let all = || self.entries.iter().map(|entry| sketch(entry.folded(&self.text))).collect();
        &self.sketches.get_or_init(|| Sketches(all())).0
    }
}

fn has_at_most(set: u64, members: u32) -> bool {
    (0..members).fold(set, |rest, _| rest & rest.wrapping_sub(1)) == 0
}
