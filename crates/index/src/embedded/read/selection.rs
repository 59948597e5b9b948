//! Choosing the best of the pages that match, and counting them all.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use trawline_model::index::{Facets, Filter, Handle, Matching, Order, Recall};
use trawline_model::narrow;

use super::Reader;
use super::scores::Scores;
use crate::embedded::catalog::PageRow;
use crate::embedded::segments::Doc;

pub(super) struct Selection {
    /// Best first.
    pub(super) pages: Vec<SelectedPage>,
    pub(super) total: usize,
    pub(super) complete: usize,
    pub(super) facets: Facets,
}

pub(super) struct SelectedPage {
    /// Its place in the catalog.
    pub(super) place: u32,
    /// Its best sections and their scores, best first.
    pub(super) sections: Vec<(Doc, f32)>,
}

impl Reader {
    pub(super) fn select(&self, scores: &Scores, recall: &Recall<'_>) -> Selection {
        let (places, complete) = self.admit(scores, recall);
        // Scores are positive, so their bits order as they do. Ties go to the higher PageRank.
        let key = |&place: &u32| {
            let best = match recall.order {
                Order::Relevance => {
                    self.section_scores(scores, recall, place).map(f32::to_bits).max()
                }
                Order::Rank => None,
            };
            (Reverse(best), place)
        };
        let mut ranked: Vec<_> = places.iter().map(key).collect();
        if ranked.len() > recall.pages {
            ranked.select_nth_unstable(recall.pages);
            ranked.truncate(recall.pages);
        }
        ranked.sort_unstable();
        let pages = ranked
            .into_iter()
            .map(|(_, place)| self.best_sections(scores, recall, place))
            .collect();
        Selection {
            pages,
            total: places.len(),
            complete,
            facets: self.facets(&places, recall.filter),
        }
    }

    /// The pages that count as matches, and how many of them are complete.
    pub(super) fn admit(&self, scores: &Scores, recall: &Recall<'_>) -> (Vec<u32>, usize) {
        let meets =
            |place: u32, demands: u64| scores.pages[place as usize].covered & demands == demands;
        let is_unfiltered = recall.filter.is_empty();
        let mut places = scores.seen_pages.clone();
        places.retain(|&place| {
            meets(place, recall.required)
                && !scores.pages[place as usize].is_excluded
                && (is_unfiltered || self.passes(place, recall.filter))
        });
        let complete = places.iter().filter(|&&place| meets(place, recall.wanted)).count();
        match recall.matching {
            Matching::CompleteElsePartial if complete == 0 => {}
            Matching::Partial => {}
            _ => places.retain(|&place| meets(place, recall.wanted)),
        }
        (places, complete)
    }

    /// Whether there is a page at this place of the catalog, and it passes `filter`.
    pub(super) fn passes(&self, place: u32, filter: &Filter) -> bool {
        let Some(page) = self.catalog.pages.get(place as usize) else { return false };
        let labels = &self.catalog.labels;
        let allows = |wanted: &[String], names: &[String], label: u32| {
            wanted.is_empty() || wanted.contains(&names[label as usize])
        };
        let id = page.id.of(&self.catalog.ids);
        allows(&filter.sites, &labels.site, page.labels.site)
            && allows(&filter.languages, &labels.language, page.labels.language)
            && allows(&filter.versions, &labels.version, page.labels.version)
            && (filter.paths.is_empty() || filter.paths.iter().any(|path| id.starts_with(path)))
            && filter.categories.passes(Handle(place.into()))
    }

    pub(super) fn facets(&self, places: &[u32], filter: &Filter) -> Facets {
        let count = |names: &[String], label: fn(&PageRow) -> u32| -> BTreeMap<String, u32> {
            let mut counts = vec![0; names.len()];
            if let [only] = counts.as_mut_slice() {
                *only = narrow(places.len());
            } else {
                for &place in places {
                    counts[label(&self.catalog.pages[place as usize]) as usize] += 1;
                }
            }
            Facets::largest(names.iter().map(String::as_str).zip(counts))
        };
        let labels = &self.catalog.labels;
        Facets {
            site: count(&labels.site, |page| page.labels.site),
            path: count(&labels.folder, |page| page.labels.folder),
            language: count(&labels.language, |page| page.labels.language),
            version: count(&labels.version, |page| page.labels.version),
            category: filter.categories.facet(places.iter().map(|&place| Handle(place.into()))),
        }
    }

    /// The score of each section of a page, in order.
    #[inline]
    fn section_scores(
        &self,
        scores: &Scores,
        recall: &Recall<'_>,
        place: u32,
    ) -> impl Iterator<Item = f32> {
        let (row, shared) =
            (&self.catalog.pages[place as usize], scores.pages[place as usize].shared);
        let sections =
            scores.own[row.sections()].iter().zip(&self.catalog.popularity[row.sections()]);
        sections.map(move |(own, &popularity)| {
            (shared + own) * recall.weights.prior(row.authority, popularity)
        })
    }

    /// The best of the sections that match. The first stands for the page, so it always competes.
    fn best_sections(&self, scores: &Scores, recall: &Recall<'_>, place: u32) -> SelectedPage {
        let first = self.catalog.pages[place as usize].doc + 1;
        let mut sections: Vec<(Doc, f32)> = Vec::with_capacity(recall.sections_per_page + 1);
        let mut least = -1.0;
        for (doc, score) in (first..).zip(self.section_scores(scores, recall, place)) {
            if score > least && (doc == first || scores.own[doc as usize] > 0.0) {
                sections
                    .insert(sections.partition_point(|&(_, other)| other >= score), (doc, score));
                sections.truncate(recall.sections_per_page);
                least = sections
                    .get(recall.sections_per_page.saturating_sub(1))
                    .map_or(least, |last| last.1);
            }
        }
        SelectedPage { place, sections }
    }
}
