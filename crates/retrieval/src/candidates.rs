//! Describing the best pages in the counts, lengths and positions that ranking needs.

use std::io;

use trawline_model::index::{
    Candidate, Field, FieldSet, Handle, Occurrence, PageCandidate, Pattern, PerField,
};

use crate::collection::Search;
use crate::max_score::ScoredPages;
use crate::{DocId, Postings};

impl<P: Postings> Search<'_, P> {
    /// The candidates of pages, each given by its ordinal, and with its best sections unless one
    /// is named.
    pub fn candidates(&self, chosen: &[(u32, Option<DocId>)]) -> io::Result<Vec<PageCandidate>> {
        let (retrieval, catalog) = (self.retrieval, &self.collection.catalog);
        let mut pages: Vec<_> = chosen.iter().map(|&(ordinal, _)| self.page(ordinal)).collect();
        let mut ranks: Vec<usize> =
            (0..chosen.len()).filter(|rank| !retrieval.skipped.contains(rank)).collect();
        ranks.sort_unstable_by_key(|&rank| chosen[rank].0);
        let scored = self.score_pages(ranks.iter().map(|&rank| chosen[rank].0).collect())?;

        let clauses = retrieval.clauses.len();
        let section = |doc: DocId| Candidate {
            handle: Handle(doc.into()),
            popularity: catalog.popularity[doc as usize],
            lengths: PerField::default(),
            counts: vec![PerField::default(); clauses],
            occurrences: Vec::new(),
        };
        for (index, &rank) in ranks.iter().enumerate() {
            let docs =
                chosen[rank].1.map_or_else(|| self.best_sections(&scored, index), |it| vec![it]);
            pages[rank].counts = vec![0.0; clauses];
            pages[rank].sections = docs.into_iter().map(section).collect();
        }
        for (clause, scores) in scored.clauses.iter().enumerate() {
            for (index, on_page) in scores.on(&scored.ordinals) {
                let page = &mut pages[ranks[index]];
                for found in on_page.matches {
                    if FieldSet::OWN_TEXT.contains(found.field) {
                        page.counts[clause] += found.count;
                    }
                    let is_shared = FieldSet::OF_PAGE.contains(found.field);
                    for section in &mut page.sections {
                        if is_shared || section.handle == Handle(found.doc.into()) {
                            section.counts[clause][found.field] += found.count;
                            section.lengths[found.field] = found.field_length.into();
                        }
                    }
                }
            }
        }

        let located = retrieval.pages_with_occurrences.min(pages.len());
        if retrieval.clauses.iter().filter(|clause| clause.position.is_some()).count() > 1 {
            for field in FieldSet::OWN_TEXT.fields() {
                self.locate(&mut pages[..located], field)?;
            }
            for section in pages[..located].iter_mut().flat_map(|page| &mut page.sections) {
                section.occurrences.sort_unstable();
            }
        }
        Ok(pages)
    }

    fn page(&self, ordinal: u32) -> PageCandidate {
        let row = &self.collection.catalog.pages[ordinal as usize];
        PageCandidate {
            handle: Handle(ordinal.into()),
            authority: row.authority,
            citations: row.citations,
            length: row.length,
            counts: Vec::new(),
            matched_terms: self.accumulators.pages[ordinal as usize].matched_terms,
            sections: Vec::new(),
        }
    }

    /// The best of the sections that match. The first stands for the page, so it always competes.
    fn best_sections(&self, scored: &ScoredPages, index: usize) -> Vec<DocId> {
        let first = self.collection.catalog.pages[scored.ordinals[index] as usize].doc + 1;
        let limit = self.retrieval.sections_per_page.max(1);
        let mut best: Vec<(DocId, f32)> = Vec::with_capacity(limit + 1);
        for (doc, (score, matches)) in (first..).zip(self.section_scores(scored, index)) {
            if (matches || doc == first) && best.get(limit - 1).is_none_or(|last| score > last.1) {
                best.insert(best.partition_point(|&(_, other)| other >= score), (doc, score));
                best.truncate(limit);
            }
        }
        best.into_iter().map(|(doc, _)| doc).collect()
    }

    /// Fills in the occurrences in one field, for the sections where it may hold several clauses.
    #[expect(clippy::cast_possible_truncation, reason = "these handles are made from 32 bits")]
    fn locate(&self, pages: &mut [PageCandidate], field: Field) -> io::Result<()> {
        let clauses = self.retrieval.clauses;
        let placed = || clauses.iter().enumerate().filter(|(_, clause)| clause.position.is_some());
        let skipped = placed().filter(|(_, clause)| clause.skipped_fields.contains(field)).count();
        let mut sections: Vec<(DocId, &mut Candidate)> = Vec::new();
        for page in pages {
            let page_doc = self.collection.catalog.pages[page.handle.0 as usize].doc;
            for section in &mut page.sections {
                let found = placed().filter(|&(at, _)| section.counts[at][field] > 0.0).count();
                if found > 0 && found + skipped > 1 {
                    let is_shared = FieldSet::OF_PAGE.contains(field);
                    let doc = if is_shared { page_doc } else { section.handle.0 as DocId };
                    sections.push((doc, section));
                }
            }
        }
        sections.sort_unstable_by_key(|&(doc, _)| doc);

        for (number, clause) in placed() {
            let Pattern::Word(variants) = &clause.pattern else { continue };
            let holding = sections.iter().filter(|(_, section)| {
                section.counts[number][field] > 0.0 || clause.skipped_fields.contains(field)
            });
            let mut docs: Vec<DocId> = holding.map(|&(doc, _)| doc).collect();
            docs.dedup();
            self.collection.postings.positions(variants, field, &docs, |doc, position| {
                let first = sections.partition_point(|&(other, _)| other < doc);
                for (_, section) in sections[first..].iter_mut().take_while(|it| it.0 == doc) {
                    section.occurrences.push(Occurrence { field, position, clause: number });
                }
            })?;
        }
        Ok(())
    }
}
