//! The hash table that gives each distinct term of a segment an id.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use trawline_model::{Extent, narrow};

/// Assigns term ids in order of first use. It is looked up for every token of every page.
#[derive(Default)]
pub struct TermTable {
    table: HashTable<(InlineKey, u32)>,
    hasher: RandomState,
    text: String,
    extents: Vec<Extent>,
}

/// A term's first and last bytes and its length. For a term of up to [`InlineKey::MAX_BYTES`] bytes that
/// is the whole term, so most lookups touch one cache line and compare no strings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct InlineKey([u32; 4], u32);

impl InlineKey {
    const MAX_BYTES: usize = 16;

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

impl TermTable {
    /// The id of a term, which is added if it is new.
    #[inline]
    pub fn id(&mut self, term: &str) -> u32 {
        let inline_key = InlineKey::of(term.as_bytes());
        let hash = hash(&self.hasher, inline_key, term);
        let is_same = |&(other, id): &(InlineKey, u32)| {
            other == inline_key && (term.len() <= InlineKey::MAX_BYTES || self.term(id) == term)
        };
        match self.table.find(hash, is_same) {
            Some(&(_, id)) => id,
            None => self.add(hash, inline_key, term),
        }
    }

    #[cold]
    fn add(&mut self, its_hash: u64, inline_key: InlineKey, term: &str) -> u32 {
        let Self { table, hasher, text, extents } = self;
        let id = narrow(extents.len());
        extents.push(Extent::append(text, term));
        let rehash = |&(inline_key, id): &(InlineKey, u32)| {
            hash(hasher, inline_key, extents[id as usize].of(text))
        };
        table.insert_unique(its_hash, (inline_key, id), rehash);
        id
    }

    /// The term with this id.
    #[must_use]
    pub fn term(&self, id: u32) -> &str {
        self.extents[id as usize].of(&self.text)
    }

    /// The number of its terms.
    #[must_use]
    #[expect(clippy::len_without_is_empty, reason = "no caller asks")]
    pub fn len(&self) -> usize {
        self.extents.len()
    }

    /// The ids of all terms, sorted by the bytes of the terms.
    #[must_use]
    pub fn sorted_ids(&self) -> Vec<u32> {
        let prefix = |term: &str| {
            (0..8).fold(0, |prefix, at| {
                prefix << 8 | u64::from(*term.as_bytes().get(at).unwrap_or(&0))
            })
        };
        let mut keyed: Vec<(u64, u32)> =
            (0..narrow(self.len())).map(|id| (prefix(self.term(id)), id)).collect();
        keyed.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| self.term(a.1).cmp(self.term(b.1)))
        });
        keyed.into_iter().map(|(_, id)| id).collect()
    }
}

#[inline]
fn hash(hasher: &RandomState, InlineKey([a, b, c, d], len): InlineKey, term: &str) -> u64 {
    if term.len() > InlineKey::MAX_BYTES {
        return hasher.hash_one(term);
    }
    let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    hasher.hash_one((join(a, b), join(c, d) ^ u64::from(len)))
}

#[cfg(test)]
mod tests {
    use super::TermTable;

    #[test]
    fn terms_that_differ_in_any_one_byte_get_their_own_numbers() {
        let mut terms = TermTable::default();
        let mut all = Vec::new();
        for len in 1..=24 {
            all.push("a".repeat(len));
            all.extend(
                (0..len).map(|at| format!("{}b{}", "a".repeat(at), "a".repeat(len - at - 1))),
            );
        }
        let numbers: Vec<u32> = all.iter().map(|term| terms.id(term)).collect();
        assert!(numbers.iter().copied().eq(0..u32::try_from(all.len()).unwrap()));
        assert!(all.iter().zip(numbers).all(|(term, id)| terms.id(term) == id));
        all.sort();
        assert!(terms.sorted_ids().iter().map(|&id| terms.term(id)).eq(&all));
    }
}
