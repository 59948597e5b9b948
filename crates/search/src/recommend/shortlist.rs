//! The ranked sections of a post, and the hits that are made of them.

use serde::Serialize;
use trawline_model::index::{
    Deadline, FieldSet, Filter, IndexReader, PageCandidate, SectionAddress,
};

use crate::hit::shown_variant;
use crate::plan::Source;
use crate::rank::RankedPage;
use crate::searcher::{Retrieved, check_deadline};
use crate::snippet::Highlighter;
use crate::{Hit, SearchError, SectionHit, Snippet};

/// The confidence from which a first hit is good enough to send to a customer.
pub const DEFAULT_MIN_CONFIDENCE: f32 = 0.5;

/// The most words in an excerpt, and the bytes that about as many words of prose take.
const EXCERPT_WORDS: usize = 60;
const EXCERPT_BYTES: usize = 340;

/// The most terms that are listed as matching.
const MAX_TERMS: usize = 10;

/// The sections that may answer a post, before any is read.
pub struct Shortlist<'a> {
    /// From 0 to 1, the chance that the first of them answers it.
    pub confidence: f32,
    /// Whether the sites cover its subject at all.
    pub covered: bool,
    pub(super) index: &'a dyn IndexReader,
    pub(super) filter: Filter,
    pub(super) deadline: Deadline,
    pub(super) retrieved: Retrieved<'a>,
    /// Best first.
    pub(super) ranking: Vec<RankedPage>,
    /// For each clause.
    pub(super) importance: Vec<f32>,
}

/// A section that answers a post.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Recommendation {
    /// Its page, heading, trail and link, with an excerpt as the snippet.
    #[serde(flatten)]
    pub hit: Hit,
    /// The words of the post that it matches, by falling weight times IDF.
    pub terms: Vec<String>,
}

impl Shortlist<'_> {
    /// Describes the first `limit` pages, each by its best section that `keeps` accepts.
    ///
    /// # Errors
    /// If the index fails, or the deadline passes.
    pub fn describe(
        &self,
        limit: usize,
        keeps: impl Fn(&Hit) -> bool,
    ) -> Result<Vec<Recommendation>, SearchError> {
        let Retrieved { plan, candidates, .. } = &self.retrieved;
        let highlighter =
            Highlighter::new(plan, |clause| self.importance[clause]).with_length(EXCERPT_BYTES);
        let best_section = |ranked: &RankedPage| {
            let page = &candidates.pages[ranked.page];
            let section = page.sections[ranked.sections.first()?.0].handle;
            Some(SectionAddress { page: page.handle, section })
        };
        self.index.prefetch(&mut self.ranking.iter().take(limit).filter_map(best_section))?;
        let mut described: Vec<Recommendation> = Vec::new();
        for ranked in &self.ranking {
            if described.len() == limit {
                break;
            }
            check_deadline(self.deadline)?;
            let page = &candidates.pages[ranked.page];
            let (stored, variants) = shown_variant(self.index, page.handle, (&self.filter, 0))?;
            // Retrieval leaves it to the scores to choose among a page's translations.
            if described.iter().any(|it| it.hit.is_page(&stored.site, &stored.id)) {
                continue;
            }
            for &(at, share) in &ranked.sections {
                let (section, score) =
                    (self.index.section(page.sections[at].handle)?, share * ranked.score);
                let mut best =
                    SectionHit::new((&stored, page.language), section, &highlighter, score);
                shorten(&mut best.snippet);
                let hit = Hit::new((stored.clone(), variants.clone()), best);
                if keeps(&hit) {
                    described.push(Recommendation { hit, terms: self.matched(page, at) });
                    break;
                }
            }
        }
        // A page whose best section was turned down has a lower score.
        described.sort_by(|a, b| b.hit.best.score.total_cmp(&a.hit.best.score));
        Ok(described)
    }

    /// None for a section that only its meaning brought in.
    fn matched(&self, page: &PageCandidate, section: usize) -> Vec<String> {
        let (sources, own) = (&self.retrieved.plan.sources, &page.sections[section].counts);
        let occurs = |&clause: &usize| {
            let mut shared = FieldSet::OF_PAGE.without(FieldSet::LONG).fields();
            !matches!(sources[clause], Source::Name | Source::Pin)
                && !sources[clause].is_stop_word()
                && (own[clause].0.iter().any(|&count| count > 0.0)
                    || shared.any(|field| page.counts[clause][field] > 0.0))
        };
        let mut clauses: Vec<usize> = (0..sources.len()).filter(occurs).collect();
        clauses.sort_by(|&a, &b| self.importance[b].total_cmp(&self.importance[a]));
        let labels = clauses.iter().map(|&clause| sources[clause].label().trim_start_matches('='));
        labels.take(MAX_TERMS).map(str::to_owned).collect()
    }
}

/// Short words, as code has them, can pass the limit within [`EXCERPT_BYTES`].
fn shorten(excerpt: &mut Snippet) {
    if let Some((end, _)) = excerpt.text.match_indices(char::is_whitespace).nth(EXCERPT_WORDS - 1) {
        excerpt.text.replace_range(end.., "…");
        excerpt.highlights.retain(|range| range.end <= end);
    }
}
