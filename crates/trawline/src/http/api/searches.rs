//! The endpoints of the search log.

use std::num::NonZeroU16;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use trawline_engine::{SearchScope, Searches};
use utoipa::IntoParams;

use super::Reply;
use crate::http::App;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::query::{Query, within};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ScopeParams {
    /// Only the searches of this site
    site: Option<String>,
    /// Only those of so many days, today included
    #[param(value_type = Option<u16>, minimum = 1, maximum = 65535)]
    days: Option<NonZeroU16>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct PageParams {
    /// The number of rows of each list
    #[param(default = 100, minimum = 1, maximum = 10000)]
    n: Option<usize>,
    /// The number of rows of each list to skip
    offset: Option<usize>,
}

impl Params {
    /// The searches that the parameters of `/api/audit/searches` ask about.
    pub fn search_scope(&self) -> Result<SearchScope, Problem> {
        let ScopeParams { site, days } = self.parse()?;
        Ok(SearchScope { site, days: days.map(NonZeroU16::get) })
    }
}

/// Report on searches: counts by day, those that failed, the hits that were opened, and judgments
///
/// Searches are counted only by a server that was started with `--log-searches`.
#[utoipa::path(
    get, path = "/api/audit/searches", params(ScopeParams, PageParams),
    responses((status = OK, description = "In each list, the commonest or latest first", body = Searches))
)]
pub(super) async fn searches(
    State(app): State<Arc<App>>,
    Query(PageParams { n, offset }): Query<PageParams>,
    params: Params,
) -> Reply<Searches> {
    let (scope, limit) = (params.search_scope()?, within("n", n, 100, 10_000)?);
    app.blocking(move |engine| Ok(Json(engine.searches(&scope)?.page(offset.unwrap_or(0), limit))))
        .await
}

/// Forget the searches that were counted
#[utoipa::path(
    delete, path = "/api/audit/searches",
    responses((status = NO_CONTENT, description = "The log is empty"))
)]
pub(super) async fn clear_searches(State(app): State<Arc<App>>) -> Result<StatusCode, Problem> {
    app.blocking(|engine| Ok(engine.clear_searches()?)).await?;
    Ok(StatusCode::NO_CONTENT)
}
