//! The endpoint of the command `classify`, for stored sites alone.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use trawline_engine::topics::{Classified, Thresholds};
use utoipa::IntoParams;

use super::Reply;
use crate::http::problem::Problem;
use crate::http::query::Query;
use crate::http::{Access, App};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ClassifyParams {
    /// A stored site
    #[param(example = "docs")]
    site: String,
    /// The least share of the site that a category must hold
    #[param(default = 0.6, minimum = 0, maximum = 1)]
    specificity: Option<f64>,
    /// The least number of pages that a category must hold: by default 100, or a fifth of a smaller site's
    #[param(minimum = 0)]
    coverage: Option<f64>,
}

/// Place a stored site in a topic tree
#[utoipa::path(
    get, path = "/api/classify", params(ClassifyParams),
    responses((status = OK, description = "Its categories, and each node's figures", body = Classified))
)]
pub(super) async fn classify(
    State(app): State<Arc<App>>,
    access: Access,
    Query(ClassifyParams { site, specificity, coverage }): Query<ClassifyParams>,
) -> Reply<Classified> {
    access.check_site(&site)?;
    let thresholds = Thresholds::new(specificity.unwrap_or(Thresholds::SPECIFICITY), coverage);
    let wrong = |_| Problem::bad_request("specificity must be from 0 to 1, and coverage 0 or more");
    let thresholds = thresholds.map_err(wrong)?;
    app.costly(move |engine| Ok(Json(engine.classify_site(&site, thresholds)?))).await
}
