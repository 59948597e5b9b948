//! Each signal's part in a score.

use std::collections::BTreeMap;

use serde::Serialize;
use trawline_model::index::Field;

use super::{RankedPage, Ranker, SIGNALS};

/// The parts of a score, which is `boost × Σ value × weight`.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Explanation {
    /// The signals. A hit past the reranked ones has only `retrieval`.
    pub signals: Vec<SignalScore>,
    /// The factor from `--boost`, the page's own weight, its kind or a pin.
    pub boost: f32,
    /// The parts of the query that the page matches.
    pub terms: Vec<TermScore>,
}

/// One signal's part in a score.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct SignalScore {
    /// Its name.
    pub name: &'static str,
    /// What it measures on this page, usually from 0 to 1.
    pub value: f32,
    /// Its weight, for a query of this length.
    pub weight: f32,
}

/// How one part of a query matches.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct TermScore {
    /// The word, phrase, completion or synonym.
    pub term: String,
    /// Its share of the query, by its weight and its IDF.
    pub importance: f32,
    /// Its occurrences in each field of the page. An inflection counts for less than one.
    pub fields: BTreeMap<&'static str, f32>,
}

impl Ranker<'_> {
    /// The parts of a page's score.
    pub fn explain(&self, ranked: &RankedPage) -> Explanation {
        let page = &self.candidates.pages[ranked.page];
        let boost = self.boost(page);
        let signals = match ranked.signals {
            Some(values) => (SIGNALS.iter().zip(values).zip(self.weights))
                .filter(|((signal, _), _)| !signal.is_semantic || self.similarities.is_some())
                .map(|((signal, value), weight)| SignalScore { name: signal.name, value, weight })
                .collect(),
            None => {
                vec![SignalScore { name: "retrieval", value: ranked.score / boost, weight: 1.0 }]
            }
        };
        let term = |clause: usize| TermScore {
            term: self.plan.sources[clause].label().to_owned(),
            importance: self.importance[clause],
            fields: (Field::ALL.into_iter())
                .map(|field| (field.name(), page.counts[clause][field]))
                .filter(|&(_, count)| count > 0.0)
                .collect(),
        };
        let terms = (0..self.plan.clauses.len()).map(term).filter(|it| !it.fields.is_empty());
        Explanation { signals, boost, terms: terms.collect() }
    }
}
