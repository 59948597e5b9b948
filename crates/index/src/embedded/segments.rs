//! A generation's segments, with their documents numbered straight through.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use tantivy::fieldnorm::FieldNormReader;
use tantivy::postings::{Postings as _, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::store::StoreReader;
use tantivy::{DocSet, InvertedIndexReader, SegmentReader};
use trawline_model::index::{Field, Form};

use super::schema::column;
use crate::catalog::Doc;
use crate::recall::{Block, Postings};
use crate::tokens::words;

/// Enough unpacked blocks for the sections of one page of hits.
const CACHED_BLOCKS: usize = 32;

/// One segment, with the readers of its fields opened once.
pub(super) struct Segment {
    pub(super) docs: Range<Doc>,
    pub(super) reader: SegmentReader,
    pub(super) cards: StoreReader,
    fields: Vec<(Arc<InvertedIndexReader>, FieldNormReader)>,
}

/// Opens the segments of `index` one by one, in an order that is the same each time. What has
/// been read of a segment stays in memory until it is dropped.
pub(super) fn open(
    index: &tantivy::Index,
) -> tantivy::Result<impl Iterator<Item = tantivy::Result<Segment>>> {
    let mut segments = index.searchable_segments()?;
    segments.sort_by_key(tantivy::Segment::id);
    let mut start = 0;
    Ok(segments.into_iter().map(move |segment| {
        let reader = SegmentReader::open(&segment)?;
        let open_field = |field| {
            Ok((
                reader.inverted_index(column(field))?,
                reader.get_fieldnorms_reader(column(field))?,
            ))
        };
        let fields = Field::ALL.into_iter().map(open_field).collect::<tantivy::Result<_>>()?;
        let docs = start..start + reader.max_doc();
        start = docs.end;
        Ok(Segment { docs, cards: reader.get_store_reader(CACHED_BLOCKS)?, reader, fields })
    }))
}

/// The segment that holds `doc`.
pub(super) fn holding(segments: &[Segment], doc: Doc) -> &Segment {
    &segments[segments.partition_point(|segment| segment.docs.end <= doc)]
}

impl Segment {
    pub(super) fn terms(&self, field: Field) -> &InvertedIndexReader {
        &self.fields[field as usize].0
    }

    pub(super) fn lengths(&self, field: Field) -> &FieldNormReader {
        &self.fields[field as usize].1
    }

    /// The number of words in a field of `doc`, to about a tenth.
    #[inline]
    pub(super) fn length(&self, field: Field, doc: Doc) -> f32 {
        words(self.lengths(field).fieldnorm_id(doc - self.docs.start))
    }

    /// Passes on blocks of the documents that hold a term, counted from the segment's start and
    /// deleted ones too, with how often each does.
    #[inline]
    pub(super) fn postings(
        &self,
        field: Field,
        term: &TermInfo,
        mut each: impl FnMut(&[u32], &[u32]),
    ) -> io::Result<()> {
        let record = IndexRecordOption::WithFreqs;
        let mut blocks = self.terms(field).read_block_postings_from_terminfo(term, record)?;
        while !blocks.docs().is_empty() {
            each(blocks.docs(), blocks.freqs());
            blocks.advance();
        }
        Ok(())
    }
}

impl Postings for Vec<Segment> {
    #[inline]
    fn form_matches(
        &self,
        form: &Form<'_>,
        field: Field,
        mut each: impl FnMut(Block<'_>),
    ) -> io::Result<()> {
        for segment in self.iter().filter(|_| form.fields.contains(field)) {
            if let Some(term) = segment.terms(field).terms().get(&*form.term)? {
                let (start, lengths) = (segment.docs.start, segment.lengths(field));
                segment.postings(field, &term, |docs, counts| {
                    each(Block { start, lengths, docs, counts, weight: form.weight });
                })?;
            }
        }
        Ok(())
    }

    fn positions(
        &self,
        forms: &[Form<'_>],
        field: Field,
        mut docs: &[Doc],
        mut each: impl FnMut(Doc, u32),
    ) -> io::Result<()> {
        let mut positions = Vec::new();
        for segment in self {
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

    #[inline]
    fn lengths(&self, field: Field, doc: Doc) -> (Doc, &FieldNormReader) {
        let segment = holding(self, doc);
        (segment.docs.start, segment.lengths(field))
    }
}
