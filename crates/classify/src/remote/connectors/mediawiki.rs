//! A wiki, by the Action API of `MediaWiki`.

use serde_json::Value;
use trawline_extract::Format;
use url::Url;

use super::{Connector, Fault, Kind, Reply, Web, endpoint, json, with_parameters};
use crate::{Accuracy, Answer, Count, Hit, Probe};

pub(super) const KIND: Kind = Kind {
    names: &["mediawiki"],
    address: ADDRESS,
    takes_fields: false,
    takes_site: false,
    connect: |url, _| {
        // With `maxlag`, a wiki whose replicas are behind says when to come back.
        let common = [("format", "json"), ("formatversion", "2"), ("maxlag", "5")];
        Box::new(MediaWiki { api: with_parameters(&endpoint(&url, "/api.php"), &common) })
    },
};

const ADDRESS: &str = "give the URL of api.php, which the wiki's Special:Version lists, such as \
                       mediawiki:https://en.wikipedia.org/w/api.php";
/// The most results in a reply. Asking for more earns a warning.
const MOST_RESULTS: usize = 500;

struct MediaWiki {
    api: Url,
}

impl MediaWiki {
    /// Errors come with status 200.
    fn call(&self, web: &Web, parameters: &[(&str, &str)]) -> Result<(Value, Reply), Fault> {
        let reply = web.call(with_parameters(&self.api, parameters), None)?;
        let body = reply.json(ADDRESS)?;
        let Some(code) = body["error"]["code"].as_str() else { return Ok((body, reply)) };
        let problem = format!("the wiki answered with the error {code:?}");
        Err(match code {
            "readapidenied" => reply.fault(problem, "log in, and pass the session with --cookie"),
            "nosuchpageid" => reply.fault(problem, "the page has been deleted; try again later"),
            _ => reply.setback(problem, "try again later, or slow down with --delay"),
        })
    }

    fn query(&self, web: &Web, probe: &Probe, limit: usize) -> Result<(Answer, Reply), Fault> {
        let parameters = [
            ("action", "query"),
            ("list", "search"),
            ("srsearch", &probe.query()),
            // The database back ends search only titles by default.
            ("srwhat", "text"),
            ("srinfo", "totalhits"),
            ("srprop", ""),
            ("srlimit", &limit.to_string()),
        ];
        let (body, reply) = self.call(web, &parameters)?;
        // That is how CirrusSearch reports a time-out, in the wiki's own language.
        if body["warnings"].get("search").is_some() {
            return Err(reply.partial("the search gave a warning"));
        }
        let info = &body["query"]["searchinfo"];
        let value = reply
            .count(&info["totalhits"], "check that the wiki's search back end reports totalhits")?;
        let count = Count::bounded_if(
            value,
            info.get("approximate_totalhits").is_some_and(|it| it != false),
        );
        let ids = json::items(&body["query"]["search"]).filter_map(|hit| hit["pageid"].as_u64());
        Ok((
            Answer { count, hits: ids.map(|id| Hit { id: id.to_string(), text: None }).collect() },
            reply,
        ))
    }
}

impl Connector for MediaWiki {
    fn search(&mut self, web: &Web, probe: &Probe, top: usize) -> Result<(Answer, Reply), Fault> {
        // The PostgreSQL back end does not count. It gives the rows that it fetched as the total,
        // and fetches one more than the limit, so such a total must hold under a higher limit.
        let follows = |answer: &Answer, limit: usize| answer.count.value == limit as u64 + 1;
        let limit = top.clamp(1, MOST_RESULTS - 1);
        let (answer, reply) = self.query(web, probe, limit)?;
        if !follows(&answer, limit) {
            return Ok((answer, reply));
        }
        let (mut answer, reply) = self.query(web, probe, MOST_RESULTS)?;
        if follows(&answer, MOST_RESULTS) {
            answer.count.accuracy = Accuracy::LowerBound;
        }
        Ok((answer, reply))
    }

    fn text(&self, web: &Web, id: &str) -> Result<String, Fault> {
        let parameters =
            [("action", "parse"), ("pageid", id), ("prop", "text"), ("disableeditsection", "1")];
        let (body, reply) = self.call(web, &parameters)?;
        reply.plain_text(&body["parse"]["title"], &body["parse"]["text"], Format::Html)
    }

    fn cap_remedy(&self) -> &'static str {
        "use probes that match fewer pages"
    }
}
