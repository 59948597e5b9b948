//! Starting, following and stopping the jobs that change what is stored.

use std::num::NonZeroU64;
use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use trawline_engine::{
    IngestError, Job, Jobs, RecrawlOptions, SteeringError, parse_boost, parse_pin,
};
use utoipa::{IntoParams, ToSchema};

use super::{Body, Reply};
use crate::http::App;
use crate::http::problem::Problem;
use crate::http::query::Query;

type PathParameter<T> = Result<Path<T>, PathRejection>;

/// A site to crawl. A stored site is recrawled, and keeps the options that are not given.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewCrawl {
    /// The start URL: a public one, or one that `--allow-host` allows.
    url: String,
    /// The site's name. By default it is made from the URL.
    site: Option<String>,
    /// Index only the paths that match one of these globs.
    include: Option<Vec<String>>,
    /// Leave out the paths that match one of these globs, and their links.
    exclude: Option<Vec<String>>,
    /// Factors on the scores of pages, each as `GLOB=FACTOR`.
    boost: Option<Vec<String>>,
    /// Pages that come first for a query, each as `QUERY=PAGE`.
    pin: Option<Vec<String>>,
    /// Stop after this many pages.
    #[schema(value_type = Option<u64>, format = "uint64", minimum = 1)]
    max_pages: Option<NonZeroU64>,
    /// Follow at most this many links from the start page.
    #[schema(format = "uint32")]
    max_depth: Option<u32>,
    /// The version that search shows when none is asked for.
    default_version: Option<String>,
    /// What to call the crawler in requests.
    user_agent: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Recrawl {
    /// Carry on with a stopped crawl, or read everything afresh. By default only a first crawl carries on
    resume: Option<bool>,
    /// The `id` of the `loss` that was held back, to publish it. Any further loss is held back again
    #[param(format = "uint32")]
    accept_loss: Option<u32>,
}

/// List the jobs
///
/// Those that have yet to end, the latest that have, and each site's last good crawl.
#[utoipa::path(
    get, path = "/api/jobs", responses((status = OK, description = "Newest first", body = Vec<Job>))
)]
pub(super) async fn jobs(State(app): State<Arc<App>>) -> Reply<Vec<Job>> {
    with_jobs(app, Jobs::list).await.map(Json)
}

/// Follow a job
#[utoipa::path(
    get, path = "/api/jobs/{id}", params(("id" = u64, Path, description = "The job's number", example = 1)),
    responses((status = OK, description = "The job as it stands", body = Job))
)]
pub(super) async fn job(State(app): State<Arc<App>>, id: PathParameter<u64>) -> Reply<Job> {
    let Path(id) = id?;
    with_jobs(app, move |jobs| jobs.get(id)).await.map(Json)
}

/// Stop a job
///
/// A crawl keeps what it has read, and a recrawl with `resume=true` carries on.
#[utoipa::path(
    post, path = "/api/jobs/{id}/stop", params(("id" = u64, Path, description = "The job's number")),
    responses((status = OK, description = "The job, which may take a moment to stop", body = Job))
)]
pub(super) async fn stop(State(app): State<Arc<App>>, id: PathParameter<u64>) -> Reply<Job> {
    let Path(id) = id?;
    with_jobs(app, move |jobs| jobs.stop(id)).await.map(Json)
}

/// Crawl a URL
#[utoipa::path(
    post, path = "/api/jobs", request_body = NewCrawl,
    responses((status = ACCEPTED, description = "The job, which `Location` leads to", body = Job))
)]
pub(super) async fn crawl(State(app): State<Arc<App>>, body: Body) -> Result<Response, Problem> {
    let NewCrawl {
        url,
        site,
        include,
        exclude,
        boost,
        pin,
        max_pages,
        max_depth,
        default_version,
        user_agent,
    } = body.json(r#"{"url": "https://example.com/docs/"}"#)?;
    let (boosts, pins) = (parse_all(boost, parse_boost)?, parse_all(pin, parse_pin)?);
    queue(app, move |jobs| {
        jobs.start(&url, site.as_deref(), move |options| {
            // What is not given stays as an earlier try of the same URL had it.
            for (globs, given) in
                [(&mut options.include, &include), (&mut options.exclude, &exclude)]
            {
                if let Some(given) = given {
                    globs.clone_from(given);
                }
            }
            options.boosts = boosts.clone().unwrap_or(std::mem::take(&mut options.boosts));
            options.pins = pins.clone().unwrap_or(std::mem::take(&mut options.pins));
            options.max_pages = max_pages.map(u64::from).or(options.max_pages);
            options.max_depth = max_depth.or(options.max_depth);
            options.default_version = default_version.clone().or(options.default_version.take());
            options.user_agent = user_agent.clone().or(options.user_agent.take());
        })
    })
    .await
}

fn parse_all<T>(
    given: Option<Vec<String>>,
    parse: fn(&str) -> Result<T, SteeringError>,
) -> Result<Option<Vec<T>>, Problem> {
    let parsed = given.map(|texts| texts.iter().map(|text| parse(text)).collect()).transpose();
    parsed.map_err(|error: SteeringError| Problem::bad_request(error.to_string()))
}

/// Recrawl a stored site
#[utoipa::path(
    post, path = "/api/sites/{site}/recrawl", params(("site" = String, Path, description = "Its name", example = "docs"), Recrawl),
    responses((status = ACCEPTED, description = "The job, which `Location` leads to", body = Job))
)]
pub(super) async fn recrawl(
    State(app): State<Arc<App>>,
    site: PathParameter<String>,
    Query(Recrawl { resume, accept_loss }): Query<Recrawl>,
) -> Result<Response, Problem> {
    let Path(site) = site?;
    let options =
        RecrawlOptions { accept_loss: accept_loss.is_some(), loss_id: accept_loss, resume };
    queue(app, move |jobs| jobs.recrawl(&site, options)).await
}

/// Remove a site and its pages
#[utoipa::path(
    delete, path = "/api/sites/{site}", params(("site" = String, Path, description = "Its name")),
    responses((status = ACCEPTED, description = "The job, which `Location` leads to", body = Job))
)]
pub(super) async fn remove(
    State(app): State<Arc<App>>,
    site: PathParameter<String>,
) -> Result<Response, Problem> {
    let Path(site) = site?;
    queue(app, move |jobs| jobs.remove(&site)).await
}

async fn with_jobs<T: Send + 'static>(
    app: Arc<App>,
    work: impl FnOnce(&Jobs) -> Result<T, IngestError> + Send + 'static,
) -> Result<T, Problem> {
    let jobs = app.jobs.clone();
    app.blocking(move |_| Ok(work(&jobs)?)).await
}

async fn queue(
    app: Arc<App>,
    add: impl FnOnce(&Jobs) -> Result<Job, IngestError> + Send + 'static,
) -> Result<Response, Problem> {
    let added = with_jobs(app, add).await?;
    let location = [(header::LOCATION, format!("/api/jobs/{}", added.id))];
    Ok((StatusCode::ACCEPTED, location, Json(added)).into_response())
}
