//! `/api/audit`: a site's faults, and the search log.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Serialize;
use trawline_engine::{Audit, Fault, FaultKind, Searches};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::params::Params;
use super::problem::Problem;
use super::{App, Routes};

const MAX_ROWS: usize = 10_000;

pub(super) fn routes() -> Routes {
    Routes::default()
        .api(routes!(audit))
        .api(routes!(audit_summary))
        .api(routes!(searches, clear_searches))
}

/// The audit of one site, or of each.
pub async fn audits(app: Arc<App>, site: Option<&str>) -> Result<Vec<Arc<Audit>>, Problem> {
    let site = site.map(str::to_owned);
    app.costly(move |engine| {
        let names = match site {
            Some(name) => vec![name],
            None => engine.sites()?.into_iter().map(|site| site.name).collect(),
        };
        names.iter().map(|name| Ok(engine.site_audit(name)?)).collect()
    })
    .await
}

/// The kinds that a request names, or all.
pub fn kinds(params: &Params) -> Result<Vec<FaultKind>, Problem> {
    let kinds: Result<Vec<FaultKind>, _> = params.all("kind").map(str::parse).collect();
    let kinds = kinds.map_err(|unknown| Problem::bad_request(unknown.to_string()))?;
    Ok(if kinds.is_empty() { FaultKind::ALL.to_vec() } else { kinds })
}

fn limit(params: &Params) -> Result<usize, Problem> {
    let refusal = || Problem::bad_request(format!("n must be from 1 to {MAX_ROWS}"));
    Some(params.number("n", 100)?).filter(|n| (1..=MAX_ROWS).contains(n)).ok_or_else(refusal)
}

/// Broken links and anchors, orphans, duplicates, and thin or competing pages
#[utoipa::path(get, path = "/api/audit", tag = "audit",
    params(
        ("site" = Option<String>, Query, description = "Only this site"),
        ("kind" = Option<Vec<FaultKind>>, Query, description = "Only these kinds"),
        ("n" = Option<u32>, Query, minimum = 1, maximum = 10_000, description = "The most faults; 100 by default"),
        ("offset" = Option<u32>, Query, maximum = 1_000_000_000, description = "The faults to skip"),
    ),
    responses((status = OK, description = "By site, then the gravest kind first", body = Vec<Fault>)))]
async fn audit(State(app): State<Arc<App>>, params: Params) -> Result<Json<Vec<Fault>>, Problem> {
    let (kinds, limit, offset) = (kinds(&params)?, limit(&params)?, params.number("offset", 0)?);
    let audits = audits(app, params.get("site")).await?;
    let faults = audits.iter().flat_map(|audit| &audit.faults);
    let faults = faults.filter(|fault| kinds.contains(&fault.kind));
    Ok(Json(faults.skip(offset).take(limit).cloned().collect()))
}

/// A site's audit in figures.
#[derive(Serialize, ToSchema)]
struct AuditSummary {
    site: String,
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

/// The number of faults of each kind, for each site
#[utoipa::path(get, path = "/api/audit/summary", tag = "audit",
    params(("site" = Option<String>, Query, description = "Only this site")),
    responses((status = OK, description = "By site", body = Vec<AuditSummary>)))]
async fn audit_summary(
    State(app): State<Arc<App>>,
    params: Params,
) -> Result<Json<Vec<AuditSummary>>, Problem> {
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
    Ok(Json(audits(app, params.get("site")).await?.into_iter().map(summary).collect()))
}

/// The commonest searches, and those that found nothing, as `--log-searches` has counted them
#[utoipa::path(get, path = "/api/audit/searches", tag = "audit",
    params(("n" = Option<u32>, Query, minimum = 1, maximum = 10_000, description = "The most of each; 100 by default")),
    responses((status = OK, description = "Commonest first", body = Searches)))]
async fn searches(State(app): State<Arc<App>>, params: Params) -> Result<Json<Searches>, Problem> {
    let most = u32::try_from(limit(&params)?).map_err(Problem::internal)?;
    app.blocking(move |engine| Ok(Json(engine.searches(most)?))).await
}

/// Forget the searches that were counted
#[utoipa::path(delete, path = "/api/audit/searches", tag = "audit",
    responses((status = NO_CONTENT, description = "The log is empty")))]
async fn clear_searches(State(app): State<Arc<App>>) -> Result<StatusCode, Problem> {
    app.blocking(|engine| Ok(engine.clear_searches()?)).await?;
    Ok(StatusCode::NO_CONTENT)
}
