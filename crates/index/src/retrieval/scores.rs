//! Scoring every match by BM25F, one clause at a time.
//!
//! A section's score counts its page's fields as well as its own, so it is kept in two parts:
//! what every section of a page earns from the page, and what a section earns beyond that.
//!
//! A page's documents follow each other. So once a clause has touched a page, all its sections
//! are worked through as one slice, which vectorises, where testing each would mispredict.

use std::io;
use std::iter::repeat;
use std::ops::Range;
use std::sync::Arc;

use trawline_model::index::{
    Bm25Params, Clause, Field, FieldSet, Idf, Pattern, PerField, Retrieval, Statistics,
};
use trawline_model::narrow;

use super::alone::Frequency;
use super::chosen::Chosen;
use super::impacts::Impact;
use super::matches::Block;
use super::{Collection, Postings};
use crate::catalog::{Catalog, DocId};
use crate::tokens::words;

/// The scores of one search. Between searches every table is clear.
pub(super) struct Scores {
    pub(super) pages: Vec<PageScore>,
    /// For each document, what it earns beyond [`PageScore::shared`].
    pub(super) own: Vec<f32>,
    /// The pages that any clause has matched.
    pub(super) seen_pages: Vec<u32>,
    /// Every match and its count, kept to describe the best without reading the index twice.
    pub(super) matches: Vec<(DocId, f32)>,
    pub(super) runs: Vec<Run>,
    /// In place of those two, the impact of each clause.
    pub(super) impacts: Vec<Arc<Impact>>,
    /// For each document, the weighted count of the current clause.
    weighted: Vec<f32>,
    /// A bit for each page that the current clause matches.
    current: Vec<u64>,
    /// If only some of the pages that were seen have been scored, those.
    scored_pages: Vec<u32>,
    /// The table for the weights that were last used.
    occurrence: Option<(Bm25Params, Arc<Occurrence>)>,
}

/// What an occurrence counts for in each field at each stored length.
type Occurrence = PerField<[f32; 256]>;

#[derive(Clone, Copy, Default)]
pub(super) struct PageScore {
    /// What each of its sections earns from the page.
    pub(super) shared: f32,
    /// The occurrences of the current clause in all its text.
    count: f32,
    /// No section of it can score more.
    pub(super) ceiling: f32,
    pub(super) matched_terms: u64,
    pub(super) is_excluded: bool,
    is_seen: bool,
}

/// A stretch of [`Scores::matches`] of one clause in one field, in the order of documents.
pub(super) struct Run {
    pub(super) clause: usize,
    pub(super) field: Field,
    pub(super) matches: Range<usize>,
}

impl Scores {
    pub(super) fn new(catalog: &Catalog) -> Self {
        Self {
            pages: vec![PageScore::default(); catalog.pages.len()],
            own: vec![0.0; catalog.page_of.len()],
            seen_pages: Vec::new(),
            matches: Vec::new(),
            runs: Vec::new(),
            impacts: Vec::new(),
            weighted: vec![0.0; catalog.page_of.len()],
            current: vec![0; catalog.pages.len().div_ceil(64)],
            scored_pages: Vec::new(),
            occurrence: None,
        }
    }

    /// Scores every match.
    pub(super) fn add_all(
        &mut self,
        reader: &Collection<impl Postings>,
        retrieval: &Retrieval<'_>,
    ) -> io::Result<Statistics> {
        let mut statistics = reader.statistics(retrieval.clauses.len());
        for (number, clause) in retrieval.clauses.iter().enumerate() {
            let sections = self.read(reader, retrieval, number, None)?;
            let pages = self.current.iter().map(|bits| bits.count_ones()).sum();
            let in_whole = reader.whole.as_ref().map(|whole| whole.frequencies[number]);
            let Frequency { sections, pages } = in_whole.unwrap_or(Frequency { sections, pages });
            let (sections, pages) = (
                sections.max(clause.min_frequency),
                pages.max(clause.min_frequency.min(statistics.pages)),
            );
            Frequency { sections, pages }.note(&mut statistics, number);
            self.credit(&reader.catalog, clause, retrieval.bm25, statistics.idf(number));
        }
        Ok(statistics)
    }

    /// Scores the matches on pages that have not been scored yet.
    pub(super) fn add_among(
        &mut self,
        reader: &Collection<impl Postings>,
        retrieval: &Retrieval<'_>,
        statistics: &Statistics,
        places: &[u32],
    ) -> io::Result<()> {
        if places.is_empty() {
            return Ok(());
        }
        self.scored_pages.extend(places);
        let chosen = Chosen::new(&reader.catalog, places);
        for (number, clause) in retrieval.clauses.iter().enumerate() {
            self.read(reader, retrieval, number, Some(&chosen))?;
            self.credit(&reader.catalog, clause, retrieval.bm25, statistics.idf(number));
        }
        Ok(())
    }

    /// Gathers the matches of one clause. Returns the number of documents that hold them.
    fn read(
        &mut self,
        reader: &Collection<impl Postings>,
        retrieval: &Retrieval<'_>,
        number: usize,
        among: Option<&Chosen>,
    ) -> io::Result<u32> {
        let (clause, mut documents) = (&retrieval.clauses[number], 0);
        let occurrence = self.occurrence(retrieval.bm25, &reader.catalog);
        for field in clause.pattern.fields().without(clause.skipped_fields).fields() {
            let satisfies =
                if retrieval.matching_fields.contains(field) { clause.satisfies } else { 0 };
            reader.matches(&clause.pattern, field, among, |block| {
                documents +=
                    self.gather(&reader.catalog, &block, field, &occurrence[field], satisfies);
                self.keep(&block, number, field);
            })?;
        }
        Ok(documents)
    }

    fn occurrence(&mut self, weights: &Bm25Params, catalog: &Catalog) -> Arc<Occurrence> {
        self.occurrence.take_if(|(known, _)| known != weights);
        let make = || (weights.clone(), Arc::new(occurrence_table(weights, catalog)));
        Arc::clone(&self.occurrence.get_or_insert_with(make).1)
    }

    /// Adds a block of matches to the current clause. Returns how many documents are new to it.
    fn gather(
        &mut self,
        catalog: &Catalog,
        block: &Block<'_>,
        field: Field,
        occurrence: &[f32; 256],
        satisfies: u64,
    ) -> u32 {
        let is_own_text = f32::from(u8::from(FieldSet::OWN_TEXT.contains(field)));
        let mut new = 0;
        for (doc, count) in block.matches() {
            let place = catalog.page_of[doc as usize] as usize;
            let Some(page) = self.pages.get_mut(place) else { continue };
            page.matched_terms |= satisfies;
            page.count += is_own_text * count;
            self.current[place / 64] |= 1 << (place % 64);
            let weighted = &mut self.weighted[doc as usize];
            new += u32::from(*weighted == 0.0);
            *weighted +=
                count * occurrence[usize::from(block.lengths.fieldnorm_id(doc - block.start))];
        }
        new
    }

    fn keep(&mut self, block: &Block<'_>, clause: usize, field: Field) {
        let start = self.matches.len();
        self.matches.extend(block.matches());
        let is_ascending = start > 0
            && self.matches.get(start).is_some_and(|next| self.matches[start - 1].0 < next.0);
        match self.runs.last_mut() {
            Some(run) if is_ascending && (run.clause, run.field) == (clause, field) => {
                run.matches.end = self.matches.len();
            }
            _ => self.runs.push(Run { clause, field, matches: start..self.matches.len() }),
        }
    }

    /// Turns the weighted counts of the current clause into scores, and clears them.
    fn credit(&mut self, catalog: &Catalog, clause: &Clause<'_>, weights: &Bm25Params, idf: Idf) {
        let greatest = clause.weight * idf.among_sections;
        for at in 0..self.current.len() {
            let mut bits = std::mem::take(&mut self.current[at]);
            while bits != 0 {
                let place = at * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let row = &catalog.pages[place];
                let of_page = std::mem::take(&mut self.weighted[row.doc as usize]);
                let shared = weights.saturate(of_page);
                for (own, weighted) in
                    self.own[row.sections()].iter_mut().zip(&mut self.weighted[row.sections()])
                {
                    *own +=
                        greatest * (weights.saturate(of_page + std::mem::take(weighted)) - shared);
                }
                let page = self.see(narrow(place));
                let whole = weights.page_share(
                    std::mem::take(&mut page.count),
                    row.length,
                    catalog.mean_page_length,
                );
                page.shared += greatest * shared + clause.weight * idf.among_pages * whole;
            }
        }
    }

    /// The score of a page, which will be cleared after the search.
    #[inline]
    pub(super) fn see(&mut self, place: u32) -> &mut PageScore {
        let page = &mut self.pages[place as usize];
        if !std::mem::replace(&mut page.is_seen, true) {
            self.seen_pages.push(place);
        }
        page
    }

    /// A page that is excluded is seen too, so that it stays out however it is asked for.
    pub(super) fn exclude(
        &mut self,
        reader: &Collection<impl Postings>,
        patterns: &[Pattern<'_>],
    ) -> io::Result<()> {
        let fields = |it: &Pattern<'_>| it.fields().and(FieldSet::OWN_TEXT).fields();
        for (pattern, field) in patterns.iter().flat_map(|it| repeat(it).zip(fields(it))) {
            reader.matches(pattern, field, None, |block| {
                for (doc, _) in block.matches() {
                    let place = reader.catalog.page_of[doc as usize];
                    if (place as usize) < self.pages.len() {
                        self.see(place).is_excluded = true;
                    }
                }
            })?;
        }
        Ok(())
    }

    pub(super) fn clear(&mut self, catalog: &Catalog) {
        let scored =
            if self.scored_pages.is_empty() { &self.seen_pages } else { &self.scored_pages };
        // Where much is to be cleared, one sweep is quicker than a slice at a time.
        if scored.len() * 8 > self.pages.len() {
            self.own.fill(0.0);
        } else {
            for &place in scored {
                self.own[catalog.pages[place as usize].sections()].fill(0.0);
            }
        }
        for place in self.seen_pages.drain(..) {
            self.pages[place as usize] = PageScore::default();
        }
        self.scored_pages.clear();
        self.matches.clear();
        self.runs.clear();
        self.impacts.clear();
    }
}

/// Never zero, so that a document that matches can be told from one that does not.
fn occurrence_table(weights: &Bm25Params, catalog: &Catalog) -> Occurrence {
    PerField::from_fn(|field| {
        let mut table = [0.0; 256];
        for (stored, entry) in (0..=u8::MAX).zip(&mut table) {
            let length = words(stored);
            *entry = weights.occurrence(field, length, catalog.mean_lengths[field]).max(1e-9);
        }
        table
    })
}
