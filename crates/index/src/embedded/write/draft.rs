//! A segment that is being filled by one thread.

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
use trawline_model::index::{Field, IndexedPage, PerField};

use super::inverter::Inverter;
use super::terms::Terms;
use crate::embedded::schema;

/// A draft is written out at this many tokens or terms, which bounds the memory of a thread.
const MAX_TOKENS: usize = 3_800_000;
const MAX_TERMS: usize = 300_000;

pub(super) struct Draft {
    segment: Segment,
    docs: u32,
    terms: Terms,
    fields: PerField<Inverter>,
    editions: Inverter,
    columns: FastFieldsWriter,
    cards: StoreWriter,
    buffer: Vec<u8>,
}

impl Draft {
    pub(super) fn new(segment: Segment) -> tantivy::Result<Self> {
        let settings = segment.index().settings();
        let file = segment.open_write(SegmentComponent::Store)?;
        Ok(Self {
            docs: 0,
            terms: Terms::default(),
            fields: PerField::default(),
            editions: Inverter::default(),
            columns: FastFieldsWriter::from_schema_and_tokenizer_manager(
                &segment.schema(),
                TokenizerManager::new(),
            )?,
            cards: StoreWriter::new(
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
        let edition = schema::edition(page.key, page.fingerprint);
        self.add_document(&edition, &page.texts, &page.stored, Some((schema::OPENS, page.key.0)))?;
        for section in &page.sections {
            let popularity =
                (section.popularity > 0).then_some((schema::POPULARITY, section.popularity.into()));
            self.add_document(&edition, &section.texts, &section.stored, popularity)?;
        }
        Ok(())
    }

    fn add_document(
        &mut self,
        edition: &str,
        texts: &[(Field, Cow<'_, str>)],
        stored: &impl Serialize,
        number: Option<(tantivy::schema::Field, u64)>,
    ) -> tantivy::Result<()> {
        for (field, text) in texts {
            self.fields[*field].add_text(&mut self.terms, *field, text);
        }
        self.editions.add_term(&mut self.terms, edition);
        self.fields.0.iter_mut().chain([&mut self.editions]).for_each(Inverter::end_document);

        let mut numbers = TantivyDocument::with_capacity(8);
        if let Some((column, value)) = number {
            numbers.add_u64(column, value);
        }
        self.columns.add_document(&numbers)?;

        self.buffer.clear();
        postcard::to_io(stored, &mut self.buffer)
            .map_err(|error| TantivyError::InternalError(error.to_string()))?;
        self.docs += 1;
        Ok(self.cards.store_bytes(&self.buffer)?)
    }

    pub(super) fn is_full(&self) -> bool {
        self.terms.len() >= MAX_TERMS
            || self.fields.0.iter().map(Inverter::tokens).sum::<usize>() >= MAX_TOKENS
    }

    /// Writes the segment's files, through the serializers that Tantivy's own indexer uses.
    pub(super) fn write(self) -> tantivy::Result<SegmentMeta> {
        let Self { segment, docs, terms, fields, editions, mut columns, cards, .. } = self;
        let order = terms.in_order();
        let mut lengths =
            FieldNormsSerializer::from_write(segment.open_write(SegmentComponent::FieldNorms)?)?;
        let mut postings = InvertedIndexSerializer::open(&segment)?;
        let fields = Field::ALL.into_iter().map(schema::column).zip(fields.0);
        for (column, inverter) in fields.chain([(schema::EDITION, editions)]) {
            lengths.serialize_field(column, &inverter.lengths)?;
            let out = postings.new_field(column, inverter.tokens() as u64, None)?;
            inverter.write(&terms, &order, out)?;
        }
        lengths.close()?;
        postings.close()?;
        cards.close()?;
        let mut file = segment.open_write(SegmentComponent::FastFields)?;
        columns.serialize(&mut file, None)?;
        file.terminate()?;
        Ok(segment.with_max_doc(docs).meta().clone())
    }
}
