//! Choosing the best of the pages that match, and counting them all.

use std::cmp::Reverse;

use trawline_model::index::{Matching, Order, Recall};

use super::scores::Scores;
use super::{Collection, Postings};
use crate::catalog::Doc;

pub(super) struct Selection {
    /// Best first.
    pub(super) pages: Vec<SelectedPage>,
    /// The places of the pages that count towards the total.
    pub(super) counted: Vec<u32>,
    pub(super) complete: usize,
}

pub(super) struct SelectedPage {
    /// Its place in the catalog.
    pub(super) place: u32,
    /// Its best sections and their scores, best first.
    pub(super) sections: Vec<(Doc, f32)>,
}

impl<P: Postings> Collection<P> {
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
        Selection { pages, counted: places, complete }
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
                && (is_unfiltered || self.catalog.passes(place, recall.filter))
        });
        let complete = places.iter().filter(|&&place| meets(place, recall.wanted)).count();
        match recall.matching {
            Matching::CompleteElsePartial if complete == 0 => {}
            Matching::Partial => {}
            _ => places.retain(|&place| meets(place, recall.wanted)),
        }
        (places, complete)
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
