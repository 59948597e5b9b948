//! The endpoint of the command `phrases`. It reads stored pages or the request's body, never a path or an address.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use trawline_engine::phrases::{By, Limits, MAX_WORDS, Options, language_code};
use trawline_engine::{Error, Focus, PhraseList, PhrasesRequest, Selection, Stored};
use utoipa::IntoParams;

use super::{Body, Reply};
use crate::http::problem::Problem;
use crate::http::query::{Query, within};
use crate::http::{Access, App};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Pages {
    /// Only this site
    site: Option<String>,
    /// Only the pages with these URLs or ids
    #[serde(default)]
    url: Vec<String>,
    /// Only the top hits of this query
    q: Option<String>,
    /// How many hits of `q`, up to 1000
    hits: Option<usize>,
}

impl Pages {
    pub fn selection(self, access: &Access) -> Result<Selection, Problem> {
        let query = self.q.map(|query| (query, self.hits.unwrap_or(Stored::HITS)));
        let site = access.site_argument(self.site)?;
        Ok(Selection::Stored(Stored { site, pages: self.url, query }))
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub(super) struct Listing {
    /// The number of phrases
    #[param(minimum = 1, maximum = 1000)]
    top: Option<usize>,
    /// Those that say most first, or the most frequent
    #[param(inline)]
    by: Option<By>,
    /// The most words in a phrase
    #[param(minimum = 1)]
    max_words: Option<usize>,
    /// Read only the sentences in this language
    #[param(example = "de")]
    language: Option<String>,
    /// The fewest words in a phrase
    #[param(minimum = 1)]
    min_words: Option<usize>,
    /// The fewest times that a phrase must occur
    #[param(format = "uint64")]
    min_count: Option<u64>,
    /// Only the pages on this topic, weighted by their relevance to it
    topic: Option<String>,
    /// Allow any stop word inside a phrase
    inner_stop_words: bool,
    /// Words and phrases to leave out
    ignore: Vec<String>,
    /// List what sets the text apart from this site
    compare_site: Option<String>,
    /// List what sets the text apart from these pages
    compare_url: Vec<String>,
}

/// List the keyphrases of stored pages
#[utoipa::path(
    get, path = "/api/phrases", params(Pages, Listing),
    responses((status = OK, description = "The phrases", body = PhraseList))
)]
pub(super) async fn phrases(
    State(app): State<Arc<App>>,
    access: Access,
    Query(pages): Query<Pages>,
    Query(listing): Query<Listing>,
) -> Reply<PhraseList> {
    list(app, &access, pages.selection(&access)?, listing).await
}

/// List the keyphrases of a text
#[utoipa::path(
    post, path = "/api/phrases", params(Listing),
    request_body(description = "Up to 2 MB", content = String, content_type = "text/plain"),
    responses((status = OK, description = "The phrases", body = PhraseList))
)]
pub(super) async fn phrases_of_body(
    State(app): State<Arc<App>>,
    access: Access,
    Query(listing): Query<Listing>,
    body: Body,
) -> Reply<PhraseList> {
    list(app, &access, Selection::Text(body.text()), listing).await
}

/// Checks the parameters that leave phrases out.
pub(super) fn limits(
    language: Option<&str>,
    min_words: Option<usize>,
    min_count: Option<u64>,
) -> Result<Limits, Problem> {
    let language = language.map(language_code).transpose();
    Ok(Limits {
        language: language.map_err(|error| Problem::bad_request(error.to_string()))?,
        min_words: within("min_words", min_words, 1, MAX_WORDS)?,
        min_count: min_count.unwrap_or(1),
    })
}

async fn list(
    app: Arc<App>,
    access: &Access,
    selection: Selection,
    listing: Listing,
) -> Reply<PhraseList> {
    let other = Pages { site: listing.compare_site, url: listing.compare_url, q: None, hits: None };
    let request = PhrasesRequest {
        selection,
        compare: (other.site.is_some() || !other.url.is_empty())
            .then(|| other.selection(access))
            .transpose()?,
        focus: Focus { topic: listing.topic, rules: None },
        each: false,
        top: within("top", listing.top, PhrasesRequest::TOP, 1000)?,
        options: Options {
            by: listing.by.unwrap_or_default(),
            max_words: within(
                "max_words",
                listing.max_words,
                Options::default().max_words,
                MAX_WORDS,
            )?,
            limits: limits(listing.language.as_deref(), listing.min_words, listing.min_count)?,
            inner_stop_words: listing.inner_stop_words,
            ignore: listing.ignore.join("\n"),
        },
    };
    app.costly(move |engine| {
        let mut reply = None;
        engine.phrases(&request, &mut |_| {}, |list| {
            reply = Some(Json(list));
            Ok::<_, Error>(())
        })?;
        reply.ok_or_else(|| Problem::internal("a selection gave no list of phrases"))
    })
    .await
}
