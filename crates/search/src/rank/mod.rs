//! Reranking: one scoring function for keywords, questions and posts.
//!
//! ```text
//! score = boost × Σ weight(query length) × signal
//! ```
//!
//! `signals` defines the signals, and `model` holds the weights that `cargo xtask fit` learns.

mod explanation;
mod model;
mod proximity;
mod signals;

use trawline_model::index::{
    Bm25Params, Candidate, Candidates, Field, Order, PageCandidate, PerField, SectionAddress,
};

pub use explanation::{Explanation, SignalScore, TermScore};
pub use model::{ConfidenceInputs, KNOTS, Model, ModelError, Signals, interpolation, score};
use proximity::Proximity;
use signals::SignalInputs;
pub use signals::{SIGNALS, Signal};

use crate::plan::{Plan, Source};
use crate::semantic::Similarities;

/// The sections of each page that are looked at closely.
pub(crate) const SECTIONS_PER_PAGE: usize = 3;

/// The factor on the score of a page that is pinned for the query.
const PINNED: f32 = 1000.0;

/// The sections in a long page of reference.
const LONG_PAGE: f32 = 150.0;

// What chooses among a page's sections, beside their BM25F.
const SECTION_PAIRS: f32 = 0.1;
const SECTION_HEADING: f32 = 0.3;
const SECTION_LINKS: f32 = 0.02;
const SECTION_SIMILARITY: f32 = 0.1;

/// The parameters of BM25F, the same for every site and query.
pub(crate) const BM25: Bm25Params = {
    let (mut field, mut b) = ([0.0; Field::ALL.len()], [0.0; Field::ALL.len()]);
    let mut at = 0;
    while at < field.len() {
        (field[at], b[at]) = match Field::ALL[at] {
            Field::Title | Field::AnchorText => (3.0, 0.5),
            Field::PageAnchorText => (2.0, 0.5),
            Field::PageName => (4.0, 0.0),
            Field::Opening => (0.0, 0.0),
            Field::Heading | Field::DefinedTerm => (4.0, 0.5),
            Field::Emphasis => (2.0, 0.0),
            Field::Breadcrumb => (1.0, 0.5),
            Field::Body => (0.6, 0.4),
            Field::Code => (0.2, 0.5),
            Field::Menu => (0.1, 0.5),
            Field::Name => (1.6, 0.0),
        };
        at += 1;
    }
    Bm25Params { field: PerField(field), b: PerField(b), k1: 2.0, page: 0.6, page_b: 0.6 }
};

/// The number of candidates that are reranked. It depends on the query alone, so pages of results
/// agree with each other however deep they go. A wider window finds no more: the pages that it adds
/// are raised wrongly as often as rightly.
pub(crate) fn window(plan: &Plan<'_>) -> usize {
    (8 + 4 * plan.length).min(16)
}

/// The weight of inbound links in candidate retrieval. It only has to keep the pages that the
/// `inlinks` signal would raise within the [`window`].
#[expect(clippy::cast_precision_loss, reason = "the length is small")]
pub(crate) fn retrieval_prior(plan: &Plan<'_>) -> f32 {
    0.06 * (plan.length.clamp(1, 9) as f32).sqrt()
}

/// A candidate page with its final score.
pub(crate) struct RankedPage {
    /// Its index in [`Candidates::pages`].
    pub page: usize,
    pub score: f32,
    /// `None` past the reranked pages.
    pub signals: Option<Signals>,
    /// Indexes of its sections, best first, each with its score as a share of the first's.
    pub sections: Vec<(usize, f32)>,
}

/// Scores the candidates of one query.
pub(crate) struct Ranker<'a> {
    plan: &'a Plan<'a>,
    candidates: &'a Candidates,
    /// The candidates that are reranked come first, and are this many.
    reranked: usize,
    similarities: Option<&'a Similarities>,
    weights: Signals,
    /// For each clause, its weight times its IDF among sections, as a share of all of theirs.
    /// It is 0 for the query's name and pin.
    importance: Vec<f32>,
    /// The same by IDF among pages.
    page_importance: Vec<f32>,
    /// What a section would score if it were saturated with every term.
    ideal_score: f32,
    /// How long the reranked pages are: 0 if each has one section, and 1 at [`LONG_PAGE`].
    page_size: f32,
    name_clause: Option<usize>,
    pin_clause: Option<usize>,
    proximity: Proximity,
}

impl<'a> Ranker<'a> {
    #[expect(clippy::cast_precision_loss, reason = "a logarithm needs few digits")]
    pub fn new(
        plan: &'a Plan<'a>,
        candidates: &'a Candidates,
        reranked: usize,
        similarities: Option<&'a Similarities>,
    ) -> Self {
        let weighted = |clause: usize| match plan.sources[clause] {
            Source::Name | Source::Pin => (0.0, 0.0),
            _ => {
                let (idf, weight) =
                    (candidates.statistics.idf(clause), plan.clauses[clause].weight);
                (weight * idf.among_sections, weight * idf.among_pages)
            }
        };
        let (mut importance, mut page_importance): (Vec<_>, Vec<_>) =
            (0..plan.clauses.len()).map(weighted).unzip();
        let (ideal_score, _) = (normalise(&mut importance), normalise(&mut page_importance));
        let reranked = reranked.min(candidates.pages.len());
        let sizes = candidates.pages[..reranked]
            .iter()
            .map(|it| (it.section_count as f32).ln() / LONG_PAGE.ln());
        Self {
            weights: Model::built_in().weights(plan.length, similarities.is_some()),
            page_size: sizes.sum::<f32>() / reranked.max(1) as f32,
            name_clause: plan.sources.iter().position(|it| matches!(it, Source::Name)),
            pin_clause: plan.sources.iter().position(|it| matches!(it, Source::Pin)),
            proximity: Proximity::new(plan, &importance),
            plan,
            candidates,
            reranked,
            similarities,
            importance,
            page_importance,
            ideal_score,
        }
    }

    /// The same, for text that is itself part of the sites. What is related to a section is what is
    /// like it, however few pages link there.
    pub fn without_link_prior(self) -> Self {
        Self { page_size: 0.0, ..self }
    }

    /// Every candidate: by score, unless they are to stay in the order of their PageRank.
    pub fn rank(&self, order: Order) -> Vec<RankedPage> {
        let pages = &self.candidates.pages;
        let reranked = if order == Order::Rank { pages.len() } else { self.reranked };
        let described = |&(_, page): &(usize, &PageCandidate)| !page.sections.is_empty();
        let mut ranking: Vec<_> = pages.iter().enumerate().map(|it| self.unscored(it)).collect();
        for (at, page) in pages.iter().enumerate().take(reranked).filter(described) {
            let inputs = SignalInputs::new(self, page);
            let signals = SIGNALS.map(|signal| (signal.value)(&inputs));

            let sections = self.order_sections(page, &inputs.section_pairs);
            let score = score(self.boost(page), &signals, &self.weights);
            ranking[at] = RankedPage { page: at, score, signals: Some(signals), sections };
        }
        if order == Order::Relevance {
            let (top, rest) = ranking.split_at_mut(reranked);
            top.sort_by(|a, b| b.score.total_cmp(&a.score));
            // The rest keep retrieval's order and proportions, below the last reranked page.
            let last = top.last().map_or(0.0, |last| last.score);
            let cutoff = pages[..reranked.min(window(self.plan))].last().map_or(0.0, |it| it.score);
            for ranked in rest {
                ranked.score = last * (pages[ranked.page].score / cutoff).min(1.0);
            }
        }
        ranking
    }

    /// How much a match of a clause says, from 0 to 1.
    pub fn importance(&self, clause: usize) -> f32 {
        self.importance[clause]
    }

    /// The best candidate's score in retrieval, as a share of what the query could score at all.
    /// Unlike scores, this can be compared between queries.
    pub fn best_match(&self) -> f32 {
        self.candidates.pages.first().map_or(0.0, |best| best.score / self.ideal_score.max(1.0))
    }

    pub fn boost(&self, page: &PageCandidate) -> f32 {
        if self.is_pinned(page) { PINNED } else { page.boost }
    }

    pub fn is_pinned(&self, page: &PageCandidate) -> bool {
        let counts = self.pin_clause.and_then(|pin| page.counts.get(pin));
        counts.is_some_and(|counts| counts[Field::PageName] > 0.0)
    }

    fn unscored(&self, (at, page): (usize, &PageCandidate)) -> RankedPage {
        let is_shown = at >= self.reranked && !page.sections.is_empty();
        let sections = if is_shown { self.order_sections(page, &[]) } else { Vec::new() };
        RankedPage { page: at, score: 0.0, signals: None, sections }
    }

    /// The top of the page comes first if the query is the page's title, or is pinned to the page.
    fn order_sections(&self, page: &PageCandidate, pairs: &[f32]) -> Vec<(usize, f32)> {
        let score = |(at, section): (usize, &Candidate)| {
            let words = section.score / self.ideal_score
                + SECTION_PAIRS * pairs.get(at).unwrap_or(&0.0)
                + SECTION_HEADING * self.heading_beyond_title(page, section);
            let address = SectionAddress { page: page.handle, section: section.handle };
            let similarity = self.similarities.and_then(|all| all.of_section(address));
            let links = 1.0 + SECTION_LINKS * f32::from(section.popularity);
            (at, words * links + SECTION_SIMILARITY * similarity.unwrap_or(0.0))
        };
        let mut sections: Vec<_> = page.sections.iter().enumerate().map(score).collect();
        let leads_to_top = self.is_titled(page) || self.is_pinned(page);
        let is_top = |at: usize| leads_to_top && page.sections[at].handle == page.first_section;
        sections.sort_by(|a, b| is_top(b.0).cmp(&is_top(a.0)).then(b.1.total_cmp(&a.1)));
        let best = sections.iter().map(|it| it.1).fold(f32::MIN_POSITIVE, f32::max);
        for (rank, (_, score)) in sections.iter_mut().enumerate() {
            *score = if rank == 0 { 1.0 } else { *score / best };
        }
        sections
    }

    /// The share of the query that is in a section's heading and not in its page's title. The title's
    /// words choose the page, and the others a place in it.
    fn heading_beyond_title(&self, page: &PageCandidate, section: &Candidate) -> f32 {
        let terms = self.importance.iter().zip(&page.counts).zip(&section.counts);
        let beyond = terms.filter(|((_, on_page), _)| on_page[Field::Title] == 0.0);
        beyond
            .map(|((it, _), own)| it * (own[Field::Heading] + own[Field::DefinedTerm]).min(1.0))
            .sum()
    }

    fn is_titled(&self, page: &PageCandidate) -> bool {
        let mut words =
            self.plan.sources.iter().zip(&page.counts).filter(|it| it.0.is_content_word());
        self.name_clause.is_some_and(|name| page.counts[name][Field::PageName] > 0.0)
            && words.all(|(_, counts)| counts[Field::Title] > 0.0)
    }
}

/// Divides `values` by their sum, and returns that. It is never 0.
fn normalise(values: &mut [f32]) -> f32 {
    let sum = values.iter().sum::<f32>().max(1e-6);
    for value in values {
        *value /= sum;
    }
    sum
}
