//! Finding the documents that a word or phrase matches, and where in them it stands.

use std::io;

use tantivy::fieldnorm::FieldNormReader;
use trawline_model::index::{Field, FieldSet, Form, Pattern};
use trawline_model::narrow;

use super::{Collection, Postings};
use crate::catalog::Doc;

/// Some matches in one stretch of documents, in order. Deleted ones are among them.
pub(crate) struct Block<'a> {
    /// The first document of the stretch, which `docs` and `lengths` count from.
    pub(crate) start: Doc,
    /// The lengths of the field that the matches are in.
    pub(crate) lengths: &'a FieldNormReader,
    pub(crate) docs: &'a [u32],
    pub(crate) counts: &'a [u32],
    pub(crate) weight: f32,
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
            let at = (self.start + doc) as usize;
            kept += usize::from(bits[at / 64] >> (at % 64) & 1 == 1);
        }
        Self { docs: &docs[..kept], counts: &counts[..kept], ..self }
    }

    /// Each document, and its occurrences times the weight of their form.
    #[inline]
    #[expect(clippy::cast_precision_loss, reason = "counts saturate long before they lose digits")]
    pub(crate) fn matches(&self) -> impl Iterator<Item = (Doc, f32)> {
        let (start, weight) = (self.start, self.weight);
        self.docs
            .iter()
            .zip(self.counts)
            .map(move |(doc, count)| (start + doc, weight * count.cast_signed() as f32))
    }
}

impl<P: Postings> Collection<P> {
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
                    self.postings.form_matches(form, field, &mut each)?;
                }
            }
            Pattern::Phrase(words) if FieldSet::OWN_TEXT.contains(field) => {
                for starts in self.phrase_starts(words, field)?.chunk_by(|a, b| a.0 == b.0) {
                    let (start, lengths) = self.postings.lengths(field, starts[0].0);
                    let (docs, counts) = (&[starts[0].0 - start], &[narrow(starts.len())]);
                    each(Block { start, lengths, docs, counts, weight: 1.0 });
                }
            }
            Pattern::Phrase(_) => {}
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
            self.postings.form_matches(form, field, |block| {
                docs.extend(block.matches().map(|(doc, _)| doc));
            })?;
        }
        docs.sort_unstable();
        let mut starts: Option<Vec<(Doc, u32)>> = None;
        for (offset, forms) in words {
            docs.dedup();
            let mut found = Vec::new();
            self.postings.positions(forms, field, &docs, |doc, position| {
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
