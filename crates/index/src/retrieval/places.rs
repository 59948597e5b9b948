//! Sections that the caller names, rather than those that match best.

use trawline_model::index::{Retrieval, SectionAddress};

use super::scores::Scores;
use super::selection::{SelectedPage, Selection};
use super::{Collection, Postings};
use crate::catalog::DocId;

impl<P: Postings> Collection<P> {
    pub(super) fn select_among(
        &self,
        scores: &Scores,
        retrieval: &Retrieval<'_>,
        places: &[SectionAddress],
    ) -> Selection {
        let (matching, _) = self.admit(scores, retrieval);
        let (mut pages, mut chosen) = (Vec::new(), foldhash::HashSet::default());
        for doc in places.iter().filter_map(|place| DocId::try_from(place.section.0).ok()) {
            let Some(&place) = self.catalog.page_of.get(doc as usize) else { continue };
            let Some(page) = scores.pages.get(place as usize) else { continue };
            let is_allowed = !page.is_excluded
                && page.matched_terms & retrieval.required_terms == retrieval.required_terms
                && self.catalog.passes(place, retrieval.filter);
            if is_allowed && pages.len() < retrieval.pages && chosen.insert(place) {
                pages.push(SelectedPage { place, sections: vec![(doc, 0.0)] });
            }
        }
        let mut added: Vec<u32> = pages.iter().map(|page| page.place).collect();
        added.retain(|place| !matching.contains(place));
        Selection { pages, counted: added, complete: 0 }
    }
}
