//! Sections that the caller names, rather than those that match best.

use trawline_model::index::{Handle, Place, Recall};

use super::Reader;
use super::scores::Scores;
use super::selection::{SelectedPage, Selection};
use crate::embedded::segments::Doc;

impl Reader {
    pub(super) fn places_of(&self, site: &str) -> Vec<Place> {
        let sites = &self.catalog.labels.site;
        let docs = (0..).zip(&self.catalog.page_of).filter(|&(doc, _)| {
            self.page_of(doc)
                .is_some_and(|page| page.doc != doc && sites[page.labels.site as usize] == site)
        });
        docs.map(|(doc, &page)| Place { page: Handle(page.into()), section: Handle(doc.into()) })
            .collect()
    }

    pub(super) fn select_among(
        &self,
        scores: &Scores,
        recall: &Recall<'_>,
        places: &[Place],
    ) -> Selection {
        let (matching, _) = self.admit(scores, recall);
        let (mut pages, mut chosen) = (Vec::new(), foldhash::HashSet::default());
        for doc in places.iter().filter_map(|place| Doc::try_from(place.section.0).ok()) {
            let Some(&place) = self.catalog.page_of.get(doc as usize) else { continue };
            let Some(page) = scores.pages.get(place as usize) else { continue };
            let is_allowed = !page.is_excluded
                && page.covered & recall.required == recall.required
                && self.passes(place, recall.filter);
            if is_allowed && pages.len() < recall.pages && chosen.insert(place) {
                pages.push(SelectedPage { place, sections: vec![(doc, 0.0)] });
            }
        }
        let mut added: Vec<u32> = pages.iter().map(|page| page.place).collect();
        added.retain(|place| !matching.contains(place));
        Selection {
            pages,
            total: added.len(),
            complete: 0,
            facets: self.facets(&added, recall.filter),
        }
    }
}
