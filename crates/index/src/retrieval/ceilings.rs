//! Scoring only the pages that can be among the best.
//!
//! A word's *ceiling* on a page is the most that it earns any section there. No section scores
//! more than the sum of a query's ceilings. So those sums, with no posting read, give the number
//! of matches and rule out most pages, and the hits are exactly those of scoring every match.

use std::io;
use std::sync::Arc;

use trawline_model::index::{Order, Retrieval, Statistics};

use super::alone::{Alone, Frequency};
use super::scores::Scores;
use super::selection::{Selection, Standing, keep_best};
use super::{Collection, Postings};

/// The pages that are scored first, for each that is wanted. Their scores set the bar for the rest.
const FIRST_ROUND: usize = 3;
/// Allows for the rounding of sums that are taken in another order.
const ROUNDING: f32 = 1.0001;

/// The ceilings of a clause of weight 1.
pub(super) struct Ceilings {
    frequency: Frequency,
    pages: Vec<Ceiling>,
}

struct Ceiling {
    place: u32,
    score: f32,
    meets_demands: bool,
}

impl HeapSize for Ceilings {
    fn heap_size(&self) -> usize {
        size_of_val(&*self.pages)
    }
}

impl<P: Postings> Collection<P> {
    /// For each clause of a recall.
    pub(super) fn ceilings(&self, retrieval: &Retrieval<'_>) -> io::Result<Vec<Arc<Ceilings>>> {
        let keep = |scores: &Scores, frequency| {
            let ceiling = |&place: &u32| Ceiling {
                place,
                score: self.best_score(scores, retrieval, place),
                meets_demands: scores.pages[place as usize].matched_terms != 0,
            };
            Ceilings { frequency, pages: scores.seen_pages.iter().map(ceiling).collect() }
        };
        let alone = retrieval.clauses.iter().map(|clause| Alone(retrieval, clause));
        alone.map(|it| self.ceilings.get_or_insert_with(it, || it.score(self, keep))).collect()
    }

    /// Notes on each page the demands that it meets, and the sum of its ceilings.
    pub(super) fn add_ceilings(
        &self,
        scores: &mut Scores,
        retrieval: &Retrieval<'_>,
        ceilings: &[Arc<Ceilings>],
    ) -> Statistics {
        let mut statistics = self.statistics(ceilings.len());
        for (number, (clause, ceilings)) in retrieval.clauses.iter().zip(ceilings).enumerate() {
            ceilings.frequency.note(&mut statistics, number);
            for ceiling in &ceilings.pages {
                let page = scores.see(ceiling.place);
                page.ceiling += clause.weight * ceiling.score;
                page.matched_terms |= clause.satisfies * u64::from(ceiling.meets_demands);
            }
        }
        statistics
    }

    /// As [`Collection::select`], when `scores` has only the ceilings so far.
    pub(super) fn select_below_ceilings(
        &self,
        scores: &mut Scores,
        retrieval: &Retrieval<'_>,
        statistics: &Statistics,
    ) -> io::Result<Selection> {
        let (counted, complete) = self.admit(scores, retrieval);
        let hope = |&place: &u32| match retrieval.order {
            Order::Relevance => {
                Standing::new(ROUNDING * scores.pages[place as usize].ceiling, place)
            }
            Order::Rank => Standing::new(0.0, place),
        };
        let mut hopes: Vec<Standing> = counted.iter().map(hope).collect();
        let first = retrieval.pages.saturating_mul(FIRST_ROUND).min(hopes.len());
        if first < hopes.len() {
            hopes.select_nth_unstable(first);
        }

        let mut best = Vec::new();
        for round in <[_; 2]>::from(hopes.split_at(first)) {
            let bar = best.last().copied().filter(|_| best.len() == retrieval.pages);
            let may_win =
                |hope: &&Standing| retrieval.pages > 0 && bar.is_none_or(|bar| **hope < bar);
            let places: Vec<u32> = round.iter().filter(may_win).map(|it| it.place()).collect();
            scores.add_among(self, retrieval, statistics, &places)?;
            best.extend(places.iter().map(|&place| self.standing(scores, retrieval, place)));
            keep_best(&mut best, retrieval.pages);
        }
        Ok(Selection {
            pages: self.with_best_sections(scores, retrieval, &best),
            counted,
            complete,
        })
    }
}
