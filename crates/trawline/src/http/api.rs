//! The JSON API: a twin of each command that reads.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use serde_json::{Value, json};
use trawline_engine::{Document, Error, LinkRow, PageRow, SearchResults, UrlExplanation};
use utoipa_axum::routes;

use super::params::Params;
use super::problem::Problem;
use super::{Access, App, Routes};

/// The most rows in one reply of a listing.
const MAX_ROWS: usize = 10_000;

type Reply<T> = Result<Json<T>, Problem>;

pub(super) fn routes() -> Routes {
    Routes::default()
        .open_api(routes!(health))
        .public_api(routes!(search))
        .public_route("/api/complete", get(complete))
        .public_route("/api/show", get(show))
        .route("/api/pages", get(pages))
        .route("/api/links", get(links))
        .route("/api/explain", get(explain))
        .api(routes!(sites))
        .route("/api/classify", get(super::classify::classify))
        .merge(super::audit::routes())
        .merge(super::recommend::routes())
        .merge(super::words::routes())
}

#[utoipa::path(get, path = "/api/health", responses((status = OK, body = Object)))]
async fn health(State(app): State<Arc<App>>) -> Reply<Value> {
    if app.is_ready() {
        return Ok(Json(json!({ "status": "ok" })));
    }
    Err(Problem::new(
        StatusCode::SERVICE_UNAVAILABLE,
        "the first crawl is still running; try again shortly",
    ))
}

#[utoipa::path(get, path = "/api/search", responses((status = OK, body = Object)))]
async fn search(
    State(app): State<Arc<App>>,
    access: Access,
    params: Params,
) -> Reply<SearchResults> {
    Ok(Json(app.search(&access.confine_search(params.search()?)?).await?))
}

async fn complete(State(app): State<Arc<App>>, access: Access, params: Params) -> Reply<Value> {
    let request = access.confine_search(params.search()?)?;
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

async fn show(State(app): State<Arc<App>>, access: Access, params: Params) -> Reply<Document> {
    app.blocking(move |engine| {
        let url = params.required("url")?;
        Ok(Json(engine.show(url, access.site_of(engine, url, params.get("site"))?.as_deref())?))
    })
    .await
}

async fn explain(State(app): State<Arc<App>>, params: Params) -> Reply<UrlExplanation> {
    app.blocking(move |engine| {
        Ok(Json(engine.explain(params.required("url")?, params.get("site"))?))
    })
    .await
}

/// A folder's path and a site's options are the operator's business, so they are left out.
#[utoipa::path(get, path = "/api/sites", responses((status = OK, body = Vec<Object>)))]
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
