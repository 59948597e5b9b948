//! The segment writer: one thread's in-memory buffer of documents, which is flushed as a segment.

use std::borrow::Cow;

use serde::Serialize;
use tantivy::directory::TerminatingWrite;
use tantivy::fastfield::FastFieldsWriter;
use tantivy::fieldnorm::FieldNormsSerializer;
use tantivy::index::{SegmentComponent, SegmentMeta};
use tantivy::postings::InvertedIndexSerializer;
use tantivy::store::StoreWriter;
use tantivy::tokenizer::TokenizerManager;
use tantivy::{Segment, TantivyDocument, TantivyError};
use trawline_model::index::{Field, FieldSet, IndexedPage, PerField};

use super::inverter::Inverter;
use super::term_list::TermList;
use crate::TermTable;
use crate::embedded::schema;

/// A segment is flushed at this many tokens or terms, which bounds the memory of a thread.
const MAX_TOKENS: usize = 3_800_000;
const MAX_TERMS: usize = 300_000;

pub(super) struct SegmentWriter {
    segment: Segment,
    docs: u32,
    terms: TermTable,
    fields: PerField<Inverter>,
    delete_terms: Inverter,
    fast_fields: FastFieldsWriter,
    doc_store: StoreWriter,
    buffer: Vec<u8>,
}

impl SegmentWriter {
    pub(super) fn new(segment: Segment) -> tantivy::Result<Self> {
        let settings = segment.index().settings();
        let file = segment.open_write(SegmentComponent::Store)?;
        Ok(Self {
            docs: 0,
            terms: TermTable::default(),
            fields: PerField::default(),
            delete_terms: Inverter::default(),
            fast_fields: FastFieldsWriter::from_schema_and_tokenizer_manager(
                &segment.schema(),
                TokenizerManager::new(),
            )?,
            doc_store: StoreWriter::new(
                file,
                settings.docstore_compression,
                settings.docstore_blocksize,
                false,
            )?,
            buffer: Vec::new(),
            segment,
        })
    }

    pub(super) fn add(&mut self, page: &IndexedPage<'_>) -> tantivy::Result<()> {
        let delete_term = schema::delete_term(page.key, page.fingerprint);
        self.add_document(
            &delete_term,
            &page.texts,
            &page.stored,
            Some((schema::PAGE_KEY, page.key.0)),
        )?;
        for section in &page.sections {
            let popularity =
                (section.popularity > 0).then_some((schema::POPULARITY, section.popularity.into()));
            self.add_document(&delete_term, &section.texts, &section.stored, popularity)?;
        }
        Ok(())
    }

    fn add_document(
        &mut self,
        delete_term: &str,
        texts: &[(Field, Cow<'_, str>)],
        stored: &impl Serialize,
        number: Option<(tantivy::schema::Field, u64)>,
    ) -> tantivy::Result<()> {
        for (field, text) in texts {
            self.fields[*field].add_text(&mut self.terms, *field, text);
        }
        self.delete_terms.add_term(&mut self.terms, delete_term);
        self.fields.0.iter_mut().chain([&mut self.delete_terms]).for_each(Inverter::end_document);

        let mut numbers = TantivyDocument::with_capacity(8);
        if let Some((field_id, value)) = number {
            numbers.add_u64(field_id, value);
        }
        self.fast_fields.add_document(&numbers)?;

        self.buffer.clear();
        postcard::to_io(stored, &mut self.buffer)
            .map_err(|error| TantivyError::InternalError(error.to_string()))?;
        self.docs += 1;
        Ok(self.doc_store.store_bytes(&self.buffer)?)
    }

    pub(super) fn is_full(&self) -> bool {
        self.terms.len() >= MAX_TERMS
            || self.fields.0.iter().map(Inverter::tokens).sum::<usize>() >= MAX_TOKENS
    }

    /// Writes the segment's files, through the serializers that Tantivy's own indexer uses. Its
    /// words come with their frequencies as if all pages were in one language.
    pub(super) fn flush(self) -> tantivy::Result<(SegmentMeta, TermList)> {
        let Self { segment, docs, terms, fields, delete_terms, mut fast_fields, doc_store, .. } =
            self;
        let order = terms.sorted_ids();
        let mut lengths =
            FieldNormsSerializer::from_write(segment.open_write(SegmentComponent::FieldNorms)?)?;
        let mut postings = InvertedIndexSerializer::open(&segment)?;
        let mut words = vec![(FieldSet::default(), 0); terms.len()];
        let fields = Field::ALL.map(Some).into_iter().zip(fields.0);
        for (field, inverter) in fields.chain([(None, delete_terms)]) {
            let field_id = field.map_or(schema::DELETE_TERM, schema::field_id);
            let counted = FieldSet::of(field.as_slice()).and(FieldSet::WORDS);
            lengths.serialize_field(field_id, &inverter.lengths)?;
            let out = postings.new_field(field_id, inverter.tokens() as u64, None)?;
            inverter.write(&terms, &order, out, |term, doc_freq| {
                if counted != FieldSet::default() {
                    let (fields, sum) = &mut words[term as usize];
                    (fields.0, *sum) = (fields.0 | counted.0, *sum + doc_freq);
                }
            })?;
        }
        lengths.close()?;
        postings.close()?;
        doc_store.close()?;
        let mut file = segment.open_write(SegmentComponent::FastFields)?;
        fast_fields.serialize(&mut file, None)?;
        file.terminate()?;
        let mut term_list = TermList::default();
        for term in order {
            let (fields, doc_freq) = words[term as usize];
            term_list.push(terms.term(term), fields, &[doc_freq]);
        }
        Ok((segment.with_max_doc(docs).meta().clone(), term_list))
    }
}
