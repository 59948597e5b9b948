//! The posts of a sheet, a page at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect};
use trawline_engine::{
    Cursor, Engine, Hit, OnMiss, Part, PostFilter, PostPage, RecommendRequest, Recommendations,
    ShownPost,
};

use super::passages::{self, Passage};
use super::{Header, NO_SUBJECT, address, request};
use crate::http::App;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::web::screen_url::{Chip, ScreenUrl};
use crate::web::{Screen, filters, parts, reader, render};

/// The sections that are shown for a post.
const HITS: usize = 5;

/// The characters of each part of a post that are shown, unless it is shown alone.
const SHOWN_CHARS: usize = 2500;

/// The parameters that another choice of posts makes meaningless.
pub(super) const PLACE: [&str; 4] = ["from", "before", "post", "gap"];

#[derive(Template)]
#[template(path = "posts/sheet.html")]
struct SheetPage {
    header: Header,
    page: PostPage,
    /// The subject of the gap whose posts these are.
    gap: Option<String>,
    /// Whether one post is shown, whole and with its recommendations open.
    is_alone: bool,
}

pub(super) async fn screen(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    params: Params,
) -> Screen {
    // To find such posts, many more than are shown may have to be answered.
    let is_slow = params.get("answered").or(params.get("gap")).is_some();
    let params = if is_slow { params.with("wait", Some("1")) } else { params };
    parts::draw(app, address(&id), params, move |engine, screen_url, on_miss| {
        let sheet = engine.sheets().get(&id)?;
        if sheet.question.is_some() {
            return Ok(Redirect::to(&(address(&sheet.id) + "/columns")).into_response());
        }
        Ok(render(&SheetPage::new(engine, Header::new(engine, sheet, screen_url)?, on_miss)?))
    })
    .await
}

impl SheetPage {
    fn new(engine: &Engine, header: Header, on_miss: OnMiss) -> Result<Self, Problem> {
        let (sheet, params) = (&header.sheet, &header.screen_url.params);
        // Addresses count from 1.
        let place = |name| params.number(name, 0).map(|number| number.checked_sub(1));
        let mut filter = PostFilter {
            kind: params.get("type").map(str::to_owned),
            answered: params.get("answered").map(|_| params.flag("answered")).transpose()?,
            among: place("post")?.map(|place| vec![place]),
        };
        let (is_alone, mut gap) = (filter.among.is_some() || sheet.posts == 1, None);
        if let Some(phrase) = params.get("gap").map(|it| if it == NO_SUBJECT { "" } else { it }) {
            let gaps = engine.sheets().gaps(sheet, &request(params), on_miss)?;
            let group =
                gaps.as_ref().and_then(|it| it.groups.iter().find(|it| it.phrase == phrase));
            gap = Some(phrase.to_owned());
            filter.among = Some(group.map(|group| group.places.clone()).unwrap_or_default());
        }
        let cursor =
            place("before")?.map_or(Cursor::From(place("from")?.unwrap_or(0)), Cursor::Before);
        let request = RecommendRequest { limit: HITS, ..request(params) };
        let page = engine.sheets().browse(sheet, &filter, cursor, &request, on_miss)?;
        Ok(Self { header, page, gap, is_alone })
    }

    fn screen_url(&self) -> &ScreenUrl {
        &self.header.screen_url
    }

    fn answer_filters(&self) -> Vec<Chip> {
        let choices = [("All", ""), ("Answered", "true"), ("Not answered", "false")];
        choices
            .map(|(label, value)| self.screen_url().chip(label, ("answered", value), &PLACE))
            .into()
    }

    fn types(&self) -> Vec<Chip> {
        let chip = |label: &str, kind: &str| self.screen_url().chip(label, ("type", kind), &PLACE);
        let types = self.header.sheet.types.iter();
        let types = types.map(|(kind, count)| chip(&format!("{kind} · {count}"), kind));
        std::iter::once(chip("Any type", "")).chain(types).collect()
    }

    fn page_at(&self, cursor: Cursor) -> String {
        let (name, place) = match cursor {
            Cursor::From(place) => ("from", place),
            Cursor::Before(place) => ("before", place),
        };
        self.screen_url().with(&[("from", ""), ("before", ""), (name, &(place + 1).to_string())])
    }

    fn passages<'a>(&self, shown: &'a ShownPost, part: Part) -> Vec<Passage<'a>> {
        passages::of(shown, part, if self.is_alone { usize::MAX } else { SHOWN_CHARS })
    }

    fn is_cut(&self, ShownPost { post, .. }: &ShownPost) -> bool {
        let is_long = |text: &&String| text.chars().nth(SHOWN_CHARS).is_some();
        !self.is_alone && [&post.title, &post.text, &post.code].iter().any(is_long)
    }

    /// The kinds of text that are set aside in a post, between commas.
    fn set_aside(shown: &ShownPost) -> String {
        let kinds: BTreeSet<_> = shown.cleaned.set_aside.iter().map(|it| it.kind).collect();
        kinds.iter().map(|kind| kind.label()).collect::<Vec<_>>().join(", ")
    }

    /// A chance, which is never shown as a certainty.
    fn percent(recommended: &Recommendations) -> String {
        format!("{:.0}%", (recommended.confidence * 100.0).min(99.0))
    }

    fn link(hit: &Hit) -> String {
        reader::link(hit, &hit.best)
    }

    /// Where a section stands: its site if there are several, and the headings above it.
    fn trail(&self, hit: &Hit) -> String {
        let site = (self.header.sites.len() > 2).then_some(&hit.site);
        let above =
            if hit.best.trail.is_empty() { std::slice::from_ref(&hit.id) } else { &hit.best.trail };
        site.into_iter().chain(above).map(String::as_str).collect::<Vec<_>>().join(" › ")
    }
}
