//! OpenSearch and Elasticsearch.

use serde_json::{Value, json};
use url::Url;

use super::{Connector, Fault, Kind, Reply, Web, endpoint, json};
use crate::{Answer, Count, Hit, Probe};

pub(super) const KIND: Kind = Kind {
    names: &["opensearch", "elasticsearch"],
    address: ADDRESS,
    takes_fields: true,
    takes_site: false,
    connect: |url, options| {
        Box::new(OpenSearch { url: endpoint(&url, "/_search"), fields: options.fields.clone() })
    },
};

const ADDRESS: &str = "give the URL of an index, such as opensearch:http://localhost:9200/articles";

struct OpenSearch {
    url: Url,
    fields: Vec<String>,
}

impl OpenSearch {
    /// A clause for each word, as a single `multi_match` would want them all in one field.
    fn request(&self, probe: &Probe, top: usize) -> Value {
        let clause = |word: &str| {
            let mut clause = json!({ "query": word, "operator": "and", "lenient": true });
            if !self.fields.is_empty() {
                clause["fields"] = json!(self.fields);
            }
            json!({ "multi_match": clause })
        };
        json!({
            "query": { "bool": { "must": probe.words().map(clause).collect::<Vec<_>>() } },
            // Counting stops at 10,000 otherwise.
            "track_total_hits": true,
            // With a size of zero, some versions report an early end although they counted all.
            "size": top.max(1),
            "_source": if self.fields.is_empty() || top == 0 { json!(top > 0) } else { json!(self.fields) },
        })
    }
}

impl Connector for OpenSearch {
    fn search(&mut self, web: &Web, probe: &Probe, top: usize) -> Result<(Answer, Reply), Fault> {
        let reply = web.call(self.url.clone(), Some(&self.request(probe, top)))?;
        let body = reply.json(ADDRESS)?;
        if let Some(why) = shortfall(&body) {
            return Err(reply.partial(why));
        }
        if body["_shards"]["total"] == 0 {
            return Err(reply.fault("the address matches no index", ADDRESS));
        }
        // Before version 7, Elasticsearch gave a bare number.
        let total = &body["hits"]["total"];
        let value = reply.count(total.get("value").unwrap_or(total), ADDRESS)?;
        let is_capped = total.get("relation").is_some_and(|relation| relation != "eq");
        let hit = |hit: &Value| Hit {
            id: format!("{}/{}", json::text(&hit["_index"]), json::text(&hit["_id"])),
            text: Some(json::text(&hit["_source"])),
        };
        let hits = json::items(&body["hits"]["hits"]).map(hit).collect();
        Ok((Answer { count: Count::bounded_if(value, is_capped), hits }, reply))
    }

    fn cap_remedy(&self) -> &'static str {
        "let the server, and any proxy before it, honour track_total_hits"
    }
}

/// Why a reply with status 200 covers only part of the index.
fn shortfall(body: &Value) -> Option<&'static str> {
    let number = |pointer: &str| body.pointer(pointer).and_then(Value::as_u64);
    let any = |pointers: &[&str]| pointers.iter().any(|pointer| number(pointer) > Some(0));
    // A shard that is not allocated is neither successful nor, in every version, failed.
    let are_absent =
        number("/_shards/successful").is_some_and(|n| Some(n) < number("/_shards/total"));
    if body["timed_out"] == true {
        Some("the search timed out")
    } else if body["terminated_early"] == true {
        Some("the search was terminated early")
    } else if any(&["/_shards/failed"]) || are_absent {
        Some("some shards did not answer")
    } else if any(&["/_clusters/skipped", "/_clusters/partial", "/_clusters/failed"]) {
        Some("some clusters did not answer")
    } else {
        None
    }
}
