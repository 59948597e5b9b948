//! How pages are laid out as Tantivy documents.
//!
//! A page is one document with the page's own fields, followed at once by one for each section.
//! A document's stored bytes are its card, packed with postcard.

use tantivy::schema::{
    FAST, Field as Column, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use trawline_model::index::{Field, FieldSet, PageKey};

/// The page's [`edition`], on all its documents, to delete them by.
pub(super) const EDITION: Column = extra_column(0);
/// The page's key, on its first document alone.
pub(super) const OPENS: Column = extra_column(1);
pub(super) const OPENS_NAME: &str = "opens";
/// A section's popularity, unless it is zero.
pub(super) const POPULARITY: Column = extra_column(2);
pub(super) const POPULARITY_NAME: &str = "popularity";

/// The term that stands for a page as it is with this fingerprint.
pub(super) fn edition(key: PageKey, fingerprint: u64) -> String {
    format!("{:x}", key.0 ^ fingerprint)
}

pub(super) const fn column(field: Field) -> Column {
    Column::from_field_id(field as u32)
}

const fn extra_column(number: u32) -> Column {
    Column::from_field_id(Field::ALL[Field::ALL.len() - 1] as u32 + 1 + number)
}

/// Tantivy numbers columns in the order that they are added, which the constants above rely on.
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
    schema.add_text_field("edition", indexed(IndexRecordOption::Basic));
    schema.add_u64_field(OPENS_NAME, FAST);
    schema.add_u64_field(POPULARITY_NAME, FAST);
    schema.build()
}
