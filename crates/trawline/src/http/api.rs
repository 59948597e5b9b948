//! The JSON API: a twin of each command that reads.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use trawline_engine::{Document, Error, LinkRow, PageRow, SearchResults, UrlExplanation};

use super::App;
use super::params::Params;
use super::problem::Problem;

/// The most rows in one reply of a listing.
const MAX_ROWS: usize = 10_000;

type Reply<T> = Result<Json<T>, Problem>;

pub(super) fn routes() -> Router<Arc<App>> {
    let refusal =
        |status, detail: &'static str| move || async move { Problem::new(status, detail) };
    Router::new()
        .route("/health", get(health))
        .route("/search", get(search))
        .route("/complete", get(complete))
        .route("/pages", get(pages))
        .route("/links", get(links))
        .route("/show", get(show))
        .route("/explain", get(explain))
        .route("/classify", get(super::classify::classify))
        .route("/sites", get(sites))
        .merge(super::recommend::routes())
        .merge(super::words::routes())
        .method_not_allowed_fallback(refusal(
            StatusCode::METHOD_NOT_ALLOWED,
            "use a method that Allow lists",
        ))
        .fallback(refusal(
            StatusCode::NOT_FOUND,
            "the API has no such endpoint; /api/search?q= searches",
        ))
}

async fn health(State(app): State<Arc<App>>) -> Reply<Value> {
    if app.is_ready() {
        return Ok(Json(json!({ "status": "ok" })));
    }
    Err(Problem::new(
        StatusCode::SERVICE_UNAVAILABLE,
        "the first crawl is still running; try again shortly",
    ))
}

async fn search(State(app): State<Arc<App>>, params: Params) -> Reply<SearchResults> {
    Ok(Json(app.search(&params.search()?).await?))
}

async fn complete(State(app): State<Arc<App>>, params: Params) -> Reply<Value> {
    let request = params.search()?;
    Ok(Json(json!({ "query": request.query, "completions": app.engine.complete(&request)? })))
}

async fn pages(State(app): State<Arc<App>>, params: Params) -> Reply<Vec<PageRow>> {
    app.blocking(move |engine| {
        window(&params, |each| engine.pages(params.get("site"), usize::MAX, each))
    })
    .await
}

async fn links(State(app): State<Arc<App>>, params: Params) -> Reply<Vec<LinkRow>> {
    app.blocking(move |engine| window(&params, |each| engine.links(params.get("site"), each))).await
}

async fn show(State(app): State<Arc<App>>, params: Params) -> Reply<Document> {
    app.blocking(move |engine| Ok(Json(engine.show(params.required("url")?, params.get("site"))?)))
        .await
}

async fn explain(State(app): State<Arc<App>>, params: Params) -> Reply<UrlExplanation> {
    app.blocking(move |engine| {
        Ok(Json(engine.explain(params.required("url")?, params.get("site"))?))
    })
    .await
}

/// A folder's path and a site's options are the operator's business, so they are left out.
async fn sites(State(app): State<Arc<App>>) -> Reply<Vec<Value>> {
    let sites = app.blocking(|engine| Ok(engine.sites()?)).await?;
    let row = |site: trawline_engine::SiteRow| {
        let source = Some(site.source).filter(|source| trawline_engine::is_web_address(source));
        json!({ "name": site.name, "source": source, "pages": site.pages, "crawled_at": site.crawled_at })
    };
    Ok(Json(sites.into_iter().map(row).collect()))
}

/// Why a listing ended early.
enum Halt {
    Full,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The `n` rows after `offset` of what `list` passes on.
fn window<T>(
    params: &Params,
    list: impl FnOnce(&mut dyn FnMut(T) -> Result<(), Halt>) -> Result<(), Halt>,
) -> Reply<Vec<T>> {
    let (limit, mut to_skip) = (params.number("n", 100)?, params.number("offset", 0)?);
    if !(1..=MAX_ROWS).contains(&limit) {
        return Err(Problem::bad_request(format!(
            "n must be from 1 to {MAX_ROWS}; use offset for more"
        )));
    }
    let mut rows = Vec::new();
    let outcome = list(&mut |row| {
        rows.extend((to_skip == 0).then_some(row));
        to_skip = to_skip.saturating_sub(1);
        if rows.len() < limit { Ok(()) } else { Err(Halt::Full) }
    });
    match outcome {
        Err(Halt::Failed(error)) => Err(error.into()),
        _ => Ok(Json(rows)),
    }
}
