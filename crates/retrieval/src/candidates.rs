//! Describing the best pages in the counts, lengths and positions that ranking needs.

use std::io;

use trawline_model::index::{
    Candidate, Field, FieldSet, Handle, Occurrence, PageCandidate, Pattern, PerField, Retrieval,
};

use crate::collection::QueryContext;
use crate::max_score::ScoredPages;
use crate::{DocId, Postings};

/// The fields of a section in which proximity counts.
const LOCATED: FieldSet =
    FieldSet::of(&[Field::Heading, Field::DefinedTerm, Field::Body, Field::Code]);

impl<P: Postings> QueryContext<'_, P> {
    /// The candidates of pages, each given by its ordinal and perhaps a section that it must have.
    pub fn candidates(&self, chosen: &[(u32, Option<DocId>)]) -> io::Result<Vec<PageCandidate>> {
        let retrieval = self.retrieval;
        let mut pages: Vec<_> = chosen.iter().map(|&(ordinal, _)| self.page(ordinal)).collect();
        let mut ranks: Vec<usize> =
            (0..chosen.len()).filter(|rank| !retrieval.skipped.contains(rank)).collect();
        ranks.sort_unstable_by_key(|&rank| chosen[rank].0);
        let scored = self.score_pages(ranks.iter().map(|&rank| chosen[rank].0).collect())?;
        for (index, &rank) in ranks.iter().enumerate() {
            pages[rank].score = self.page_score(&scored, index);
            pages[rank].counts = vec![PerField::default(); retrieval.clauses.len()];
            pages[rank].typed_counts = vec![0.0; retrieval.clauses.len()];
            pages[rank].sections = self.sections(&scored, index, chosen[rank].1);
        }
        for (clause, scores) in scored.clauses.iter().enumerate() {
            for (index, on_page) in scores.on(&scored.ordinals) {
                let PageCandidate { counts, typed_counts, title_length, sections, .. } =
                    &mut pages[ranks[index]];
                for found in on_page.matches {
                    counts[clause][found.field] += found.count;
                    if found.is_typed && FieldSet::OWN_TEXT.contains(found.field) {
                        typed_counts[clause] += found.count;
                    }
                    if found.field == Field::Title {
                        *title_length = found.field_length.into();
                    }
                    let handle = Handle(found.doc.into());
                    if let Some(section) = sections.iter_mut().find(|it| it.handle == handle) {
                        section.counts[clause][found.field] += found.count;
                    }
                }
            }
        }
        let located = retrieval.pages_with_occurrences.min(pages.len());
        self.locate(&mut pages[..located])?;
        Ok(pages)
    }

    fn page(&self, ordinal: u32) -> PageCandidate {
        let row = &self.collection.catalog.pages[ordinal as usize];
        PageCandidate {
            handle: Handle(ordinal.into()),
            score: 0.0,
            boost: self.boost(row),
            language: row.labels.language,
            section_count: row.section_count,
            first_section: Handle(u64::from(row.doc) + 1),
            citations: row.citations,
            length: row.length,
            counts: Vec::new(),
            typed_counts: Vec::new(),
            title_length: 0.0,
            matched_terms: self.accumulators.pages[ordinal as usize].matched_terms,
            sections: Vec::new(),
        }
    }

    /// The `named` section, then the best of those that match, then the first, each once.
    fn sections(&self, scored: &ScoredPages, index: usize, named: Option<DocId>) -> Vec<Candidate> {
        let catalog = &self.collection.catalog;
        let first = catalog.pages[scored.ordinals[index] as usize].doc + 1;
        let (own_scores, limit) = (scored.sections(index), self.retrieval.sections_per_page.max(1));
        let (mut best, mut least) = (Vec::<(DocId, f32)>::with_capacity(limit + 1), 0.0);
        for (doc, &score) in (first..).zip(own_scores) {
            if score > least {
                best.insert(best.partition_point(|&(_, other)| other >= score), (doc, score));
                best.truncate(limit);
                least = best.get(limit - 1).map_or(least, |last| last.1);
            }
        }
        let mut sections: Vec<Candidate> = Vec::with_capacity(best.len() + 2);
        for doc in named.into_iter().chain(best.iter().map(|&(doc, _)| doc)).chain([first]) {
            let handle = Handle(doc.into());
            // A page's own document is no section.
            let own = doc.checked_sub(first).and_then(|number| own_scores.get(number as usize));
            if let Some(own) = own.filter(|_| sections.iter().all(|it| it.handle != handle)) {
                sections.push(Candidate {
                    handle,
                    popularity: catalog.popularity[doc as usize],
                    score: scored.pages[index].shared + own,
                    counts: vec![PerField::default(); self.retrieval.clauses.len()],
                    occurrences: Vec::new(),
                });
            }
        }
        sections
    }

    /// Fills in the occurrences in each field that holds both words of a pair.
    #[expect(clippy::cast_possible_truncation, reason = "these handles are made from 32 bits")]
    fn locate(&self, pages: &mut [PageCandidate]) -> io::Result<()> {
        let Retrieval { clauses, pairs, .. } = *self.retrieval;
        if pairs.is_empty() {
            return Ok(());
        }
        // For each clause and field, the documents to read, and the page and section of each.
        let mut wanted: Vec<(usize, Field, DocId, usize, usize)> = Vec::new();
        let mut paired: Vec<usize> = Vec::new();
        for (page_at, page) in pages.iter().enumerate() {
            for (section_at, section) in page.sections.iter().enumerate() {
                let doc = section.handle.0 as DocId;
                let title = (section.handle == page.first_section).then_some(Field::Title);
                let own = LOCATED.fields().map(|field| (field, doc, &section.counts));
                for (field, doc, counts) in
                    title.map(|it| (it, doc - 1, &page.counts)).into_iter().chain(own)
                {
                    paired.clear();
                    for both in pairs.iter().map(|pair| [pair.first, pair.second]) {
                        if both.iter().all(|&clause| counts[clause][field] > 0.0) {
                            // Neighbouring pairs share a word.
                            paired.extend(&both[usize::from(paired.last() == Some(&both[0]))..]);
                        }
                    }
                    wanted.extend(paired.iter().map(|&it| (it, field, doc, page_at, section_at)));
                }
            }
        }
        wanted.sort_unstable_by_key(|&(clause, field, doc, ..)| {
            (clause as u64) << 40 | (field as u64) << 32 | u64::from(doc)
        });
        wanted.dedup();
        let mut docs = Vec::new();
        for run in wanted.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (clause, field, ..) = run[0];
            let Pattern::Word(variants) = &clauses[clause].pattern else { continue };
            docs.clear();
            docs.extend(run.iter().map(|it| it.2));
            let mut at = 0;
            self.collection.postings.positions(variants, field, &docs, |doc, position| {
                if docs[at] != doc {
                    at = docs.partition_point(|&other| other < doc);
                }
                let (.., page, section) = run[at];
                let occurrence = Occurrence { field, position, clause };
                pages[page].sections[section].occurrences.push(occurrence);
            })?;
        }
        for section in pages.iter_mut().flat_map(|page| &mut page.sections) {
            section.occurrences.sort_unstable_by_key(|it| {
                (it.field as u64) << 56 | u64::from(it.position) << 24 | it.clause as u64
            });
        }
        Ok(())
    }
}
