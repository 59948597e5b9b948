//! One search's running totals for each page, from which its matches are counted.

use trawline_model::index::{Clause, Matching, Retrieval};

use crate::Catalog;
use crate::clause::ClauseScores;

/// A table as large as the collection, which is cleared and used again.
pub(crate) struct Accumulators {
    /// By ordinal.
    pub pages: Vec<Accumulator>,
    /// A bit for each page that is not clear. It gives those pages in order, so that whatever is
    /// read of them next is read from front to back.
    touched: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Accumulator {
    pub matched_terms: u64,
    /// No section of the page scores more than this, before its prior.
    pub max_score: f32,
    pub is_excluded: bool,
}

impl Accumulators {
    pub fn new(catalog: &Catalog) -> Self {
        let pages = catalog.pages.len();
        Self { pages: vec![Accumulator::default(); pages], touched: vec![0; pages.div_ceil(64)] }
    }

    pub fn add(&mut self, &Clause { weight, satisfies, .. }: &Clause<'_>, scores: &ClauseScores) {
        let (pages, touched) = (self.pages.as_mut_slice(), self.touched.as_mut_slice());
        for bound in &scores.bounds {
            let page = touch(pages, touched, bound.ordinal);
            page.max_score += weight * bound.max_score;
            page.matched_terms |= satisfies * u64::from(bound.is_match);
        }
    }

    pub fn exclude(&mut self, scores: &ClauseScores) {
        for bound in &scores.bounds {
            touch(&mut self.pages, &mut self.touched, bound.ordinal).is_excluded = true;
        }
    }

    /// The ordinals of the pages that match, in order, and how many of them hold every query term.
    pub fn matching(&mut self, catalog: &Catalog, retrieval: &Retrieval<'_>) -> (Vec<u32>, usize) {
        let &Retrieval { all_terms, required_terms, filter, .. } = retrieval;
        let count: u32 = self.touched.iter().map(|bits| bits.count_ones()).sum();
        let mut ordinals = Vec::with_capacity(count as usize);
        each_bit(&self.touched, |ordinal| ordinals.push(ordinal));
        let lenient = self.apply_site_terms(&ordinals, catalog, retrieval);

        let page = |ordinal: u32| &self.pages[ordinal as usize];
        let holds = |ordinal, terms| page(ordinal).matched_terms & terms == terms;
        keep(&mut ordinals, |it| {
            holds(it, required_terms) & (page(it).matched_terms != 0) & !page(it).is_excluded
        });
        let mut complete = ordinals.clone();
        keep(&mut complete, |it| holds(it, all_terms));
        let filtered = |mut ordinals: Vec<u32>| {
            if !filter.is_empty() {
                ordinals.retain(|&ordinal| catalog.passes(ordinal, filter));
            }
            ordinals
        };
        let complete = filtered(complete);
        match (retrieval.matching, complete.len()) {
            (Matching::Partial, count) | (Matching::CompleteElsePartial, count @ 0) => {
                (filtered(ordinals), count)
            }
            (Matching::CompleteElsePartial, count) if !lenient.is_empty() => {
                keep(&mut ordinals, |it| {
                    holds(it, all_terms) || lenient.binary_search(&it).is_ok()
                });
                (filtered(ordinals), count)
            }
            (_, count) => (complete, count),
        }
    }

    /// Makes the query terms that are stop words on a page's site neither needed nor enough for it.
    /// Returns those of `ordinals` whose sites allow partial matches.
    fn apply_site_terms(
        &mut self,
        ordinals: &[u32],
        catalog: &Catalog,
        &Retrieval { site_terms, all_terms, .. }: &Retrieval<'_>,
    ) -> Vec<u32> {
        let mut lenient = Vec::new();
        for group in site_terms {
            for &ordinal in ordinals {
                let site = catalog.pages[ordinal as usize].labels.site;
                if group.sites.binary_search(&site).is_ok() {
                    let held = &mut self.pages[ordinal as usize].matched_terms;
                    *held =
                        if *held & group.terms == 0 { 0 } else { *held | all_terms & !group.terms };
                    lenient.extend(group.allows_partial.then_some(ordinal));
                }
            }
        }
        lenient.sort_unstable();
        lenient
    }

    pub fn clear(&mut self) {
        each_bit(&self.touched, |ordinal| self.pages[ordinal as usize] = Accumulator::default());
        self.touched.fill(0);
    }
}

#[inline]
fn touch<'a>(pages: &'a mut [Accumulator], bits: &mut [u64], ordinal: u32) -> &'a mut Accumulator {
    bits[ordinal as usize / 64] |= 1 << (ordinal % 64);
    &mut pages[ordinal as usize]
}

#[inline]
fn each_bit(words: &[u64], mut each: impl FnMut(u32)) {
    for (first, mut bits) in (0..).step_by(64).zip(words.iter().copied()) {
        while bits != 0 {
            each(first + bits.trailing_zeros());
            bits &= bits - 1;
        }
    }
}

/// [`Vec::retain`] without a branch, which would often mispredict here.
#[inline]
pub(crate) fn keep<T: Copy>(values: &mut Vec<T>, keeps: impl Fn(T) -> bool) {
    let (all, mut kept) = (values.as_mut_slice(), 0);
    for at in 0..all.len() {
        let value = all[at];
        all[kept] = value;
        kept += usize::from(keeps(value));
    }
    values.truncate(kept);
}
