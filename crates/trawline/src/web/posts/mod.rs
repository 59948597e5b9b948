//! The Posts screens: the sheets, the posts of one with their answers, and its gaps.

mod downloads;
mod gaps;
mod passages;
mod sheet;
mod upload;

use std::sync::Arc;

use askama::Template;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use axum::routing::{get, post};
use trawline_engine::{Engine, Error, Filter, RecommendRequest, Sheet, SheetsError};

use super::screen_url::{Chip, ScreenUrl};
use super::{Screen, filters, render};
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{App, Routes};

const PATH: &str = "/posts";

/// Stands in an address for the gap of the posts that have no keyphrase.
const NO_SUBJECT: &str = "-";

pub(super) fn routes() -> Routes {
    let limit = DefaultBodyLimit::max(upload::MAX_BODY_BYTES);
    Routes::default()
        .route(PATH, get(list).post(upload::sheet).layer(limit))
        .route("/posts/one", post(upload::one))
        .route("/posts/{id}", get(sheet::screen))
        .route("/posts/{id}/columns", get(upload::ask_columns).post(upload::columns))
        .route("/posts/{id}/remove", get(confirm_removal).post(remove))
        .route("/posts/{id}/gaps", get(gaps::screen))
        .route("/posts/{id}/answers.xlsx", get(downloads::answers))
        .route("/posts/{id}/gaps.xlsx", get(downloads::gaps))
}

#[derive(Template)]
#[template(path = "posts/list.html")]
struct ListPage {
    sheets: Vec<Sheet>,
    /// Why what was just sent is not among them.
    refusal: Option<Problem>,
}

#[derive(Template)]
#[template(path = "posts/remove.html")]
struct RemovalPage {
    sheet: Sheet,
}

/// What the screens of one sheet have at their top.
struct Header {
    sheet: Sheet,
    screen_url: ScreenUrl,
    /// The sites that can be chosen to answer from, after the choice of all; none without a site.
    sites: Vec<Chip>,
}

async fn list(State(app): State<Arc<App>>) -> Screen {
    listing(app, None).await
}

async fn listing(app: Arc<App>, refusal: Option<Problem>) -> Screen {
    app.blocking(move |engine| {
        let status = refusal.as_ref().map_or(StatusCode::OK, |refusal| refusal.status);
        Ok((status, render(&ListPage { sheets: engine.sheets().list()?, refusal })).into_response())
    })
    .await
}

async fn confirm_removal(State(app): State<Arc<App>>, Path(id): Path<String>) -> Screen {
    app.blocking(move |engine| Ok(render(&RemovalPage { sheet: engine.sheets().get(&id)? }))).await
}

async fn remove(State(app): State<Arc<App>>, Path(id): Path<String>) -> Screen {
    let removal = app.blocking(move |engine| match engine.sheets().get(&id) {
        // The form was sent twice.
        Err(Error::Sheets(SheetsError::Unknown)) => Ok(()),
        sheet => Ok(engine.sheets().remove(&sheet?)?),
    });
    removal.await?;
    Ok(Redirect::to(PATH).into_response())
}

fn address(id: &str) -> String {
    format!("{PATH}/{id}")
}

/// How the posts are answered: by as many sections as `recommend` writes, of the site
/// that is named or of all.
fn request(params: &Params) -> RecommendRequest {
    let sites = params.get("site").map(str::to_owned).into_iter().collect();
    let filter = Filter { sites, ..Filter::default() };
    RecommendRequest { limit: 3, filter, ..RecommendRequest::default() }
}

impl Header {
    fn new(engine: &Engine, sheet: Sheet, screen_url: ScreenUrl) -> Result<Self, Error> {
        let chip = |label: &str, name: &str| screen_url.chip(label, ("site", name), &sheet::PLACE);
        let mut sites: Vec<_> = engine.sites()?.iter().map(|it| chip(&it.name, &it.name)).collect();
        if !sites.is_empty() {
            sites.insert(0, chip("All sites", ""));
        }
        Ok(Self { sheet, screen_url, sites })
    }

    /// A screen or file of the sheet, for the same site.
    fn below(&self, rest: &str) -> ScreenUrl {
        self.screen_url.at(address(&self.sheet.id) + rest, &["site"])
    }

    fn link(&self, rest: &str) -> String {
        self.below(rest).with(&[])
    }

    /// The screen of one post, by its place.
    fn post(&self, place: usize) -> String {
        self.below("").with(&[("post", &(place + 1).to_string())])
    }
}
