//! Finding the documents that a word or phrase matches, and where in them it stands.

use std::io;

use tantivy::DocSet;
use tantivy::postings::Postings;
use tantivy::schema::IndexRecordOption;
use trawline_model::index::{Field, FieldSet, Form, Pattern};
use trawline_model::narrow;

use super::Reader;
use crate::embedded::segments::{self, Doc, Segment};

/// Some matches in one segment, in the order of their documents. Deleted ones are among them.
pub(super) struct Block<'a> {
    pub(super) segment: &'a Segment,
    /// Counted from the start of the segment.
    docs: &'a [u32],
    counts: &'a [u32],
    weight: f32,
}

/// Room for the documents and counts of one of Tantivy's blocks.
#[derive(Default)]
pub(super) struct BlockBuffer(Vec<u32>, Vec<u32>);

impl<'a> Block<'a> {
    pub(super) fn is_empty(&self) -> bool {
        self.docs.is_empty()
    }

    /// The matches whose documents have their bit set, sifted without a branch to mispredict.
    #[inline]
    pub(super) fn among(
        self,
        bits: &[u64],
        BlockBuffer(docs, counts): &'a mut BlockBuffer,
    ) -> Self {
        docs.resize(self.docs.len(), 0);
        counts.resize(self.docs.len(), 0);
        let mut kept = 0;
        for (&doc, &count) in self.docs.iter().zip(self.counts) {
            (docs[kept], counts[kept]) = (doc, count);
            let at = (self.segment.docs.start + doc) as usize;
            kept += usize::from(bits[at / 64] >> (at % 64) & 1 == 1);
        }
        Self { docs: &docs[..kept], counts: &counts[..kept], ..self }
    }

    /// Each document, and its occurrences times the weight of their form.
    #[inline]
    #[expect(clippy::cast_precision_loss, reason = "counts saturate long before they lose digits")]
    pub(super) fn matches(&self) -> impl Iterator<Item = (Doc, f32)> {
        let (start, weight) = (self.segment.docs.start, self.weight);
        self.docs
            .iter()
            .zip(self.counts)
            .map(move |(doc, count)| (start + doc, weight * count.cast_signed() as f32))
    }
}

impl Reader {
    /// Passes on the matches of `pattern` in a field. A document comes once for each form.
    #[inline]
    pub(super) fn matches(
        &self,
        pattern: &Pattern<'_>,
        field: Field,
        mut each: impl FnMut(Block<'_>),
    ) -> io::Result<()> {
        match pattern {
            Pattern::Word(forms) => {
                for form in forms {
                    self.form_matches(form, field, &mut each)?;
                }
            }
            Pattern::Phrase(words) if FieldSet::OWN_TEXT.contains(field) => {
                for starts in self.phrase_starts(words, field)?.chunk_by(|a, b| a.0 == b.0) {
                    let segment = segments::holding(&self.segments, starts[0].0);
                    let (docs, counts) =
                        (&[starts[0].0 - segment.docs.start], &[narrow(starts.len())]);
                    each(Block { segment, docs, counts, weight: 1.0 });
                }
            }
            Pattern::Phrase(_) => {}
        }
        Ok(())
    }

    #[inline]
    pub(super) fn form_matches(
        &self,
        form: &Form<'_>,
        field: Field,
        mut each: impl FnMut(Block<'_>),
    ) -> io::Result<()> {
        for segment in self.segments.iter().filter(|_| form.fields.contains(field)) {
            if let Some(term) = segment.terms(field).terms().get(&*form.term)? {
                segment.postings(field, &term, |docs, counts| {
                    each(Block { segment, docs, counts, weight: form.weight });
                })?;
            }
        }
        Ok(())
    }

    /// Passes on every position of any of `forms` in a field of `docs`, which are in order.
    pub(super) fn positions(
        &self,
        forms: &[Form<'_>],
        field: Field,
        mut docs: &[Doc],
        mut each: impl FnMut(Doc, u32),
    ) -> io::Result<()> {
        let mut positions = Vec::new();
        for segment in &self.segments {
            let inside;
            (inside, docs) = docs.split_at(docs.partition_point(|&doc| doc < segment.docs.end));
            let terms = segment.terms(field);
            for form in
                forms.iter().filter(|form| form.fields.contains(field) && !inside.is_empty())
            {
                let Some(term) = terms.terms().get(&*form.term)? else { continue };
                let record = IndexRecordOption::WithFreqsAndPositions;
                let mut postings = terms.read_postings_from_terminfo(&term, record)?;
                for &doc in inside {
                    let local = doc - segment.docs.start;
                    if postings.doc() <= local && postings.seek(local) == local {
                        postings.positions(&mut positions);
                        for &position in &positions {
                            each(doc, position);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// The document and position of each occurrence of a phrase, in order.
    ///
    /// The rarest word names the places where the phrase could begin, and each other word strikes
    /// out those where it is missing, so common words are only looked up, never read through.
    fn phrase_starts(
        &self,
        words: &[(u32, Vec<Form<'_>>)],
        field: Field,
    ) -> io::Result<Vec<(Doc, u32)>> {
        let mut words: Vec<_> = words.iter().collect();
        words.sort_by_cached_key(|(_, forms)| self.frequency(forms));
        let mut docs = Vec::new();
        for form in words.first().into_iter().flat_map(|(_, forms)| forms) {
            self.form_matches(form, field, |block| {
                docs.extend(block.matches().map(|(doc, _)| doc));
            })?;
        }
        docs.sort_unstable();
        let mut starts: Option<Vec<(Doc, u32)>> = None;
        for (offset, forms) in words {
            docs.dedup();
            let mut found = Vec::new();
            self.positions(forms, field, &docs, |doc, position| {
                found.extend(position.checked_sub(*offset).map(|start| (doc, start)));
            })?;
            found.sort_unstable();
            found.dedup();
            found.retain(|start| {
                starts.as_ref().is_none_or(|starts| starts.binary_search(start).is_ok())
            });
            docs = found.iter().map(|&(doc, _)| doc).collect();
            starts = Some(found);
        }
        Ok(starts.unwrap_or_default())
    }

    /// Roughly how many matches a word has. A phrase is taken for rare.
    pub(super) fn commonness(&self, pattern: &Pattern<'_>) -> u64 {
        match pattern {
            Pattern::Word(forms) => self.frequency(&forms[..forms.len().min(2)]),
            Pattern::Phrase(_) => 0,
        }
    }

    fn frequency(&self, forms: &[Form<'_>]) -> u64 {
        let spellings = forms.iter().flat_map(|form| self.catalog.lexicon.variants(&form.term));
        spellings.map(|spelling| u64::from(spelling.frequency)).sum()
    }
}
