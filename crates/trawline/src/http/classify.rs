//! `/api/classify`: the twin of `trawline classify`, for stored sites alone.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use trawline_engine::topics::{Classified, Thresholds};

use super::App;
use super::params::Params;
use super::problem::Problem;

pub(super) async fn classify(
    State(app): State<Arc<App>>,
    params: Params,
) -> Result<Json<Classified>, Problem> {
    let number = |name, default| params.get(name).map_or(Some(default), |text| text.parse().ok());
    let thresholds = number("specificity", Thresholds::SPECIFICITY)
        .zip(number("coverage", Thresholds::COVERAGE))
        .and_then(|(specificity, coverage)| Thresholds::new(specificity, coverage).ok())
        .ok_or_else(|| {
            Problem::bad_request("specificity must be from 0 to 1, and coverage 0 or more")
        })?;
    app.blocking(move |engine| {
        Ok(Json(engine.classify_site(params.required("site")?, thresholds)?))
    })
    .await
}
