//! How pages are laid out in OpenSearch.
//!
//! A page is one document, with its sections nested in it, so that a hit is a page and a query's
//! terms can match in different sections. It holds its text three ways: field by field for
//! matching, in combined fields for the first pass of ranking, and as term vectors for rescoring.
//! Its stored fields are separate documents, so that showing one section does not decompress a
//! whole page.

pub(super) mod generations;
pub(super) mod page;
pub(super) mod stored_fields;
pub(super) mod term_vectors;
pub(super) mod terms;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use trawline_model::index::{Field, FieldSet};

use crate::format::VERSIONS;

/// Changes with the mapping, or with what is written in it. An index of another is rebuilt.
const MAPPING_VERSION: u32 = 3;

/// The most hits that one search returns.
pub(super) const MAX_HITS: usize = 20_000;
/// The field that holds a page's sections.
pub(super) const SECTIONS: &str = "sections";

/// A document that is only ever fetched by its id.
#[derive(Deserialize)]
pub(super) struct ContentDocument<T> {
    pub(super) content: T,
}

/// The mapping's `_meta`, which names the store and the format that an index was made from.
pub(super) fn metadata(store: &str) -> Value {
    json!({ "store": store, "versions": format!("{VERSIONS:x}.{MAPPING_VERSION}") })
}

/// A field's path in a query.
pub(super) fn path(field: Field) -> String {
    if FieldSet::OF_PAGE.contains(field) {
        field.name().to_owned()
    } else {
        format!("{SECTIONS}.{}", field.name())
    }
}

/// The index settings for exactly this many replicas.
pub(super) fn fixed_replicas(replicas: u32) -> Value {
    json!({ "auto_expand_replicas": false, "number_of_replicas": replicas })
}

/// The index settings for as many replicas as there are nodes for, up to `most`.
pub(super) fn auto_replicas(most: u32) -> Value {
    json!({ "auto_expand_replicas": format!("0-{most}") })
}

/// The settings and the mapping of a new index. `settings` holds those for its replicas.
pub(super) fn definition(store: &str, shards: u32, mut settings: Value) -> Value {
    for (name, value) in [
        ("number_of_shards", json!(shards)),
        // No write is read before its build has finished, so periodic refreshes would be wasted.
        ("refresh_interval", json!("-1")),
        ("max_result_window", json!(MAX_HITS)),
        ("max_terms_count", json!(i32::MAX)),
        ("mapping.nested_objects.limit", json!(i32::MAX)),
        ("analysis", terms::analysis()),
        ("similarity", terms::similarities()),
    ] {
        settings[name] = value;
    }

    let mut sections = text_fields(FieldSet::ALL.without(FieldSet::OF_PAGE));
    sections.insert(terms::COMBINED.into(), terms::combined_mapping(terms::COMBINED));
    let mut fields = text_fields(FieldSet::OF_PAGE);
    let mut map = |name: &str, mapping| fields.insert(name.to_owned(), mapping);
    map(SECTIONS, json!({ "type": "nested", "properties": sections }));
    map(terms::COMBINED, terms::combined_mapping(terms::COMBINED));
    map(terms::WHOLE_PAGE, terms::combined_mapping(terms::WHOLE_PAGE));
    map("content", json!({ "type": "object", "enabled": false }));
    map("is_secondary", json!({ "type": "boolean" }));
    for name in ["key", "since", "until"] {
        map(name, json!({ "type": "long" }));
    }
    for name in ["kind", "id", "site", "folder", "language", "version"] {
        map(name, json!({ "type": "keyword", "doc_values": name != "id" }));
    }
    for name in term_vectors::all_columns() {
        map(&name, json!({ "type": "binary", "doc_values": true }));
    }
    let meta = json!({ "trawline": metadata(store) });
    json!({
        "settings": settings,
        "mappings": { "dynamic": "strict", "_meta": meta, "properties": fields },
    })
}

fn text_fields(fields: FieldSet) -> Map<String, Value> {
    fields.fields().map(|field| (field.name().to_owned(), terms::mapping(field))).collect()
}
