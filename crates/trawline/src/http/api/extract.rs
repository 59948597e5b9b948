//! The endpoint of the command `extract`, for a body or for a URL that the server may fetch.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use serde::Deserialize;
use trawline_engine::{CrawlOptions, CrawlRequest, Error, Extraction, extract_bytes};
use utoipa::IntoParams;

use super::{Body, Reply};
use crate::http::problem::Problem;
use crate::http::query::Query;
use crate::http::{Access, App};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Address {
    /// An http(s) URL: a public one, or one that `--allow-host` allows
    url: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub(super) struct Selectors {
    /// The CSS selector of the main content
    root_selector: Option<String>,
    /// CSS selectors of what to leave out
    ignore_selector: Vec<String>,
}

impl Selectors {
    fn tune(&self, options: &mut CrawlOptions) {
        options.root_selector.clone_from(&self.root_selector);
        options.ignore_selectors.clone_from(&self.ignore_selector);
    }
}

/// Fetch a page, and give its main content and sections
///
/// For the operator only.
#[utoipa::path(
    get, path = "/api/extract", params(Address, Selectors),
    responses((status = OK, description = "Nothing is stored", body = Extraction))
)]
pub(super) async fn extract(
    State(app): State<Arc<App>>,
    access: Access,
    Query(Address { url }): Query<Address>,
    Query(selectors): Query<Selectors>,
) -> Reply<Extraction> {
    if !access.is_operator() {
        return Err(Problem::unauthorized());
    }
    let jobs = app.jobs.clone();
    app.costly(move |_| {
        let request =
            jobs.allowed_hosts().request(&url)?.tuned(move |options| selectors.tune(options));
        only_page(&request)
    })
    .await
}

/// Give the main content and sections of a document
#[utoipa::path(
    post, path = "/api/extract", params(Selectors),
    request_body(
        description = "Up to 16 MB. A media type that names no other format stands for HTML",
        content((String = "text/html"), (String = "text/markdown"), (String = "text/plain")),
    ),
    responses((status = OK, description = "Nothing is stored", body = Extraction))
)]
pub(super) async fn extract_body(
    State(app): State<Arc<App>>,
    Query(selectors): Query<Selectors>,
    headers: HeaderMap,
    Body(bytes): Body,
) -> Reply<Extraction> {
    if bytes.is_empty() {
        return Err(Problem::bad_request("the body is empty; send a page, or GET with url=…"));
    }
    app.costly(move |_| {
        let media_type = headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let mut options = CrawlOptions::default();
        selectors.tune(&mut options);
        extract_bytes(&bytes, media_type.unwrap_or_default(), &options)
            .map(Json)
            .map_err(unreadable)
    })
    .await
}

fn only_page(request: &CrawlRequest) -> Reply<Extraction> {
    let mut page = None;
    let outcome = trawline_engine::extract(request, |read| {
        page = read.ok();
        Ok(())
    });
    outcome.map_err(unreadable)?;
    page.map(Json).ok_or_else(|| Problem::internal("a URL gave neither a page nor an error"))
}

/// The client chose the source, so it may be told why that has no page.
fn unreadable(error: Error) -> Problem {
    match error {
        Error::NoPages { .. } => Problem::new(StatusCode::UNPROCESSABLE_ENTITY, error.to_string()),
        _ => error.into(),
    }
}
