//! Scoring search and recommendation against judgments, so that a site can guard its search in CI.

mod beir;
mod judgments;

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;
use trawline_corpus::load;
use trawline_model::Section;
use trawline_model::index::Filter;
use trawline_search::{Hit, SearchRequest, TrainingSample};

pub use judgments::Judgments;

use crate::document::{section_at, with_nested};
use crate::locate::locate;
use crate::{Engine, Error, RecommendRequest};
use judgments::{Judgment, Relevant};

/// The hits that are judged.
const DEPTH: usize = 10;

/// How well search answers a set of judged queries. Pages are judged, whatever their section.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Evaluation {
    /// The number of queries.
    pub queries: usize,
    /// The mean reciprocal rank of the first relevant page among the top ten.
    pub mrr: f64,
    /// The mean normalised discounted cumulative gain of the top ten, with grades as gains.
    pub ndcg: f64,
    /// The share of queries whose first hit is relevant.
    pub success_1: f64,
    /// The share with a relevant page among the top ten.
    pub success_10: f64,
    /// Of the first hits that are relevant and judged with an anchor, the share whose section
    /// holds it.
    pub anchor_accuracy: Option<f64>,
    /// The same, counting also a section beneath the one that holds the anchor.
    pub anchor_within: Option<f64>,
    /// The queries whose first hit is not relevant, worst first.
    pub worst: Vec<QueryOutcome>,
}

/// How one query did.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct QueryOutcome {
    /// Its id.
    pub id: String,
    /// Its text.
    pub query: String,
    /// The rank of the first relevant page, from 1, if one is among the top ten.
    pub rank: Option<usize>,
    /// The first hit.
    pub found: Option<String>,
    /// The relevant pages.
    pub relevant: Vec<String>,
    #[serde(skip)]
    ndcg: f64,
    #[serde(skip)]
    placement: Option<Placement>,
}

/// Where a hit's section stands to the one that holds a judged anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Placement {
    Elsewhere,
    Beneath,
    Same,
}

impl Engine {
    /// Runs every judged query, and keeps the `worst` ones that went wrong.
    #[expect(clippy::cast_precision_loss, reason = "counts of queries are small")]
    pub fn evaluate(
        &self,
        judgments: &Judgments,
        filter: &Filter,
        worst: usize,
    ) -> Result<Evaluation, Error> {
        self.warm_up()?;
        let outcomes = judgments.0.par_iter().map(|judgment| self.judge(judgment, filter));
        let mut outcomes = outcomes.collect::<Result<Vec<_>, _>>()?;
        let queries = outcomes.len();
        let mean = |value: fn(&QueryOutcome) -> f64| {
            outcomes.iter().map(value).sum::<f64>() / queries as f64
        };
        let placements: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.placement).collect();
        let share = |least| {
            let right = placements.iter().filter(|&&placement| placement >= least).count();
            (!placements.is_empty()).then(|| right as f64 / placements.len() as f64)
        };
        let evaluation = Evaluation {
            queries,
            mrr: mean(|outcome| outcome.rank.map_or(0.0, |rank| 1.0 / rank as f64)),
            ndcg: mean(|outcome| outcome.ndcg),
            success_1: mean(|outcome| f64::from(outcome.rank == Some(1))),
            success_10: mean(|outcome| f64::from(outcome.rank.is_some())),
            anchor_accuracy: share(Placement::Same),
            anchor_within: share(Placement::Beneath),
            worst: Vec::new(),
        };
        outcomes.retain(|outcome| outcome.rank != Some(1));
        outcomes.sort_by_key(|outcome| std::cmp::Reverse(outcome.rank.unwrap_or(usize::MAX)));
        outcomes.truncate(worst);
        Ok(Evaluation { worst: outcomes, ..evaluation })
    }

    /// For each judged query, the signals and grades of its candidates, to fit the ranking on.
    pub fn training_samples(
        &self,
        judgments: &Judgments,
        filter: &Filter,
    ) -> Result<Vec<TrainingSample>, Error> {
        self.warm_up()?;
        let sample = |judgment: &Judgment| {
            let filter = filter.clone();
            let mut sample = if let Some(post) = &judgment.post {
                let request = RecommendRequest { filter, ..RecommendRequest::default() };
                self.batch_recommender(&request)?.recommender_for(post)?.training_sample(post)?
            } else {
                let request = SearchRequest { filter, ..SearchRequest::new(&judgment.query) };
                self.with_searcher(&request, |it, request, embed| {
                    it.training_sample(request, embed)
                })?
            };
            for page in &mut sample.candidates {
                let judged = judgment.of_page(&page.id, page.address.as_ref().unwrap_or(&page.id));
                page.grade = judged.map(|relevant| relevant.grade).fold(0.0, f64::max);
            }
            Ok(sample)
        };
        judgments.0.par_iter().map(sample).collect()
    }

    fn judged_hits(&self, judgment: &Judgment, filter: &Filter) -> Result<Vec<Hit>, Error> {
        let filter = filter.clone();
        let Some(post) = &judgment.post else {
            let request =
                SearchRequest { limit: DEPTH, filter, ..SearchRequest::new(&judgment.query) };
            return Ok(self.search(&request)?.hits);
        };
        let request = RecommendRequest { filter, ..RecommendRequest::default() };
        let recommended = self.batch_recommender(&request)?.recommend(post, DEPTH)?;
        Ok(recommended.hits.into_iter().map(|found| found.hit).collect())
    }

    fn judge(&self, judgment: &Judgment, filter: &Filter) -> Result<QueryOutcome, Error> {
        let hits = self.judged_hits(judgment, filter)?;
        // Several sites may hold a judged page, which is credited only once.
        let mut credited = HashSet::new();
        let grade = |hit| {
            let best = judgment.of(hit).max_by(|a, b| a.grade.total_cmp(&b.grade));
            best.filter(|best| credited.insert(best.page())).map_or(0.0, |best| best.grade)
        };
        let grades: Vec<f64> = hits.iter().map(grade).collect();
        let anchors: Vec<_> = hits.first().into_iter().flat_map(|hit| judgment.of(hit)).collect();
        Ok(QueryOutcome {
            id: judgment.id.clone(),
            query: judgment.query.clone(),
            rank: grades.iter().position(|&grade| grade > 0.0).map(|place| place + 1),
            found: hits.first().map(|hit| hit.best.url.clone()),
            relevant: judgment.relevant.iter().map(|relevant| relevant.name.clone()).collect(),
            ndcg: gain(&grades) / gain(&judgment.ideal_grades()),
            placement: hits.first().map(|hit| self.placement(hit, &anchors)).transpose()?.flatten(),
        })
    }

    /// The hit's closest placement to an anchor of `relevant`; `None` if none has an anchor.
    fn placement(&self, hit: &Hit, relevant: &[&Relevant]) -> Result<Option<Placement>, Error> {
        let anchors: Vec<_> = relevant.iter().filter_map(|relevant| relevant.anchor(hit)).collect();
        if anchors.is_empty() {
            return Ok(None);
        }
        let store = self.published()?;
        let located = locate(&*store, &hit.id, Some(&hit.site))?;
        let page = load(&*store, &located.site, &located.page)?;
        let sections = page.body.sections();
        let is_hit = |section: &Section<'_>| section.anchor == hit.best.anchor.as_deref();
        let placement = |anchor: &String| match section_at(&page, &sections, anchor) {
            Some(at) if is_hit(&sections[at]) => Placement::Same,
            Some(at) if sections[with_nested(&sections, at)].iter().any(is_hit) => {
                Placement::Beneath
            }
            _ => Placement::Elsewhere,
        };
        Ok(anchors.iter().map(placement).max())
    }
}

/// The discounted cumulative gain of the first grades.
fn gain(grades: &[f64]) -> f64 {
    (2u32..)
        .zip(grades.iter().take(DEPTH))
        .map(|(rank, grade)| grade / f64::from(rank).log2())
        .sum()
}
