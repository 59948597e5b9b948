//! Apache Solr.

use serde_json::Value;
use url::Url;

use super::{Connector, Fault, Kind, Reply, Web, endpoint, json, with_parameters};
use crate::{Answer, Count, Probe};

pub(super) const KIND: Kind = Kind {
    names: &["solr"],
    address: ADDRESS,
    takes_fields: true,
    takes_site: false,
    connect: |url, options| {
        Box::new(Solr { url: endpoint(&url, "/select"), fields: options.fields.join(" ") })
    },
};

const ADDRESS: &str = "give the URL of a collection, such as solr:http://localhost:8983/solr/articles, \
                       and --field if it has no default field";
/// The marks in `responseHeader` of a search that was cut short.
const CUT_SHORT: [&str; 3] = ["partialResults", "segmentTerminatedEarly", "maxHitsTerminatedEarly"];

struct Solr {
    url: Url,
    fields: String,
}

impl Connector for Solr {
    fn search(&mut self, web: &Web, probe: &Probe, top: usize) -> Result<(Answer, Reply), Fault> {
        let (query, rows) = (probe.query(), top.to_string());
        let mut parameters = vec![
            ("q", query.as_str()),
            ("q.op", "AND"),
            // Where a handler uses DisMax, its own minimum match would override the operator.
            ("mm", "100%"),
            ("rows", &rows),
            ("wt", "json"),
            ("omitHeader", "false"),
        ];
        if !self.fields.is_empty() {
            // Split on white space, or all the words would have to be in one field.
            let fields = self.fields.as_str();
            parameters.extend([
                ("defType", "edismax"),
                ("sow", "true"),
                ("qf", fields),
                ("fl", fields),
            ]);
        }
        let reply = web.call(with_parameters(&self.url, &parameters), None)?;
        let body = reply.json(ADDRESS)?;
        let is_set =
            |mark: &&str| !matches!(body["responseHeader"][mark], Value::Null | Value::Bool(false));
        if let Some(mark) = CUT_SHORT.into_iter().find(is_set) {
            return Err(reply.partial(&format!("Solr set {mark}")));
        }
        let response = &body["response"];
        let value = reply.count(&response["numFound"], ADDRESS)?;
        let count = Count::bounded_if(value, response["numFoundExact"] == false);
        let hits = json::items(&response["docs"]).map(json::whole_document).collect();
        Ok((Answer { count, hits }, reply))
    }

    fn cap_remedy(&self) -> &'static str {
        "remove minExactCount from the request handler"
    }
}
