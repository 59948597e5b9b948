//! Queries on the generations that a document belongs to: those from its `since` and before its
//! `until`.

use serde_json::{Value, json};
use trawline_model::Generation;

// The kinds of document.
pub(crate) const PAGE: &str = "page";
pub(crate) const STORED_FIELDS: &str = "stored";
/// A blob belongs to one generation, so is never given an `until`.
pub(crate) const BLOB: &str = "blob";

/// The script that undoes [`soft_delete`].
pub(crate) const UNDELETE: &str = "ctx._source.remove('until')";

/// The soft delete that leaves a document out of `generation` and all later ones.
pub(crate) fn soft_delete(generation: Generation) -> Value {
    json!({ "doc": { "until": generation.0 } })
}

pub(crate) fn pages_of(generation: Generation) -> Value {
    of(generation, &[PAGE])
}

pub(crate) fn pages_and_stored_fields_of(generation: Generation) -> Value {
    of(generation, &[PAGE, STORED_FIELDS])
}

pub(crate) fn pages_added_in(generation: Generation) -> Value {
    json!([{ "term": { "kind": PAGE } }, { "term": { "since": generation.0 } }])
}

pub(crate) fn added_after(generation: Generation) -> Value {
    range("since", "gt", generation)
}

pub(crate) fn deleted_after(generation: Generation) -> Value {
    range("until", "gt", generation)
}

/// The documents that only generations before this one have.
pub(crate) fn obsolete_at(generation: Generation) -> Value {
    let blobs = json!([{ "term": { "kind": BLOB } }, range("since", "lt", generation)]);
    json!({ "bool": { "should": [range("until", "lte", generation), { "bool": { "filter": blobs } }] } })
}

fn of(generation: Generation, kinds: &[&str]) -> Value {
    json!({ "bool": {
        "filter": [{ "terms": { "kind": kinds } }, range("since", "lte", generation)],
        "must_not": range("until", "lte", generation),
    } })
}

fn range(field: &str, relation: &str, generation: Generation) -> Value {
    json!({ "range": { field: { relation: generation.0 } } })
}
