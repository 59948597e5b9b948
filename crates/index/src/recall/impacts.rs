//! What one word earns every page and section, remembered once it has been scored.
//!
//! A post is searched by dozens of words with none required, so every match of each has to be
//! scored, and most of them are the same words from post to post. A word's part of a score depends
//! on no other word, so it is worked out once, at a weight of 1, and from then on only added.

use std::hash::{BuildHasher, Hash, Hasher};
use std::io;
use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use foldhash::quality::RandomState;
use trawline_model::index::{Clause, Field, Pattern, Recall, Statistics, Weights};

use super::frequencies::Frequency;
use super::scores::Scores;
use super::{Collection, Postings};
use crate::catalog::{Catalog, Doc};

/// Past this, all is forgotten, and the words in use come back first.
const MAX_BYTES: usize = 64 << 20;

/// The scores of a clause of weight 1.
pub(super) struct Impact {
    frequency: Frequency,
    /// In the catalog's order.
    pages: Vec<PageImpact>,
    /// What documents earn beyond [`PageImpact::shared`].
    own: Vec<(Doc, f32)>,
    /// Each match and its count, in the order of documents.
    matches: Vec<(Doc, Field, f32)>,
    weights: Weights,
}

struct PageImpact {
    place: u32,
    /// What each of its sections earns from the page.
    shared: f32,
    covered: u64,
    matches: Range<usize>,
}

#[derive(Default)]
pub(super) struct Impacts {
    hasher: RandomState,
    /// With the bytes that they take.
    known: RwLock<(HashMap<u64, Arc<Impact>>, usize)>,
}

impl Scores {
    /// Scores every match, as [`Scores::accumulate`] would.
    pub(super) fn add_impacts(
        &mut self,
        reader: &Collection<impl Postings>,
        recall: &Recall<'_>,
    ) -> io::Result<Statistics> {
        let mut statistics = reader.statistics(recall.clauses.len());
        for (number, clause) in recall.clauses.iter().enumerate() {
            let impact = reader.impact(recall, clause)?;
            statistics.page_frequencies[number] = impact.frequency.pages;
            statistics.section_frequencies[number] = impact.frequency.sections;
            for &(doc, own) in &impact.own {
                self.own[doc as usize] += clause.weight * own;
            }
            for earned in &impact.pages {
                let page = self.see(earned.place);
                page.shared += clause.weight * earned.shared;
                page.covered |= earned.covered;
            }
            self.impacts.push(impact);
        }
        Ok(statistics)
    }
}

impl<P: Postings> Collection<P> {
    /// The impact of one of a recall's clauses.
    fn impact(&self, recall: &Recall<'_>, clause: &Clause<'_>) -> io::Result<Arc<Impact>> {
        let key = self.impacts.key(recall, clause);
        if let Some(known) = self.impacts.get(key).filter(|it| it.weights == *recall.weights) {
            return Ok(known);
        }
        let clauses = &[Clause { weight: 1.0, ..clause.clone() }];
        let alone = Recall { clauses, excluded: &[], ..*recall };
        let impact = Arc::new(self.with_scores(|scores| {
            let counted = scores.accumulate(self, &alone, false)?;
            let frequency = Frequency {
                sections: counted.section_frequencies[0],
                pages: counted.page_frequencies[0],
            };
            Ok(Impact::of(scores, &self.catalog, frequency, recall.weights))
        })?);
        self.impacts.remember(key, &impact);
        Ok(impact)
    }
}

impl Impact {
    /// Copies out scores that one clause alone has made.
    fn of(scores: &Scores, catalog: &Catalog, frequency: Frequency, weights: &Weights) -> Self {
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
                covered: page.covered,
                matches,
            }));
        }
        pages.sort_unstable_by_key(|page| page.place);
        Self { frequency, pages, own, matches, weights: weights.clone() }
    }

    /// The matches on one page.
    pub(super) fn matches(&self, place: u32) -> &[(Doc, Field, f32)] {
        let found = self.pages.binary_search_by_key(&place, |page| page.place);
        found.map_or(&[], |at| &self.matches[self.pages[at].matches.clone()])
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.pages)
            + size_of_val(&*self.own)
            + size_of_val(&*self.matches)
    }
}

impl Impacts {
    fn get(&self, key: u64) -> Option<Arc<Impact>> {
        self.known.read().unwrap_or_else(PoisonError::into_inner).0.get(&key).cloned()
    }

    fn remember(&self, key: u64, impact: &Arc<Impact>) {
        let (known, bytes) = &mut *self.known.write().unwrap_or_else(PoisonError::into_inner);
        *bytes += impact.bytes();
        if *bytes > MAX_BYTES {
            known.clear();
            *bytes = impact.bytes();
        }
        known.insert(key, Arc::clone(impact));
    }

    /// A hash of all but the weights that decides a clause's impact.
    fn key(&self, recall: &Recall<'_>, clause: &Clause<'_>) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        (recall.covering.0, clause.covers, clause.unsearched.0, clause.least_frequency)
            .hash(&mut hasher);
        for form in clause.pattern.forms() {
            (&form.term, form.weight.to_bits(), form.fields.0).hash(&mut hasher);
        }
        if let Pattern::Phrase(words) = &clause.pattern {
            for (offset, forms) in words {
                (offset, forms.len()).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
