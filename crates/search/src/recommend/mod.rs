//! Recommendation: the sections that answer a whole post.
//!
//! A [`Post`] is planned, retrieved and ranked as a query is. That gives a [`Shortlist`], which is
//! then described as hits. Apart from that, a [`Glossary`] finds a post's keywords.

pub(crate) mod coverage;
mod glossary;
mod post;
mod shortlist;
mod subject;

use trawline_model::index::{Deadline, Filter, Order, Retrieval};

pub use glossary::{Glossary, Keyword, KeywordPlace};
pub use post::{Part, Post, is_fence};
pub use shortlist::{DEFAULT_MIN_CONFIDENCE, Recommendation, Shortlist};

use crate::plan::{Mode, Plan};
use crate::rank::{ConfidenceInputs, Model};
use crate::searcher::Retrieved;
use crate::semantic::Similarities;
use crate::{SearchError, Searcher, TrainingSample};

/// Recommends from one generation of an index.
pub struct Recommender<'a> {
    searcher: Searcher<'a>,
    filter: Filter,
    deadline: Deadline,
    is_for_stored_text: bool,
    similarities: Option<Similarities>,
}

impl<'a> Searcher<'a> {
    /// A recommender of the pages that pass `filter`.
    ///
    /// # Errors
    /// If the filter names an unknown site, or is past a limit.
    pub fn recommender(self, filter: &Filter) -> Result<Recommender<'a>, SearchError> {
        let (filter, (deadline, is_for_stored_text, similarities)) =
            (self.checked(filter)?, Default::default());
        Ok(Recommender { searcher: self, filter, deadline, is_for_stored_text, similarities })
    }
}

impl<'a> Recommender<'a> {
    /// The same, for text that is itself part of the sites.
    #[must_use]
    pub fn for_stored_text(self) -> Self {
        Self { is_for_stored_text: true, ..self }
    }

    /// The same, knowing how similar each section is to the post that comes next.
    #[must_use]
    pub fn with_similarities(self, similarities: Option<Similarities>) -> Self {
        Self { similarities, ..self }
    }

    /// The same, giving up with [`SearchError::TimedOut`] once `deadline` has passed.
    #[must_use]
    pub fn with_deadline(self, deadline: Deadline) -> Self {
        Self { deadline, ..self }
    }

    /// Ranks at least the best `pages` pages.
    ///
    /// # Errors
    /// If the index fails, or the deadline passes.
    pub fn shortlist(self, post: &Post, pages: usize) -> Result<Shortlist<'a>, SearchError> {
        let Self { searcher: Searcher { index, .. }, deadline, is_for_stored_text, .. } = self;
        let filter = self.filter.clone();
        let retrieved = self.retrieve(post, pages)?;
        let ranker = retrieved.ranker();
        let ranker = if is_for_stored_text { ranker.without_link_prior() } else { ranker };
        let ranking = ranker.rank(Order::Relevance);
        let importance =
            (0..retrieved.plan.clauses.len()).map(|it| ranker.importance(it)).collect();

        let coverage = coverage::of(&retrieved);
        let scores = ranking.iter().take(retrieved.reranked).map(|ranked| ranked.score);
        let confidence =
            ConfidenceInputs::new(scores, coverage).chance(&Model::built_in().confidence);
        let covered = coverage > coverage::ENOUGH;
        Ok(Shortlist {
            confidence,
            covered,
            index,
            filter,
            deadline,
            retrieved,
            ranking,
            importance,
        })
    }

    /// The signals of the pages that [`Recommender::shortlist`] would rerank.
    ///
    /// # Errors
    /// As for [`Recommender::shortlist`].
    pub fn training_sample(self, post: &Post) -> Result<TrainingSample, SearchError> {
        TrainingSample::of(self.searcher.index, &self.retrieve(post, 0)?)
    }

    fn retrieve(self, post: &Post, pages: usize) -> Result<Retrieved<'a>, SearchError> {
        let Self { searcher, filter, deadline, is_for_stored_text, similarities } = self;
        let plan = Plan::new(&post.query(), searcher, &filter, Mode::Post)?;
        let usual = plan.retrieval(&filter, deadline);
        let prior = if is_for_stored_text { 0.0 } else { usual.prior };
        // With no query terms to hold, no back end counts the complete matches.
        let retrieval = Retrieval { pages: pages.max(usual.pages), prior, all_terms: 0, ..usual };
        let mut candidates = searcher.retrieve(&retrieval)?;
        let reranked = match &similarities {
            Some(all) => searcher.add_nearest(all, &retrieval, &mut candidates)?,
            None => retrieval.pages_with_occurrences,
        };
        Ok(Retrieved { plan, candidates, reranked, similarities })
    }
}
