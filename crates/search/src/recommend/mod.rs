//! Recommendation: the sections that answer a whole post.
//!
//! A [`Post`] becomes weighted clauses (`mentions`, `terms`), which are recalled and ranked as a
//! query's are, under other `bm25`. That gives a [`Shortlist`], which is then described as hits.
//! Apart from that, a [`Glossary`] finds a post's keywords.

mod bm25;
mod confidence;
mod glossary;
mod mentions;
mod post;
mod shortlist;
mod terms;

use trawline_model::index::{
    Bm25Params, Deadline, Field, FieldSet, Filter, Matching, Order, PageCandidate, Retrieval,
};

pub use glossary::{Glossary, Keyword, KeywordPlace};
pub use post::{Part, Post, is_fence};
use shortlist::RankedSection;
pub use shortlist::{Recommendation, Shortlist};

use crate::rank::Ranker;
use crate::searcher::check_deadline;
use crate::semantic::{Fusion, Similarities, WINDOW};
use crate::{SearchError, Searcher};

/// The fewest pages that are ranked.
const PAGES: usize = 20;

/// The sections whose mean score is their page's. A post has so many words that some section
/// somewhere matches by chance, and several of one page seldom do.
const SECTIONS_PER_PAGE: u8 = 4;

/// The factor on a page whose whole name is a word of the post, as a module's or a product's is.
const NAMED: f32 = 1.15;

/// How far a post's words are trusted beside its meaning, where a query's count as 1. A post
/// describes a problem, and seldom in the words of its answer.
const TRUST_IN_WORDS: f32 = 0.55;

/// Recommends from one generation of an index.
pub struct Recommender<'a> {
    searcher: Searcher<'a>,
    filter: Filter,
    bm25: Bm25Params,
    deadline: Deadline,
    similarities: Option<Similarities>,
}

impl<'a> Searcher<'a> {
    /// A recommender of the pages that pass `filter`.
    ///
    /// # Errors
    /// If the filter names an unknown site.
    pub fn recommender(self, filter: &Filter) -> Result<Recommender<'a>, SearchError> {
        let filter = self.checked(filter)?;
        Ok(Recommender {
            searcher: self,
            filter,
            bm25: bm25::for_posts(),
            deadline: Deadline::default(),
            similarities: None,
        })
    }
}

impl<'a> Recommender<'a> {
    /// How often the sites use a word in lower case, in any of its forms.
    #[must_use]
    pub fn frequency(&self, word: &str) -> u32 {
        crate::plan::variants::frequency(self.searcher.index.lexicon(), word)
    }

    /// The same, for text that is itself part of the sites.
    #[must_use]
    pub fn for_stored_text(self) -> Self {
        Self { bm25: bm25::for_stored_text(), ..self }
    }

    /// The same, fusing in how near each section is in meaning to the post that comes next.
    #[must_use]
    pub fn with_similarities(self, similarities: Option<Similarities>) -> Self {
        Self { similarities, ..self }
    }

    /// The same, giving up with [`SearchError::TimedOut`] once `deadline` has passed.
    #[must_use]
    pub fn with_deadline(self, deadline: Deadline) -> Self {
        Self { deadline, ..self }
    }

    /// Ranks the sections of the best `pages` pages.
    ///
    /// # Errors
    /// If the index fails.
    pub fn shortlist(&self, post: &Post, pages: usize) -> Result<Shortlist<'a>, SearchError> {
        let index = self.searcher.index;
        let counted = mentions::count(post, index.lexicon(), self.searcher.synonyms);
        let terms = terms::Terms::new(counted, index.lexicon());
        let retrieval = Retrieval {
            clauses: &terms.clauses,
            excluded: &[],
            all_terms: 0,
            required_terms: 0,
            matching_fields: FieldSet::ALL,
            matching: Matching::Partial,
            filter: &self.filter,
            bm25: &self.bm25,
            order: Order::Relevance,
            pages: pages.max(if self.similarities.is_some() { WINDOW } else { PAGES }),
            pages_with_occurrences: 0,
            sections_per_page: SECTIONS_PER_PAGE.into(),
            skipped: 0..0,
            deadline: self.deadline,
        };
        let mut candidates = self.searcher.retrieve(&retrieval)?;
        let widen = |similarities| Fusion::widen(similarities, index, &retrieval, &mut candidates);
        let fusion = self.similarities.as_ref().map(widen).transpose()?;
        check_deadline(self.deadline)?;
        let ranker = Ranker::new(&terms.clauses, &candidates.statistics, &self.bm25);
        let mut sections: Vec<_> =
            candidates.pages.iter().flat_map(|page| rank(&ranker, page)).collect();
        sections.sort_by(|a, b| b.score.total_cmp(&a.score));

        let best = sections.first().and_then(|best| shortlist::counts(&candidates, best));
        let mut confident = best.is_some_and(|best| confidence::is_confident(&terms, best));
        if let Some(fusion) = fusion {
            let nearest = fusion.nearest(&candidates.pages);
            confident &= nearest.is_none_or(|similarity| similarity >= confidence::NEAR_ENOUGH);
            sections = fuse(&fusion, &ranker, &candidates.pages);
        }
        let importances =
            (0..terms.clauses.len()).map(|clause| ranker.importance(clause)).collect();
        Ok(Shortlist { confident, sections, index, terms, importances, candidates })
    }
}

/// The sections of `pages` by their words and their meaning, page by page.
fn fuse(fusion: &Fusion<'_>, ranker: &Ranker<'_>, pages: &[PageCandidate]) -> Vec<RankedSection> {
    let scores = |page: &_| rank(ranker, page).map(|it| it.score).collect();
    let ranking = fusion.rank(pages, TRUST_IN_WORDS, scores);
    let sections = ranking.into_iter().flat_map(|ranked| {
        let page = &pages[ranked.page];
        ranked.sections.into_iter().map(|(at, blend)| RankedSection {
            page: page.handle,
            section: page.sections[at].handle,
            score: blend.score(),
        })
    });
    sections.collect()
}

/// Scores a page's sections so that the best has the score of the page.
fn rank(ranker: &Ranker<'_>, page: &PageCandidate) -> impl Iterator<Item = RankedSection> {
    let scores: Vec<f32> =
        page.sections.iter().map(|section| ranker.score(page, section)).collect();
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    // A short page has few sections to show, so each that it lacks counts as half of its best.
    let lacking = (scores.len()..SECTIONS_PER_PAGE.into()).map(|_| best * 0.5);
    let counted = scores.iter().copied().take(SECTIONS_PER_PAGE.into());
    let mean = counted.chain(lacking).sum::<f32>() / f32::from(SECTIONS_PER_PAGE);
    let mut counts = page.sections.iter().take(1).flat_map(|section| &section.counts);
    let factor = if counts.any(|counts| counts[Field::PageName] > 0.0) { NAMED } else { 1.0 };
    page.sections.iter().zip(scores).map(move |(section, score)| RankedSection {
        page: page.handle,
        section: section.handle,
        score: score / best * mean * factor,
    })
}
