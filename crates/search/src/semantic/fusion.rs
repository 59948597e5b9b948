//! Fusing the score that words earn with nearness in meaning, for search and recommendation.

use serde::Serialize;
use trawline_model::StoreError;
use trawline_model::index::{
    Candidates, Handle, IndexReader, PageCandidate, Retrieval, SectionAddress,
};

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
/// A page is as near as the mean of this many of its nearest sections: one section can be near by
/// chance, and several seldom are.
const SECTIONS: u8 = 8;
/// Each of those counts as at least this share of the nearest, so that a short page, or one on
/// many subjects, can still win.
const LEAST_SHARE: f32 = 0.7;
/// The share of a page's nearness that goes by its opening, which says what all of it is about.
const OPENING: f32 = 0.35;
/// The opening counts as at least this share of the nearest section, for a page of many subjects.
const LEAST_OPENING: f32 = 0.4;
/// The weight of citations on a page's nearness.
const CITATIONS: f32 = 0.1;

/// How near each embedded section is to one query, from 0 for unrelated to 1 for the same.
#[derive(Clone, Debug, Default)]
pub struct Similarities(Vec<(SectionAddress, f32)>);

/// The parts of a fused score, which is their sum.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Blend {
    /// What the section's words earn.
    pub words: f32,
    /// What its meaning earns.
    pub meaning: f32,
    /// Its similarity to the query; `None` if it is not embedded.
    pub similarity: Option<f32>,
}

impl FromIterator<(SectionAddress, f32)> for Similarities {
    fn from_iter<I: IntoIterator<Item = (SectionAddress, f32)>>(sections: I) -> Self {
        let mut sections: Vec<_> = sections.into_iter().collect();
        sections.sort_by_key(|&(place, _)| place);
        Self(sections)
    }
}

impl Similarities {
    /// The affinities that the models of different sites give, as one.
    pub fn join(parts: impl Iterator<Item = Self>) -> Self {
        parts.flat_map(|part| part.0).collect()
    }

    /// The nearest section of each page that is near at all, nearest first.
    pub(crate) fn nominees(&self) -> Vec<SectionAddress> {
        let pages = self.0.chunk_by(|a, b| a.0.page == b.0.page);
        let mut nearest: Vec<_> = pages.filter_map(nearest).collect();
        nearest.retain(|&(_, similarity)| similarity >= LEAST_SIMILARITY);
        nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
        nearest.into_iter().map(|(place, _)| place).collect()
    }

    /// How near a page is as a whole, if any of it is embedded.
    fn nearness(&self, page: &PageCandidate) -> Option<f32> {
        let mut sections: Vec<f32> = self.of_page(page.handle).iter().map(|it| it.1).collect();
        let opening = *sections.first()?;
        sections.sort_unstable_by(|a, b| b.total_cmp(a));
        let (opening, least) =
            (opening.max(sections[0] * LEAST_OPENING), sections[0] * LEAST_SHARE);
        sections.resize(SECTIONS.into(), 0.0);
        let sum: f32 = sections.iter().map(|similarity| similarity.max(least)).sum();
        let nearness = OPENING * opening + (1.0 - OPENING) * sum / f32::from(SECTIONS);
        Some(nearness * (1.0 + CITATIONS * page.citations))
    }

    fn similarity(&self, place: SectionAddress) -> Option<f32> {
        self.0.binary_search_by_key(&place, |it| it.0).ok().map(|at| self.0[at].1)
    }

    fn of_page(&self, page: Handle) -> &[(SectionAddress, f32)] {
        let rest = &self.0[self.0.partition_point(|(place, _)| place.page < page)..];
        &rest[..rest.partition_point(|(place, _)| place.page == page)]
    }
}

fn nearest(sections: &[(SectionAddress, f32)]) -> Option<(SectionAddress, f32)> {
    sections.iter().copied().rev().max_by(|a, b| a.1.total_cmp(&b.1))
}

impl Blend {
    /// The fused score.
    #[must_use]
    pub fn score(&self) -> f32 {
        self.words + self.meaning
    }
}

/// A candidate page, ranked by words and meaning.
pub(crate) struct FusedPage {
    /// Its place among the candidates.
    pub page: usize,
    /// The places of its sections and their scores, best first. The first has the page's score.
    pub sections: Vec<(usize, Blend)>,
}

impl FusedPage {
    fn score(&self) -> f32 {
        self.sections.first().map_or(0.0, |(_, blend)| blend.score())
    }
}

/// One query's fusion: first it widens what words have recalled, then it ranks all of that.
pub(crate) struct Fusion<'a> {
    similarities: &'a Similarities,
    /// The candidates that meaning reorders come first, and are this many.
    pooled: usize,
}

impl<'a> Fusion<'a> {
    /// Adds the sections that are nearest in meaning to the answer of `retrieval`, which must have
    /// asked for at least [`WINDOW`] pages.
    pub fn widen(
        similarities: &'a Similarities,
        index: &dyn IndexReader,
        retrieval: &Retrieval<'_>,
        candidates: &mut Candidates,
    ) -> Result<Self, StoreError> {
        let among = Retrieval { pages: NOMINEES, pages_with_occurrences: 0, ..retrieval.clone() };
        let nominated = index.retrieve_among(&among, &similarities.nominees())?;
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
        let pooled = pages.len();
        pages.append(&mut beyond);
        Ok(Self { similarities, pooled })
    }

    /// The similarity of the nearest section of the widened candidates, unless the best of them by
    /// its words is not embedded yet.
    pub fn nearest(&self, pages: &[PageCandidate]) -> Option<f32> {
        let of_page =
            |page: &PageCandidate| Some(nearest(self.similarities.of_page(page.handle))?.1);
        of_page(pages.first()?)?;
        Some(greatest(pages.iter().filter_map(of_page)))
    }

    /// Ranks the widened candidates, given what the words of each page's sections earn. The best
    /// of those scores counts as `trust` of a full one.
    pub fn rank(
        &self,
        pages: &[PageCandidate],
        trust: f32,
        scores: impl Fn(&PageCandidate) -> Vec<f32>,
    ) -> Vec<FusedPage> {
        let scores: Vec<_> = pages.iter().map(scores).collect();
        let full_score = greatest(scores.iter().flatten().copied()) / trust.max(LEAST_TRUST);
        let nearness: Vec<_> =
            pages[..self.pooled].iter().map(|page| self.similarities.nearness(page)).collect();
        let full_nearness = greatest(nearness.iter().flatten().copied()).max(LEAST_SIMILARITY);

        let fuse = |(place, page): (usize, _)| {
            let words: Vec<f32> = scores[place].iter().map(|it| it / full_score).collect();
            // A page that is not embedded is taken to be as near as its words suggest.
            let meaning = nearness.get(place).map_or(0.0, |nearness| {
                nearness.map_or(greatest(words.iter().copied()), |it| it / full_nearness)
            });
            FusedPage { page: place, sections: self.blend(page, &words, meaning) }
        };
        let mut ranking: Vec<_> = pages.iter().enumerate().map(fuse).collect();
        let (pooled, beyond) = ranking.split_at_mut(self.pooled);
        for part in [pooled, beyond] {
            part.sort_by(|a, b| b.score().total_cmp(&a.score()));
        }
        ranking
    }

    /// Scores a page's sections, given the share of a full score that the words of each earn and
    /// that the page's meaning does.
    fn blend(&self, page: &PageCandidate, words: &[f32], meaning: f32) -> Vec<(usize, Blend)> {
        let best_words = greatest(words.iter().copied());
        let best_similarity =
            greatest(self.similarities.of_page(page.handle).iter().map(|it| it.1));
        let blends = page.sections.iter().zip(words).map(|(section, &words)| {
            let place = SectionAddress { page: page.handle, section: section.handle };
            let similarity = self.similarities.similarity(place);
            let share = similarity.map_or(words / best_words, |it| it / best_similarity);
            Blend { words: (1.0 - MEANING) * words, meaning: MEANING * meaning * share, similarity }
        });
        let mut blends: Vec<_> = blends.enumerate().collect();
        blends.sort_by(|a, b| b.1.score().total_cmp(&a.1.score()));

        // A page loses nothing where one section has its words and another its meaning.
        let whole = (1.0 - MEANING) * best_words + MEANING * meaning;
        let best = greatest(blends.iter().map(|(_, blend)| blend.score()));
        for (_, blend) in &mut blends {
            blend.words = blend.words / best * whole;
            blend.meaning = blend.meaning / best * whole;
        }
        blends
    }
}

/// Never zero, so that it can be divided by.
fn greatest(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::MIN_POSITIVE, f32::max)
}
