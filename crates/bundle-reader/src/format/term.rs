//! A term's frequencies, postings and positions.
//!
//! Each posting carries the length of its field, so that no table of all lengths need be loaded.
//! The postings are in [`PARTS`], so that a search can leave those that it does not need.

use trawline_model::index::{Field, FieldSet};
use trawline_model::narrow;
use trawline_retrieval::Posting;

use super::{BitReader, BitWriter, dequantise, quantise};

/// The parts of a term's postings: the short fields with their positions, the long fields, and the
/// positions in those.
pub const PARTS: u8 = 3;

/// The bits of a field's number, and of the order of a code.
const SMALL_BITS: u32 = 4;
const _: () = assert!(Field::ALL.len() <= 1 << SMALL_BITS, "a field's number must fit");

/// The part that has a field's postings, or its positions.
#[must_use]
pub fn part_of(field: Field, positions: bool) -> u8 {
    u8::from(FieldSet::LONG.contains(field)) << u8::from(positions)
}

/// What the lexicon knows of a term.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TermHeader {
    /// The fields that hold it, each with its number of postings.
    pub fields: Vec<(Field, u32)>,
    /// The number of its postings in each language.
    pub frequencies: Vec<u32>,
    /// How many of the [`PARTS`] of its postings follow its header. The others are *spilled* to
    /// [`Table::Postings`](super::Table::Postings).
    pub inline_parts: u8,
}

impl TermHeader {
    /// The set of its fields, without those of whole names, which the lexicon leaves out.
    #[must_use]
    pub fn word_fields(&self) -> FieldSet {
        let all = self.fields.iter().fold(0, |all, it| all | FieldSet::of(&[it.0]).0);
        FieldSet(all).without(FieldSet::NAMES)
    }
}

/// A term's postings in one field.
#[derive(Clone, Debug)]
pub struct FieldPostings {
    /// The field.
    pub field: Field,
    /// In the order of documents.
    pub postings: Vec<Posting>,
    /// The positions of each posting in turn, if the field keeps them.
    pub positions: Vec<u32>,
}

/// Encodes and decodes the terms of one bundle.
#[derive(Clone, Copy, Debug)]
pub struct Codec {
    doc_bits: u32,
    languages: usize,
}

impl Codec {
    /// The codec of a bundle with so many documents and languages.
    #[must_use]
    pub fn new(docs: usize, languages: usize) -> Self {
        Self { doc_bits: docs.max(1).ilog2() + 1, languages }
    }

    /// Writes a header.
    pub fn write_header(self, header: &TermHeader, out: &mut BitWriter) {
        out.golomb(narrow(header.fields.len()), 1);
        for &(field, postings) in &header.fields {
            out.bits(field as u32, SMALL_BITS);
            out.golomb(postings - 1, 0);
        }
        for &frequency in header.frequencies.iter().filter(|_| self.languages > 1) {
            out.golomb(frequency, 0);
        }
        out.rice((PARTS - header.inline_parts).into(), 0);
    }

    /// Reads a header.
    pub fn read_header(self, input: &mut BitReader<'_>) -> TermHeader {
        let mut header = TermHeader::default();
        for _ in 0..input.golomb(1) {
            let field = Field::ALL[input.bits(SMALL_BITS) as usize % Field::ALL.len()];
            header.fields.push((field, input.golomb(0) + 1));
        }
        let all = header.fields.iter().map(|it| it.1).sum();
        for _ in 0..self.languages {
            header.frequencies.push(if self.languages > 1 { input.golomb(0) } else { all });
        }
        header.inline_parts = PARTS.saturating_sub(input.rice(0).try_into().unwrap_or(PARTS));
        header
    }

    /// Writes each part of a term's postings.
    #[must_use]
    pub fn write_parts(self, lists: &[FieldPostings]) -> [BitWriter; PARTS as usize] {
        let mut parts: [BitWriter; PARTS as usize] = Default::default();
        for list in lists {
            self.write_postings(list, &mut parts[usize::from(part_of(list.field, false))]);
            if FieldSet::OWN_TEXT.contains(list.field) {
                write_positions(list, &mut parts[usize::from(part_of(list.field, true))]);
            }
        }
        parts
    }

    /// Reads one part into `lists`, which has a list for each field of `header` and the parts before.
    pub fn read_part(
        self,
        (header, part): (&TermHeader, u8),
        input: &mut BitReader<'_>,
        lists: &mut [FieldPostings],
    ) {
        for (list, &(field, count)) in lists.iter_mut().zip(&header.fields) {
            if part_of(field, false) == part {
                self.read_postings(list, count, input);
            }
            if part_of(field, true) == part && FieldSet::OWN_TEXT.contains(field) {
                read_positions(list, input);
            }
        }
    }

    fn write_postings(
        self,
        FieldPostings { field, postings, .. }: &FieldPostings,
        out: &mut BitWriter,
    ) {
        let (digits, mut length) = length_code(*field);
        let order = best_order(postings.windows(2).map(|pair| pair[1].doc - pair[0].doc - 1));
        if postings.len() > 1 {
            out.bits(order, SMALL_BITS);
        }
        let mut last = None;
        for &Posting { doc, count, field_length } in postings {
            match last.replace(doc) {
                Some(last) => out.golomb(doc - last - 1, order),
                None => out.bits(doc, self.doc_bits),
            }
            out.golomb(count - 1, 0);
            let code = quantise(field_length, digits);
            out.difference(code, std::mem::replace(&mut length, code), 2);
        }
    }

    fn read_postings(self, list: &mut FieldPostings, postings: u32, input: &mut BitReader<'_>) {
        let (digits, mut length) = length_code(list.field);
        let order = if postings > 1 { input.bits(SMALL_BITS) } else { 0 };
        for _ in 0..postings {
            let doc = match list.postings.last() {
                Some(before) => before.doc + 1 + input.golomb(order),
                None => input.bits(self.doc_bits),
            };
            let count = input.golomb(0) + 1;
            length = input.difference(length, 2);
            list.postings.push(Posting { doc, count, field_length: dequantise(length, digits) });
        }
    }
}

/// The binary digits that are kept of a field's length, and the code of a usual length. BM25 hardly
/// tells 100 words from 110.
fn length_code(field: Field) -> (u32, u32) {
    if FieldSet::LONG.contains(field) { (2, 20) } else { (3, 3) }
}

/// The order of the exponential Golomb code that is about the shortest for these gaps.
fn best_order(gaps: impl ExactSizeIterator<Item = u32>) -> u32 {
    let (mut left, mut by_digits) = (gaps.len().div_ceil(2), [0; 33]);
    gaps.for_each(|gap| by_digits[(u32::BITS - gap.leading_zeros()) as usize] += 1);
    let median = by_digits.iter().position(|&count| {
        left = left.saturating_sub(count);
        left == 0
    });
    narrow(median.unwrap_or(0)).saturating_sub(1).min((1 << SMALL_BITS) - 1)
}

/// The order of the Rice code for the gaps between the positions of a posting.
fn position_order(field_length: u32, count: u32) -> u32 {
    (field_length / (count + 1)).max(1).ilog2()
}

fn write_positions(list: &FieldPostings, out: &mut BitWriter) {
    let (digits, mut positions) = (length_code(list.field).0, list.positions.iter());
    for &Posting { count, field_length, .. } in &list.postings {
        let order = position_order(dequantise(quantise(field_length, digits), digits), count);
        let mut before = 0;
        for &position in positions.by_ref().take(count as usize) {
            out.rice(position - std::mem::replace(&mut before, position), order);
        }
    }
}

fn read_positions(list: &mut FieldPostings, input: &mut BitReader<'_>) {
    for &Posting { count, field_length, .. } in &list.postings {
        let (order, mut position) = (position_order(field_length, count), 0);
        for _ in 0..count {
            position += input.rice(order);
            list.positions.push(position);
        }
    }
}
