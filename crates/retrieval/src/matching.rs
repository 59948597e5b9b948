//! Finding the documents that a word or a phrase matches.

use std::io;
use std::ops::Range;

use trawline_model::index::{Clause, Deadline, Field, FieldSet, Pattern, TermVariant};
use trawline_model::narrow;

use crate::{Catalog, DocId, NO_PAGE, Posting, Postings};

/// A phrase's positions are read for this many documents between two looks at the deadline.
const DOCS_PER_BATCH: usize = 8192;

/// One variant's occurrences in one field of a document.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub doc: DocId,
    /// The term frequency, times the weight of the variant.
    pub count: f32,
    pub field_length: u16,
    pub field: Field,
    /// Whether the variant is the word as it was typed.
    pub is_typed: bool,
}

/// Reads the matches of clauses, in all live documents or in those of some pages.
pub(crate) struct Matcher<'a, P> {
    pub catalog: &'a Catalog,
    pub postings: &'a P,
    /// Ranges of documents, in order.
    pub within: Option<&'a [Range<DocId>]>,
    pub deadline: Deadline,
}

impl<P: Postings> Matcher<'_, P> {
    /// The matches of `clause`, in the order of documents.
    #[expect(clippy::cast_precision_loss, reason = "counts saturate long before they lose digits")]
    pub fn matches(&self, clause: &Clause<'_>) -> io::Result<Vec<Match>> {
        let mut matches = Vec::new();
        for field in clause.pattern.fields().without(clause.skipped_fields).fields() {
            let mut add = |Posting { doc, count, field_length }, weight: f32| {
                let field_length = u16::try_from(field_length).unwrap_or(u16::MAX);
                let (count, is_typed) = (weight * count as f32, weight >= 1.0);
                matches.push(Match { doc, count, field_length, field, is_typed });
            };
            match &clause.pattern {
                Pattern::Word(variants) => {
                    for variant in variants {
                        self.read(variant, field, |posting| add(posting, variant.weight))?;
                    }
                }
                Pattern::Phrase(words) if FieldSet::OWN_TEXT.contains(field) => {
                    self.read_phrase(words, field, |posting| add(posting, 1.0))?;
                }
                Pattern::Phrase(_) => {}
            }
        }
        // Each variant in each field is a sorted run, which a stable sort merges.
        matches.sort_by_key(|found| found.doc);
        Ok(matches)
    }

    fn read(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        mut each: impl FnMut(Posting),
    ) -> io::Result<()> {
        if !variant.fields.contains(field) {
            return Ok(());
        }
        let unrelated_in = variant.unrelated_in;
        let seek = |doc| if self.deadline.has_passed() { DocId::MAX } else { self.next_from(doc) };
        self.postings.read(variant, field, seek, |posting| {
            let (doc, ordinal) = (posting.doc, self.catalog.page_of[posting.doc as usize]);
            let language = || self.catalog.pages[ordinal as usize].labels.language as usize;
            let is_related = || unrelated_in.is_empty() || !unrelated_in.contains(language());
            if ordinal != NO_PAGE && self.next_from(doc) == doc && is_related() {
                each(posting);
            }
        })?;
        self.check_deadline()
    }

    /// The rarest word gives the documents to look in, and each other word rules out the positions
    /// at which it is missing. So the postings of common words are sought in, never read through.
    fn read_phrase(
        &self,
        words: &[(u32, Vec<TermVariant<'_>>)],
        field: Field,
        mut each: impl FnMut(Posting),
    ) -> io::Result<()> {
        let mut words: Vec<_> = words.iter().collect();
        words.sort_by_cached_key(|(_, variants)| self.catalog.frequency(variants));
        let mut docs = Vec::new();
        for variant in words.first().into_iter().flat_map(|(_, variants)| variants) {
            self.read(variant, field, |posting| docs.push((posting.doc, posting.field_length)))?;
        }
        docs.sort_unstable();
        docs.dedup();
        for batch in docs.chunks(DOCS_PER_BATCH) {
            let starts =
                self.phrase_starts(&words, field, batch.iter().map(|it| it.0).collect())?;
            for in_doc in starts.chunk_by(|a, b| a.0 == b.0) {
                let (doc, count) = (in_doc[0].0, narrow(in_doc.len()));
                let (_, field_length) = batch[batch.partition_point(|it| it.0 < doc)];
                each(Posting { doc, count, field_length });
            }
        }
        Ok(())
    }

    /// The document and first position of each occurrence of a phrase in `docs`, in order.
    fn phrase_starts(
        &self,
        words: &[&(u32, Vec<TermVariant<'_>>)],
        field: Field,
        mut docs: Vec<DocId>,
    ) -> io::Result<Vec<(DocId, u32)>> {
        let mut starts: Option<Vec<(DocId, u32)>> = None;
        for (offset, variants) in words {
            self.check_deadline()?;
            let mut found = Vec::new();
            self.postings.positions(variants, field, &docs, |doc, position| {
                found.extend(position.checked_sub(*offset).map(|start| (doc, start)));
            })?;
            found.sort_unstable();
            found.dedup();
            if let Some(starts) = starts {
                let mut earlier = starts.into_iter().peekable();
                found.retain(|start| {
                    while earlier.next_if(|other| other < start).is_some() {}
                    earlier.peek() == Some(start)
                });
            }
            docs = found.iter().map(|&(doc, _)| doc).collect();
            docs.dedup();
            starts = Some(found);
            if docs.is_empty() {
                break;
            }
        }
        Ok(starts.unwrap_or_default())
    }

    /// The first document to be read from `doc` on, or [`DocId::MAX`].
    #[inline]
    fn next_from(&self, doc: DocId) -> DocId {
        let Some(ranges) = self.within else { return doc };
        let range = ranges.get(ranges.partition_point(|range| range.end <= doc));
        range.map_or(DocId::MAX, |range| range.start.max(doc))
    }

    /// A read that was cut short must fail, so that it is not cached.
    fn check_deadline(&self) -> io::Result<()> {
        if self.deadline.has_passed() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
    }
}
