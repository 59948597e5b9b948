//! Term proximity: neighbouring words of the query that stand together in a text.

use trawline_model::index::{Candidate, Field, Occurrence, PageCandidate};

use crate::plan::Plan;

/// Two words that are further apart than this are not together.
const MAX_DISTANCE: u32 = 8;
/// What a pair counts for in the other order, or further apart than in the query.
const LOOSE: f32 = 0.35;

/// The pairs of a query, ready to be counted.
pub(super) struct Proximity {
    clauses: usize,
    /// For a first and a second clause, the number of their pair and its distance in the query.
    /// That is 0 if the query has them in the other order.
    table: Vec<Option<(u8, u32)>>,
    /// For each pair, the sum of the importance of its words.
    importance: Vec<f32>,
}

impl Proximity {
    pub fn new(plan: &Plan<'_>, importance: &[f32]) -> Self {
        let clauses = if plan.pairs.is_empty() { 0 } else { plan.clauses.len() };
        let mut table = vec![None; clauses * clauses];
        for (pair, number) in plan.pairs.iter().zip(0..) {
            table[pair.first * clauses + pair.second] = Some((number, pair.distance));
            table[pair.second * clauses + pair.first].get_or_insert((number, 0));
        }
        let importance = plan.pairs.iter().map(|it| importance[it.first] + importance[it.second]);
        Self { clauses, table, importance: importance.collect() }
    }

    /// The credit for pairs on the page, and in each of its candidate sections.
    pub fn pairs(&self, page: &PageCandidate) -> (f32, Vec<f32>) {
        if self.importance.is_empty() {
            return (0.0, Vec::new());
        }
        let mut on_page = vec![0.0; self.importance.len()];
        let mut counts = on_page.clone();
        let mut in_section = |section: &Candidate| {
            counts.fill(0.0);
            self.each_pair(&section.occurrences, |pair, field, count| {
                on_page[pair] += count;
                counts[pair] += if field == Field::Title { 0.0 } else { count };
            });
            self.credit(&counts)
        };
        let sections = page.sections.iter().map(&mut in_section).collect();
        (self.credit(&on_page), sections)
    }

    fn each_pair(&self, occurrences: &[Occurrence], mut each: impl FnMut(usize, Field, f32)) {
        for (at, second) in occurrences.iter().enumerate() {
            let earlier = occurrences[..at].iter().rev().take_while(|first| {
                first.field == second.field && second.position - first.position <= MAX_DISTANCE
            });
            for first in earlier {
                if let Some((pair, distance)) =
                    self.table[first.clause * self.clauses + second.clause]
                {
                    // The parts of one identifier share a position, and so have no order.
                    let is_as_typed = second.position - first.position <= distance;
                    each(pair.into(), second.field, if is_as_typed { 1.0 } else { LOOSE });
                }
            }
        }
    }

    fn credit(&self, counts: &[f32]) -> f32 {
        counts.iter().zip(&self.importance).map(|(count, it)| it * count / (count + 1.0)).sum()
    }
}

#[cfg(test)]
mod tests {
    use trawline_model::index::{Pair, Pattern};

    use super::*;

    fn counts(places: &[(u32, usize)]) -> Vec<f32> {
        let clauses = vec![Pattern::Word(Vec::new()).into(); 2];
        let pairs = vec![Pair { first: 0, second: 1, distance: 2 }];
        let proximity = Proximity::new(&Plan { clauses, pairs, ..Plan::default() }, &[0.5, 0.5]);
        let occurrence = |&(position, clause)| Occurrence { field: Field::Body, position, clause };
        let (occurrences, mut counts) = (places.iter().map(occurrence).collect::<Vec<_>>(), vec![]);
        proximity.each_pair(&occurrences, |_, _, count| counts.push(count));
        counts
    }

    #[test]
    fn a_pair_counts_fully_in_order_and_no_further_apart_than_in_the_query() {
        assert_eq!(counts(&[(1, 0), (2, 1), (20, 0), (22, 1)]), [1.0, 1.0]);
        assert_eq!(counts(&[(1, 1), (2, 0), (5, 1), (14, 0)]), [LOOSE, LOOSE]);
    }
}
