//! The top `k` pages by MaxScore.
//!
//! No section scores more than the sum of the clauses' best scores on its page. The pages with the
//! highest such bounds are scored first, and then only those whose bounds beat the `k`th score. So
//! the result is exactly that of scoring every match.

use std::io;
use std::sync::Arc;

use trawline_model::index::Order;

use crate::Postings;
use crate::clause::ClauseScores;
use crate::collection::Search;

/// The pages that are scored first, for each that is asked for.
const FIRST_ROUND: usize = 3;
/// Allows for the rounding of sums that are taken in another order.
const ROUNDING: f32 = 1.0001;

/// A page's score and ordinal as one number, which sorts the best first. Scores are not negative,
/// so their bits order as they do. Ties go to the lower ordinal, which has the higher PageRank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u64);

impl SortKey {
    fn new(score: f32, ordinal: u32) -> Self {
        Self(u64::from(!score.to_bits()) << 32 | u64::from(ordinal))
    }

    #[expect(clippy::cast_possible_truncation, reason = "the ordinal is the low half")]
    fn ordinal(self) -> u32 {
        self.0 as u32
    }
}

/// The scores of every section of some pages.
pub(crate) struct ScoredPages {
    /// In order.
    pub ordinals: Vec<u32>,
    /// For each clause, with details for these pages.
    pub clauses: Vec<Arc<ClauseScores>>,
    /// For each page, what all its sections earn, and where they start in `sections`.
    pages: Vec<(f32, usize)>,
    /// What each section earns by its own fields.
    sections: Vec<f32>,
}

impl<P: Postings> Search<'_, P> {
    /// The ordinals of the best of `matching`, best first.
    pub fn top_pages(&self, matching: &[u32]) -> io::Result<Vec<u32>> {
        let (retrieval, collection) = (self.retrieval, self.collection);
        let k = retrieval.pages;
        if retrieval.order == Order::Rank || k == 0 {
            return Ok(smallest(matching.to_vec(), k));
        }
        let bound = |&ordinal: &u32| {
            let at = ordinal as usize;
            let authority = collection.catalog.pages[at].authority;
            let prior = retrieval.bm25.prior(authority, collection.max_popularity[at]);
            SortKey::new(ROUNDING * prior * self.accumulators.pages[at].max_score, ordinal)
        };
        let mut bounds: Vec<SortKey> = matching.iter().map(bound).collect();
        let first = k.saturating_mul(FIRST_ROUND).min(bounds.len());
        if first < bounds.len() {
            bounds.select_nth_unstable(first);
        }

        let mut best: Vec<SortKey> = Vec::new();
        for round in <[_; 2]>::from(bounds.split_at(first)) {
            let threshold = best.get(k - 1).copied();
            let competitive = round.iter().filter(|&&bound| threshold.is_none_or(|it| bound < it));
            let scored = self.score_pages(competitive.map(|bound| bound.ordinal()).collect())?;
            best.extend(scored.ordinals.iter().enumerate().map(|(index, &ordinal)| {
                // The maximum of integers vectorises, where that of floats does not.
                let bits = self.section_scores(&scored, index).map(|(score, _)| score.to_bits());
                SortKey::new(f32::from_bits(bits.max().unwrap_or_default()), ordinal)
            }));
            best = smallest(best, k);
        }
        Ok(best.into_iter().map(SortKey::ordinal).collect())
    }

    /// Scores every section of these pages, one clause at a time.
    pub fn score_pages(&self, mut ordinals: Vec<u32>) -> io::Result<ScoredPages> {
        ordinals.sort_unstable();
        let row = |ordinal: u32| &self.collection.catalog.pages[ordinal as usize];
        let (mut pages, mut end) = (Vec::with_capacity(ordinals.len()), 0);
        for &ordinal in &ordinals {
            pages.push((0.0, end));
            end += row(ordinal).section_count as usize;
        }
        let (clauses, mut sections) = (self.with_details(&ordinals)?, vec![0.0; end]);
        for (clause, scores) in self.retrieval.clauses.iter().zip(&clauses) {
            for (index, on_page) in scores.on(&ordinals) {
                let (shared, start) = &mut pages[index];
                *shared += clause.weight * on_page.shared;
                let (own, first) = (&mut sections[*start..], row(ordinals[index]).doc + 1);
                for &(doc, score) in on_page.sections {
                    own[(doc - first) as usize] += clause.weight * score;
                }
            }
        }
        Ok(ScoredPages { ordinals, clauses, pages, sections })
    }

    /// For each section of the page at `index`, its score and whether its own fields match.
    #[inline]
    pub fn section_scores(
        &self,
        scored: &ScoredPages,
        index: usize,
    ) -> impl Iterator<Item = (f32, bool)> {
        let (catalog, bm25) = (&self.collection.catalog, self.retrieval.bm25);
        let row = &catalog.pages[scored.ordinals[index] as usize];
        let (shared, start) = scored.pages[index];
        let sections = scored.sections[start..].iter().zip(&catalog.popularity[row.sections()]);
        sections.map(move |(&own, &popularity)| {
            ((shared + own) * bm25.prior(row.authority, popularity), own > 0.0)
        })
    }
}

/// The `count` smallest values, in order.
fn smallest<T: Ord>(mut values: Vec<T>, count: usize) -> Vec<T> {
    if values.len() > count {
        values.select_nth_unstable(count);
        values.truncate(count);
    }
    values.sort_unstable();
    values
}
