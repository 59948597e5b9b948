//! Finding the documents that a word or phrase matches, and where in them it stands.

use std::convert::identity;
use std::io;

use tantivy::fieldnorm::FieldNormReader;
use trawline_model::index::{Field, FieldSet, Pattern, TermVariant};
use trawline_model::narrow;

use super::chosen::Chosen;
use super::{Collection, Postings};
use crate::catalog::DocId;

/// The matches that are sifted at a time: one of Tantivy's blocks.
const SIFTED: usize = 128;

/// Some matches in one stretch of documents, in order. Deleted ones are among them.
pub(crate) struct Block<'a> {
    /// The first document of the stretch, which `docs` and `lengths` count from.
    pub(crate) start: DocId,
    /// The lengths of the field that the matches are in.
    pub(crate) lengths: &'a FieldNormReader,
    pub(crate) docs: &'a [u32],
    pub(crate) counts: &'a [u32],
    pub(crate) weight: f32,
}

impl Block<'_> {
    /// Passes on the matches that are chosen, sifted without a branch to mispredict.
    #[inline]
    fn sift(&self, chosen: &Chosen, mut each: impl FnMut(Block<'_>)) {
        let (mut docs, mut counts) = ([0; SIFTED], [0; SIFTED]);
        for (all_docs, all_counts) in self.docs.chunks(SIFTED).zip(self.counts.chunks(SIFTED)) {
            let mut kept = 0;
            for (&doc, &count) in all_docs.iter().zip(all_counts) {
                (docs[kept % SIFTED], counts[kept % SIFTED]) = (doc, count);
                kept += usize::from(chosen.holds(self.start + doc));
            }
            if kept > 0 {
                each(Block { docs: &docs[..kept], counts: &counts[..kept], ..*self });
            }
        }
    }

    /// Each document, and its occurrences times the weight of their form.
    #[inline]
    #[expect(clippy::cast_precision_loss, reason = "counts saturate long before they lose digits")]
    pub(crate) fn matches(&self) -> impl Iterator<Item = (DocId, f32)> {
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
        among: Option<&Chosen>,
        mut each: impl FnMut(Block<'_>),
    ) -> io::Result<()> {
        match pattern {
            Pattern::Word(variants) => {
                for variant in variants {
                    self.variant_matches(variant, field, among, &mut each)?;
                }
            }
            Pattern::Phrase(words) if FieldSet::OWN_TEXT.contains(field) => {
                for starts in self.phrase_starts(words, field, among)?.chunk_by(|a, b| a.0 == b.0) {
                    let (start, lengths) = self.postings.lengths(field, starts[0].0);
                    let (docs, counts) = (&[starts[0].0 - start], &[narrow(starts.len())]);
                    each(Block { start, lengths, docs, counts, weight: 1.0 });
                }
            }
            Pattern::Phrase(_) => {}
        }
        Ok(())
    }

    #[inline]
    fn variant_matches(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        among: Option<&Chosen>,
        mut each: impl FnMut(Block<'_>),
    ) -> io::Result<()> {
        let Some(chosen) = among else {
            return self.postings.variant_matches(variant, field, identity, each);
        };
        let next_wanted = |doc| chosen.next_from(doc);
        self.postings
            .variant_matches(variant, field, next_wanted, |block| block.sift(chosen, &mut each))
    }

    /// The document and position of each occurrence of a phrase, in order.
    ///
    /// The rarest word names the places where the phrase could begin, and each other word strikes
    /// out those where it is missing, so common words are only looked up, never read through.
    fn phrase_starts(
        &self,
        words: &[(u32, Vec<TermVariant<'_>>)],
        field: Field,
        among: Option<&Chosen>,
    ) -> io::Result<Vec<(DocId, u32)>> {
        let mut words: Vec<_> = words.iter().collect();
        words.sort_by_cached_key(|(_, variants)| self.frequency(variants));
        let mut docs = Vec::new();
        for variant in words.first().into_iter().flat_map(|(_, variants)| variants) {
            self.variant_matches(variant, field, among, |block| {
                docs.extend(block.matches().map(|(doc, _)| doc));
            })?;
        }
        docs.sort_unstable();
        let mut starts: Option<Vec<(DocId, u32)>> = None;
        for (offset, variants) in words {
            docs.dedup();
            let mut found = Vec::new();
            self.postings.positions(variants, field, &docs, |doc, position| {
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

    fn frequency(&self, variants: &[TermVariant<'_>]) -> u64 {
        let spellings =
            variants.iter().flat_map(|variant| self.catalog.lexicon.spellings(&variant.term));
        spellings.map(|spelling| u64::from(spelling.frequency)).sum()
    }
}
