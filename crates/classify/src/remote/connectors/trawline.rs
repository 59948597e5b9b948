//! Another Trawline, by its HTTP API.

use serde_json::Value;
use trawline_extract::Format;
use url::Url;

use super::{Connector, Fault, Kind, Reply, Web, endpoint, json, with_parameters};
use crate::{Answer, Count, Hit, Probe};

pub(super) const KIND: Kind = Kind {
    names: &["trawline"],
    address: ADDRESS,
    takes_fields: false,
    takes_site: true,
    connect: |url, options| {
        let search = endpoint(&url, "/api/search");
        let show = search.join("show").unwrap_or(url);
        let site: Vec<_> = options.site.iter().map(|site| ("site", site.as_str())).collect();
        Box::new(Trawline { search: with_parameters(&search, &site), show })
    },
};

const ADDRESS: &str =
    "give the URL that `trawline serve` prints, such as trawline:http://localhost:7878";

struct Trawline {
    search: Url,
    show: Url,
}

impl Connector for Trawline {
    fn search(&mut self, web: &Web, probe: &Probe, top: usize) -> Result<(Answer, Reply), Fault> {
        let parameters = [("q", &*probe.query()), ("all", "true"), ("n", &top.max(1).to_string())];
        let reply = web.call(with_parameters(&self.search, &parameters), None)?;
        let body = reply.json(ADDRESS)?;
        // With `all`, the total is the exact number of pages that hold every word.
        if body["partial"] == true {
            let remedy = "let any proxy before it pass on the parameter `all`";
            return Err(reply.fault("the count includes pages that lack some word", remedy));
        }
        let count = Count::exact(reply.count(&body["total"], ADDRESS)?);
        let hit = |hit: &Value| Hit {
            id: format!("{}/{}", json::text(&hit["site"]), json::text(&hit["id"])),
            text: None,
        };
        Ok((Answer { count, hits: json::items(&body["hits"]).map(hit).collect() }, reply))
    }

    fn text(&self, web: &Web, id: &str) -> Result<String, Fault> {
        let (site, page) = id.split_once('/').unwrap_or_default();
        let reply =
            web.call(with_parameters(&self.show, &[("url", page), ("site", site)]), None)?;
        let body = reply.json(ADDRESS)?;
        reply.plain_text(&body["title"], &body["markdown"], Format::Markdown)
    }

    fn cap_remedy(&self) -> &'static str {
        ADDRESS
    }
}
