//! Choosing the best of the pages that match, and counting them all.

use trawline_model::index::{Matching, Order, Retrieval};

use super::scores::Scores;
use super::{Collection, Postings};
use crate::catalog::DocId;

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
    pub(super) sections: Vec<(DocId, f32)>,
}

/// A page's score and place as one number, which sorts the best first. Scores are not negative,
/// so their bits order as they do, and ties go to the higher PageRank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Standing(u64);

impl Standing {
    pub(super) fn new(score: f32, place: u32) -> Self {
        Self(u64::from(!score.to_bits()) << 32 | u64::from(place))
    }

    #[expect(clippy::cast_possible_truncation, reason = "the place is the low half")]
    pub(super) fn place(self) -> u32 {
        self.0 as u32
    }
}

/// Leaves the best `count`, in order.
pub(super) fn keep_best(standings: &mut Vec<Standing>, count: usize) {
    if standings.len() > count {
        standings.select_nth_unstable(count);
        standings.truncate(count);
    }
    standings.sort_unstable();
}

impl<P: Postings> Collection<P> {
    /// The best of the pages, all of which have been scored.
    pub(super) fn select(&self, scores: &Scores, retrieval: &Retrieval<'_>) -> Selection {
        let (counted, complete) = self.admit(scores, retrieval);
        let mut best =
            counted.iter().map(|&place| self.standing(scores, retrieval, place)).collect();
        keep_best(&mut best, retrieval.pages);
        Selection { pages: self.with_best_sections(scores, retrieval, &best), counted, complete }
    }

    pub(super) fn standing(
        &self,
        scores: &Scores,
        retrieval: &Retrieval<'_>,
        place: u32,
    ) -> Standing {
        match retrieval.order {
            Order::Relevance => Standing::new(self.best_score(scores, retrieval, place), place),
            Order::Rank => Standing::new(0.0, place),
        }
    }

    /// The score of a page's best section.
    #[inline]
    pub(super) fn best_score(&self, scores: &Scores, retrieval: &Retrieval<'_>, place: u32) -> f32 {
        // The greatest of integers vectorises, where that of floats does not.
        let bits = self.section_scores(scores, retrieval, place).map(f32::to_bits);
        f32::from_bits(bits.max().unwrap_or_default())
    }

    pub(super) fn with_best_sections(
        &self,
        scores: &Scores,
        retrieval: &Retrieval<'_>,
        pages: &[Standing],
    ) -> Vec<SelectedPage> {
        pages.iter().map(|page| self.best_sections(scores, retrieval, page.place())).collect()
    }

    /// The pages that count as matches, and how many of them are complete.
    pub(super) fn admit(&self, scores: &Scores, retrieval: &Retrieval<'_>) -> (Vec<u32>, usize) {
        let is_unfiltered = retrieval.filter.is_empty();
        // Which pages meet the demands follows no pattern, so they are sifted without a branch.
        let meeting = |demands: u64| {
            let (mut places, mut kept) = (scores.seen_pages.clone(), 0);
            for &place in &scores.seen_pages {
                let page = &scores.pages[place as usize];
                places[kept] = place;
                kept += usize::from(page.matched_terms & demands == demands && !page.is_excluded);
            }
            places.truncate(kept);
            places.retain(|&place| is_unfiltered || self.catalog.passes(place, retrieval.filter));
            places
        };
        let complete = meeting(retrieval.required_terms | retrieval.all_terms);
        match (retrieval.matching, complete.len()) {
            (Matching::Partial, count) | (Matching::CompleteElsePartial, count @ 0) => {
                (meeting(retrieval.required_terms), count)
            }
            (_, count) => (complete, count),
        }
    }

    /// The score of each section of a page, in order.
    #[inline]
    fn section_scores(
        &self,
        scores: &Scores,
        retrieval: &Retrieval<'_>,
        place: u32,
    ) -> impl Iterator<Item = f32> {
        let (row, shared) =
            (&self.catalog.pages[place as usize], scores.pages[place as usize].shared);
        let sections =
            scores.own[row.sections()].iter().zip(&self.catalog.popularity[row.sections()]);
        sections.map(move |(own, &popularity)| {
            (shared + own) * retrieval.bm25.prior(row.authority, popularity)
        })
    }

    /// The best of the sections that match. The first stands for the page, so it always competes.
    fn best_sections(
        &self,
        scores: &Scores,
        retrieval: &Retrieval<'_>,
        place: u32,
    ) -> SelectedPage {
        let first = self.catalog.pages[place as usize].doc + 1;
        let mut sections: Vec<(DocId, f32)> = Vec::with_capacity(retrieval.sections_per_page + 1);
        let mut least = -1.0;
        for (doc, score) in (first..).zip(self.section_scores(scores, retrieval, place)) {
            if score > least && (doc == first || scores.own[doc as usize] > 0.0) {
                sections
                    .insert(sections.partition_point(|&(_, other)| other >= score), (doc, score));
                sections.truncate(retrieval.sections_per_page);
                least = sections
                    .get(retrieval.sections_per_page.saturating_sub(1))
                    .map_or(least, |last| last.1);
            }
        }
        SelectedPage { place, sections }
    }
}
