//! The aggregations of a retrieval: the document frequency of each clause, and the facets.

use serde_json::{Value, json};
use trawline_model::index::{Clause, Facets, FieldSet, Filter};
use trawline_model::narrow;
use trawline_retrieval::{Catalog, DocFrequency};

use super::matching::{Disjunction, any, filter_conditions};
use crate::opensearch::layout::SECTIONS;
use crate::opensearch::search::{self, SearchResponse};

/// The values of a facet that each shard reports. With no more than this, counts are exact.
const SHARD_VALUES: usize = 2000;

/// The search that counts the matches of a clause on the pages that pass `counted`.
pub(super) fn frequency_search(clause: &Clause<'_>, counted: &Filter, catalog: &Catalog) -> Value {
    let ways = Disjunction::of_clauses(std::iter::once(clause), FieldSet::ALL);
    let mut conditions = filter_conditions(counted);
    conditions.push(ways.pages());
    let mut search = search::count_request(&json!({ "bool": { "filter": conditions } }));
    search["aggs"] = json!({
        "pages": { "filter": any(&ways.in_page) },
        "sections": {
            "nested": { "path": SECTIONS },
            "aggs": { "matching": { "filter": any(&ways.in_section) } },
        },
    });
    if catalog.largest_group > 1 {
        let filter = json!({ "term": { "is_secondary": false } });
        search["aggs"]["primary"] = json!({ "filter": filter, "aggs": search["aggs"] });
    }
    search
}

/// Reads the response to [`frequency_search`]. A page's own fields count as one more section.
pub(super) fn frequency(response: &SearchResponse, catalog: &Catalog) -> DocFrequency {
    let read = |counts: &Value, pages| DocFrequency {
        sections: count(&counts["pages"]) + count(&counts["sections"]["matching"]),
        pages,
    };
    let all = read(&response.aggregations, narrow(response.total()));
    let primary = response.aggregations.get("primary");
    primary.map_or(all, |counts| all.without_copies(read(counts, count(counts)), catalog))
}

/// Makes a search count its matches, in all and by facet.
pub(super) fn with_facets(mut search: Value) -> Value {
    search["track_total_hits"] = true.into();
    for label in ["site", "folder", "language", "version"] {
        // One more than is shown, as the pages that have no value are among them.
        let size = Facets::MAX_VALUES + 1;
        search["aggs"][label] =
            json!({ "terms": { "field": label, "size": size, "shard_size": SHARD_VALUES } });
    }
    search
}

/// Reads the response to a search [`with_facets`].
pub(super) fn facets(response: &SearchResponse) -> Facets {
    let facet = |label: &str| {
        let values = response.aggregations[label]["buckets"].as_array().into_iter().flatten();
        Facets::largest(values.map(|it| (it["key"].as_str().unwrap_or_default(), count(it))))
    };
    Facets {
        site: facet("site"),
        path: facet("folder"),
        language: facet("language"),
        version: facet("version"),
        ..Facets::default()
    }
}

fn count(bucket: &Value) -> u32 {
    u32::try_from(bucket["doc_count"].as_u64().unwrap_or(0)).unwrap_or(u32::MAX)
}
