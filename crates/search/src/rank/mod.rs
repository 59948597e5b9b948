//! Ranking: one pure function from a candidate's counts to its score.
//!
//! ```text
//! score = (BM25F of the section + BM25 of its page + nearness) × (1 + PageRank + links to it)
//! ```

mod explanation;
mod nearness;

use trawline_model::index::{
    Candidate, Clause, Field, PageCandidate, PerField, Rarity, Statistics, Weights,
};

pub use explanation::{Explanation, TermScore};

/// The weights of search, the same for every site.
pub(crate) fn search_weights() -> Weights {
    let weight_and_dilution = |field| match field {
        Field::Title => (3.0, 0.5),
        Field::PageLinks => (2.0, 0.5),
        Field::PageName => (4.0, 0.0),
        Field::Heading | Field::Term => (4.0, 0.5),
        Field::Keyword => (1.5, 0.0),
        Field::Trail => (1.0, 0.5),
        Field::Body => (1.0, 0.3),
        Field::Code | Field::Menu => (0.3, 0.5),
        Field::Links => (5.0, 0.5),
        Field::Name => (1.3, 0.0),
    };
    Weights {
        field: PerField::from_fn(|field| weight_and_dilution(field).0),
        dilution: PerField::from_fn(|field| weight_and_dilution(field).1),
        saturation: 2.0,
        page: 0.4,
        page_dilution: 0.6,
        authority: 0.03,
        popularity: 0.02,
    }
}

/// Scores the candidates of one query.
pub(crate) struct Ranker<'a> {
    clauses: &'a [Clause<'a>],
    statistics: &'a Statistics,
    weights: &'a Weights,
    rarities: Vec<Rarity>,
}

impl<'a> Ranker<'a> {
    pub fn new(
        clauses: &'a [Clause<'a>],
        statistics: &'a Statistics,
        weights: &'a Weights,
    ) -> Self {
        let rarities = (0..clauses.len()).map(|clause| statistics.rarity(clause)).collect();
        Self { clauses, statistics, weights, rarities }
    }

    /// The score of one section of `page`.
    pub fn score(&self, page: &PageCandidate, section: &Candidate) -> f32 {
        let words: f32 = (0..self.clauses.len())
            .map(|clause| self.in_section(clause, section) + self.in_page(clause, page))
            .sum();
        (words + self.nearness(section)) * self.weights.prior(page.authority, section.popularity)
    }

    /// What the words of the query would score if each were saturated. Scores of different
    /// queries can be compared as shares of this.
    pub fn ideal(&self) -> f32 {
        let words =
            self.clauses.iter().zip(&self.rarities).filter(|(clause, _)| clause.position.is_some());
        words.map(|(clause, rarity)| clause.weight * rarity.among_sections).sum()
    }

    /// How much a match of each clause says.
    pub fn importance(&self, clause: usize) -> f32 {
        self.clauses[clause].weight * self.rarities[clause].among_sections
    }

    /// One clause's BM25F: its counts are weighted and added over the fields, then saturated.
    fn in_section(&self, clause: usize, section: &Candidate) -> f32 {
        let counts = &section.counts[clause];
        let weighted = Field::ALL.into_iter().filter(|&field| counts[field] > 0.0).map(|field| {
            let mean_length = self.statistics.mean_lengths[field];
            counts[field] * self.weights.occurrence(field, section.lengths[field], mean_length)
        });
        self.importance(clause) * self.weights.saturate(weighted.sum())
    }

    /// One clause's BM25 over the whole page.
    fn in_page(&self, clause: usize, page: &PageCandidate) -> f32 {
        let mean_length = self.statistics.mean_page_length;
        self.clauses[clause].weight
            * self.rarities[clause].among_pages
            * self.weights.page_share(page.counts[clause], page.length, mean_length)
    }
}
