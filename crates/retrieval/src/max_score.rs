//! The top `k` pages by MaxScore.
//!
//! No section scores more than the sum of the clauses' best scores on its page. The pages with the
//! highest such bounds are scored first, and in each further round only those whose bounds beat the
//! `k`th score so far. So the result is exactly that of scoring every match.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use trawline_model::index::Order;

use crate::Postings;
use crate::accumulators::keep;
use crate::clause::ClauseScores;
use crate::collection::QueryContext;

/// The first round scores this many pages for each that is asked for, and each round after it this
/// many times as many.
const GROWTH: usize = 2;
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
    /// The ordinals of the pages, ascending.
    pub ordinals: Vec<u32>,
    /// Each clause's scores, with details for these pages.
    pub clauses: Vec<Arc<ClauseScores>>,
    /// The score of each of `ordinals`.
    pub pages: Vec<PageScore>,
    sections: Vec<f32>,
}

pub(crate) struct PageScore {
    /// The contribution of the page's own fields to every section's score.
    pub shared: f32,
    /// The BM25 of the whole page.
    whole: f32,
    sections: Range<usize>,
}

impl ScoredPages {
    /// The contribution of each section's own fields, for the page at `index`.
    pub fn sections(&self, index: usize) -> &[f32] {
        &self.sections[self.pages[index].sections.clone()]
    }
}

impl<P: Postings> QueryContext<'_, P> {
    /// The ordinals of the best of `matching`, best first.
    pub fn top_pages(&self, matching: &[u32]) -> io::Result<Vec<u32>> {
        let k = self.retrieval.pages;
        if self.retrieval.order == Order::Rank || k == 0 {
            return Ok(smallest(matching.to_vec(), k));
        }
        let bound = |&ordinal: &u32| {
            let max_score = self.accumulators.pages[ordinal as usize].max_score;
            SortKey::new(ROUNDING * self.prior(ordinal) * max_score, ordinal)
        };
        let mut bounds: Vec<SortKey> = matching.iter().map(bound).collect();
        let (mut best, mut round) = (Vec::<SortKey>::new(), k);
        while !bounds.is_empty() {
            round = round.saturating_mul(GROWTH).min(bounds.len());
            bounds.select_nth_unstable(round - 1);
            let scored = self.score_pages(bounds.drain(..round).map(SortKey::ordinal).collect())?;
            let ordinals = scored.ordinals.iter().enumerate();
            best.extend(ordinals.map(|(at, &it)| SortKey::new(self.page_score(&scored, at), it)));
            best = smallest(best, k);
            if let Some(&threshold) = best.get(k - 1) {
                keep(&mut bounds, |bound| bound < threshold);
            }
        }
        Ok(best.into_iter().map(SortKey::ordinal).collect())
    }

    /// Scores every section of these pages, one clause at a time.
    pub fn score_pages(&self, mut ordinals: Vec<u32>) -> io::Result<ScoredPages> {
        ordinals.sort_unstable();
        let row = |ordinal: u32| &self.collection.catalog.pages[ordinal as usize];
        let (mut pages, mut end) = (Vec::with_capacity(ordinals.len()), 0);
        for &ordinal in &ordinals {
            let sections = end..end + row(ordinal).section_count as usize;
            end = sections.end;
            pages.push(PageScore { shared: 0.0, whole: 0.0, sections });
        }
        let (clauses, mut sections) = (self.with_details(&ordinals)?, vec![0.0; end]);
        for (clause, scores) in self.retrieval.clauses.iter().zip(&clauses) {
            for (index, on_page) in scores.on(&ordinals) {
                let page = &mut pages[index];
                page.shared += clause.weight * on_page.shared;
                page.whole += clause.weight * on_page.whole;
                let (own, first) =
                    (&mut sections[page.sections.start..], row(ordinals[index]).doc + 1);
                for &(doc, score) in on_page.sections {
                    own[(doc - first) as usize] += clause.weight * score;
                }
            }
        }
        Ok(ScoredPages { ordinals, clauses, pages, sections })
    }

    /// The score of the page at `index`: its best section's BM25F and its own BM25, times its prior.
    pub fn page_score(&self, scored: &ScoredPages, index: usize) -> f32 {
        // The maximum of integers vectorises, where that of floats does not.
        let best = scored.sections(index).iter().map(|score| score.to_bits()).max();
        let PageScore { shared, whole, .. } = scored.pages[index];
        (shared + whole + f32::from_bits(best.unwrap_or(0))) * self.prior(scored.ordinals[index])
    }

    #[inline]
    fn prior(&self, ordinal: u32) -> f32 {
        let row = &self.collection.catalog.pages[ordinal as usize];
        (1.0 + self.retrieval.prior * row.citations) * self.boost(row)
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
