//! The feature vectors that the ranking is fitted on.

use serde::{Deserialize, Serialize};
use trawline_model::index::{IndexReader, Order, SectionAddress};

use crate::SearchError;
use crate::rank::Signals;
use crate::recommend::coverage;
use crate::searcher::Retrieved;

/// All that the scores of one query or post are worked out from. None of it depends on the weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainingSample {
    /// The length of the query, which chooses the weights.
    pub length: usize,
    /// Whether sentence vectors were used.
    pub semantic: bool,
    /// How much of the query the sites cover, from 0 to 1.
    pub coverage: f32,
    /// The reranked pages, in the order of retrieval.
    pub candidates: Vec<TrainingCandidate>,
}

/// One page of a [`TrainingSample`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainingCandidate {
    /// The page's id.
    pub id: String,
    /// Its web address, if it has one.
    pub address: Option<String>,
    /// The value of each of [`SIGNALS`](crate::SIGNALS).
    pub signals: Signals,
    /// The factor on its score.
    pub boost: f32,
    /// Its judged relevance, which the caller fills in.
    pub grade: f64,
}

impl TrainingSample {
    pub(crate) fn of(
        index: &dyn IndexReader,
        retrieved: &Retrieved<'_>,
    ) -> Result<Self, SearchError> {
        let (ranker, pages) = (retrieved.ranker(), &retrieved.candidates.pages);
        let mut ranking = ranker.rank(Order::Relevance);
        ranking.sort_by_key(|ranked| ranked.page);
        index.prefetch(
            &mut pages
                .iter()
                .map(|it| SectionAddress { page: it.handle, section: it.first_section }),
        )?;
        let mut candidates = Vec::new();
        for (page, signals) in ranking.iter().filter_map(|it| Some((&pages[it.page], it.signals?)))
        {
            let (stored, boost) = (index.page(page.handle)?, ranker.boost(page));
            let (id, address) = (stored.id, stored.address);
            candidates.push(TrainingCandidate { id, address, signals, boost, grade: 0.0 });
        }
        let (length, semantic) = (retrieved.plan.length, retrieved.similarities.is_some());
        Ok(Self { length, semantic, coverage: coverage::of(retrieved), candidates })
    }
}
