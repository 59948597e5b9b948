//! How similar sections and pages are to one query, and the candidates that only this finds.

use trawline_model::index::{Candidates, Handle, Retrieval, SectionAddress};

use crate::searcher::check_deadline;
use crate::{SearchError, Searcher};

/// The most pages that are candidates for their similarity alone.
pub(crate) const NEAREST_PAGES: usize = 20;
/// Below this similarity a page is no hit unless its words make it one.
const MIN_SIMILARITY: f32 = 0.2;
/// One section can be near by chance, and this many seldom are.
const SEVERAL: u8 = 8;
/// Each of those counts as at least this share of the nearest, so that a short page can still win.
const LEAST_SHARE: f32 = 0.7;
/// Any section counts as at least this share, so that a page on many subjects, as a FAQ is, can too.
const UNRELATED_SHARE: f32 = 0.4;

/// The similarity of each embedded section to one query, from 0 for unrelated to 1 for the same.
#[derive(Clone, Debug, Default)]
pub struct Similarities {
    /// In order.
    sections: Vec<(SectionAddress, f32)>,
    greatest: f32,
}

/// The similarities of a page's sections, summed up.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PageSimilarity {
    pub nearest: f32,
    /// The mean of its several nearest.
    pub several: f32,
    /// That of its first.
    pub opening: f32,
    pub mean: f32,
}

impl FromIterator<(SectionAddress, f32)> for Similarities {
    fn from_iter<I: IntoIterator<Item = (SectionAddress, f32)>>(sections: I) -> Self {
        let mut sections: Vec<_> = sections.into_iter().collect();
        sections.sort_by_key(|&(address, _)| address);
        Self { greatest: sections.iter().map(|it| it.1).fold(0.0, f32::max), sections }
    }
}

impl Similarities {
    /// The similarities that the models of different sites give, as one.
    pub fn join(parts: impl Iterator<Item = Self>) -> Self {
        parts.flat_map(|part| part.sections).collect()
    }

    pub(crate) fn of_section(&self, address: SectionAddress) -> Option<f32> {
        let at = self.sections.binary_search_by_key(&address, |it| it.0).ok()?;
        Some(self.sections[at].1)
    }

    /// `None` if no section of the page is embedded.
    #[expect(clippy::cast_precision_loss, reason = "a page has few sections")]
    pub(crate) fn of_page(&self, page: Handle) -> Option<PageSimilarity> {
        let rest = &self.sections[self.sections.partition_point(|it| it.0.page < page)..];
        let mut values: Vec<f32> =
            rest.iter().take_while(|it| it.0.page == page).map(|it| it.1).collect();
        let nearest = values.iter().copied().reduce(f32::max)?;
        for value in &mut values {
            *value = value.max(UNRELATED_SHARE * nearest);
        }
        let (opening, mean) = (values[0], values.iter().sum::<f32>() / values.len() as f32);
        values.sort_unstable_by(|a, b| b.total_cmp(a));
        values.resize(SEVERAL.into(), 0.0);
        let sum: f32 = values.iter().map(|value| value.max(LEAST_SHARE * nearest)).sum();
        Some(PageSimilarity { nearest, several: sum / f32::from(SEVERAL), opening, mean })
    }

    /// A stand-in for a page with no vectors, whose words score this share of the best page's.
    pub(crate) fn estimate(&self, share: f32) -> PageSimilarity {
        let (nearest, rest) = (share * self.greatest, share * self.greatest * LEAST_SHARE);
        PageSimilarity { nearest, several: nearest.midpoint(rest), opening: rest, mean: rest }
    }

    /// The nearest section of each page that is near at all, nearest first.
    fn nearest_sections(&self) -> Vec<SectionAddress> {
        let pages = self.sections.chunk_by(|a, b| a.0.page == b.0.page);
        let nearest = pages.filter_map(|page| page.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)));
        let mut nearest: Vec<_> = nearest.filter(|it| it.1 >= MIN_SIMILARITY).collect();
        nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
        nearest.into_iter().map(|it| it.0).collect()
    }
}

impl Searcher<'_> {
    /// Adds the nearest pages to the `candidates` of `retrieval`, right after those that are to be
    /// reranked. Returns how many are to be reranked now.
    pub(crate) fn add_nearest(
        &self,
        similarities: &Similarities,
        retrieval: &Retrieval<'_>,
        candidates: &mut Candidates,
    ) -> Result<usize, SearchError> {
        let (pages, pages_with_occurrences) = (NEAREST_PAGES, NEAREST_PAGES);
        let among = Retrieval { pages, pages_with_occurrences, skipped: 0..0, ..retrieval.clone() };
        let nearest = self.index.retrieve_among(&among, &similarities.nearest_sections())?;
        check_deadline(retrieval.deadline)?;
        candidates.total += nearest.total;
        candidates.facets.add(nearest.facets);

        let pages = &mut candidates.pages;
        let mut rest = pages.split_off(retrieval.pages_with_occurrences.min(pages.len()));
        for near in nearest.pages {
            rest.retain(|page| page.handle != near.handle);
            match pages.iter_mut().find(|page| page.handle == near.handle) {
                Some(page) => *page = near,
                None => pages.push(near),
            }
        }
        let reranked = pages.len();
        pages.append(&mut rest);
        Ok(reranked)
    }
}
