//! Fusing the score that words earn with nearness in meaning, for search and recommendation.

use serde::Serialize;
use trawline_model::StoreError;
use trawline_model::index::{
    Candidate, Candidates, Handle, IndexReader, PageCandidate, Place, Recall,
};

use crate::searcher::RankedPage;

/// The pages that are best by their words, and that meaning reorders. It is fixed so that pages
/// of results agree with each other.
pub(crate) const WINDOW: usize = 50;
/// The most pages that are considered for their meaning alone.
pub(crate) const NOMINEES: usize = 20;
/// The share of a fused score that meaning can earn.
const MEANING: f32 = 0.6;
/// Below this similarity a page is no hit unless its words make it one.
const LEAST_SIMILARITY: f32 = 0.2;
/// Words always count a little, if only to order what is not embedded.
const LEAST_TRUST: f32 = 0.1;

/// How near each embedded section is to one query, from 0 for unrelated to 1 for the same.
#[derive(Clone, Debug, Default)]
pub struct Affinity(Vec<(Place, f32)>);

/// The parts of a fused score, which is their sum.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Blend {
    /// What the section's words earn.
    pub words: f32,
    /// What its meaning earns.
    pub meaning: f32,
    /// Its similarity to the query; `None` if it is not embedded.
    pub similarity: Option<f32>,
}

impl FromIterator<(Place, f32)> for Affinity {
    fn from_iter<I: IntoIterator<Item = (Place, f32)>>(sections: I) -> Self {
        let mut sections: Vec<_> = sections.into_iter().collect();
        sections.sort_by_key(|&(place, _)| place);
        Self(sections)
    }
}

impl Affinity {
    /// The affinities that the models of different sites give, as one.
    pub fn join(parts: impl Iterator<Item = Self>) -> Self {
        parts.flat_map(|part| part.0).collect()
    }

    /// The nearest section of each page that is near at all, nearest first.
    pub(crate) fn nominees(&self) -> Vec<Place> {
        let pages = self.0.chunk_by(|a, b| a.0.page == b.0.page);
        let mut nearest: Vec<_> = pages.filter_map(nearest).collect();
        nearest.retain(|&(_, similarity)| similarity >= LEAST_SIMILARITY);
        nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
        nearest.into_iter().map(|(place, _)| place).collect()
    }

    fn of_page(&self, page: Handle) -> &[(Place, f32)] {
        let rest = &self.0[self.0.partition_point(|(place, _)| place.page < page)..];
        &rest[..rest.partition_point(|(place, _)| place.page == page)]
    }
}

fn nearest(sections: &[(Place, f32)]) -> Option<(Place, f32)> {
    sections.iter().copied().rev().max_by(|a, b| a.1.total_cmp(&b.1))
}

/// One query's fusion: first it widens what words have recalled, then it ranks all of that.
pub(crate) struct Fusion<'a> {
    affinity: &'a Affinity,
    /// The candidates that meaning reorders come first, and are this many.
    pooled: usize,
    /// The greatest similarity among them.
    nearest: f32,
    /// The score from words that counts as full.
    full_score: f32,
}

impl<'a> Fusion<'a> {
    /// Adds the sections that are nearest in meaning to the answer of `recall`, which must have
    /// asked for at least [`WINDOW`] pages.
    pub fn widen(
        affinity: &'a Affinity,
        index: &dyn IndexReader,
        recall: &Recall<'_>,
        candidates: &mut Candidates,
    ) -> Result<Self, StoreError> {
        let among = Recall { pages: NOMINEES, pages_with_occurrences: 0, ..recall.clone() };
        let nominated = index.recall_among(&among, &affinity.nominees())?;
        candidates.total += nominated.total;
        candidates.facets.add(nominated.facets);

        let pages = &mut candidates.pages;
        let mut beyond = pages.split_off(WINDOW.min(pages.len()));
        for mut nominee in nominated.pages {
            beyond.retain(|page| page.handle != nominee.handle);
            let Some(page) = pages.iter_mut().find(|page| page.handle == nominee.handle) else {
                pages.push(nominee);
                continue;
            };
            nominee.sections.retain(|new| page.sections.iter().all(|it| it.handle != new.handle));
            page.sections.append(&mut nominee.sections);
        }
        let similarities = pages.iter().filter_map(|page| nearest(affinity.of_page(page.handle)));
        let nearest = similarities.map(|(_, similarity)| similarity).fold(0.0, f32::max);
        let pooled = pages.len();
        pages.append(&mut beyond);
        Ok(Self { affinity, pooled, nearest, full_score: 1.0 })
    }

    /// Ranks the widened candidates, given what each section's words earn. The best of those scores
    /// counts as `trust` of a full one.
    pub fn rank(
        &mut self,
        pages: &[PageCandidate],
        trust: f32,
        scores: impl Fn(&PageCandidate) -> Vec<f32>,
    ) -> Vec<RankedPage> {
        let scores: Vec<_> = pages.iter().map(scores).collect();
        let best = scores.iter().flatten().copied().fold(f32::MIN_POSITIVE, f32::max);
        self.full_score = best / trust.max(LEAST_TRUST);
        let rank_page = |(place, page): (usize, &PageCandidate)| {
            let fused = |(section, &score)| {
                let blend = self.blend(place, page, section, score);
                blend.words + blend.meaning
            };
            let mut sections: Vec<_> =
                page.sections.iter().zip(&scores[place]).map(fused).enumerate().collect();
            sections.sort_by(|a, b| b.1.total_cmp(&a.1));
            RankedPage { page: place, sections }
        };
        let mut ranking: Vec<_> = pages.iter().enumerate().map(rank_page).collect();
        ranking.sort_by(|a, b| {
            let is_beyond = |ranked: &RankedPage| ranked.page >= self.pooled;
            is_beyond(a).cmp(&is_beyond(b)).then(b.score().total_cmp(&a.score()))
        });
        ranking
    }

    /// The fused score of a section of the candidate at `place`, whose words earn `score`.
    pub fn blend(
        &self,
        place: usize,
        page: &PageCandidate,
        section: &Candidate,
        score: f32,
    ) -> Blend {
        let words = score / self.full_score;
        let of_page = self.affinity.of_page(page.handle);
        let own = of_page.binary_search_by_key(&section.handle, |(place, _)| place.section);
        let similarity = own.ok().map(|at| of_page[at].1);
        let meaning = match similarity {
            _ if place >= self.pooled => 0.0,
            Some(similarity) => similarity / self.nearest.max(LEAST_SIMILARITY),
            // A section that is not embedded yet is taken to be as near as its words suggest.
            None => words,
        };
        Blend { words: (1.0 - MEANING) * words, meaning: MEANING * meaning, similarity }
    }
}
