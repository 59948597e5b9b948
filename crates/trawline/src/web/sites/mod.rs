//! The Sites screens, and the page that starts the first crawl.

mod actions;
mod add;
mod options;
mod site;
mod status;

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::response::Response;
use axum::routing::{get, post};
use trawline_engine::{Job, UnfinishedCrawl};

use super::{Screen, filters, render};
use crate::http::{App, Routes};
use add::Form;
use status::{Phase, SiteStatus, site_statuses};

pub(super) fn routes() -> Routes {
    Routes::default()
        .route("/sites", get(list).post(add::add))
        .route("/sites/{site}", get(site::page))
        .route("/sites/{site}/left-out/{reason}", get(site::left_out))
        .route("/sites/{site}/recrawl", post(actions::recrawl))
        .route("/sites/{site}/options", post(actions::set_options))
        .route("/sites/{site}/remove", get(actions::confirm_removal).post(actions::remove))
        .route("/jobs/{id}/stop", post(actions::stop))
}

#[derive(Template)]
#[template(path = "sites/list.html")]
struct ListPage {
    sites: Vec<SiteStatus>,
    form: Form,
}

#[derive(Template)]
#[template(path = "sites/start.html")]
struct StartPage {
    /// The first crawl that is under way or, failing that, the last that was tried.
    attempt: Option<SiteStatus>,
    form: Form,
}

async fn list(State(app): State<Arc<App>>) -> Screen {
    Arc::clone(&app).blocking(move |_| list_page(&app, Form::default())).await
}

fn list_page(app: &App, form: Form) -> Screen {
    Ok(render(&ListPage { sites: SiteStatus::all(app)?, form }))
}

/// What the operator sees in place of search, while nothing is stored. `jobs` are newest first,
/// and were listed before the store was found empty.
pub(super) fn start_page(jobs: Vec<Job>, unfinished: Vec<UnfinishedCrawl>) -> Response {
    let attempts = site_statuses(Vec::new(), unfinished, jobs).into_iter();
    let attempt = attempts.min_by_key(|attempt| (!attempt.is_busy(), attempt.is_queued()));
    let form = attempt.as_ref().map(Form::retrying).unwrap_or_default();
    render(&StartPage { attempt, form })
}

impl ListPage {
    fn is_busy(&self) -> bool {
        self.sites.iter().any(SiteStatus::is_busy)
    }
}

impl StartPage {
    fn under_way(&self) -> Option<&SiteStatus> {
        self.attempt.as_ref().filter(|attempt| attempt.is_busy())
    }
}
