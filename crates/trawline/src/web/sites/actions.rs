//! Recrawling, stopping and removing. Each queues or stops a job, and leads back to a screen.

use std::sync::Arc;

use askama::Template;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use trawline_engine::{Job, JobKind, RecrawlOptions};

use super::options::FormOptions;
use super::status::{SiteStatus, address};
use crate::http::App;
use crate::http::params::Params;
use crate::web::{Screen, filters, render};

#[derive(Template)]
#[template(path = "sites/remove.html")]
struct RemovalPage {
    site: SiteStatus,
}

pub(super) async fn recrawl(
    State(app): State<Arc<App>>,
    Path(site): Path<String>,
    body: Bytes,
) -> Screen {
    let (form, jobs) = (Params::from_form(&body), app.jobs.clone());
    let options = RecrawlOptions {
        accept_loss: form.flag("accept_loss")?,
        loss_id: form.get("loss_id").map(|id| id.parse().unwrap_or_default()),
        resume: Some(form.flag("resume")?),
    };
    // No screen offers this while the site is busy, so the form was sent twice.
    let is_crawling = |job: &Job| {
        job.kind == JobKind::Crawl && job.state.is_active() && job.site.as_ref() == Some(&site)
    };
    let job = match jobs.own().into_iter().find(is_crawling) {
        Some(job) => job,
        None => app.blocking(move |_| Ok(jobs.recrawl(&site, options)?)).await?,
    };
    Ok(back(&form, job.site.as_deref()))
}

/// Recrawls a site with the options of the form. An empty field takes its option away.
pub(super) async fn set_options(
    State(app): State<Arc<App>>,
    Path(site): Path<String>,
    body: Bytes,
) -> Screen {
    let work = Arc::clone(&app).blocking(move |_| {
        let (form, known) = (Params::from_form(&body), SiteStatus::of(&app, &site)?);
        let FormOptions { max_pages, exclude } = FormOptions::read(&form, known.source())?;
        app.jobs.reconfigure(&site, move |options| {
            (options.max_pages, options.exclude) = (max_pages, exclude.clone());
        })?;
        Ok(Redirect::to(&address(&site)).into_response())
    });
    work.await
}

pub(super) async fn stop(State(app): State<Arc<App>>, Path(id): Path<u64>, body: Bytes) -> Screen {
    let jobs = app.jobs.clone();
    let job = app.blocking(move |_| Ok(jobs.stop(id)?)).await?;
    Ok(back(&Params::from_form(&body), job.site.as_deref()))
}

pub(super) async fn confirm_removal(
    State(app): State<Arc<App>>,
    Path(site): Path<String>,
) -> Screen {
    let site = Arc::clone(&app).blocking(move |_| Ok(SiteStatus::of(&app, &site)?)).await?;
    Ok(render(&RemovalPage { site }))
}

pub(super) async fn remove(State(app): State<Arc<App>>, Path(site): Path<String>) -> Screen {
    let jobs = app.jobs.clone();
    app.blocking(move |_| Ok(jobs.remove(&site)?)).await?;
    Ok(Redirect::to("/sites").into_response())
}

/// Leads to the screen that a form says it is on.
fn back(form: &Params, site: Option<&str>) -> Response {
    match (form.get("screen"), site) {
        (Some("start"), _) => Redirect::to("/"),
        (Some("site"), Some(site)) => Redirect::to(&address(site)),
        _ => Redirect::to("/sites"),
    }
    .into_response()
}
