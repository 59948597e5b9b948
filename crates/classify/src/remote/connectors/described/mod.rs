//! Any search page, JSON or HTML, that a TOML file describes.

mod description;
mod number;

use std::path::Path;

use serde_json::Value;
use trawline_extract::{Extractor, Format};
use trawline_model::Page;
use url::Url;

use self::description::{Counting, Description, Listing};
use super::{Connector, Fault, Opened, RemoteOptions, Reply, Web, json, parse_address};
use crate::{Accuracy, Answer, ClassifyError, Count, Hit, Probe, files};

const REMEDY: &str = "check the connector's url and [count] against the reply";
const HIDDEN: &str = r#"[hidden], [style*="display:none"], [style*="display: none"]"#;

struct Described {
    description: Description,
    site: Option<String>,
}

pub(super) fn open(path: &Path, options: &RemoteOptions) -> Result<Opened, ClassifyError> {
    let identity = files::read(path)?;
    let description = Description::parse(&identity, path)?;
    let problem = match (description.has_slot("{site}"), &options.site) {
        (true, None) => Some("it has a {site} slot; name the host with --site"),
        (false, Some(_)) => Some("it has no {site} slot; leave out --site"),
        _ => (!options.fields.is_empty()).then_some("it names its own fields; leave out --field"),
    };
    if let Some(problem) = problem {
        return Err(ClassifyError::file(path, problem));
    }
    let described = Described { description, site: options.site.clone() };
    let (source, url) = parse_address(&described.address("", 1))
        .map_err(|error| ClassifyError::file(path, format!("its url is wrong: {error}")))?;
    let name = (described.site.clone().or_else(|| described.description.name.clone()))
        .unwrap_or_else(|| source.default_name());
    Ok(Opened {
        connector: Box::new(described),
        source,
        url,
        address: "check the connector's url",
        name,
        identity,
    })
}

impl Described {
    /// Fills a template's slots, passing each value through `escape`.
    fn fill(&self, template: &str, query: &str, top: usize, escape: fn(&str) -> String) -> String {
        let site = escape(self.site.as_deref().unwrap_or_default());
        let fill_rest =
            |part: &str| part.replace("{top}", &top.to_string()).replace("{site}", &site);
        template.split("{query}").map(fill_rest).collect::<Vec<_>>().join(&escape(query))
    }

    fn address(&self, query: &str, top: usize) -> String {
        // A space as %20 is right in a path as well as in a query.
        let escape = |text: &str| {
            url::form_urlencoded::byte_serialize(text.as_bytes())
                .collect::<String>()
                .replace('+', "%20")
        };
        self.fill(&self.description.url, query, top, escape)
    }

    /// The body's template with every string filled, and `"{top}"` as a number.
    fn body(&self, template: &Value, query: &str, top: usize) -> Value {
        let fill = |value| self.body(value, query, top);
        match template {
            Value::String(text) if text == "{top}" => top.into(),
            Value::String(text) => self.fill(text, query, top, str::to_owned).into(),
            Value::Array(items) => items.iter().map(fill).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(name, it)| (name.clone(), fill(it))).collect()
            }
            other => other.clone(),
        }
    }

    fn read_json(&self, reply: &Reply, pointer: &str) -> Result<(Count, Vec<Hit>), Fault> {
        let Description { count: counting, results, .. } = &self.description;
        let body = reply.json(REMEDY)?;
        let is_set = |it: &&String| {
            !matches!(body.pointer(it), None | Some(Value::Null | Value::Bool(false)))
        };
        if let Some(flag) = counting.partial.as_ref().filter(is_set) {
            return Err(reply.partial(&format!("{flag} is set")));
        }
        let count = match body.pointer(pointer) {
            Some(Value::String(text)) => counting.read(text),
            Some(Value::Number(number)) => number::whole(number).map(Count::exact),
            _ => counting.says_none(&reply.body),
        };
        let count = count
            .ok_or_else(|| reply.setback(format!("the reply has no count at {pointer}"), REMEDY))?;
        let listing =
            results.as_ref().and_then(|it| Some((it, body.pointer(it.pointer.as_ref()?)?)));
        let hits = listing.into_iter().flat_map(|(listing, items)| {
            json::items(items).filter_map(|item| json_hit(listing, item, &reply.url))
        });
        Ok((count, hits.collect()))
    }

    fn read_html(&self, reply: &Reply) -> Result<(Count, Vec<Hit>), Fault> {
        let Description { count: counting, results, .. } = &self.description;
        let text = |selector: &str, ignored: &[String]| {
            select(reply, selector, ignored).map(|(page, _)| page.body.text)
        };
        let element = counting.selector.as_deref().map(|it| text(it, &[])).transpose()?;
        let mut count = counting.read(element.as_deref().unwrap_or(&reply.body));
        if count.is_none() {
            // Scripts and templates hold the words for no results on every page. Nor do
            // those words elsewhere outweigh a count that is shown but can't be read.
            let place = element.filter(|text| text.contains(|c: char| c.is_ascii_digit()));
            let shown = place.map_or_else(|| text("body", &[HIDDEN.to_owned()]), Ok)?;
            count = counting.says_none(&shown);
        }
        let count = count.ok_or_else(|| {
            reply.setback(
                "the page shows no count",
                format!("{REMEDY}; `none` gives the words of a page without results"),
            )
        })?;
        let Some(selector) = results.as_ref().and_then(|listing| listing.selector.as_deref())
        else {
            return Ok((count, Vec::new()));
        };
        let (page, base) = select(reply, selector, &[])?;
        let links = &page.metadata.links;
        let targets = links.items.iter().filter(|it| it.block.is_some()).map(|it| links.target(it));
        let mut hits: Vec<Hit> = targets.filter_map(|target| linked(&base, target)).collect();
        hits.dedup();
        Ok((count, hits))
    }
}

impl Connector for Described {
    fn search(&mut self, web: &Web, probe: &Probe, top: usize) -> Result<(Answer, Reply), Fault> {
        let Description { body, separator, count: counting, .. } = &self.description;
        let (query, top) = (probe.query().replace(' ', separator), top.max(1));
        let url = Url::parse(&self.address(&query, top)).map_err(|error| {
            trawline_model::FetchStatus::new(trawline_model::Status::Unreachable, error.to_string())
        })?;
        let reply = match (&counting.pointer, body) {
            (None, None) => web.get_html(url)?,
            _ => web.call(url, body.as_ref().map(|body| self.body(body, &query, top)).as_ref())?,
        };
        let (mut count, hits) = match &counting.pointer {
            Some(pointer) => self.read_json(&reply, pointer)?,
            None => self.read_html(&reply)?,
        };
        count.accuracy = count.accuracy.max(declared_accuracy(counting, count.value));
        Ok((Answer { count, hits }, reply))
    }

    fn cap_remedy(&self) -> &'static str {
        "use a search that counts every match"
    }

    fn result_host(&self) -> Option<String> {
        self.site.clone().filter(|site| Url::parse(&format!("http://{site}")).is_ok())
    }
}

fn declared_accuracy(counting: &Counting, value: u64) -> Accuracy {
    if counting.cap.is_some_and(|cap| value >= cap) {
        Accuracy::LowerBound
    } else if counting.estimate {
        Accuracy::Estimate
    } else {
        Accuracy::Exact
    }
}

/// The part of a reply that a selector names, and the address that its links are relative to.
fn select(reply: &Reply, selector: &str, ignored: &[String]) -> Result<(Page, Url), Fault> {
    let fault = |error: &dyn std::error::Error| reply.fault(error.to_string(), REMEDY);
    let extractor = Extractor::new(Some(selector), ignored).map_err(|error| fault(&error))?;
    let extracted = extractor.extract(reply.body.as_bytes(), Format::Html, Some("utf-8"));
    let extracted = extracted.map_err(|error| fault(&error))?;
    let base = extracted.directives.base.and_then(|base| reply.url.join(&base).ok());
    Ok((extracted.page, base.unwrap_or_else(|| reply.url.clone())))
}

fn json_hit(listing: &Listing, item: &Value, base: &Url) -> Option<Hit> {
    let link = listing.url.as_ref().map(|pointer| linked(base, item.pointer(pointer)?.as_str()?));
    if listing.text.is_empty() {
        return link.unwrap_or_else(|| Some(json::whole_document(item)));
    }
    let parts: Value =
        listing.text.iter().filter_map(|pointer| item.pointer(pointer)).cloned().collect();
    let hit = json::whole_document(&parts);
    Some(Hit { id: link.flatten().map_or(hit.id, |link| link.id), text: hit.text })
}

fn linked(base: &Url, target: &str) -> Option<Hit> {
    let mut url = base.join(Some(target).filter(|target| !target.is_empty())?).ok()?;
    url.set_fragment(None);
    let _ = (url.set_username(""), url.set_password(None));
    Some(Hit { id: url.into(), text: None })
}
