//! Searches and their responses. A response that lacks any shard is a failure.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::Deserialize;
use serde_json::{Value, json};
use trawline_model::StoreError;
use trawline_model::index::PageKey;

use super::error::{ErrorCause, damaged, unavailable};
use super::transport::{Client, Request};

/// The `filter_path` of a response. The rest, such as each hit's index and id, is not sent.
const FILTER_PATH: &str = "responses.status,responses.error,responses.timed_out,responses._shards,\
    responses.hits.total.value,responses.hits.hits.fields,responses.hits.hits._score,\
    responses.aggregations";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SearchResponse {
    status: u16,
    error: Option<ErrorCause>,
    timed_out: bool,
    #[serde(rename = "_shards")]
    shards: Shards,
    hits: Hits,
    pub(super) aggregations: Value,
}

#[derive(Default, Deserialize)]
struct Shards {
    total: u32,
    successful: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hits {
    total: Total,
    hits: Vec<Hit>,
}

#[derive(Default, Deserialize)]
struct Total {
    value: usize,
}

/// A page that a search found.
#[derive(Deserialize)]
pub(super) struct Hit {
    fields: Columns,
    #[serde(rename = "_score")]
    pub(super) score: Option<f32>,
}

#[derive(Deserialize)]
struct Columns {
    key: [i64; 1],
    #[serde(flatten)]
    binary: BTreeMap<String, [String; 1]>,
}

impl Hit {
    pub(super) fn key(&self) -> PageKey {
        PageKey(self.fields.key[0].cast_unsigned())
    }

    /// The bytes of a binary column, if it was asked for and the page has any.
    pub(super) fn bytes(&self, column: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.fields.binary.get(column).map(|[text]| decode(text)).transpose()
    }
}

impl SearchResponse {
    pub(super) fn total(&self) -> usize {
        self.hits.total.value
    }

    pub(super) fn into_hits(self) -> Vec<Hit> {
        self.hits.hits
    }

    fn checked(self) -> Result<Self, StoreError> {
        match &self.error {
            Some(cause) => Err(cause.explain(self.status)),
            None if self.timed_out || self.shards.successful < self.shards.total.max(1) => {
                Err(unavailable("some shards of the index did not answer"))
            }
            None => Ok(self),
        }
    }
}

/// Reads Base64, which OpenSearch pads in some replies and not in others.
pub(super) fn decode(text: &str) -> Result<Vec<u8>, StoreError> {
    STANDARD_NO_PAD.decode(text.trim_end_matches('=')).map_err(damaged)
}

/// A search that counts what `query` matches.
pub(super) fn count_request(query: &Value) -> Value {
    json!({ "query": query, "size": 0, "track_total_hits": true })
}

/// A search for the keys and some binary `columns` of the best `size` pages.
pub(super) fn fetch_request(query: &Value, size: usize, columns: &[String]) -> Value {
    let columns: Vec<&str> = columns.iter().map(String::as_str).chain(["key"]).collect();
    json!({
        "query": query, "size": size, "track_total_hits": false,
        "stored_fields": "_none_", "docvalue_fields": columns,
    })
}

impl Client {
    /// Runs searches of `target` in one round trip.
    pub(super) fn search(
        &self,
        target: &str,
        searches: &[Value],
    ) -> Result<Vec<SearchResponse>, StoreError> {
        #[derive(Deserialize)]
        struct Reply {
            responses: Vec<SearchResponse>,
        }
        if searches.is_empty() {
            return Ok(Vec::new());
        }
        let lines = |search: &Value| {
            // Without term statistics from all shards, the first pass would depend on the number of
            // shards.
            let is_scored = search["query"]["bool"].get("should").is_some()
                && search["size"] != 0
                && search.get("sort").is_none();
            let kind = if is_scored { "dfs_query_then_fetch" } else { "query_then_fetch" };
            let head = json!({ "search_type": kind, "allow_partial_search_results": false });
            format!("{head}\n{search}\n").into_bytes()
        };
        let path = format!("{target}/_msearch?filter_path={FILTER_PATH}");
        let request = Request::lines(path, searches.iter().flat_map(lines).collect());
        self.retry(|| {
            let Reply { responses } = self.once(&request)?;
            if responses.len() != searches.len() {
                return Err(unavailable("it left a search unanswered"));
            }
            responses.into_iter().map(SearchResponse::checked).collect()
        })
    }

    pub(super) fn search_one(
        &self,
        target: &str,
        search: Value,
    ) -> Result<SearchResponse, StoreError> {
        Ok(self.search(target, &[search])?.pop().unwrap_or_default())
    }

    /// Visits every page that `query` matches, `batch` of them to a round trip.
    pub(super) fn scan(
        &self,
        target: &str,
        query: &Value,
        columns_and_batch: (&[String], usize),
        each: impl FnMut(&Hit) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        self.scan_scored(target, (query, &[]), columns_and_batch, each)
    }

    /// Like [`Client::scan`], and each hit's score is the sum of those of the `optional` queries.
    pub(super) fn scan_scored(
        &self,
        target: &str,
        (query, optional): (&Value, &[Value]),
        (columns, batch): (&[String], usize),
        mut each: impl FnMut(&Hit) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let query = json!({ "bool": { "filter": query, "should": optional } });
        let mut search = fetch_request(&query, batch, columns);
        search["track_scores"] = (!optional.is_empty()).into();
        search["sort"] = json!(["key"]);
        loop {
            let hits = self.search_one(target, search.clone())?.into_hits();
            hits.iter().try_for_each(&mut each)?;
            let Some(last) = hits.get(batch - 1) else { return Ok(()) };
            search["search_after"] = json!(last.fields.key);
        }
    }

    /// The sources of the documents with these ids, in order. A missing one means that the index is
    /// damaged.
    pub(super) fn documents<T: serde::de::DeserializeOwned>(
        &self,
        target: &str,
        ids: &[String],
    ) -> Result<Vec<T>, StoreError> {
        #[derive(Deserialize)]
        struct Reply<T> {
            docs: Vec<Document<T>>,
        }
        #[derive(Deserialize)]
        struct Document<T> {
            #[serde(rename = "_source")]
            source: Option<T>,
            error: Option<ErrorCause>,
        }
        let path = format!("{target}/_mget");
        let request = Request::json(reqwest::Method::POST, path, &json!({ "ids": ids }));
        let source = |Document { source, error }| match error {
            Some(cause) => Err(cause.explain(503)),
            None => source.ok_or_else(|| damaged("a document is missing from it")),
        };
        self.retry(|| self.once::<Reply<T>>(&request)?.docs.into_iter().map(source).collect())
    }

    /// Makes all that was written to `target` searchable, on every copy of every shard.
    pub(super) fn refresh(&self, target: &str) -> Result<(), StoreError> {
        let request = Request::new(reqwest::Method::POST, format!("{target}/_refresh"));
        self.retry(|| match self.once::<Value>(&request)?["_shards"]["failed"].as_u64() {
            Some(0) => Ok(()),
            _ => Err(unavailable("some shards of the index could not be refreshed")),
        })
    }
}
