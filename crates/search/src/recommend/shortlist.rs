//! The ranked sections of a post, and the hits that are made of them.

use serde::Serialize;
use trawline_model::index::{Candidate, Candidates, Handle, IndexReader, SectionAddress};

use super::SECTIONS_PER_PAGE;
use super::terms::Terms;
use crate::snippet::Highlighter;
use crate::{Hit, SearchError, SectionHit, Snippet};

/// The most words in an excerpt, and the bytes that about as many words of prose take.
const EXCERPT_WORDS: usize = 60;
const EXCERPT_BYTES: usize = 340;

/// The most terms that are listed as matching.
const MAX_TERMS: usize = 10;

/// The sections that may answer a post, before any is read.
pub struct Shortlist<'a> {
    /// Whether the best of them is likely to be on the post's subject.
    pub confident: bool,
    /// Best first.
    pub(super) sections: Vec<RankedSection>,
    pub(super) index: &'a dyn IndexReader,
    pub(super) terms: Terms<'a>,
    /// For each clause.
    pub(super) importances: Vec<f32>,
    pub(super) candidates: Candidates,
}

/// A place in a [`Shortlist`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RankedSection {
    pub page: Handle,
    pub section: Handle,
    /// Higher is better.
    pub score: f32,
}

/// A section that answers a post.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Recommendation {
    /// Its page, heading, trail and link, with an excerpt as the snippet.
    #[serde(flatten)]
    pub hit: Hit,
    /// The words of the post that it matches, the most telling first.
    pub terms: Vec<String>,
}

impl Shortlist<'_> {
    /// Describes the first `limit` pages, each by its best section that `keeps` accepts.
    ///
    /// # Errors
    /// If the index fails.
    pub fn describe(
        &self,
        limit: usize,
        keeps: impl Fn(&Hit) -> bool,
    ) -> Result<Vec<Recommendation>, SearchError> {
        let highlighter = Highlighter::new(&self.terms.clauses, |clause| self.importances[clause])
            .with_length(EXCERPT_BYTES);
        let (mut pages, mut described) = (Vec::new(), Vec::new());
        let likely = self.sections.iter().take(limit.saturating_mul(SECTIONS_PER_PAGE.into()));
        self.index.prefetch(
            &mut likely.map(|it| SectionAddress { page: it.page, section: it.section }),
        )?;
        for ranked in &self.sections {
            if described.len() == limit {
                break;
            }
            if pages.contains(&ranked.page) {
                continue;
            }
            let stored = self.index.page(ranked.page)?;
            let section = self.index.section(ranked.section)?;
            let mut best = SectionHit::new(&stored, section, &highlighter, ranked.score);
            shorten(&mut best.snippet);
            let hit = Hit::new(stored, best);
            if keeps(&hit) {
                pages.push(ranked.page);
                described.push(Recommendation { hit, terms: self.matched(ranked) });
            }
        }
        Ok(described)
    }

    /// None for a section that only its meaning brought in.
    fn matched(&self, ranked: &RankedSection) -> Vec<String> {
        let Some(section) = counts(&self.candidates, ranked) else { return Vec::new() };
        let occurs = |&clause: &usize| section.counts[clause].0.iter().any(|&count| count > 0.0);
        let mut clauses: Vec<usize> = (0..self.importances.len()).filter(occurs).collect();
        clauses.sort_by(|&a, &b| self.importances[b].total_cmp(&self.importances[a]));
        clauses
            .iter()
            .take(MAX_TERMS)
            .map(|&clause| self.terms.words[clause].text.clone())
            .collect()
    }
}

/// What the index counted in a section, if it is among the candidates.
pub(super) fn counts<'c>(
    candidates: &'c Candidates,
    ranked: &RankedSection,
) -> Option<&'c Candidate> {
    let page = candidates.pages.iter().find(|page| page.handle == ranked.page)?;
    page.sections.iter().find(|section| section.handle == ranked.section)
}

/// Short words, as code has them, can pass the limit within [`EXCERPT_BYTES`].
fn shorten(excerpt: &mut Snippet) {
    if let Some((end, _)) = excerpt.text.match_indices(char::is_whitespace).nth(EXCERPT_WORDS - 1) {
        excerpt.text.replace_range(end.., "…");
        excerpt.highlights.retain(|range| range.end <= end);
    }
}
