//! A few pages, whose matches alone are wanted.

use std::ops::Range;

use crate::catalog::{Catalog, DocId};

/// The documents of some pages.
pub(super) struct Chosen {
    /// In order, to skip through postings by.
    spans: Vec<Range<DocId>>,
    /// A bit for each document of the catalog, to sift postings by.
    bits: Vec<u64>,
}

impl Chosen {
    pub(super) fn new(catalog: &Catalog, places: &[u32]) -> Self {
        let rows = places.iter().map(|&place| &catalog.pages[place as usize]);
        let mut spans: Vec<_> = rows.map(|row| row.doc..row.doc + 1 + row.section_count).collect();
        spans.sort_unstable_by_key(|span| span.start);
        let mut bits = vec![0; catalog.page_of.len().div_ceil(64)];
        for span in &spans {
            let (first, last) = (span.start as usize, span.end as usize - 1);
            for (word, bits) in (first / 64..).zip(&mut bits[first / 64..=last / 64]) {
                let (from, to) = (first.saturating_sub(word * 64), (last - word * 64).min(63));
                *bits |= u64::MAX << from & u64::MAX >> (63 - to);
            }
        }
        Self { spans, bits }
    }

    #[inline]
    pub(super) fn holds(&self, doc: DocId) -> bool {
        self.bits[doc as usize / 64] >> (doc % 64) & 1 == 1
    }

    /// The first of the documents from `doc` on, or [`DocId::MAX`].
    #[inline]
    pub(super) fn next_from(&self, doc: DocId) -> DocId {
        let span = self.spans.get(self.spans.partition_point(|span| span.end <= doc));
        span.map_or(DocId::MAX, |span| span.start.max(doc))
    }
}
