//! Turning one field's tokens into postings.
//!
//! Tantivy's own indexer appends each token to its term's postings list, which costs a cache miss
//! for each. This one logs tokens in arrival order, and sorts them by term when the segment is
//! flushed.

use std::io;
use std::ops::Range;

use tantivy::postings::FieldSerializer;
use trawline_model::index::Field;
use trawline_model::narrow;

use crate::TermTable;
use crate::analysis::{MAX_INCREMENT, each_term, fieldnorm_id};

/// The low bits of a token hold its position increment.
const INCREMENT_BITS: u32 = 2;
const _: () =
    assert!(MAX_INCREMENT == (1 << INCREMENT_BITS) - 1, "it serves as the mask of those bits");

/// The tokens of one field of a segment.
#[derive(Default)]
pub(super) struct Inverter {
    /// For each token, its term id in the high bits and its position increment in the low bits.
    tokens: Vec<u32>,
    /// The id of each document that has tokens, and the end of its tokens in `tokens`.
    docs: Vec<(u32, u32)>,
    /// The words so far in the current document.
    words: u32,
    /// The fieldnorm id of each document.
    pub(super) lengths: Vec<u8>,
}

impl Inverter {
    pub(super) fn add_text(&mut self, terms: &mut TermTable, field: Field, text: &str) {
        self.words += each_term(field, text, |term, increment| {
            self.tokens.push(terms.id(term) << INCREMENT_BITS | increment);
        });
    }

    /// Adds a term that is not to be analysed.
    pub(super) fn add_term(&mut self, terms: &mut TermTable, term: &str) {
        self.add_text(terms, Field::Name, term);
    }

    pub(super) fn end_document(&mut self) {
        if self.words > 0 {
            self.docs.push((narrow(self.lengths.len()), narrow(self.tokens.len())));
        }
        self.lengths.push(fieldnorm_id(std::mem::take(&mut self.words)));
    }

    pub(super) fn tokens(&self) -> usize {
        self.tokens.len()
    }

    /// Writes the postings of the terms, which `order` lists in the order of their bytes. `count` is
    /// given the id and the document frequency of each that the field has.
    pub(super) fn write(
        self,
        terms: &TermTable,
        order: &[u32],
        mut out: FieldSerializer<'_>,
        mut count: impl FnMut(u32, u32),
    ) -> io::Result<()> {
        let (positions, ends, docs) = self.sort_by_term(order);
        let (mut start, mut deltas) = (0, Vec::new());
        for &term in order {
            let end = ends[term as usize] as usize;
            let mut rest = positions[std::mem::replace(&mut start, end)..end].iter().peekable();
            if rest.peek().is_none() {
                continue;
            }
            // The frequency given here serves only Tantivy's own scoring, which is not used.
            out.new_term(terms.term(term).as_bytes(), 0, true)?;
            let mut doc_freq = 0;
            while let Some(&&first) = rest.peek() {
                let (doc, Range { start: mut last, end }) = docs.at(first);
                deltas.clear();
                while let Some(&position) = rest.next_if(|&&position| position < end) {
                    deltas.push(position - std::mem::replace(&mut last, position));
                }
                out.write_doc(doc, narrow(deltas.len()), &deltas);
                doc_freq += 1;
            }
            out.close_term()?;
            count(term, doc_freq);
        }
        out.close()
    }

    /// A counting sort. Returns each token's position among those of all documents, grouped by term,
    /// and the end of each term's group.
    fn sort_by_term(self, order: &[u32]) -> (Vec<u32>, Vec<u32>, DocPositions) {
        let mut next = vec![0u32; order.len()];
        for &token in &self.tokens {
            next[(token >> INCREMENT_BITS) as usize] += 1;
        }
        let mut total = 0;
        for &term in order {
            total += std::mem::replace(&mut next[term as usize], total);
        }
        let (mut positions, mut docs) = (vec![0; self.tokens.len()], DocPositions::default());
        let (mut start, mut position) = (0, 0);
        for (doc, end) in self.docs {
            let first = position;
            for &token in &self.tokens[start..end as usize] {
                position += token & MAX_INCREMENT;
                let slot = &mut next[(token >> INCREMENT_BITS) as usize];
                positions[*slot as usize] = position;
                *slot += 1;
            }
            (start, position) = (end as usize, position + 1);
            docs.push(doc, first..position);
        }
        (positions, next, docs)
    }
}

/// The positions that each document takes up, when those of all are numbered in one run.
#[derive(Default)]
struct DocPositions {
    docs: Vec<(u32, Range<u32>)>,
    /// For every [`DocPositions::STEP`]th position, the index in `docs` of the document that has it.
    samples: Vec<u32>,
}

impl DocPositions {
    const STEP: usize = 16;

    fn push(&mut self, doc: u32, positions: Range<u32>) {
        let samples = (positions.end as usize).div_ceil(Self::STEP);
        self.samples.resize(samples, narrow(self.docs.len()));
        self.docs.push((doc, positions));
    }

    /// The document that has a position, and all its positions.
    #[inline]
    fn at(&self, position: u32) -> (u32, Range<u32>) {
        let mut at = self.samples[position as usize / Self::STEP] as usize;
        while self.docs[at].1.end <= position {
            at += 1;
        }
        self.docs[at].clone()
    }
}
