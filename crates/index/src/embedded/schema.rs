//! How pages are laid out as Tantivy documents.
//!
//! A page is one document with the page's own fields, followed at once by one for each section.

use tantivy::schema::{
    FAST, Field as Column, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing,
    TextOptions,
};
use trawline_model::index::{Field, FieldSet};

/// The name under which the product's analyser is registered.
pub(super) const ANALYSER: &str = "trawline";

/// The page's key, on all its documents, to delete them by.
pub(super) const KEY: Column = extra_column(0);
/// The page's key, on its first document alone.
pub(super) const OPENS: Column = extra_column(1);
pub(super) const OPENS_NAME: &str = "opens";
/// A section's popularity, unless it is zero.
pub(super) const POPULARITY: Column = extra_column(2);
pub(super) const POPULARITY_NAME: &str = "popularity";
/// The packed card of the page or section.
pub(super) const CARD: Column = extra_column(3);

pub(super) const fn column(field: Field) -> Column {
    Column::from_field_id(field as u32)
}

const fn extra_column(number: u32) -> Column {
    Column::from_field_id(Field::ALL[Field::ALL.len() - 1] as u32 + 1 + number)
}

/// Tantivy numbers columns in the order that they are added, which the constants above rely on.
pub(super) fn schema() -> Schema {
    let mut schema = Schema::builder();
    for field in Field::ALL {
        let record = if FieldSet::OWN_TEXT.contains(field) {
            IndexRecordOption::WithFreqsAndPositions
        } else {
            IndexRecordOption::WithFreqs
        };
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(if FieldSet::NAMES.contains(field) { "raw" } else { ANALYSER })
            .set_index_option(record);
        schema.add_text_field(field.name(), TextOptions::default().set_indexing_options(indexing));
    }
    schema.add_u64_field("key", INDEXED);
    schema.add_u64_field(OPENS_NAME, FAST);
    schema.add_u64_field(POPULARITY_NAME, FAST);
    schema.add_bytes_field("card", STORED);
    schema.build()
}
