//! The gaps report: what a sheet's posts ask that the sites do not answer.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use trawline_engine::{Gaps, NearestPage};

use super::{Header, NO_SUBJECT, address, request};
use crate::http::App;
use crate::http::params::Params;
use crate::web::{Screen, filters, parts, reader, render};

/// The groups that are shown. The download has all.
const GROUPS: usize = 100;

#[derive(Template)]
#[template(path = "posts/gaps.html")]
struct GapsPage {
    header: Header,
    /// `None` while it is pending.
    report: Option<Arc<Gaps>>,
}

pub(super) async fn screen(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    params: Params,
) -> Screen {
    parts::draw(app, address(&id) + "/gaps", params, move |engine, screen_url, on_miss| {
        let sheet = engine.sheets().get(&id)?;
        let report = engine.sheets().gaps(&sheet, &request(&screen_url.params), on_miss)?;
        Ok(render(&GapsPage { header: Header::new(engine, sheet, screen_url)?, report }))
    })
    .await
}

impl GapsPage {
    /// A count as a share of the largest group's.
    #[expect(clippy::cast_precision_loss, reason = "a sheet has far fewer than 2^52 posts")]
    fn share(report: &Gaps, count: usize) -> f64 {
        report.groups.first().map_or(0.0, |largest| count as f64 / largest.count as f64)
    }

    fn link(page: &NearestPage) -> String {
        reader::address(&page.site, &page.id, None)
    }

    /// The posts of a group. The address has its subject, as its rank changes with each crawl.
    fn group(&self, phrase: &str) -> String {
        self.header.below("").with(&[("gap", if phrase.is_empty() { NO_SUBJECT } else { phrase })])
    }
}
