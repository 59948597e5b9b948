//! The Searches screen: one list of the search log at a time.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect};
use axum::routing::{get, post};
use serde::Deserialize;
use serde_json::Value;
use trawline_engine::{RETENTION_DAYS, Searches, is_web_address};
use trawline_sheets::{Cell, Format, WriteError, Writer};

use super::download::{XLSX, download};
use super::screen_url::{Chip, ScreenUrl};
use super::{Screen, filters, render};
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{App, Routes};
use crate::search_lists::SearchList;

const PATH: &str = "/audit/searches";
const ROWS_PER_PAGE: usize = 50;
const PERIODS: [(&str, &str); 4] =
    [("All", ""), ("30 days", "30"), ("7 days", "7"), ("Today", "1")];

pub(super) fn routes() -> Routes {
    Routes::default()
        .route(PATH, get(page))
        .route("/audit/searches/download", get(file))
        .route("/audit/searches/clear", post(clear))
}

#[derive(Deserialize)]
struct Choice {
    #[serde(default)]
    list: SearchList,
}

#[derive(Template)]
#[template(path = "searches.html")]
struct SearchesPage {
    url: ScreenUrl,
    sites: Vec<String>,
    logs_searches: bool,
    log: Searches,
    list: SearchList,
    rows: Vec<Value>,
    offset: usize,
}

async fn page(State(app): State<Arc<App>>, params: Params) -> Screen {
    let (Choice { list }, scope) = (params.parse()?, params.search_scope()?);
    let list = if list == SearchList::Judgments { SearchList::Opened } else { list };
    let logs_searches = app.search_log.is_some();
    let read = move |engine: &trawline_engine::Engine| {
        let sites: Vec<String> = engine.sites()?.into_iter().map(|site| site.name).collect();
        let log = if sites.is_empty() { Searches::default() } else { engine.searches(&scope)? };
        Ok((sites, list.rows(&log), log))
    };
    let (sites, rows, log) = app.blocking(read).await?;
    // A page that was bookmarked may be gone.
    let offset = Some(params.number("offset", 0)?).filter(|&it| it < rows.len()).unwrap_or(0);
    let url = ScreenUrl::new(PATH.to_owned(), params);
    Ok(render(&SearchesPage { url, sites, logs_searches, log, list, rows, offset }))
}

impl SearchesPage {
    /// Each list's link, and the number of searches or opened hits in it.
    fn tabs(&self) -> impl Iterator<Item = (Chip, u64)> {
        let Searches { days, commonest, fruitless, weak, corrected, unopened, opened, .. } =
            &self.log;
        let sum = |rows: &Vec<trawline_engine::SearchCount>| rows.iter().map(|it| it.count).sum();
        let tabs = [
            ("By day", days.iter().map(|day| day.searches).sum()),
            ("Commonest", sum(commonest)),
            ("Found nothing", sum(fruitless)),
            ("Weak first hit", sum(weak)),
            ("Corrected", sum(corrected)),
            ("Nothing opened", sum(unopened)),
            ("Opened hits", opened.iter().map(|hit| hit.count).sum()),
        ];
        SearchList::SHOWN.into_iter().zip(tabs).map(|(list, (label, count))| {
            let chip = self.url.chip(label, ("list", &list.name()), &["offset"]);
            (Chip { is_current: list == self.list, ..chip }, count)
        })
    }

    fn periods(&self) -> [Chip; 4] {
        PERIODS.map(|(label, days)| self.url.chip(label, ("days", days), &["offset"]))
    }

    fn site_chips(&self) -> Vec<Chip> {
        let sites =
            [("All sites", "")].into_iter().chain(self.sites.iter().map(|it| (&**it, &**it)));
        sites.map(|(label, site)| self.url.chip(label, ("site", site), &["offset"])).collect()
    }

    fn shown(&self) -> &[Value] {
        &self.rows[self.offset..self.rows.len().min(self.offset + ROWS_PER_PAGE)]
    }

    fn previous(&self) -> Option<String> {
        (self.offset > 0).then(|| self.at_offset(self.offset.saturating_sub(ROWS_PER_PAGE)))
    }

    fn next(&self) -> Option<String> {
        Some(self.offset + ROWS_PER_PAGE)
            .filter(|&it| it < self.rows.len())
            .map(|it| self.at_offset(it))
    }

    fn at_offset(&self, offset: usize) -> String {
        self.url.with(&[("offset", &offset.to_string())])
    }

    fn download(&self, list: &str, format: &str) -> String {
        let url = self.url.at("/audit/searches/download", &["site", "days"]);
        url.with(&[("list", list), ("format", format)])
    }

    /// A column's heading, and whether it holds numbers.
    fn heading(column: &str) -> (&'static str, bool) {
        match column {
            "day" => ("Day (UTC)", false),
            "site" => ("Site", false),
            "query" => ("Query", false),
            "url" => ("Hit", false),
            "searches" => ("Searches", true),
            "fruitless" => ("Found nothing", true),
            "weak" => ("Weak", true),
            "corrected" => ("Corrected", true),
            "opened" => ("Hits opened", true),
            _ => ("Times", true),
        }
    }

    fn cell<'a>(row: &'a Value, column: &str) -> (&'a str, Option<u64>) {
        (row[column].as_str().unwrap_or_default(), row[column].as_u64())
    }
}

async fn file(State(app): State<Arc<App>>, params: Params) -> Screen {
    let (Choice { list }, scope) = (params.parse()?, params.search_scope()?);
    let (format, media_type, ending) = match params.get("format") {
        _ if list == SearchList::Judgments => (None, "application/jsonl", "jsonl"),
        None | Some("xlsx") => (Some(Format::Xlsx), XLSX, "xlsx"),
        Some("csv") => (Some(Format::Csv), "text/csv; charset=utf-8", "csv"),
        Some(_) => return Err(Problem::bad_request("format must be xlsx or csv")),
    };
    let write = move |engine: &trawline_engine::Engine| {
        let rows = list.rows(&engine.searches(&scope)?);
        match format {
            Some(format) => sheet(list, &rows, format).map_err(Problem::internal),
            None => Ok(rows.iter().flat_map(|row| format!("{row}\n").into_bytes()).collect()),
        }
    };
    Ok(download(
        &format!("searches-{}.{ending}", list.name()),
        media_type,
        app.costly(write).await?,
    ))
}

fn sheet(list: SearchList, rows: &[Value], format: Format) -> Result<Vec<u8>, WriteError> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes, format, list.columns())?;
    for row in rows {
        let cell = |&column: &&str| match &row[column] {
            Value::String(url) if column == "url" && is_web_address(url) => Cell::Link(url.clone()),
            Value::String(text) => Cell::Text(text.clone()),
            number => Cell::Number(number.to_string()),
        };
        writer.row(&list.columns().iter().map(cell).collect::<Vec<_>>())?;
    }
    writer.finish()?;
    Ok(bytes)
}

async fn clear(State(app): State<Arc<App>>) -> Screen {
    app.blocking(|engine| Ok(engine.clear_searches()?)).await?;
    Ok(Redirect::to(PATH).into_response())
}
