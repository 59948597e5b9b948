//! The start page and the results page.

use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::response::Response;
use trawline_engine::{
    Hit, MAX_OFFSET, SearchRequest, SearchResults, SectionHit, SiteRow, is_web_address,
};

use super::{failure, reader, render};
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{Access, App};

/// The values of one facet that are offered.
const CHOICES: usize = 8;

#[derive(Template)]
#[template(path = "start.html")]
struct StartPage {
    sites: Vec<SiteRow>,
    is_crawling: bool,
}

#[derive(Template)]
#[template(path = "results.html")]
struct ResultsPage<'a> {
    query: &'a str,
    params: &'a Params,
    request: &'a SearchRequest,
    results: &'a SearchResults,
}

/// One of the things that results can be narrowed by.
struct Facet {
    label: &'static str,
    choices: Vec<Choice>,
}

struct Choice {
    value: String,
    count: u32,
    is_chosen: bool,
    /// The results with this choice made or, if it is chosen, undone.
    address: String,
}

pub(super) async fn page(State(app): State<Arc<App>>, access: Access, params: Params) -> Response {
    let query = params.get("q").unwrap_or_default();
    respond(app, &access, &params, query).await.unwrap_or_else(|problem| failure(query, &problem))
}

async fn respond(
    app: Arc<App>,
    access: &Access,
    params: &Params,
    query: &str,
) -> Result<Response, Problem> {
    if query.trim().is_empty() {
        let sites = access.sites(&app.engine)?;
        return Ok(render(&StartPage { sites, is_crawling: !app.is_ready() }));
    }
    let request = app.engine.counting_topics(access.confine_search(params.search()?)?);
    let results = app.search(&request).await?;
    Ok(render(&ResultsPage { query, params, request: &request, results: &results }))
}

impl ResultsPage<'_> {
    /// Where a click on a section goes: to the web if it can, else to the reader view.
    fn link(hit: &Hit, section: &SectionHit) -> String {
        if !hit.local && is_web_address(&section.url) {
            return section.url.clone();
        }
        reader::address(&hit.site, &hit.id, section.anchor.as_deref())
    }

    /// The address of these results with one parameter changed, from their first page.
    fn address_with(&self, name: &str, value: Option<&str>) -> String {
        format!("/?{}", self.params.with("offset", None).with(name, value).to_query())
    }

    fn as_typed(&self) -> String {
        self.address_with("all", Some("true"))
    }

    fn previous(&self) -> Option<String> {
        let SearchRequest { offset, limit, .. } = *self.request;
        (offset > 0)
            .then(|| self.address_with("offset", Some(&offset.saturating_sub(limit).to_string())))
    }

    fn next(&self) -> Option<String> {
        let offset = self.request.offset + self.request.limit;
        (offset < self.results.total && offset <= MAX_OFFSET)
            .then(|| self.address_with("offset", Some(&offset.to_string())))
    }

    /// The facets that can narrow the results, or already do.
    fn facets(&self) -> Vec<Facet> {
        let facets = &self.results.facets;
        let all = [
            ("Site", "site", &facets.site),
            ("Folder", "path", &facets.path),
            ("Language", "language", &facets.language),
            ("Version", "version", &facets.version),
            ("Topic", "category", &facets.category),
        ];
        let facet = |(label, name, counts)| Facet { label, choices: self.choices(name, counts) };
        all.into_iter().map(facet).filter(|facet| !facet.choices.is_empty()).collect()
    }

    fn choices(&self, name: &str, counts: &BTreeMap<String, u32>) -> Vec<Choice> {
        let total = u32::try_from(self.results.total).unwrap_or(u32::MAX);
        if let Some(value) = self.params.get(name) {
            return vec![Choice {
                value: value.to_owned(),
                count: total,
                is_chosen: true,
                address: self.address_with(name, None),
            }];
        }
        let mut narrowing: Vec<_> = counts.iter().filter(|&(_, &count)| count < total).collect();
        narrowing.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
        let choice = |(value, &count): (&String, &u32)| Choice {
            value: value.clone(),
            count,
            is_chosen: false,
            address: self.address_with(name, Some(value)),
        };
        narrowing.into_iter().take(CHOICES).map(choice).collect()
    }
}
