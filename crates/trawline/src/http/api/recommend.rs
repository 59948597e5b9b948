//! The endpoints of the commands `recommend` and `related`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use serde::Deserialize;
use trawline_engine::{
    Answer, Error, Gaps, Post, PostColumns, PostRow, Posts, RecommendRequest, Related,
};
use utoipa::{IntoParams, ToSchema};

use super::search::yes;
use super::{Body, Reply, UPLOAD_BYTES};
use crate::filter::FilterArgs;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::query::Query;
use crate::http::{Access, App};

/// A reply is built in memory, so the posts of a request times `n` are limited.
const MAX_HITS: usize = 50_000;

/// A post. It needs one of its parts.
#[derive(Default, Deserialize, IntoParams, ToSchema)]
#[serde(default)]
#[into_params(parameter_in = Query)]
struct PostParts {
    /// What it says
    #[param(example = "How do I rotate keys?")]
    text: Option<String>,
    /// Its title
    title: Option<String>,
    /// The code or log that it quotes
    code: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Options {
    /// The number of sections, each from another page
    #[param(default = 10, maximum = 1000)]
    n: Option<usize>,
    /// Globs of pages that list terms, whose every entry is to be a keyword. For the operator only
    #[serde(default)]
    keywords_from: Vec<String>,
    /// Rank by meaning too, where a site has vectors
    #[serde(default = "yes")]
    #[param(default = true)]
    semantic: bool,
    /// The chance of being right from which a first hit is confident
    #[param(minimum = 0, maximum = 1)]
    min_confidence: Option<f32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Columns {
    /// The sheet of a workbook
    sheet: Option<String>,
    /// The column of ids
    id_column: Option<String>,
    /// The column of titles
    title_column: Option<String>,
    /// The column of texts
    text_column: Option<String>,
    /// The column of code
    code_column: Option<String>,
    /// The column of types
    type_column: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Origin {
    /// A page's URL or id, perhaps with the anchor of a section
    #[param(example = "search.md")]
    url: String,
    /// Its site, where several have such a page
    from_site: Option<String>,
}

/// Find the sections that answer a post
#[utoipa::path(
    get, path = "/api/recommend", params(PostParts, Options, FilterArgs),
    responses((status = OK, description = "Its keywords and sections", body = Answer))
)]
pub(super) async fn recommend(
    State(app): State<Arc<App>>,
    access: Access,
    params: Params,
) -> Reply<Answer> {
    if !["text", "title", "code"].iter().any(|name| params.has(name)) {
        params.required("text")?;
    }
    let PostParts { text, title, code } = params.parse()?;
    let [title, text, code] = [title, text, code].map(Option::unwrap_or_default);
    let (post, request) = (PostRow::alone(Post { title, text, code }), request(&access, &params)?);
    app.blocking(move |engine| Ok(Json(engine.recommend(post, &request)?))).await
}

/// Find the sections that answer the post in the body
#[utoipa::path(
    post, path = "/api/recommend", params(Options, FilterArgs),
    request_body(
        description = "Up to 2 MB, or for a visitor 64 kB",
        content((PostParts = "application/json"), (String = "text/plain")),
    ),
    responses((status = OK, description = "Its keywords and sections", body = Answer))
)]
pub(super) async fn recommend_for_body(
    State(app): State<Arc<App>>,
    access: Access,
    params: Params,
    headers: HeaderMap,
    body: Body,
) -> Reply<Answer> {
    let request = request(&access, &params)?;
    app.blocking(move |engine| {
        if is_meant_as_json(&headers, &body.text()) {
            body.json::<PostParts>(r#"{"title": "…", "text": "…"}"#)?;
        }
        let post = Posts::one(&body.0, "the body").and_then(|mut posts| posts.next().transpose());
        let post = post.map_err(Error::from)?;
        let Some(post) = post.filter(|_| !body.0.trim_ascii().is_empty()) else {
            return Err(Problem::bad_request(
                "the body is empty; send a post's text, or a JSON object",
            ));
        };
        Ok(Json(engine.recommend(post, &request)?))
    })
    .await
}

/// Find the sections that answer each post of a table
#[utoipa::path(
    post, path = "/api/recommend/batch", params(Columns, Options, FilterArgs),
    request_body(
        description = "CSV, JSON Lines or a workbook, up to 16 MB",
        content = String, content_type = "text/plain", example = "text\nHow do I rotate keys?\n",
    ),
    responses((status = OK, description = "In the posts' order", body = Vec<Answer>))
)]
pub(super) async fn recommend_batch(
    State(app): State<Arc<App>>,
    access: Access,
    params: Params,
    body: Body,
) -> Reply<Vec<Answer>> {
    let request = request(&access, &params)?;
    app.costly(move |engine| {
        let (posts, mut answers) =
            (table(body, &params, MAX_HITS / request.limit.max(1))?, Vec::new());
        engine.recommend_all(posts.into_iter().map(Ok), &request, |answer| {
            answers.push(answer);
            Ok::<_, Error>(())
        })?;
        Ok(Json(answers))
    })
    .await
}

/// Group the posts of a table that the sites do not answer
#[utoipa::path(
    post, path = "/api/gaps", params(Columns, Options, FilterArgs),
    request_body(
        description = "CSV, JSON Lines or a workbook, up to 16 MB",
        content = String, content_type = "text/plain", example = "text\nIs there a dark mode?\n",
    ),
    responses((status = OK, description = "The largest group first", body = Gaps))
)]
pub(super) async fn gaps(
    State(app): State<Arc<App>>,
    access: Access,
    params: Params,
    body: Body,
) -> Reply<Gaps> {
    let request = request(&access, &params)?;
    app.costly(move |engine| {
        let posts = table(body, &params, MAX_HITS)?;
        Ok(Json(engine.gaps(posts.into_iter().map(Ok), &request)?))
    })
    .await
}

/// Find the sections that are like a stored page or section
#[utoipa::path(
    get, path = "/api/related", params(Origin, Options, FilterArgs),
    responses((status = OK, description = "Best first", body = Related))
)]
pub(super) async fn related(
    State(app): State<Arc<App>>,
    access: Access,
    Query(Origin { url, from_site }): Query<Origin>,
    params: Params,
) -> Reply<Related> {
    let request = request(&access, &params)?;
    app.blocking(move |engine| {
        let site = access.site_of(engine, &url, from_site.as_deref())?;
        Ok(Json(engine.related(&url, site.as_deref(), &request)?))
    })
    .await
}

fn request(access: &Access, params: &Params) -> Result<RecommendRequest, Problem> {
    let Options { n, keywords_from, semantic, min_confidence } = params.parse()?;
    let min_confidence = min_confidence.unwrap_or(trawline_engine::DEFAULT_MIN_CONFIDENCE);
    let (limit, filter) = (n.unwrap_or(10), params.parse::<FilterArgs>()?.into());
    let asked = RecommendRequest {
        limit,
        filter,
        keywords_from,
        semantic,
        min_confidence,
        ..Default::default()
    };
    let request = access.confine_recommendation(asked)?;
    request.check()?;
    Ok(request)
}

/// A post may itself begin with some JSON, but hardly with the name of one of its own parts.
fn is_meant_as_json(headers: &HeaderMap, text: &str) -> bool {
    let media_type = headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
    let is = |name| media_type.is_some_and(|it| it.to_ascii_lowercase().starts_with(name));
    let first = text.trim_start().strip_prefix('{').map(str::trim_start).unwrap_or_default();
    let names_part = ["\"text\"", "\"title\"", "\"code\""].iter().any(|it| first.starts_with(it));
    is("application/json") || (names_part && !is("text/plain"))
}

/// The posts of an uploaded table, if there are no more than `most`.
fn table(body: Body, params: &Params, most: usize) -> Result<Vec<PostRow>, Problem> {
    let named: Columns = params.parse()?;
    let columns = PostColumns {
        sheet: named.sheet,
        id: named.id_column,
        title: named.title_column,
        text: named.text_column,
        code: named.code_column,
        kind: named.type_column,
    };
    let (mut posts, mut bytes) = (Vec::new(), 0);
    for post in Posts::from_bytes(body.0.into(), "the body", &columns).map_err(Error::from)? {
        let post = post.map_err(Error::from)?;
        // A small workbook can repeat one long text in every cell.
        bytes += post
            .cells
            .all
            .iter()
            .map(|cell| size_of_val(cell) + cell.as_str().len())
            .sum::<usize>();
        if posts.len() == most || bytes > 4 * UPLOAD_BYTES {
            let detail =
                format!("the table has too much text, or more than {most} posts; split it");
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
        }
        posts.push(post);
    }
    Ok(posts)
}
