//! What one word earns every page and section, remembered once it has been scored.
//!
//! A post is searched by dozens of words with none required, so every match of each has to be
//! scored, and most of them are the same words from post to post. So each word is scored once,
//! and from then on only added.

use std::io;
use std::ops::Range;

use trawline_model::index::{Field, Retrieval, Statistics};

use super::alone::{Alone, Frequency};
use super::scores::Scores;
use super::{Collection, Postings};
use crate::catalog::{Catalog, DocId};
use trawline_model::HeapSize;

/// The scores of a clause of weight 1.
pub(super) struct Impact {
    frequency: Frequency,
    /// In the catalog's order.
    pages: Vec<PageImpact>,
    /// What documents earn beyond [`PageImpact::shared`].
    own: Vec<(DocId, f32)>,
    /// Each match and its count, in the order of documents.
    matches: Vec<(DocId, Field, f32)>,
}

struct PageImpact {
    place: u32,
    /// What each of its sections earns from the page.
    shared: f32,
    meets_demands: bool,
    matches: Range<usize>,
}

impl Scores {
    /// Scores every match, as [`Scores::add_all`] would.
    pub(super) fn add_impacts(
        &mut self,
        reader: &Collection<impl Postings>,
        retrieval: &Retrieval<'_>,
    ) -> io::Result<Statistics> {
        let mut statistics = reader.statistics(retrieval.clauses.len());
        for (number, clause) in retrieval.clauses.iter().enumerate() {
            let alone = Alone(retrieval, clause);
            let keep = |scores: &Self, frequency| Impact::of(scores, &reader.catalog, frequency);
            let impact = reader.impacts.get_or_insert_with(alone, || alone.score(reader, keep))?;
            impact.frequency.note(&mut statistics, number);
            for &(doc, own) in &impact.own {
                self.own[doc as usize] += clause.weight * own;
            }
            for earned in &impact.pages {
                let page = self.see(earned.place);
                page.shared += clause.weight * earned.shared;
                page.matched_terms |= clause.satisfies * u64::from(earned.meets_demands);
            }
            self.impacts.push(impact);
        }
        Ok(statistics)
    }
}

impl Impact {
    /// Copies out scores that one clause alone has made.
    fn of(scores: &Scores, catalog: &Catalog, frequency: Frequency) -> Self {
        let mut matches = Vec::with_capacity(scores.matches.len());
        for run in &scores.runs {
            let found = &scores.matches[run.matches.clone()];
            matches.extend(found.iter().map(|&(doc, count)| (doc, run.field, count)));
        }
        matches.sort_by_key(|&(doc, ..)| doc);
        let docs = matches.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0);
        let own = docs.map(|doc| (doc, scores.own[doc as usize])).collect();

        let (page_of, mut pages, mut end) = (&catalog.page_of, Vec::new(), 0);
        for same in matches.chunk_by(|a, b| page_of[a.0 as usize] == page_of[b.0 as usize]) {
            let (place, matches) = (page_of[same[0].0 as usize], end..end + same.len());
            end = matches.end;
            pages.extend(scores.pages.get(place as usize).map(|page| PageImpact {
                place,
                shared: page.shared,
                meets_demands: page.matched_terms != 0,
                matches,
            }));
        }
        pages.sort_unstable_by_key(|page| page.place);
        Self { frequency, pages, own, matches }
    }

    /// The matches on one page.
    pub(super) fn matches(&self, place: u32) -> &[(DocId, Field, f32)] {
        let found = self.pages.binary_search_by_key(&place, |page| page.place);
        found.map_or(&[], |at| &self.matches[self.pages[at].matches.clone()])
    }
}

impl HeapSize for Impact {
    fn heap_size(&self) -> usize {
        size_of_val(&*self.pages) + size_of_val(&*self.own) + size_of_val(&*self.matches)
    }
}
