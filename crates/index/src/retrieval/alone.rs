//! One clause by itself. Its part of a score depends on no other, so it can be worked out once.

use std::hash::{Hash, Hasher};
use std::io;

use trawline_model::index::{Clause, Pattern, Retrieval, Statistics};

use super::scores::Scores;
use super::{Collection, Postings};

/// What a clause matches in the whole index.
#[derive(Clone, Copy)]
pub(crate) struct Frequency {
    pub(crate) sections: u32,
    pub(crate) pages: u32,
}

impl Frequency {
    pub(super) fn note(self, statistics: &mut Statistics, clause: usize) {
        statistics.section_frequencies[clause] = self.sections;
        statistics.page_frequencies[clause] = self.pages;
    }
}

impl HeapSize for Frequency {
    fn heap_size(&self) -> usize {
        0
    }
}

/// Hashes as all that decides which documents a clause matches.
pub(crate) struct Matched<'a>(pub(crate) &'a Clause<'a>);

impl Hash for Matched<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Clause { pattern, skipped_fields, .. } = self.0;
        for variant in pattern.variants() {
            (&variant.term, variant.fields.without(*skipped_fields).0).hash(hasher);
        }
        if let Pattern::Phrase(words) = pattern {
            for (offset, variants) in words {
                (offset, variants.len()).hash(hasher);
            }
        }
    }
}

/// One of a recall's clauses, at a weight of 1. It hashes as all that decides its scores.
#[derive(Clone, Copy)]
pub(super) struct Alone<'a>(pub(super) &'a Retrieval<'a>, pub(super) &'a Clause<'a>);

impl Hash for Alone<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self(retrieval, clause) = *self;
        (Matched(clause), clause.min_frequency, retrieval.matching_fields.0, retrieval.bm25)
            .hash(hasher);
        clause.pattern.variants().for_each(|variant| variant.weight.to_bits().hash(hasher));
    }
}

impl Alone<'_> {
    /// Scores every match, for `keep` to copy out. A page that meets its demands has covered 1.
    pub(super) fn score<T>(
        self,
        collection: &Collection<impl Postings>,
        keep: impl FnOnce(&Scores, Frequency) -> T,
    ) -> io::Result<T> {
        let Self(retrieval, clause) = self;
        let clauses = &[Clause { weight: 1.0, satisfies: 1, ..clause.clone() }];
        collection.with_scores(|scores| {
            let counted = scores.add_all(collection, &Retrieval { clauses, ..*retrieval })?;
            let (sections, pages) = (counted.section_frequencies[0], counted.page_frequencies[0]);
            Ok(keep(scores, Frequency { sections, pages }))
        })
    }
}
