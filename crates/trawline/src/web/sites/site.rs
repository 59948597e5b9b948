//! One site: its state, what its crawl left out, the fate of any URL, and its search box.

use std::cmp::Reverse;
use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect};
use trawline_engine::{Coverage, LeftOut, SiteRow, Status, StatusClass, UrlExplanation};

use super::status::{Phase, SiteStatus, address};
use crate::http::App;
use crate::http::params::Params;
use crate::web::origin::Origin;
use crate::web::{Screen, filters, not_found, render};

/// The URLs that are listed for each reason on a site's screen, and on a page of that reason's own.
const EXAMPLES: usize = 5;
const URLS_PER_PAGE: usize = 100;

#[derive(Template)]
#[template(path = "sites/site.html")]
struct SitePage<'a> {
    site: &'a SiteStatus,
    stored: &'a SiteRow,
    coverage: Coverage,
    /// What became of the URL that the operator asks about.
    explanation: Option<UrlExplanation>,
    origin: String,
}

#[derive(Template)]
#[template(path = "sites/left_out.html")]
struct LeftOutPage {
    site: String,
    reason: LeftOut,
    offset: usize,
}

pub(super) async fn page(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    Origin(origin): Origin,
    params: Params,
) -> Screen {
    let work = Arc::clone(&app).costly(move |engine| {
        let site = SiteStatus::of(&app, &name)?;
        let Some(stored) = &site.stored else { return Ok(Redirect::to("/sites").into_response()) };
        let mut coverage = engine.coverage(&name, 0..EXAMPLES)?;
        coverage.reasons.sort_by_key(|reason| (!reason.status.is_problem(), Reverse(reason.count)));
        let asked = params.get("url").map(str::trim).filter(|url| !url.is_empty());
        let explanation = asked.map(|url| engine.explain(url, Some(&name))).transpose()?;
        Ok(render(&SitePage { site: &site, stored, coverage, explanation, origin }))
    });
    work.await
}

pub(super) async fn left_out(
    State(app): State<Arc<App>>,
    Path((site, reason)): Path<(String, String)>,
    params: Params,
) -> Screen {
    let Some(status) = Status::from_name(&reason) else { return Ok(not_found()) };
    let offset = params.number("offset", 0)?;
    app.costly(move |engine| {
        let coverage = engine.coverage(&site, offset..offset.saturating_add(URLS_PER_PAGE))?;
        let reason = coverage.reasons.into_iter().find(|reason| reason.status == status);
        let reason = reason.unwrap_or(LeftOut { status, count: 0, urls: Vec::new() });
        Ok(render(&LeftOutPage { site, reason, offset }))
    })
    .await
}

impl SitePage<'_> {
    fn other_options(&self) -> Vec<(String, String)> {
        super::options::others(&self.stored.options)
    }

    fn failed(&self) -> usize {
        self.coverage.reasons.iter().filter(|it| it.status.is_problem()).map(|it| it.count).sum()
    }

    fn skipped(&self) -> usize {
        let is_skipped = |reason: &&LeftOut| reason.status.class() == StatusClass::Skipped;
        self.coverage.reasons.iter().filter(is_skipped).map(|it| it.count).sum()
    }

    /// The tag that gives a page of the site one of the server's scripts.
    fn snippet(&self, script: &str) -> String {
        // A comma parts the names of several sites.
        let name = self.stored.name.replace(',', "%2C");
        let Ok(site) = askama::filters::escape(&name, askama::filters::Html);
        format!(r#"<script src="{}/{script}" data-site="{site}" defer></script>"#, self.origin)
    }
}

impl LeftOutPage {
    fn site_address(&self) -> String {
        address(&self.site)
    }

    fn previous(&self) -> Option<usize> {
        (self.offset > 0).then(|| self.offset.min(self.reason.count).saturating_sub(URLS_PER_PAGE))
    }

    fn next(&self) -> Option<usize> {
        self.offset.checked_add(URLS_PER_PAGE).filter(|&next| next < self.reason.count)
    }
}
