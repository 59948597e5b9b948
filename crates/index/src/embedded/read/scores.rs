//! Scoring every match by BM25F, one clause at a time.
//!
//! A section's score counts its page's fields as well as its own. To touch only the documents
//! that match, the score is kept in two parts: what every section of a page earns from the page,
//! and what a section that matches earns beyond that.

use std::io;
use std::ops::Range;

use trawline_model::index::{
    Clause, Field, FieldSet, Pattern, Rarity, Recall, Statistics, Weights,
};
use trawline_model::narrow;

use super::Reader;
use crate::embedded::catalog::{Catalog, NO_PAGE};
use crate::embedded::segments::Doc;

/// The scores of one search. Between searches every table is clear.
pub(super) struct Scores {
    pub(super) pages: Vec<PageScore>,
    pub(super) sections: Vec<SectionScore>,
    /// The pages and sections that any clause has matched.
    pub(super) seen_pages: Vec<u32>,
    pub(super) seen_sections: Vec<Doc>,
    /// Every match, kept to describe the best without reading the index twice.
    pub(super) matches: Vec<Match>,
    pub(super) runs: Vec<Run>,
    /// The pages and sections that the current clause has matched.
    clause_pages: Vec<u32>,
    clause_sections: Vec<Doc>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct PageScore {
    /// What each of its sections earns from the page.
    pub(super) shared: f32,
    /// The score of its best section, once [`Reader::select`] has found it.
    pub(super) best: f32,
    pub(super) covered: u64,
    /// One more than its place among the selected pages; zero if it is not one.
    pub(super) selected: u32,
    pub(super) is_excluded: bool,
    pub(super) is_seen: bool,
    /// Whether the current clause matches it, in its own fields with this weight, and in all its
    /// text this often.
    is_current: bool,
    weighted: f32,
    count: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct SectionScore {
    /// What it earns beyond [`PageScore::shared`]; above zero once it has matched.
    pub(super) own: f32,
    /// The weight of the current clause in its fields.
    weighted: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) page: u32,
    pub(super) doc: Doc,
    pub(super) count: f32,
}

/// The [`Scores::matches`] of one clause in one field.
pub(super) struct Run {
    pub(super) clause: usize,
    pub(super) field: Field,
    pub(super) matches: Range<usize>,
}

impl Scores {
    pub(super) fn new(catalog: &Catalog) -> Self {
        Self {
            pages: vec![PageScore::default(); catalog.pages.len()],
            sections: vec![SectionScore::default(); catalog.page_of.len()],
            seen_pages: Vec::new(),
            seen_sections: Vec::new(),
            matches: Vec::new(),
            runs: Vec::new(),
            clause_pages: Vec::new(),
            clause_sections: Vec::new(),
        }
    }

    pub(super) fn accumulate(
        &mut self,
        reader: &Reader,
        recall: &Recall<'_>,
    ) -> io::Result<Statistics> {
        let catalog = &reader.catalog;
        let mut statistics = Statistics {
            pages: narrow(catalog.pages.len()),
            sections: catalog.sections,
            mean_lengths: catalog.mean_lengths,
            mean_page_length: catalog.mean_page_length,
            ..Statistics::default()
        };
        for (number, clause) in recall.clauses.iter().enumerate() {
            for field in fields_of(&clause.pattern).without(clause.unsearched).fields() {
                let start = self.matches.len();
                self.gather(reader, clause, field, recall)?;
                self.runs.push(Run { clause: number, field, matches: start..self.matches.len() });
            }
            let pages =
                narrow(self.clause_pages.len()).max(clause.least_frequency.min(statistics.pages));
            let sections =
                narrow(self.clause_sections.len()).max(pages).max(clause.least_frequency);
            statistics.page_frequencies.push(pages);
            statistics.section_frequencies.push(sections);
            self.credit(catalog, clause, recall.weights, statistics.rarity(number));
        }
        for pattern in recall.excluded {
            self.exclude(reader, pattern)?;
        }
        Ok(statistics)
    }

    /// Adds the clause's matches in one field to the weights of their pages and sections.
    fn gather(
        &mut self,
        reader: &Reader,
        clause: &Clause<'_>,
        field: Field,
        recall: &Recall<'_>,
    ) -> io::Result<()> {
        let mean_length = reader.catalog.mean_lengths[field];
        let is_of_page = FieldSet::OF_PAGE.contains(field);
        let is_own_text = FieldSet::OWN_TEXT.contains(field);
        let covers = if recall.covering.contains(field) { clause.covers } else { 0 };
        let weights = recall.weights;
        reader.matches(&clause.pattern, field, |segment, doc, count| {
            let place = reader.catalog.page_of[doc as usize];
            if place == NO_PAGE {
                return;
            }
            self.matches.push(Match { page: place, doc, count });
            let weighted =
                count * weights.occurrence(field, segment.length(field, doc), mean_length);
            let page = &mut self.pages[place as usize];
            if !page.is_current {
                page.is_current = true;
                self.clause_pages.push(place);
            }
            page.covered |= covers;
            if is_own_text {
                page.count += count;
            }
            if is_of_page {
                page.weighted += weighted;
            } else {
                let section = &mut self.sections[doc as usize];
                if section.weighted == 0.0 {
                    self.clause_sections.push(doc);
                }
                section.weighted += weighted.max(f32::MIN_POSITIVE);
            }
        })
    }

    /// Turns the weights of the current clause into scores, and clears them.
    fn credit(
        &mut self,
        catalog: &Catalog,
        clause: &Clause<'_>,
        weights: &Weights,
        rarity: Rarity,
    ) {
        let greatest = clause.weight * rarity.among_sections;
        for doc in self.clause_sections.drain(..) {
            let shared = self.pages[catalog.page_of[doc as usize] as usize].weighted;
            let section = &mut self.sections[doc as usize];
            if section.own == 0.0 {
                self.seen_sections.push(doc);
            }
            let beyond = weights.saturate(shared + section.weighted) - weights.saturate(shared);
            section.own += (greatest * beyond).max(f32::MIN_POSITIVE);
            section.weighted = 0.0;
        }
        for place in self.clause_pages.drain(..) {
            let page = &mut self.pages[place as usize];
            if !page.is_seen {
                self.seen_pages.push(place);
            }
            let length = catalog.pages[place as usize].length;
            let whole = weights.page_share(page.count, length, catalog.mean_page_length);
            page.shared += greatest * weights.saturate(page.weighted)
                + clause.weight * rarity.among_pages * whole;
            *page =
                PageScore { is_seen: true, is_current: false, weighted: 0.0, count: 0.0, ..*page };
        }
    }

    fn exclude(&mut self, reader: &Reader, pattern: &Pattern<'_>) -> io::Result<()> {
        for field in fields_of(pattern).and(FieldSet::OWN_TEXT).fields() {
            reader.matches(pattern, field, |_, doc, _| {
                let place = reader.catalog.page_of[doc as usize];
                if let Some(page) = self.pages.get_mut(place as usize) {
                    page.is_excluded = true;
                    if !std::mem::replace(&mut page.is_seen, true) {
                        self.seen_pages.push(place);
                    }
                }
            })?;
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        for place in self.seen_pages.drain(..) {
            self.pages[place as usize] = PageScore::default();
        }
        for doc in self.seen_sections.drain(..) {
            self.sections[doc as usize] = SectionScore::default();
        }
        self.matches.clear();
        self.runs.clear();
    }
}

fn fields_of(pattern: &Pattern<'_>) -> FieldSet {
    FieldSet(pattern.forms().fold(0, |fields, form| fields | form.fields.0))
}
