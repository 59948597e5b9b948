//! How pages are laid out as Tantivy documents.
//!
//! A page is a block of documents: one with the page's own fields, then one for each section. A
//! document's stored fields are one postcard value in the doc store.

use tantivy::schema::{
    FAST, Field as FieldId, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use trawline_model::index::{Field, FieldSet, PageKey};

/// The field that holds [`delete_term`] on all of a page's documents, so that one term deletes them.
pub(super) const DELETE_TERM: FieldId = extra_field_id(0);
/// A fast field with the page's key, set only on the first document of its block.
pub(super) const PAGE_KEY: FieldId = extra_field_id(1);
pub(super) const PAGE_KEY_NAME: &str = "page_key";
/// A fast field with a section's popularity, left out if that is zero.
pub(super) const POPULARITY: FieldId = extra_field_id(2);
pub(super) const POPULARITY_NAME: &str = "popularity";

/// The term that identifies a page with this fingerprint. It has seven bits to a byte, since a term
/// dictionary is slow to build from long and unique terms.
pub(super) fn delete_term(key: PageKey, fingerprint: u64) -> String {
    let hash = key.0 ^ fingerprint;
    (0..9).map(|digit| char::from((hash >> (7 * digit)).to_le_bytes()[0] & 0x7F)).collect()
}

pub(super) const fn field_id(field: Field) -> FieldId {
    FieldId::from_field_id(field as u32)
}

const fn extra_field_id(number: u32) -> FieldId {
    FieldId::from_field_id(Field::ALL[Field::ALL.len() - 1] as u32 + 1 + number)
}

/// Tantivy numbers fields in the order that they are added, which the constants above rely on.
pub(super) fn schema() -> Schema {
    let indexed = |record| {
        TextOptions::default()
            .set_indexing_options(TextFieldIndexing::default().set_index_option(record))
    };
    let mut schema = Schema::builder();
    for field in Field::ALL {
        let has_positions = FieldSet::OWN_TEXT.contains(field);
        let record = if has_positions {
            IndexRecordOption::WithFreqsAndPositions
        } else {
            IndexRecordOption::WithFreqs
        };
        schema.add_text_field(field.name(), indexed(record));
    }
    schema.add_text_field("delete_term", indexed(IndexRecordOption::Basic));
    schema.add_u64_field(PAGE_KEY_NAME, FAST);
    schema.add_u64_field(POPULARITY_NAME, FAST);
    schema.build()
}
