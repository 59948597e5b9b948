//! The reader view, for pages that have no web address to send the browser to.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Response;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use trawline_engine::{Reading, with_fragment};

use super::{failure, markup, render};
use crate::http::{Access, App};

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

#[derive(Template)]
#[template(path = "reader.html")]
struct ReaderPage<'a> {
    reading: &'a Reading,
    /// For each section, the anchors that lead into it, and its HTML.
    sections: Vec<(&'a [String], String)>,
    /// Whether the page's text does not open with a heading of its own.
    needs_title: bool,
}

/// The reader's address for a section. It keeps the page's folders, so relative links work.
pub(super) fn address(site: &str, id: &str, anchor: Option<&str>) -> String {
    let encode = |segment| utf8_percent_encode(segment, SEGMENT).to_string();
    // A browser would resolve such segments away.
    let path = if id.split('/').any(|segment| matches!(segment, "" | "." | "..")) {
        encode(id)
    } else {
        id.split('/').map(encode).collect::<Vec<_>>().join("/")
    };
    with_fragment(&format!("/read/{}/{path}", encode(site)), anchor)
}

pub(super) async fn page(
    State(app): State<Arc<App>>,
    access: Access,
    Path((site, id)): Path<(String, String)>,
) -> Response {
    let page = app.blocking(move |engine| {
        access.check_site(&site)?;
        let reading = engine.read(&id, Some(&site))?;
        let sections = reading
            .sections
            .iter()
            .map(|(anchors, markdown)| (&**anchors, markup::to_html(markdown)));
        let needs_title =
            reading.sections.first().is_none_or(|(_, markdown)| !markdown.starts_with('#'));
        Ok(render(&ReaderPage { reading: &reading, sections: sections.collect(), needs_title }))
    });
    page.await.unwrap_or_else(|problem| failure("", &problem))
}
