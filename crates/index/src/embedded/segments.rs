//! A generation's segments, with their documents numbered straight through.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use tantivy::fieldnorm::FieldNormReader;
use tantivy::postings::{Postings as _, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::store::StoreReader;
use tantivy::{DocSet, InvertedIndexReader, SegmentReader};
use trawline_model::index::{Field, TermVariant};
use trawline_model::{Cache, HeapSize};
use trawline_retrieval::{DocId, Posting, Postings};

use super::schema::column;
use crate::tokens::words;

/// Enough unpacked blocks for the sections of one page of hits.
const CACHED_BLOCKS: usize = 32;

/// One segment, with the readers of its fields opened once.
pub(super) struct Segment {
    pub(super) docs: Range<DocId>,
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
        Segment::new(SegmentReader::open(&segment)?, start).inspect(|it| start = it.docs.end)
    }))
}

impl Segment {
    /// The segment whose documents are numbered from `start`.
    pub(super) fn new(reader: SegmentReader, start: DocId) -> tantivy::Result<Self> {
        let open_field = |field| {
            Ok((
                reader.inverted_index(column(field))?,
                reader.get_fieldnorms_reader(column(field))?,
            ))
        };
        let fields = Field::ALL.into_iter().map(open_field).collect::<tantivy::Result<_>>()?;
        let docs = start..start + reader.max_doc();
        Ok(Self { docs, cards: reader.get_store_reader(CACHED_BLOCKS)?, reader, fields })
    }

    pub(super) fn terms(&self, field: Field) -> &InvertedIndexReader {
        &self.fields[field as usize].0
    }

    pub(super) fn lengths(&self, field: Field) -> &FieldNormReader {
        &self.fields[field as usize].1
    }

    /// The number of words in a field of `doc`, to about a tenth.
    #[inline]
    pub(super) fn length(&self, field: Field, doc: DocId) -> f32 {
        words(self.lengths(field).fieldnorm_id(doc - self.docs.start))
    }

    /// Passes on blocks of the documents that hold a term, counted from the segment's start and
    /// deleted ones too, with how often each does. `next_wanted` is the `seek` of [`Postings`].
    #[inline]
    pub(super) fn postings(
        &self,
        field: Field,
        term: &TermInfo,
        next_wanted: impl Fn(DocId) -> DocId,
        mut each: impl FnMut(&[u32], &[u32]),
    ) -> io::Result<()> {
        let mut wanted = next_wanted(self.docs.start);
        if wanted >= self.docs.end {
            return Ok(());
        }
        let record = IndexRecordOption::WithFreqs;
        let mut blocks = self.terms(field).read_block_postings_from_terminfo(term, record)?;
        while wanted < self.docs.end {
            let first = blocks.seek(wanted - self.docs.start);
            let Some(docs @ &[.., last]) = blocks.docs().get(first..) else { break };
            each(docs, &blocks.freqs()[first..]);
            wanted = next_wanted(self.docs.start + last + 1);
        }
        Ok(())
    }
}

/// All the segments of a generation.
pub(super) struct Segments {
    pub(super) list: Vec<Segment>,
    /// A search looks each term up several times, in each field of each segment.
    entries: Cache<Entries>,
}

/// The segments that hold a term in some field, by their places, and where each has its postings.
struct Entries(Vec<(usize, TermInfo)>);

impl HeapSize for Entries {
    fn heap_size(&self) -> usize {
        self.0.capacity() * size_of::<(usize, TermInfo)>()
    }
}

impl Segments {
    pub(super) fn new(list: Vec<Segment>) -> Self {
        Self { list, entries: Cache::new(8, 64) }
    }

    /// The segment that holds `doc`.
    pub(super) fn holding(&self, doc: DocId) -> &Segment {
        &self.list[self.list.partition_point(|segment| segment.docs.end <= doc)]
    }

    /// Passes on each segment that holds `variant` in a field.
    #[inline]
    fn each_entry(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        mut each: impl FnMut(&Segment, &TermInfo) -> io::Result<()>,
    ) -> io::Result<()> {
        if !variant.fields.contains(field) {
            return Ok(());
        }
        let look_up = |(place, segment): (usize, &Segment)| {
            let entry = segment.terms(field).terms().get(&*variant.term).transpose()?;
            Some(entry.map(|entry| (place, entry)))
        };
        let entries = self.entries.get_or_insert_with((field as u8, &variant.term), || {
            self.list.iter().enumerate().filter_map(look_up).collect::<io::Result<_>>().map(Entries)
        })?;
        entries.0.iter().try_for_each(|(place, entry)| each(&self.list[*place], entry))
    }
}

impl Postings for Segments {
    #[inline]
    fn read(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        next_wanted: impl Fn(DocId) -> DocId,
        mut each: impl FnMut(Posting),
    ) -> io::Result<()> {
        self.each_entry(variant, field, |segment, term| {
            let (start, lengths) = (segment.docs.start, segment.lengths(field));
            segment.postings(field, term, &next_wanted, |docs, counts| {
                for (&doc, &count) in docs.iter().zip(counts) {
                    each(Posting { doc: start + doc, count, field_length: lengths.fieldnorm(doc) });
                }
            })
        })
    }

    fn positions(
        &self,
        variants: &[TermVariant<'_>],
        field: Field,
        docs: &[DocId],
        mut each: impl FnMut(DocId, u32),
    ) -> io::Result<()> {
        let mut positions = Vec::new();
        let mut locate = |segment: &Segment, term: &TermInfo| {
            let before = |end: DocId| docs.partition_point(|&doc| doc < end);
            let inside = &docs[before(segment.docs.start)..before(segment.docs.end)];
            if inside.is_empty() {
                return Ok(());
            }
            let record = IndexRecordOption::WithFreqsAndPositions;
            let mut postings = segment.terms(field).read_postings_from_terminfo(term, record)?;
            for &doc in inside {
                let local = doc - segment.docs.start;
                if postings.doc() <= local && postings.seek(local) == local {
                    postings.positions(&mut positions);
                    for &position in &positions {
                        each(doc, position);
                    }
                }
            }
            Ok(())
        };
        let mut variants = variants.iter().filter(|_| !docs.is_empty());
        variants.try_for_each(|variant| self.each_entry(variant, field, &mut locate))
    }

    #[inline]
    fn field_length(&self, field: Field, doc: DocId) -> u32 {
        let segment = self.holding(doc);
        segment.lengths(field).fieldnorm(doc - segment.docs.start)
    }
}
