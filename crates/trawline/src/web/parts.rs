//! Screens that appear at once, and whose slow parts fill in.
//!
//! Such a screen is first drawn with what is known. If a part is pending, the browser asks for the
//! same address with `wait`: `parts.js` then swaps the parts in, and without it the page refreshes.

use std::sync::Arc;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use trawline_engine::{Engine, Patience};

use super::Screen;
use super::filters::to_segment;
use crate::http::App;
use crate::http::params::Params;

pub(super) const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

/// The address of a screen, from which those of its variants follow.
pub(super) struct Here {
    path: String,
    pub params: Params,
}

/// One of a few links that choose something.
pub(super) struct Chip {
    pub label: String,
    pub address: String,
    pub is_current: bool,
}

/// Draws a screen, on the lane that its patience calls for.
pub(super) async fn draw(
    app: Arc<App>,
    path: String,
    params: Params,
    screen: impl FnOnce(&Engine, Here, Patience) -> Screen + Send + 'static,
) -> Screen {
    let here = Here::new(path, params.with("wait", None));
    if params.flag("wait")? {
        app.costly(move |engine| screen(engine, here, Patience::Wait)).await
    } else {
        app.blocking(move |engine| screen(engine, here, Patience::None)).await
    }
}

impl Here {
    pub fn new(path: String, params: Params) -> Self {
        Self { path, params }
    }

    /// This address with some parameters changed. An empty value takes one away.
    pub fn with(&self, changes: &[(&str, &str)]) -> String {
        let params = changes.iter().fold(self.params.clone(), |params, &(name, value)| {
            params.with(name, Some(value).filter(|value| !value.is_empty()))
        });
        match params.to_query() {
            query if query.is_empty() => self.path.clone(),
            query => format!("{}?{query}", self.path),
        }
    }

    /// Another path, with only these of this address's parameters.
    pub fn at(&self, path: impl Into<String>, kept: &[&str]) -> Self {
        let keep = |params: Params, name: &&str| params.with(name, self.params.get(name));
        Self::new(path.into(), kept.iter().fold(Params::default(), keep))
    }

    /// The link that sets a parameter, and takes away those that depend on it.
    pub fn chip(&self, label: &str, (name, value): (&str, &str), reset: &[&str]) -> Chip {
        let changes: Vec<_> = reset.iter().map(|&name| (name, "")).chain([(name, value)]).collect();
        let is_current = self.value(name) == value;
        Chip { label: label.to_owned(), address: self.with(&changes), is_current }
    }

    pub fn value(&self, name: &str) -> &str {
        self.params.get(name).unwrap_or_default()
    }

    pub fn waiting(&self) -> String {
        self.with(&[("wait", "1")])
    }

    /// The search for `query`, in the site that this address names.
    pub fn search(&self, query: &str) -> String {
        self.at("/", &["site"]).with(&[("q", query)])
    }
}

/// A file that the browser saves under `name`.
pub(super) fn download(name: &str, media_type: &str, body: impl Into<Body>) -> Response {
    let disposition = format!("attachment; filename*=UTF-8''{}", to_segment(name));
    let headers = [(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)];
    (headers, body.into()).into_response()
}
