//! The Audit screen: a site's faults, one kind at a time.

use std::ops::Range;
use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::routing::get;
use trawline_engine::{Audit, Fault, FaultKind, is_web_address, sarif};
use trawline_sheets::{Cell, Format, WriteError, Writer};

use super::download::{XLSX, download};
use super::{Screen, filters, reader, render};
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{Access, App, Routes};

const FAULTS_PER_PAGE: usize = 25;
/// A fault's pages that are in plain view, and that are listed at all. The download has the rest.
const OPEN_PAGES: usize = 3;
const LISTED_PAGES: usize = 50;

pub(super) fn routes() -> Routes {
    Routes::default().local_route("/audit", get(page)).local_route("/audit/download", get(report))
}

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditPage<'a> {
    sites: &'a [String],
    audit: &'a Audit,
    view: View<'a>,
}

enum View<'a> {
    /// Nothing is stored.
    Empty,
    /// Nothing is wrong.
    Clean,
    Faults(Listing<'a>),
}

/// A page of the faults of one kind.
struct Listing<'a> {
    kind: FaultKind,
    offset: usize,
    total: usize,
    faults: &'a [Fault],
}

async fn page(State(app): State<Arc<App>>, access: Access, params: Params) -> Screen {
    let reader = access.clone();
    let sites = Arc::clone(&app).blocking(move |engine| Ok(reader.sites(engine)?)).await?;
    let sites: Vec<String> = sites.into_iter().map(|site| site.name).collect();
    let kinds = FaultKind::named(params.all("kind"))?;
    let audit = match params.get("site").or(sites.first().map(String::as_str)) {
        Some(site) => {
            Arc::clone(&app).audits(access, Some(site.to_owned())).await?.pop().unwrap_or_default()
        }
        None => Arc::default(),
    };
    let first =
        || kinds.iter().find(|&&kind| params.has("kind") || !audit.of_kind(kind).is_empty());
    let view = if sites.is_empty() {
        View::Empty
    } else if let Some(&kind) = first() {
        View::Faults(Listing::new(&audit, kind, params.number("offset", 0)?))
    } else {
        View::Clean
    };
    Ok(render(&AuditPage { sites: &sites, audit: &audit, view }))
}

impl<'a> Listing<'a> {
    fn new(audit: &'a Audit, kind: FaultKind, offset: usize) -> Self {
        let (all, total) = (audit.of_kind(kind), audit.of_kind(kind).len());
        // A recrawl may have mended so much that a bookmarked page is gone.
        let offset = if offset < total { offset } else { 0 };
        Self { kind, offset, total, faults: &all[offset..total.min(offset + FAULTS_PER_PAGE)] }
    }

    fn previous(&self) -> Option<usize> {
        (self.offset > 0).then(|| self.offset.saturating_sub(FAULTS_PER_PAGE))
    }

    fn next(&self) -> Option<usize> {
        Some(self.offset + self.faults.len()).filter(|&next| next < self.total)
    }
}

impl AuditPage<'_> {
    /// Each kind with its count, the tone of that, and whether it is the one shown.
    fn tabs(&self) -> impl Iterator<Item = (FaultKind, usize, &'static str, bool)> {
        FaultKind::ALL.iter().map(|&kind| {
            let tone = if kind.is_error() { "bad" } else { "warn" };
            let is_shown = matches!(&self.view, View::Faults(listing) if listing.kind == kind);
            (kind, self.audit.of_kind(kind).len(), tone, is_shown)
        })
    }

    /// An address without the beginning that all of the site's share.
    fn short<'u>(&self, url: &'u str) -> &'u str {
        url.strip_prefix(&self.audit.root).filter(|path| !path.is_empty()).unwrap_or(url)
    }

    /// Where a click on a page goes: to the web if it can, else to the reader view.
    fn link(&self, page: &str) -> String {
        if is_web_address(page) {
            page.to_owned()
        } else {
            reader::address(&self.audit.site, page, None)
        }
    }

    /// The positions of a fault's pages in plain view and of those that are folded away, and how
    /// many are left out.
    fn pages(fault: &Fault) -> (Range<usize>, Range<usize>, usize) {
        let listed = fault.pages.len().min(LISTED_PAGES);
        // A fold that hides one line saves none.
        let open = if listed > OPEN_PAGES + 1 { OPEN_PAGES } else { listed };
        (0..open, open..listed, fault.pages.len() - listed)
    }
}

async fn report(State(app): State<Arc<App>>, access: Access, params: Params) -> Screen {
    let (format, media_type, name) = match params.get("format") {
        None | Some("xlsx") => (Some(Format::Xlsx), XLSX, "audit.xlsx"),
        Some("csv") => (Some(Format::Csv), "text/csv; charset=utf-8", "audit.csv"),
        Some("sarif") => (None, "application/sarif+json", "audit.sarif"),
        Some(_) => return Err(Problem::bad_request("format must be xlsx, csv or sarif")),
    };
    let kinds = FaultKind::named(params.all("kind"))?;
    let audits = Arc::clone(&app).audits(access, params.get("site").map(str::to_owned)).await?;
    let too_long = |error| Problem::bad_request(format!("{error}"));
    let write = move || match format {
        Some(format) => sheet(&audits, &kinds, format).map_err(too_long),
        None => Ok(sarif(audits.iter().map(AsRef::as_ref), &kinds).to_string().into_bytes()),
    };
    let bytes = app.costly(move |_| write()).await?;
    Ok(download(name, media_type, bytes))
}

fn sheet(
    audits: &[Arc<Audit>],
    kinds: &[FaultKind],
    format: Format,
) -> Result<Vec<u8>, WriteError> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes, format, &Fault::COLUMNS)?;
    let faults = audits.iter().flat_map(|audit| audit.of_kinds(kinds));
    for (texts, line) in faults.flat_map(Fault::table_rows) {
        let cell = |text: &str| {
            if is_web_address(text) { Cell::Link(text.into()) } else { Cell::Text(text.into()) }
        };
        let line = line.map_or(Cell::Empty, |line| Cell::Number(line.to_string()));
        writer.row(&texts.into_iter().map(cell).chain([line]).collect::<Vec<_>>())?;
    }
    writer.finish()?;
    Ok(bytes)
}
