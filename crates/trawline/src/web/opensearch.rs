//! The OpenSearch description and suggestions, with which a browser adds this search to its own.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::json;
use trawline_engine::SearchRequest;

use super::Screen;
use super::origin::Origin;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{Access, App};

const SUGGESTIONS: usize = 8;

#[derive(Template)]
#[template(path = "opensearch.xml")]
struct Description {
    origin: String,
}

pub(super) async fn description(Origin(origin): Origin) -> Screen {
    let text = Description { origin }.render().map_err(Problem::internal)?;
    Ok(([(header::CONTENT_TYPE, "application/opensearchdescription+xml")], text).into_response())
}

pub(super) async fn suggestions(
    State(app): State<Arc<App>>,
    access: Access,
    params: Params,
) -> Screen {
    let request = SearchRequest { limit: SUGGESTIONS, ..access.confine_search(params.search()?)? };
    let completions = app.complete(&request).await?;
    let text = json!([request.query, completions]).to_string();
    Ok(([(header::CONTENT_TYPE, "application/x-suggestions+json")], text).into_response())
}
