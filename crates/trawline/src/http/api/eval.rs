//! The endpoint of the command `eval`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use trawline_engine::{Evaluation, Judgments};
use utoipa::IntoParams;

use super::{Body, Reply};
use crate::filter::FilterArgs;
use crate::http::problem::Problem;
use crate::http::query::Query;
use crate::http::{Access, App};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Report {
    /// The number of worst queries to list
    #[param(default = 10)]
    worst: Option<usize>,
}

/// Score search against judged queries, or recommendation against judged posts
#[utoipa::path(
    post, path = "/api/eval", params(Report, FilterArgs),
    request_body(
        description = "JSON Lines of `{id, query, relevant}` or `{id, title, text, code, relevant}`, up to 16 MB",
        content = String, content_type = "text/plain",
        example = json!("{\"query\": \"rotate keys\", \"relevant\": [\"keys.md\"]}"),
    ),
    responses((status = OK, description = "The scores", body = Evaluation))
)]
pub(super) async fn eval(
    State(app): State<Arc<App>>,
    access: Access,
    Query(Report { worst }): Query<Report>,
    Query(filter): Query<FilterArgs>,
    body: Body,
) -> Reply<Evaluation> {
    let filter = access.confine(filter.into())?;
    app.costly(move |engine| {
        let judgments = Judgments::parse(&body.text(), "the body");
        let judgments = judgments.map_err(|error| Problem::bad_request(error.to_string()))?;
        Ok(Json(engine.evaluate(&judgments, &filter, worst.unwrap_or(10))?))
    })
    .await
}
