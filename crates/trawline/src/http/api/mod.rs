//! The JSON API: an endpoint for each command that reads, and the jobs that write.
//!
//! A handler's doc comment, parameters and reply are its entry in `/api/openapi.json`.

mod audit;
mod classify;
mod cloud;
mod eval;
mod export;
mod extract;
mod fuzzy;
mod health;
mod jobs;
mod pages;
mod phrases;
mod recommend;
pub(super) mod search;
mod searches;

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Request};
use serde::de::DeserializeOwned;
use trawline_engine::decode;
use utoipa_axum::router::{UtoipaMethodRouter, UtoipaMethodRouterExt};
use utoipa_axum::routes;

use super::problem::Problem;
use super::{App, Routes};

/// The limit of an upload. Other bodies have axum's, of 2 MB.
const UPLOAD_BYTES: usize = 16 << 20;

type Reply<T> = Result<Json<T>, Problem>;

pub(super) fn routes() -> Routes {
    Routes::default()
        .open_api(routes!(health::health))
        .public_api(routes!(search::search))
        .public_api(routes!(search::opened))
        .public_api(routes!(search::complete))
        .public_api(routes!(pages::show))
        .public_api(routes!(recommend::related))
        .public_api(routes!(recommend::recommend, recommend::recommend_for_body))
        .local_api(upload(routes!(recommend::recommend_batch)))
        .local_api(upload(routes!(recommend::gaps)))
        .local_api(routes!(pages::sites))
        .local_api(routes!(pages::pages))
        .local_api(routes!(pages::links))
        .local_api(routes!(pages::explain))
        .local_api(routes!(export::export))
        .local_api(upload(routes!(extract::extract, extract::extract_body)))
        .local_api(upload(routes!(eval::eval)))
        .local_api(routes!(phrases::phrases, phrases::phrases_of_body))
        .local_api(routes!(cloud::cloud, cloud::cloud_of_body))
        .local_api(routes!(fuzzy::fuzzy, fuzzy::fuzzy_of_body))
        .local_api(routes!(classify::classify))
        .local_api(routes!(audit::audit))
        .local_api(routes!(audit::audit_summary))
        .api(upload(routes!(audit::check)))
        .api(routes!(pages::unfinished_crawls))
        .api(routes!(searches::searches, searches::clear_searches))
        .api(routes!(jobs::jobs, jobs::crawl))
        .api(routes!(jobs::job))
        .api(routes!(jobs::stop))
        .api(routes!(jobs::recrawl))
        .api(routes!(jobs::remove))
}

fn upload(routes: UtoipaMethodRouter<Arc<App>>) -> UtoipaMethodRouter<Arc<App>> {
    routes.layer(DefaultBodyLimit::max(UPLOAD_BYTES))
}

/// An extractor of the body, whose refusals are problems.
struct Body(Bytes);

impl<S: Send + Sync> FromRequest<S> for Body {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        Bytes::from_request(request, state).await.map(Self).map_err(BytesRejection::into)
    }
}

impl Body {
    fn text(&self) -> String {
        decode(&self.0, None).into_owned()
    }

    /// A JSON object, whatever media type the request names.
    fn json<T: DeserializeOwned>(&self, example: &str) -> Result<T, Problem> {
        let object = serde_json::from_str::<serde_json::Map<_, _>>(&self.text());
        object.and_then(T::deserialize).map_err(|error| {
            Problem::bad_request(format!(
                "the body can't be used ({error}); send JSON like {example}"
            ))
        })
    }
}
