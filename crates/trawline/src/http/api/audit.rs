//! The endpoint of the command `audit`: a site's faults.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use trawline_engine::{
    Audit, CrawlRequest, Fault, FaultKind, LinkChecks, StopOnDrop, parse_baseline,
};
use utoipa::{IntoParams, ToSchema};

use super::{Body, Reply};
use crate::http::problem::Problem;
use crate::http::query::{Query, within};
use crate::http::{Access, App};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct FaultParams {
    /// Only this site
    site: Option<String>,
    /// Only these kinds
    #[serde(default)]
    #[param(value_type = Option<Vec<FaultKind>>)]
    kind: Vec<String>,
    /// The number of faults
    #[param(default = 100, minimum = 1, maximum = 10000)]
    n: Option<usize>,
    /// The number of faults to skip
    offset: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct CheckParams {
    /// Check links to other sites, and what the crawl did not fetch
    #[serde(default)]
    external: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct SummaryParams {
    /// Only this site
    site: Option<String>,
}

/// A site's audit in figures.
#[derive(Serialize, ToSchema)]
pub(super) struct AuditSummary {
    /// The name of the site.
    site: String,
    /// The number of its pages.
    pages: u64,
    /// The addresses that are linked to, and whose fate is known.
    checked: u64,
    /// Those on other sites, or kept from the crawl by a rule or a cap.
    unchecked: u64,
    /// What could not be audited, and why.
    notes: Vec<String>,
    /// The number of faults of each kind.
    faults: BTreeMap<String, usize>,
}

/// List broken links and anchors, orphans, duplicates, and thin or competing pages
#[utoipa::path(
    get, path = "/api/audit", params(FaultParams),
    responses((status = OK, description = "By site, the gravest kind first", body = Vec<Fault>))
)]
pub(super) async fn audit(
    State(app): State<Arc<App>>,
    access: Access,
    Query(FaultParams { site, kind, n, offset }): Query<FaultParams>,
) -> Reply<Vec<Fault>> {
    let (kinds, limit) = (FaultKind::named(&kind)?, within("n", n, 100, 10_000)?);
    let audits = app.audits(access, site).await?;
    let faults = audits.iter().flat_map(|audit| audit.of_kinds(&kinds));
    Ok(Json(faults.skip(offset.unwrap_or(0)).take(limit).cloned().collect()))
}

/// Audit afresh, with links to other sites, or without the faults of a baseline
///
/// With `external`, the server sends requests, under each site's options of access.
#[utoipa::path(
    post, path = "/api/audit/checks", params(FaultParams, CheckParams),
    request_body(
        description = "The baseline: an earlier reply, or the output of `audit --json`, up to 16 MB. It may be empty",
        content = Option<String>, content_type = "text/plain", example = json!("[]"),
    ),
    responses((status = OK, description = "By site, the gravest kind first", body = Vec<Fault>))
)]
pub(super) async fn check(
    State(app): State<Arc<App>>,
    Query(FaultParams { site, kind, n, offset }): Query<FaultParams>,
    Query(CheckParams { external }): Query<CheckParams>,
    body: Body,
) -> Reply<Vec<Fault>> {
    let (kinds, limit) = (FaultKind::named(&kind)?, within("n", n, 100, 10_000)?);
    let request = CrawlRequest::new("");
    // The checks end if the client hangs up.
    let stop = Arc::clone(&request.stop);
    let _stop = StopOnDrop(&stop);
    app.costly(move |engine| {
        let baseline = parse_baseline(&body.text(), "the body".as_ref());
        let baseline = baseline.map_err(|error| Problem::bad_request(error.to_string()))?;
        let mut audits = if external {
            let checks = LinkChecks { external, request: &request, observe: &mut |_| {} };
            engine.audit_with_checks(site.as_deref(), &kinds, checks)?
        } else {
            engine.audit(site.as_deref(), &kinds)?
        };
        baseline.subtract_from(&mut audits);
        let faults = audits.into_iter().flat_map(|audit| audit.faults);
        Ok(Json(faults.skip(offset.unwrap_or(0)).take(limit).collect()))
    })
    .await
}

/// Count each site's faults by kind
#[utoipa::path(
    get, path = "/api/audit/summary", params(SummaryParams),
    responses((status = OK, description = "By site", body = Vec<AuditSummary>))
)]
pub(super) async fn audit_summary(
    State(app): State<Arc<App>>,
    access: Access,
    Query(SummaryParams { site }): Query<SummaryParams>,
) -> Reply<Vec<AuditSummary>> {
    let summary = |audit: Arc<Audit>| AuditSummary {
        site: audit.site.clone(),
        pages: audit.pages,
        checked: audit.checked,
        unchecked: audit.unchecked,
        notes: audit.notes.clone(),
        faults: (FaultKind::ALL.iter())
            .map(|&kind| (kind.to_string(), audit.of_kind(kind).len()))
            .collect(),
    };
    Ok(Json(app.audits(access, site).await?.into_iter().map(summary).collect()))
}
