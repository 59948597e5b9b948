//! The endpoint of the command `export`.

use std::io::Write;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use trawline_engine::Document;
use utoipa::IntoParams;

use crate::http::problem::Problem;
use crate::http::query::Query;
use crate::http::{Access, App};
use crate::llms::{Format, Llms};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ExportParams {
    /// Only this site
    site: Option<String>,
    /// Each page as a line of JSON, or llms.txt, or llms-full.txt
    #[param(inline)]
    format: Option<Format>,
}

/// Download the stored pages
#[utoipa::path(
    get, path = "/api/export", params(ExportParams),
    responses((status = OK, description = "Highest PageRank first within each site", content(
        (Document = "application/x-ndjson"), (String = "text/plain")
    )))
)]
pub(super) async fn export(
    State(app): State<Arc<App>>,
    access: Access,
    Query(ExportParams { site, format }): Query<ExportParams>,
) -> Result<Response, Problem> {
    let format = format.unwrap_or(Format::Pages);
    let body = app.streamed(move |engine, send| {
        site.iter().try_for_each(|site| access.check_site(site))?;
        let mut llms = Llms::new(&access.sites(engine)?, site.as_deref(), format);
        engine.export(site.as_deref(), |page| {
            if !access.may_see(&page.site) {
                return Ok(());
            }
            let mut bytes = Vec::new();
            let written = match &mut llms {
                Some(llms) => llms.add(page, &mut bytes),
                None => serde_json::to_writer(&mut bytes, &page)
                    .map_err(Into::into)
                    .and_then(|()| writeln!(bytes)),
            };
            written.map_err(Problem::internal)?;
            send(bytes)
        })
    });
    let media_type =
        if format == Format::Pages { "application/x-ndjson" } else { "text/plain; charset=utf-8" };
    Ok(([(header::CONTENT_TYPE, media_type)], body.await?).into_response())
}
