//! Term proximity: words that follow each other as they do in the query.

use trawline_model::index::{Candidate, Field, Occurrence, PageCandidate};

use crate::plan::Plan;

/// The pairs of a query, ready to be counted.
pub(super) struct Proximity {
    clauses: usize,
    /// For a first and a second clause, the number of their pair and its distance in the query.
    table: Vec<Option<(usize, u32)>>,
    max_distance: u32,
    /// For each pair, the mean importance of its words.
    importance: Vec<f32>,
}

impl Proximity {
    pub fn new(plan: &Plan<'_>, importance: &[f32]) -> Self {
        let clauses = if plan.pairs.is_empty() { 0 } else { plan.clauses.len() };
        let mut table = vec![None; clauses * clauses];
        for (number, pair) in plan.pairs.iter().enumerate() {
            table[pair.first * clauses + pair.second] = Some((number, pair.distance));
        }
        let pairs = plan.pairs.iter();
        let max_distance = pairs.clone().map(|pair| pair.distance).max().unwrap_or(0);
        let importance =
            pairs.map(|it| importance[it.first].midpoint(importance[it.second])).collect();
        Self { clauses, table, max_distance, importance }
    }

    /// The credit for pairs that stand in order and no further apart than in the query: on the
    /// page, and in each of its candidate sections.
    pub fn pairs(&self, page: &PageCandidate) -> (f32, Vec<f32>) {
        if self.importance.is_empty() {
            return (0.0, Vec::new());
        }
        let mut on_page = vec![0.0; self.importance.len()];
        let mut counts = on_page.clone();
        let mut in_section = |section: &Candidate| {
            counts.fill(0.0);
            self.each_pair(&section.occurrences, |pair, field| {
                on_page[pair] += 1.0;
                counts[pair] += f32::from(field != Field::Title);
            });
            self.credit(&counts)
        };
        let sections = page.sections.iter().map(&mut in_section).collect();
        (self.credit(&on_page), sections)
    }

    fn each_pair(&self, occurrences: &[Occurrence], mut each: impl FnMut(usize, Field)) {
        for (at, second) in occurrences.iter().enumerate() {
            let earlier = occurrences[..at].iter().rev().take_while(|first| {
                first.field == second.field && second.position - first.position <= self.max_distance
            });
            for first in earlier {
                let apart = second.position - first.position;
                let pair =
                    |a: &Occurrence, b: &Occurrence| self.table[a.clause * self.clauses + b.clause];
                // The parts of one identifier share a position, and so have no order.
                let found =
                    pair(first, second).or_else(|| pair(second, first).filter(|_| apart == 0));
                if let Some((number, _)) = found.filter(|&(_, distance)| apart <= distance) {
                    each(number, second.field);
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

    fn count(places: &[(u32, usize)]) -> usize {
        let clauses = vec![Pattern::Word(Vec::new()).into(); 2];
        let pairs = vec![Pair { first: 0, second: 1, distance: 2 }];
        let proximity = Proximity::new(&Plan { clauses, pairs, ..Plan::default() }, &[0.5, 0.5]);
        let occurrence = |&(position, clause)| Occurrence { field: Field::Body, position, clause };
        let mut count = 0;
        proximity.each_pair(&places.iter().map(occurrence).collect::<Vec<_>>(), |_, _| count += 1);
        count
    }

    #[test]
    fn a_pair_counts_in_order_and_no_further_apart_than_in_the_query() {
        assert_eq!(count(&[(1, 0), (2, 1), (10, 0), (12, 1)]), 2);
        assert_eq!(count(&[(1, 1), (2, 0), (5, 1)]), 0);
    }
}
