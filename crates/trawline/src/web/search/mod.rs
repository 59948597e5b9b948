//! The search page. Its script fetches this same page as one types, so results are drawn only here.

mod facets;
mod results;

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use trawline_engine::{Job, JobKind, SiteRow};

use super::{Screen, filters, render, sites};
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{Access, App};
use facets::address_with;
use results::Results;

const FILTERS: [&str; 6] = ["site", "path", "language", "lang", "version", "category"];

#[derive(Template)]
#[template(path = "search/page.html")]
struct SearchPage<'a> {
    params: &'a Params,
    access: Access,
    outcome: Outcome<'a>,
}

/// What stands beneath the box.
enum Outcome<'a> {
    Unasked(Welcome),
    Found(Box<Results<'a>>),
    Failed(Problem),
}

/// What there is to search, for when nothing is typed.
struct Welcome {
    sites: Vec<SiteRow>,
    /// The name or source of a site that is being crawled.
    crawl: Option<String>,
}

pub(super) async fn page(State(app): State<Arc<App>>, access: Access, params: Params) -> Screen {
    let is_operator = access.is_operator();
    // The script marks a search that has been counted already.
    let (is_repeated, params) = (params.has("again"), params.with("again", None));
    let outcome = if params.get("q").is_none_or(|query| query.trim().is_empty()) {
        let (jobs, access) = (app.jobs.clone(), access.clone());
        let look = move |engine: &_| {
            let jobs = if is_operator { jobs.list()? } else { Vec::new() };
            Ok((jobs, access.sites(engine)?))
        };
        let (jobs, sites) = Arc::clone(&app).blocking(look).await?;
        if is_operator && sites.is_empty() {
            let unfinished = app.blocking(|engine| Ok(engine.unfinished_crawls()?)).await?;
            return Ok(sites::start_page(jobs, unfinished));
        }
        let is_crawling = |job: &Job| job.kind == JobKind::Crawl && job.state.is_active();
        let crawl = jobs.into_iter().rfind(is_crawling).map(|job| job.site.unwrap_or(job.source));
        Outcome::Unasked(Welcome { sites, crawl })
    } else {
        let results = Results::find(app, &access, &params, is_repeated).await;
        results.map_or_else(Outcome::Failed, |results| Outcome::Found(Box::new(results)))
    };
    let status =
        if let Outcome::Failed(problem) = &outcome { problem.status } else { StatusCode::OK };
    Ok((status, render(&SearchPage { params: &params, access, outcome })).into_response())
}

impl SearchPage<'_> {
    fn query(&self) -> &str {
        self.params.get("q").unwrap_or_default()
    }

    /// The parameters that stay as they are when the query changes.
    fn kept(&self) -> impl Iterator<Item = (&str, &str)> {
        let names = FILTERS.into_iter().chain(["order", "n"]);
        names.flat_map(|name| self.params.all(name).map(move |value| (name, value)))
    }

    /// Each filter other than the site: its values, and the address without it.
    fn narrowing(&self) -> Vec<(String, String)> {
        let names = FILTERS.into_iter().filter(|&it| it != "site" && self.params.get(it).is_some());
        let values = |name| self.params.all(name).collect::<Vec<_>>().join(", ");
        names.map(|name| (values(name), address_with(self.params, name, None))).collect()
    }

    fn is_chosen(&self, site: &str) -> bool {
        self.params.all("site").any(|chosen| chosen == site)
    }

    /// The address of this query without filters, if it has any.
    fn unfiltered(&self) -> Option<String> {
        let bare = Params::default().with("q", self.params.get("q"));
        let is_filtered = FILTERS.iter().any(|name| self.params.get(name).is_some());
        is_filtered.then(|| format!("/?{}", bare.to_query()))
    }
}
