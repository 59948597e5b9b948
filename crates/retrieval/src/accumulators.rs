//! One search's running totals for each page, from which its matches are counted.

use trawline_model::index::{Clause, Matching, Retrieval};

use crate::Catalog;
use crate::clause::ClauseScores;

/// A table as large as the collection, which is cleared and used again.
pub(crate) struct Accumulators {
    /// By ordinal.
    pub pages: Vec<Accumulator>,
    /// The ordinals of the pages that are not clear.
    touched: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Accumulator {
    pub matched_terms: u64,
    /// No section of the page scores more than this, before its prior.
    pub max_score: f32,
    pub is_excluded: bool,
    is_touched: bool,
}

impl Accumulators {
    pub fn new(catalog: &Catalog) -> Self {
        Self { pages: vec![Accumulator::default(); catalog.pages.len()], touched: Vec::new() }
    }

    pub fn add(&mut self, clause: &Clause<'_>, scores: &ClauseScores) {
        for bound in &scores.bounds {
            let page = self.touch(bound.ordinal);
            page.max_score += clause.weight * bound.max_score;
            page.matched_terms |= clause.satisfies * u64::from(bound.is_match);
        }
    }

    pub fn exclude(&mut self, scores: &ClauseScores) {
        for bound in &scores.bounds {
            self.touch(bound.ordinal).is_excluded = true;
        }
    }

    /// The ordinals of the pages that match, and how many of them hold every query term.
    pub fn matching(&self, catalog: &Catalog, retrieval: &Retrieval<'_>) -> (Vec<u32>, usize) {
        let is_unfiltered = retrieval.filter.is_empty();
        // Which pages hold the terms follows no pattern, so they are picked out without a branch.
        let holding = |terms: u64| {
            let (mut ordinals, mut kept) = (self.touched.clone(), 0);
            for &ordinal in &self.touched {
                let page = &self.pages[ordinal as usize];
                ordinals[kept] = ordinal;
                let holds = page.matched_terms & terms == terms && page.matched_terms != 0;
                kept += usize::from(holds && !page.is_excluded);
            }
            ordinals.truncate(kept);
            ordinals.retain(|&ordinal| is_unfiltered || catalog.passes(ordinal, retrieval.filter));
            ordinals
        };
        let complete = holding(retrieval.required_terms | retrieval.all_terms);
        match (retrieval.matching, complete.len()) {
            (Matching::Partial, count) | (Matching::CompleteElsePartial, count @ 0) => {
                (holding(retrieval.required_terms), count)
            }
            (_, count) => (complete, count),
        }
    }

    pub fn clear(&mut self) {
        for ordinal in self.touched.drain(..) {
            self.pages[ordinal as usize] = Accumulator::default();
        }
    }

    #[inline]
    fn touch(&mut self, ordinal: u32) -> &mut Accumulator {
        let page = &mut self.pages[ordinal as usize];
        if !std::mem::replace(&mut page.is_touched, true) {
            self.touched.push(ordinal);
        }
        page
    }
}
