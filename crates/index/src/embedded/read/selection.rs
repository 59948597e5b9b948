//! Choosing the best of the pages that match, and counting them all.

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
    pub(super) fn select(&self, scores: &mut Scores, recall: &Recall<'_>) -> Selection {
        let (mut places, complete) = self.admit(scores, recall);
        let (total, facets) = (places.len(), self.facets(&places, recall.filter));

        for &place in &places {
            let (_, score) = self.opening_section(scores, recall, place);
            scores.pages[place as usize].best = score;
        }
        for &doc in &scores.seen_sections {
            let score = self.score(scores, recall, doc);
            let page = &mut scores.pages[self.catalog.page_of[doc as usize] as usize];
            page.best = page.best.max(score);
        }
        // Scores are positive, so their bits order as they do. Ties go to the higher PageRank.
        let order = |&place: &u32| match recall.order {
            Order::Relevance => (!scores.pages[place as usize].best.to_bits(), place),
            Order::Rank => (0, place),
        };
        if places.len() > recall.pages {
            places.select_nth_unstable_by_key(recall.pages, order);
            places.truncate(recall.pages);
        }
        places.sort_unstable_by_key(order);
        Selection { pages: self.best_sections(scores, recall, &places), total, complete, facets }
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

    #[inline]
    fn score(&self, scores: &Scores, recall: &Recall<'_>, doc: Doc) -> f32 {
        let place = self.catalog.page_of[doc as usize] as usize;
        let authority = self.catalog.pages[place].authority;
        (scores.pages[place].shared + scores.sections[doc as usize].own)
            * recall.weights.prior(authority, self.catalog.popularity[doc as usize])
    }

    /// A page's first section, which stands for it where only the page's own fields match.
    fn opening_section(&self, scores: &Scores, recall: &Recall<'_>, place: u32) -> (Doc, f32) {
        let doc = self.catalog.pages[place as usize].doc + 1;
        (doc, self.score(scores, recall, doc))
    }

    fn best_sections(
        &self,
        scores: &mut Scores,
        recall: &Recall<'_>,
        places: &[u32],
    ) -> Vec<SelectedPage> {
        let mut pages = Vec::with_capacity(places.len());
        for (selected, &place) in (1..).zip(places) {
            scores.pages[place as usize].selected = selected;
            let mut sections = Vec::with_capacity(recall.sections_per_page + 1);
            sections.push(self.opening_section(scores, recall, place));
            pages.push(SelectedPage { place, sections });
        }
        for &doc in &scores.seen_sections {
            let selected = scores.pages[self.catalog.page_of[doc as usize] as usize].selected;
            let Some(page) = selected.checked_sub(1).map(|at| &mut pages[at as usize]) else {
                continue;
            };
            if doc == self.catalog.pages[page.place as usize].doc + 1 {
                continue;
            }
            let score = self.score(scores, recall, doc);
            let rank = page.sections.partition_point(|&(other, its)| (its, doc) > (score, other));
            page.sections.insert(rank, (doc, score));
            page.sections.truncate(recall.sections_per_page);
        }
        pages
    }
}
