//! Meilisearch.

use serde_json::{Value, json};
use url::Url;

use super::{Connector, Fault, Kind, Reply, Web, endpoint, json};
use crate::{Accuracy, Answer, Count, Probe};

pub(super) const KIND: Kind = Kind {
    names: &["meilisearch"],
    address: ADDRESS,
    takes_fields: true,
    takes_site: false,
    connect: |url, options| {
        let search = endpoint(&url, "/search");
        let settings = search.join("settings/pagination").unwrap_or(url);
        Box::new(Meilisearch { search, settings, fields: options.fields.clone(), cap: None })
    },
};

const ADDRESS: &str =
    "give the URL of an index, such as meilisearch:http://localhost:7700/indexes/articles";

struct Meilisearch {
    search: Url,
    settings: Url,
    fields: Vec<String>,
    /// The count at which it stops, which no reply to a search shows.
    cap: Option<u64>,
}

impl Meilisearch {
    fn query(&self, web: &Web, query: &str, top: usize) -> Result<(Count, Value, Reply), Fault> {
        // Asking for a page, rather than for a limit, makes it count rather than estimate.
        let mut request =
            json!({ "q": query, "matchingStrategy": "all", "page": 1, "hitsPerPage": top });
        if !self.fields.is_empty() {
            request["attributesToSearchOn"] = json!(self.fields);
            request["attributesToRetrieve"] = json!(self.fields);
        }
        let reply = web.call(self.search.clone(), Some(&request))?;
        let body = reply.json(ADDRESS)?;
        let count = match body["estimatedTotalHits"].as_u64() {
            Some(value) if body["totalHits"].is_null() => {
                Count { value, accuracy: Accuracy::Estimate }
            }
            _ => Count::exact(reply.count(&body["totalHits"], ADDRESS)?),
        };
        Ok((count, body, reply))
    }

    /// A key that may only search can't read the setting. The empty query then stops at the cap,
    /// or else counts every document, and no probe that stays below that was cut short.
    fn find_cap(&self, web: &Web) -> Result<u64, Fault> {
        let settings = web.call(self.settings.clone(), None).and_then(|reply| reply.json(ADDRESS));
        match settings.ok().and_then(|settings| settings["maxTotalHits"].as_u64()) {
            Some(cap) => Ok(cap),
            None => Ok(self.query(web, "", 0)?.0.value.max(1)),
        }
    }
}

impl Connector for Meilisearch {
    fn search(&mut self, web: &Web, probe: &Probe, top: usize) -> Result<(Answer, Reply), Fault> {
        // Quotes turn off typo tolerance, and the matching of the last word as a prefix.
        let words: Vec<String> = probe.words().map(|word| format!("\"{word}\"")).collect();
        let (mut count, body, reply) = self.query(web, &words.join(" "), top)?;
        let cap = self.cap.map_or_else(|| self.find_cap(web), Ok)?;
        if count.value >= *self.cap.insert(cap) {
            count.accuracy = Accuracy::LowerBound;
        }
        let hits = json::items(&body["hits"]).map(json::whole_document).collect();
        Ok((Answer { count, hits }, reply))
    }

    fn cap_remedy(&self) -> &'static str {
        "raise the index's setting pagination.maxTotalHits above its number of documents, and use \
         a key that may read settings"
    }
}
