//! Describing the selected pages in the counts, lengths and positions that ranking needs.

use std::io;

use trawline_model::index::{
    Candidate, Clause, Field, FieldSet, Handle, Occurrence, PageCandidate, Pattern, PerField,
    Retrieval,
};

use super::scores::Scores;
use super::selection::SelectedPage;
use super::{Collection, Postings};
use crate::catalog::DocId;
use crate::tokens::words;

impl<P: Postings> Collection<P> {
    pub(super) fn describe(
        &self,
        selected: &[SelectedPage],
        scores: &Scores,
        retrieval: &Retrieval<'_>,
    ) -> io::Result<Vec<PageCandidate>> {
        let clauses = retrieval.clauses.len();
        let mut pages: Vec<_> =
            selected.iter().map(|page| self.blank(page, scores, clauses)).collect();
        let mut by_doc: Vec<_> = selected
            .iter()
            .map(|page| &self.catalog.pages[page.place as usize])
            .zip(&mut pages)
            .collect();
        by_doc.sort_unstable_by_key(|(row, _)| row.doc);
        for run in &scores.runs {
            let mut rest = &scores.matches[run.matches.clone()];
            let first = by_doc.partition_point(|(row, _)| {
                rest.first().is_some_and(|found| row.sections().end <= found.0 as usize)
            });
            for (row, page) in &mut by_doc[first..] {
                rest = &rest[rest.partition_point(|&(doc, _)| doc < row.doc)..];
                if rest.is_empty() {
                    break;
                }
                for &(doc, count) in
                    rest.iter().take_while(|&&(doc, _)| (doc as usize) < row.sections().end)
                {
                    add_match(page, run.clause, run.field, (doc != row.doc).then_some(doc), count);
                }
            }
        }
        for (clause, impact) in scores.impacts.iter().enumerate() {
            for (page, selected) in pages.iter_mut().zip(selected) {
                let page_doc = self.catalog.pages[selected.place as usize].doc;
                for &(doc, field, count) in impact.matches(selected.place) {
                    add_match(page, clause, field, (doc != page_doc).then_some(doc), count);
                }
            }
        }
        for (page, selected) in pages.iter_mut().zip(selected) {
            self.measure(page, selected);
        }
        let located = retrieval.pages_with_occurrences.min(pages.len());
        if retrieval.clauses.iter().filter(|clause| clause.position.is_some()).count() > 1 {
            for field in FieldSet::OWN_TEXT.fields() {
                self.locate(&mut pages[..located], selected, retrieval.clauses, field)?;
            }
            for section in pages.iter_mut().flat_map(|page| &mut page.sections) {
                section.occurrences.sort_unstable();
            }
        }
        Ok(pages)
    }

    /// A page's candidate, with nothing counted yet.
    fn blank(&self, page: &SelectedPage, scores: &Scores, clauses: usize) -> PageCandidate {
        let row = &self.catalog.pages[page.place as usize];
        let section = |&(doc, _): &(DocId, f32)| Candidate {
            handle: Handle(doc.into()),
            popularity: self.catalog.popularity[doc as usize],
            lengths: PerField::default(),
            counts: vec![PerField::default(); clauses],
            occurrences: Vec::new(),
        };
        PageCandidate {
            handle: Handle(page.place.into()),
            authority: row.authority,
            citations: row.citations,
            length: row.length,
            counts: vec![0.0; clauses],
            matched_terms: scores.pages[page.place as usize].matched_terms,
            sections: page.sections.iter().map(section).collect(),
        }
    }

    /// Fills in the lengths of the fields that hold a match.
    fn measure(&self, page: &mut PageCandidate, selected: &SelectedPage) {
        let page_doc = self.catalog.pages[selected.place as usize].doc;
        for (section, &(doc, _)) in page.sections.iter_mut().zip(&selected.sections) {
            let is_matched = |&field: &Field| section.counts.iter().any(|it| it[field] > 0.0);
            for field in Field::ALL.into_iter().filter(is_matched) {
                let doc = holder(field, page_doc, doc);
                let (start, lengths) = self.postings.lengths(field, doc);
                section.lengths[field] = words(lengths.fieldnorm_id(doc - start));
            }
        }
    }

    /// Fills in the occurrences in one field, for the sections where it may hold several clauses.
    fn locate(
        &self,
        pages: &mut [PageCandidate],
        selected: &[SelectedPage],
        clauses: &[Clause<'_>],
        field: Field,
    ) -> io::Result<()> {
        let placed = || clauses.iter().enumerate().filter(|(_, clause)| clause.position.is_some());
        let skipped_fields =
            placed().filter(|(_, clause)| clause.skipped_fields.contains(field)).count();
        let mut sections: Vec<(DocId, &mut Candidate)> = Vec::new();
        for (page, selected) in pages.iter_mut().zip(selected) {
            let page_doc = self.catalog.pages[selected.place as usize].doc;
            for (section, &(doc, _)) in page.sections.iter_mut().zip(&selected.sections) {
                let found =
                    placed().filter(|&(number, _)| section.counts[number][field] > 0.0).count();
                if found > 0 && found + skipped_fields > 1 {
                    sections.push((holder(field, page_doc, doc), section));
                }
            }
        }
        sections.sort_unstable_by_key(|&(doc, _)| doc);

        for (number, clause) in placed() {
            let Pattern::Word(variants) = &clause.pattern else { continue };
            let may_hold = |section: &Candidate| {
                section.counts[number][field] > 0.0 || clause.skipped_fields.contains(field)
            };
            let mut docs: Vec<DocId> = sections
                .iter()
                .filter(|(_, section)| may_hold(section))
                .map(|&(doc, _)| doc)
                .collect();
            docs.dedup();
            self.postings.positions(variants, field, &docs, |doc, position| {
                let first = sections.partition_point(|&(other, _)| other < doc);
                for (_, section) in
                    sections[first..].iter_mut().take_while(|(other, _)| *other == doc)
                {
                    section.occurrences.push(Occurrence { field, position, clause: number });
                }
            })?;
        }
        Ok(())
    }
}

/// Counts a match in one of a page's sections or, with none, in the page's own fields.
#[inline]
fn add_match(
    page: &mut PageCandidate,
    clause: usize,
    field: Field,
    section: Option<DocId>,
    count: f32,
) {
    if FieldSet::OWN_TEXT.contains(field) {
        page.counts[clause] += count;
    }
    for candidate in &mut page.sections {
        if section.is_none_or(|doc| candidate.handle == Handle(doc.into())) {
            candidate.counts[clause][field] += count;
        }
    }
}

/// The document that holds a field of a section: its page's, or its own.
fn holder(field: Field, page: DocId, section: DocId) -> DocId {
    if FieldSet::OF_PAGE.contains(field) { page } else { section }
}
