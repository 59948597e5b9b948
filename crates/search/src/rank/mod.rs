//! Ranking: one pure function from a candidate's counts to its score.
//!
//! ```text
//! score = (BM25F of the section + BM25 of its page + nearness) × (1 + PageRank + links to it)
//! ```

mod explanation;
mod proximity;

use trawline_model::index::{
    Bm25Params, Candidate, Clause, Field, Idf, PageCandidate, PerField, Statistics,
};

pub use explanation::{Explanation, TermScore};

/// The weights of search, the same for every site.
pub(crate) fn bm25_params() -> Bm25Params {
    let weight_and_b = |field| match field {
        Field::Title => (3.0, 0.5),
        Field::PageAnchorText => (2.0, 0.5),
        Field::PageName => (4.0, 0.0),
        Field::Heading | Field::Term => (4.0, 0.5),
        Field::Keyword => (1.5, 0.0),
        Field::Trail => (1.0, 0.5),
        Field::Body => (1.0, 0.3),
        Field::Code | Field::Menu => (0.3, 0.5),
        Field::AnchorText => (5.0, 0.5),
        Field::Name => (1.3, 0.0),
    };
    Bm25Params {
        field: PerField::from_fn(|field| weight_and_b(field).0),
        b: PerField::from_fn(|field| weight_and_b(field).1),
        k1: 2.0,
        page: 0.4,
        page_b: 0.6,
        authority: 0.03,
        popularity: 0.02,
    }
}

/// Scores the candidates of one query.
pub(crate) struct Ranker<'a> {
    clauses: &'a [Clause<'a>],
    statistics: &'a Statistics,
    bm25: &'a Bm25Params,
    idfs: Vec<Idf>,
}

impl<'a> Ranker<'a> {
    pub fn new(
        clauses: &'a [Clause<'a>],
        statistics: &'a Statistics,
        bm25: &'a Bm25Params,
    ) -> Self {
        let idfs = (0..clauses.len()).map(|clause| statistics.idf(clause)).collect();
        Self { clauses, statistics, bm25, idfs }
    }

    /// The score of one section of `page`.
    pub fn score(&self, page: &PageCandidate, section: &Candidate) -> f32 {
        let words: f32 = (0..self.clauses.len())
            .map(|clause| self.in_section(clause, section) + self.in_page(clause, page))
            .sum();
        (words + self.proximity(section)) * self.bm25.prior(page.authority, section.popularity)
    }

    /// What the words of the query would score if each were saturated. Scores of different
    /// queries can be compared as shares of this.
    pub fn ideal(&self) -> f32 {
        let words =
            self.clauses.iter().zip(&self.idfs).filter(|(clause, _)| clause.position.is_some());
        words.map(|(clause, idf)| clause.weight * idf.among_sections).sum()
    }

    /// How much a match of each clause says.
    pub fn importance(&self, clause: usize) -> f32 {
        self.clauses[clause].weight * self.idfs[clause].among_sections
    }

    /// One clause's BM25F: its counts are weighted and added over the fields, then saturated.
    fn in_section(&self, clause: usize, section: &Candidate) -> f32 {
        let counts = &section.counts[clause];
        let weighted = Field::ALL.into_iter().filter(|&field| counts[field] > 0.0).map(|field| {
            let mean_length = self.statistics.mean_lengths[field];
            counts[field] * self.bm25.occurrence(field, section.lengths[field], mean_length)
        });
        self.importance(clause) * self.bm25.saturate(weighted.sum())
    }

    /// One clause's BM25 over the whole page.
    fn in_page(&self, clause: usize, page: &PageCandidate) -> f32 {
        let mean_length = self.statistics.mean_page_length;
        self.clauses[clause].weight
            * self.idfs[clause].among_pages
            * self.bm25.page_share(page.counts[clause], page.length, mean_length)
    }
}
