//! Turning one field's tokens into postings.
//!
//! Tantivy's own indexer grows a list for each term as tokens come, which costs a cache miss for
//! each. This one writes tokens down as they come, and sorts them by term in one counting pass.

use std::io;

use tantivy::postings::FieldSerializer;
use trawline_model::index::Field;
use trawline_model::narrow;

use super::terms::Terms;
use crate::tokens::{MAX_STEP, each_term, stored_length};

/// The low bits of a token: how far its position is past that of the token before.
const STEP_BITS: u32 = 2;
const _: () = assert!(MAX_STEP == (1 << STEP_BITS) - 1, "it serves as the mask of those bits");

/// The tokens of one field of a segment.
#[derive(Default)]
pub(super) struct Inverter {
    /// A term's number above its step.
    tokens: Vec<u32>,
    /// Each document that has tokens, and where they end.
    docs: Vec<(u32, u32)>,
    /// The words in the open document.
    words: u32,
    /// For each document, its words on Tantivy's scale of one byte.
    pub(super) lengths: Vec<u8>,
}

impl Inverter {
    pub(super) fn add_text(&mut self, terms: &mut Terms, field: Field, text: &str) {
        self.words += each_term(field, text, |term, step| {
            self.tokens.push(terms.number(term) << STEP_BITS | step);
        });
    }

    /// Adds a term that is not to be analysed.
    pub(super) fn add_term(&mut self, terms: &mut Terms, term: &str) {
        self.add_text(terms, Field::Name, term);
    }

    pub(super) fn end_document(&mut self) {
        if self.words > 0 {
            self.docs.push((narrow(self.lengths.len()), narrow(self.tokens.len())));
        }
        self.lengths.push(stored_length(std::mem::take(&mut self.words)));
    }

    pub(super) fn tokens(&self) -> usize {
        self.tokens.len()
    }

    /// Writes the postings of the terms, which `order` lists in the order of their bytes.
    pub(super) fn write(
        self,
        terms: &Terms,
        order: &[u32],
        mut out: FieldSerializer<'_>,
    ) -> io::Result<()> {
        let (occurrences, ends) = self.sort_by_term(order);
        let (mut start, mut steps) = (0, Vec::new());
        for &term in order {
            let end = ends[term as usize] as usize;
            let by_doc = occurrences[start..end].chunk_by(|a, b| a.0 == b.0);
            if std::mem::replace(&mut start, end) == end {
                continue;
            }
            // The frequency given here serves only Tantivy's own scoring, which is not used.
            out.new_term(terms.term(term).as_bytes(), 0, true)?;
            for in_doc in by_doc {
                steps.clear();
                let mut last = 0;
                steps.extend(
                    in_doc
                        .iter()
                        .map(|&(_, position)| position - std::mem::replace(&mut last, position)),
                );
                out.write_doc(in_doc[0].0, narrow(steps.len()), &steps);
            }
            out.close_term()?;
        }
        out.close()
    }

    /// Each token's document and position, grouped by term; and for each term, its group's end.
    fn sort_by_term(self, order: &[u32]) -> (Vec<(u32, u32)>, Vec<u32>) {
        let mut next = vec![0u32; order.len()];
        for &token in &self.tokens {
            next[(token >> STEP_BITS) as usize] += 1;
        }
        let mut total = 0;
        for &term in order {
            total += std::mem::replace(&mut next[term as usize], total);
        }
        let mut occurrences = vec![(0, 0); self.tokens.len()];
        let mut start = 0;
        for (doc, end) in self.docs {
            let mut position = 0;
            for &token in &self.tokens[start..end as usize] {
                position += token & MAX_STEP;
                let place = &mut next[(token >> STEP_BITS) as usize];
                occurrences[*place as usize] = (doc, position);
                *place += 1;
            }
            start = end as usize;
        }
        (occurrences, next)
    }
}
