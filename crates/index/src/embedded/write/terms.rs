//! The distinct terms of a segment, numbered as they are met.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use trawline_model::{Extent, narrow};

/// Numbers terms. Every token of every page passes through here.
#[derive(Default)]
pub(super) struct Terms {
    table: HashTable<(Sketch, u32)>,
    hasher: RandomState,
    text: String,
    extents: Vec<Extent>,
}

/// The length and the two ends of a term: all of it, unless it is over [`Sketch::WHOLE`] bytes.
/// So most lookups touch one cache line and compare no strings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sketch([u32; 4], u32);

impl Sketch {
    const WHOLE: usize = 16;

    #[inline]
    fn of(term: &[u8]) -> Self {
        let len = term.len();
        let word =
            |at: usize| term[at..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
        let ends = match len {
            0 => [0; 4],
            1..4 => [term[0].into(), term[len / 2].into(), term[len - 1].into(), 0],
            _ => [word(0), word((len - 4).min(4)), word(len.saturating_sub(8)), word(len - 4)],
        };
        Self(ends, narrow(len))
    }
}

impl Terms {
    #[inline]
    pub(super) fn number(&mut self, term: &str) -> u32 {
        let sketch = Sketch::of(term.as_bytes());
        let hash = hash(&self.hasher, sketch, term);
        let is_same = |&(other, number): &(Sketch, u32)| {
            other == sketch && (term.len() <= Sketch::WHOLE || self.term(number) == term)
        };
        match self.table.find(hash, is_same) {
            Some(&(_, number)) => number,
            None => self.add(hash, sketch, term),
        }
    }

    #[cold]
    fn add(&mut self, its_hash: u64, sketch: Sketch, term: &str) -> u32 {
        let Self { table, hasher, text, extents } = self;
        let number = narrow(extents.len());
        extents.push(Extent::append(text, term));
        let rehash = |&(sketch, number): &(Sketch, u32)| {
            hash(hasher, sketch, extents[number as usize].of(text))
        };
        table.insert_unique(its_hash, (sketch, number), rehash);
        number
    }

    pub(super) fn term(&self, number: u32) -> &str {
        self.extents[number as usize].of(&self.text)
    }

    pub(super) fn len(&self) -> usize {
        self.extents.len()
    }

    /// The numbers of all terms, in the order of their bytes.
    pub(super) fn in_order(&self) -> Vec<u32> {
        let prefix = |term: &str| {
            (0..8).fold(0, |prefix, at| {
                prefix << 8 | u64::from(*term.as_bytes().get(at).unwrap_or(&0))
            })
        };
        let mut keyed: Vec<(u64, u32)> =
            (0..narrow(self.len())).map(|number| (prefix(self.term(number)), number)).collect();
        keyed.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| self.term(a.1).cmp(self.term(b.1)))
        });
        keyed.into_iter().map(|(_, number)| number).collect()
    }
}

#[inline]
fn hash(hasher: &RandomState, Sketch([a, b, c, d], len): Sketch, term: &str) -> u64 {
    if term.len() > Sketch::WHOLE {
        return hasher.hash_one(term);
    }
    let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    hasher.hash_one((join(a, b), join(c, d) ^ u64::from(len)))
}

#[cfg(test)]
mod tests {
    use super::Terms;

    #[test]
    fn terms_that_differ_in_any_one_byte_get_their_own_numbers() {
        let mut terms = Terms::default();
        let mut all = Vec::new();
        for len in 1..=24 {
            all.push("a".repeat(len));
            all.extend(
                (0..len).map(|at| format!("{}b{}", "a".repeat(at), "a".repeat(len - at - 1))),
            );
        }
        let numbers: Vec<u32> = all.iter().map(|term| terms.number(term)).collect();
        assert!(numbers.iter().copied().eq(0..u32::try_from(all.len()).unwrap()));
        assert!(all.iter().zip(numbers).all(|(term, number)| terms.number(term) == number));
        all.sort();
        assert!(terms.in_order().iter().map(|&number| terms.term(number)).eq(&all));
    }
}
