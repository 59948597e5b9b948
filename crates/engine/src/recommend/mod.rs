//! Recommending the sections that answer posts.

mod gaps;
mod glossary;
mod related;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use serde::Serialize;
use trawline_model::index::{Deadline, Filter, IndexReader};
use trawline_posts::{Cleaned, PostRow, main_subjects};
use trawline_search::{
    DEFAULT_MIN_CONFIDENCE, Glossary, Keyword, Post, Recommendation, Recommender, SearchError,
    Searcher, check_limit,
};

pub(crate) use glossary::Glossaries;
pub use related::Related;

use crate::{Engine, Error, SheetError};

/// The posts that are answered at once, on all cores. Memory holds two such batches.
const BATCH: usize = 256;

/// The factor on the confidence of a post whose subject no page mentions. Of 124 such judged posts,
/// about this share of the expected number had a right first hit.
const WITH_UNKNOWN_SUBJECT: f32 = 0.85;

/// How posts are to be answered.
#[derive(Clone, Debug)]
pub struct RecommendRequest {
    /// The number of sections for each post, each from another page.
    pub limit: usize,
    /// Which pages may be recommended.
    pub filter: Filter,
    /// Globs of pages that list terms, whose every entry is to be a keyword.
    pub keywords_from: Vec<String>,
    /// Whether meaning counts too, where a site has vectors.
    pub semantic: bool,
    /// The confidence from which an answer is `confident`.
    pub min_confidence: f32,
    /// When to give up, with [`SearchError::TimedOut`].
    pub deadline: Deadline,
}

impl Default for RecommendRequest {
    fn default() -> Self {
        Self {
            limit: 10,
            filter: Filter::default(),
            keywords_from: Vec::new(),
            semantic: true,
            min_confidence: DEFAULT_MIN_CONFIDENCE,
            deadline: Deadline::default(),
        }
    }
}

impl RecommendRequest {
    /// Refuses a request that asks for too much.
    pub fn check(&self) -> Result<(), Error> {
        if !(0.0..=1.0).contains(&self.min_confidence) {
            return Err(SearchError::Confidence.into());
        }
        Ok(check_limit(self.limit)?)
    }
}

/// A post with the sections that answer it.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Answer {
    /// The post. The positions of keywords count characters of its title, text and code.
    #[serde(flatten)]
    pub row: PostRow,
    /// Whether the post says nothing.
    pub empty: bool,
    /// From 0 to 1, the chance that the first hit answers it.
    pub confidence: f32,
    /// Whether that is high enough to send the first hit to a customer.
    pub confident: bool,
    /// Whether the sites treat its subject at all.
    pub covered: bool,
    /// The terms of the sites that it mentions.
    pub keywords: Vec<Keyword>,
    /// Best first.
    pub hits: Vec<Recommendation>,
}

/// What the sites say to a post.
#[derive(Clone, Debug)]
pub struct Recommendations {
    /// From 0 to 1, the chance that the first hit answers it.
    pub confidence: f32,
    /// Whether that is high enough to send the first hit to a customer.
    pub confident: bool,
    /// Whether the sites treat its subject at all.
    pub covered: bool,
    /// Best first.
    pub hits: Vec<Recommendation>,
}

/// Answers any number of posts from one generation.
pub(crate) struct BatchRecommender<'a> {
    engine: &'a Engine,
    index: Arc<dyn IndexReader>,
    /// The part of `index` that is searched.
    searched: Arc<dyn IndexReader>,
    request: &'a RecommendRequest,
    /// The request's, made ready for `index`.
    filter: Filter,
    /// Whether the sites treat each phrase that has been looked up.
    treated: Mutex<HashMap<String, bool>>,
}

impl Engine {
    /// Answers one post.
    pub fn recommend(&self, post: PostRow, request: &RecommendRequest) -> Result<Answer, Error> {
        self.batch_recommender(request)?.answer(post, &*self.glossary(request)?)
    }

    /// Answers posts on all cores, and passes the answers on in the posts' order.
    pub fn recommend_all<E: From<Error>>(
        &self,
        posts: impl Iterator<Item = Result<PostRow, SheetError>>,
        request: &RecommendRequest,
        each: impl FnMut(Answer) -> Result<(), E>,
    ) -> Result<(), E> {
        let (batch_recommender, glossary) =
            (self.batch_recommender(request)?, self.glossary(request)?);
        in_order(posts, |post| batch_recommender.answer(post, &glossary), each)
    }

    pub(crate) fn batch_recommender<'a>(
        &'a self,
        request: &'a RecommendRequest,
    ) -> Result<BatchRecommender<'a>, Error> {
        request.check()?;
        let snapshot = self.snapshot()?;
        let (searched, filter) = self.prepare(&snapshot, &request.filter)?;
        let index = Arc::clone(&snapshot.reader);
        let treated = Mutex::default();
        let batch_recommender =
            BatchRecommender { engine: self, index, searched, request, filter, treated };
        batch_recommender.recommender()?;
        Ok(batch_recommender)
    }
}

impl BatchRecommender<'_> {
    fn recommender(&self) -> Result<Recommender<'_>, Error> {
        let searcher = Searcher::new(&*self.searched, &self.engine.synonyms);
        Ok(searcher.recommender(&self.filter)?.with_deadline(self.request.deadline))
    }

    /// A recommender that also knows what `post` means, if the sites have vectors.
    pub fn recommender_for(&self, post: &Post) -> Result<Recommender<'_>, Error> {
        if !self.request.semantic {
            return self.recommender();
        }
        let similarities =
            self.engine.similarities(&self.index, &self.request.filter.sites, || post.gist());
        Ok(self.recommender()?.with_similarities(similarities))
    }

    /// What the sites say to the question of a post, in up to `limit` sections.
    pub fn recommend(&self, post: &Post, limit: usize) -> Result<Recommendations, Error> {
        let shortlist = self.recommender_for(post)?.shortlist(post, limit)?;
        let (mut confidence, hits) = (shortlist.confidence, shortlist.describe(limit, |_| true)?);
        let (subjects, recommender) =
            (main_subjects(post, language_of(&hits)), self.recommender()?);
        // A hit can lead the others by far, and yet the post be about what no page has a word for.
        if !subjects.iter().all(|word| recommender.mentions(word)) {
            confidence *= WITH_UNKNOWN_SUBJECT;
        }
        let confident = confidence > 0.0 && confidence >= self.request.min_confidence;
        let mut covered = confidence >= DEFAULT_MIN_CONFIDENCE;
        if !covered && shortlist.covered {
            covered = subjects
                .iter()
                .try_fold(true, |all, it| Ok::<_, Error>(all && self.treats(it)?))?;
        }
        Ok(Recommendations { confidence, confident, covered, hits })
    }

    /// Whether the sites treat what a phrase names.
    fn treats(&self, phrase: &str) -> Result<bool, Error> {
        let known = || self.treated.lock().unwrap_or_else(PoisonError::into_inner);
        let phrase = phrase.to_lowercase();
        if let Some(&is_treated) = known().get(&phrase) {
            return Ok(is_treated);
        }
        let is_treated = self.recommender()?.treats(&phrase)?;
        known().insert(phrase, is_treated);
        Ok(is_treated)
    }

    fn answer(&self, mut row: PostRow, glossary: &Glossary) -> Result<Answer, Error> {
        let Cleaned { question, masked, .. } = row.clean();
        let Recommendations { confidence, confident, covered, hits } =
            self.recommend(&question, self.request.limit)?;
        let (empty, keywords) = (row.post.is_empty(), glossary.keywords(&masked));
        Ok(Answer { row, empty, confidence, confident, covered, keywords, hits })
    }
}

/// The language of the first hit, which a post most likely shares.
fn language_of(hits: &[Recommendation]) -> &str {
    hits.first().and_then(|first| first.hit.language.as_deref()).unwrap_or_default()
}

/// Works on one batch of posts while this thread passes on the results of the batch before.
fn in_order<T: Send, E: From<Error>>(
    mut posts: impl Iterator<Item = Result<PostRow, SheetError>>,
    work: impl Fn(PostRow) -> Result<T, Error> + Sync,
    mut each: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let mut done: Vec<Result<T, Error>> = Vec::new();
    loop {
        let batch: Vec<_> = posts.by_ref().take(BATCH).collect();
        let (is_last, mut next) = (batch.is_empty(), Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = batch.into_par_iter().map(|post| work(post?)).collect());
            done.into_iter().try_for_each(|result| each(result?))
        })?;
        if is_last {
            return Ok(());
        }
        done = next;
    }
}
