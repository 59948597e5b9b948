//! Each signal's part in a score.

use std::collections::BTreeMap;

use serde::Serialize;
use trawline_model::index::{Candidate, Field, PageCandidate};

use super::Ranker;

/// The parts of a score, which is `(Σ terms + nearness) × (1 + pagerank + section_links)`.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Explanation {
    /// What each matching part of the query earns.
    pub terms: Vec<TermScore>,
    /// What exact and near phrases earn.
    pub nearness: f32,
    /// The share that the page's PageRank adds.
    pub pagerank: f32,
    /// The share that links to the section add.
    pub section_links: f32,
    /// Where meaning ranked too: how the score above and meaning make up the hit's score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blend: Option<crate::semantic::Blend>,
}

/// What one part of a query earns.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct TermScore {
    /// The word, phrase, completion or synonym.
    pub term: String,
    /// Its BM25F in the section.
    pub section: f32,
    /// Its BM25 in the whole page.
    pub page: f32,
    /// Its occurrences in each field. An inflection counts for less than one.
    pub fields: BTreeMap<&'static str, f32>,
}

impl Ranker<'_> {
    /// The parts of [`Ranker::score`]. `labels` names the clauses.
    pub fn explain(
        &self,
        labels: &[String],
        page: &PageCandidate,
        section: &Candidate,
    ) -> Explanation {
        let term = |(clause, label): (usize, &String)| TermScore {
            term: label.clone(),
            section: self.in_section(clause, section),
            page: self.in_page(clause, page),
            fields: (Field::ALL.into_iter())
                .map(|field| (field.name(), section.counts[clause][field]))
                .filter(|&(_, count)| count > 0.0)
                .collect(),
        };
        Explanation {
            terms: labels
                .iter()
                .enumerate()
                .map(term)
                .filter(|t| t.section + t.page > 0.0)
                .collect(),
            nearness: self.proximity(section),
            pagerank: self.bm25.prior(page.authority, 0) - 1.0,
            section_links: self.bm25.prior(0.0, section.popularity) - 1.0,
            blend: None,
        }
    }
}
