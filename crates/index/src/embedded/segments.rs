//! A generation's segments, with document ids that run on from one segment to the next.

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

use super::schema::field_id;
use crate::analysis::field_length;

/// The decompressed doc store blocks to cache: enough for one page of hits.
const CACHED_BLOCKS: usize = 32;

/// One segment, with the readers of its fields opened once.
pub(super) struct Segment {
    pub(super) docs: Range<DocId>,
    pub(super) reader: SegmentReader,
    pub(super) doc_store: StoreReader,
    fields: Vec<(Arc<InvertedIndexReader>, FieldNormReader)>,
}

/// Opens the segments of `index` one by one, in a fixed order. A segment's mapped pages stay in
/// memory until it is dropped.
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
                reader.inverted_index(field_id(field))?,
                reader.get_fieldnorms_reader(field_id(field))?,
            ))
        };
        let fields = Field::ALL.into_iter().map(open_field).collect::<tantivy::Result<_>>()?;
        let docs = start..start + reader.max_doc();
        Ok(Self { docs, doc_store: reader.get_store_reader(CACHED_BLOCKS)?, reader, fields })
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
        field_length(self.lengths(field).fieldnorm_id(doc - self.docs.start))
    }

    /// Calls `each` with blocks of a term's postings: segment-local document ids, deleted ones
    /// included, and term frequencies. `next_wanted` is the `seek` of [`Postings`].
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
    /// Caches term dictionary lookups, which a search repeats for each field of each segment.
    term_infos: Cache<TermInfos>,
}

/// For one term and field, the ordinal of each segment that has it, with its `TermInfo` there.
struct TermInfos(Vec<(usize, TermInfo)>);

impl HeapSize for TermInfos {
    fn heap_size(&self) -> usize {
        self.0.capacity() * size_of::<(usize, TermInfo)>()
    }
}

impl Segments {
    pub(super) fn new(list: Vec<Segment>) -> Self {
        Self { list, term_infos: Cache::new(8, 64) }
    }

    /// The segment that holds `doc`.
    pub(super) fn segment_of(&self, doc: DocId) -> &Segment {
        &self.list[self.list.partition_point(|segment| segment.docs.end <= doc)]
    }

    /// Calls `each` with every segment that has `variant` in a field.
    #[inline]
    fn each_term_info(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        mut each: impl FnMut(&Segment, &TermInfo) -> io::Result<()>,
    ) -> io::Result<()> {
        if !variant.fields.contains(field) {
            return Ok(());
        }
        let look_up = |(ordinal, segment): (usize, &Segment)| {
            let entry = segment.terms(field).terms().get(&*variant.term).transpose()?;
            Some(entry.map(|entry| (ordinal, entry)))
        };
        let term_infos =
            self.term_infos.get_or_insert_with((field as u8, &variant.term), || {
                self.list
                    .iter()
                    .enumerate()
                    .filter_map(look_up)
                    .collect::<io::Result<_>>()
                    .map(TermInfos)
            })?;
        term_infos.0.iter().try_for_each(|(ordinal, entry)| each(&self.list[*ordinal], entry))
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
        self.each_term_info(variant, field, |segment, term| {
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
        variants.try_for_each(|variant| self.each_term_info(variant, field, &mut locate))
    }
}
