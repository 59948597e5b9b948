//! The reader view: a stored page with its outline, and the sections that are like it.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use trawline_engine::{
    Hit, PageVariant, ReaderHeading, ReaderView, RecommendRequest, Recommendation, Related,
    SectionHit, is_web_address, with_fragment,
};

use super::filters::to_segment;
use super::{Screen, markup, render};
use crate::http::{Access, App};

const RELATED: usize = 4;
/// A section that scores less than this share of the page's own score has only chance words in common.
const LEAST_SHARE: f32 = 0.15;
/// An outline has a second level only if it then has no more lines than this.
const OUTLINE_LINES: usize = 60;

#[derive(Template)]
#[template(path = "reader.html")]
struct ReaderPage<'a> {
    reading: &'a ReaderView,
    related: Vec<Recommendation>,
    is_visitor: bool,
}

/// A line of the outline.
struct Line<'a> {
    text: &'a str,
    link: String,
    is_nested: bool,
}

/// The reader's address for a section. It keeps the page's folders, so relative links work.
pub(super) fn address(site: &str, id: &str, anchor: Option<&str>) -> String {
    // A browser would resolve such segments away.
    let path = if id.split('/').any(|segment| matches!(segment, "" | "." | "..")) {
        to_segment(id)
    } else {
        id.split('/').map(to_segment).collect::<Vec<_>>().join("/")
    };
    with_fragment(&format!("/read/{}/{path}", to_segment(site)), anchor)
}

/// The reader's address for a section of a hit.
pub(super) fn address_of(hit: &Hit, section: &SectionHit) -> String {
    let page = address(&hit.site, &hit.id, None);
    match section.passage_url.as_ref().and_then(|url| url.rsplit_once('#')) {
        Some((_, fragment)) => format!("{page}#{fragment}"),
        None => with_fragment(&page, section.anchor.as_deref()),
    }
}

/// Where a click on a section goes: to the web if it can, else to the reader view.
pub(super) fn link(hit: &Hit, section: &SectionHit) -> String {
    if !hit.local && is_web_address(&section.url) {
        return section.link().to_owned();
    }
    address_of(hit, section)
}

/// Where a click on another version or language of a hit goes.
pub(super) fn variant_link(hit: &Hit, variant: &PageVariant) -> String {
    if !hit.local && is_web_address(&variant.url) {
        return variant.url.clone();
    }
    address(&hit.site, &variant.id, None)
}

pub(super) async fn page(
    State(app): State<Arc<App>>,
    access: Access,
    Path((site, id)): Path<(String, String)>,
) -> Screen {
    app.blocking(move |engine| {
        access.check_site(&site)?;
        let reading = engine.read(&id, Some(&site))?;
        let request = RecommendRequest { limit: RELATED, ..RecommendRequest::default() };
        let request = access.confine_recommendation(request)?;
        let Related { hits: mut related, own_score, .. } =
            engine.related(&id, Some(&site), &request)?;
        related.retain(|it| it.hit.best.score >= LEAST_SHARE * own_score);
        Ok(render(&ReaderPage { reading: &reading, related, is_visitor: access.is_visitor() }))
    })
    .await
}

impl ReaderPage<'_> {
    /// Whether the page's text does not open with a heading of its own.
    fn needs_title(&self) -> bool {
        self.reading.sections.first().is_none_or(|(_, markdown)| !markdown.starts_with('#'))
    }

    fn original(&self) -> Option<&str> {
        self.reading.page.address.as_deref().filter(|address| is_web_address(address))
    }

    /// For each section, the anchors that lead into it, and its HTML.
    fn sections(&self) -> impl Iterator<Item = (Vec<String>, String)> {
        (self.reading.sections.iter().enumerate()).map(|(place, (_, markdown))| {
            (self.anchors(place), markup::to_html(markdown, self.original()))
        })
    }

    /// A section that has no anchor is given one, for the outline to lead to.
    fn anchors(&self, section: usize) -> Vec<String> {
        match &self.reading.sections[section].0 {
            none if none.is_empty() => vec![format!("trawline-{section}")],
            anchors => anchors.clone(),
        }
    }

    fn outline(&self) -> Vec<Line<'_>> {
        let headings = shown_headings(&self.reading.outline);
        let top = headings.iter().map(|heading| heading.depth).min();
        let lines = headings.into_iter().map(|heading| Line {
            text: &heading.text,
            link: with_fragment("", Some(&self.anchors(heading.section)[0])),
            is_nested: Some(heading.depth) > top,
        });
        lines.collect()
    }
}

/// The headings that are worth an outline: not the page's title, and not too many.
fn shown_headings(all: &[ReaderHeading]) -> Vec<&ReaderHeading> {
    let below_title = match all {
        [title, rest @ ..] if rest.iter().all(|heading| heading.depth > title.depth) => rest,
        _ => all,
    };
    let top = below_title.iter().map(|heading| heading.depth).min().unwrap_or_default();
    let down_to =
        |depth| below_title.iter().filter(|heading| heading.depth <= depth).collect::<Vec<_>>();
    Some(down_to(top + 1))
        .filter(|lines| lines.len() <= OUTLINE_LINES)
        .unwrap_or_else(|| down_to(top))
}
