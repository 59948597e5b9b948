//! The endpoints of the commands `search` and `complete`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use trawline_engine::{Order, SearchRequest, SearchResults};
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use crate::filter::FilterArgs;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::query::Query;
use crate::http::{Access, App};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct SearchParams {
    /// Any text. "Quotes" make a phrase, and -word leaves pages out
    #[param(max_length = 4096, example = "rotate keys")]
    q: String,
    /// The number of results; for a visitor, at most 100
    #[param(default = 10, maximum = 1000)]
    n: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(clippy::struct_excessive_bools, reason = "each is a parameter")]
struct Options {
    /// The number of hits to skip
    #[param(maximum = 10000)]
    offset: Option<usize>,
    /// Only pages with every word or an inflection of it; no correction, prefix or partial match
    #[serde(default)]
    all: bool,
    /// Correct the words that no page holds
    #[serde(default = "yes")]
    #[param(default = true)]
    correct: bool,
    /// The best match first, or the highest PageRank
    #[param(inline)]
    order: Option<Order>,
    /// Give each signal's part in each score. For the operator only
    #[serde(default)]
    explain: bool,
    /// Rank by meaning too, where a site has vectors
    #[serde(default = "yes")]
    #[param(default = true)]
    semantic: bool,
}

pub(super) fn yes() -> bool {
    true
}

impl SearchParams {
    fn request(self, filter: FilterArgs) -> SearchRequest {
        let usual = SearchRequest::new(self.q);
        SearchRequest { limit: self.n.unwrap_or(usual.limit), filter: filter.into(), ..usual }
    }
}

impl Params {
    /// The search that the parameters of `/api/search` ask for.
    pub fn search(&self) -> Result<SearchRequest, Problem> {
        let Options { offset, all, correct, order, explain, semantic } = self.parse()?;
        let (offset, order) = (offset.unwrap_or_default(), order.unwrap_or_default());
        let request = self.parse::<SearchParams>()?.request(self.parse()?);
        Ok(SearchRequest { offset, all, correct, order, explain, semantic, ..request })
    }
}

/// Find the sections that answer a query
#[utoipa::path(
    get, path = "/api/search", params(SearchParams, Options, FilterArgs),
    responses((status = OK, description = "One hit for each page", body = SearchReply))
)]
pub(super) async fn search(
    State(app): State<Arc<App>>,
    access: Access,
    params: Params,
) -> Reply<SearchReply> {
    let logged = app.search_log.is_some();
    let results = app.search(&access.confine_search(params.search()?)?).await?;
    Ok(Json(SearchReply { results, logged }))
}

#[derive(Serialize, ToSchema)]
pub(super) struct SearchReply {
    #[serde(flatten)]
    results: SearchResults,
    /// There only if the server counts searches, and so wants to hear which hit is opened.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    logged: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct OpenedParams {
    /// The `url` of the hit or section, as the search gave it
    #[param(example = "keys.md#rotating")]
    url: String,
}

/// Say that a hit was opened
///
/// The other parameters are those of its search. It counts only if that search has such a hit, on a
/// server that was started with `--log-searches`.
#[utoipa::path(
    post, path = "/api/search/opened", params(OpenedParams, SearchParams, Options, FilterArgs),
    responses((status = NO_CONTENT, description = "Whether or not it counts"))
)]
pub(super) async fn opened(
    State(app): State<Arc<App>>,
    access: Access,
    Query(OpenedParams { url }): Query<OpenedParams>,
    params: Params,
) -> Result<StatusCode, Problem> {
    let request = access.confine_search(params.search()?)?;
    if let Some(log) = &app.search_log {
        log.record_opened(&app.search_unlogged(&request).await?, &url);
    }
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
pub(super) struct Completions {
    /// The query so far.
    query: String,
    /// Whole queries, likeliest first. Each finds a page.
    completions: Vec<String>,
}

/// Finish the last word of a query
#[utoipa::path(
    get, path = "/api/complete", params(SearchParams, FilterArgs),
    responses((status = OK, description = "The completions", body = Completions))
)]
pub(super) async fn complete(
    State(app): State<Arc<App>>,
    access: Access,
    Query(search_params): Query<SearchParams>,
    Query(filter): Query<FilterArgs>,
) -> Reply<Completions> {
    let request = access.confine_search(search_params.request(filter))?;
    Ok(Json(Completions { completions: app.complete(&request).await?, query: request.query }))
}
