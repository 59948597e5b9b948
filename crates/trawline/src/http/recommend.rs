//! The twins of `recommend` and `related`.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use trawline_engine::{
    Answer, Error, Gaps, Post, PostColumns, PostRow, Posts, RecommendRequest, Related,
};

use super::params::Params;
use super::problem::Problem;
use super::{App, Routes};

const MAX_BODY_BYTES: usize = 16 << 20;
/// A reply is built in memory, so the posts of a request times `n` are limited.
const MAX_HITS: usize = 50_000;

type Reply<T> = Result<Json<T>, Problem>;
type Body = Result<Bytes, BytesRejection>;

pub(super) fn routes() -> Routes {
    let limit = DefaultBodyLimit::max(MAX_BODY_BYTES);
    Routes::default()
        .route("/api/recommend", get(from_query).post(from_body).layer(limit))
        .route("/api/recommend/batch", post(batch).layer(limit))
        .route("/api/gaps", post(gaps).layer(limit))
        .route("/api/related", get(related))
}

async fn from_query(State(app): State<Arc<App>>, params: Params) -> Reply<Answer> {
    if !["text", "title", "code"].iter().any(|name| params.has(name)) {
        params.required("text")?;
    }
    let part = |name| params.get(name).unwrap_or_default().to_owned();
    let post =
        PostRow::alone(Post { title: part("title"), text: part("text"), code: part("code") });
    app.blocking(move |engine| Ok(Json(engine.recommend(post, &request(&params)?)?))).await
}

/// The body is a JSON object, or the post's text.
async fn from_body(State(app): State<Arc<App>>, params: Params, body: Body) -> Reply<Answer> {
    let body = bytes(body)?;
    app.blocking(move |engine| {
        let post = Posts::one(&body, "the body")?.next().transpose()?;
        let Some(post) = post.filter(|_| !body.trim_ascii().is_empty()) else {
            return Err(Problem::bad_request(
                "the body is empty; send a post's text, or a JSON object",
            ));
        };
        Ok(Json(engine.recommend(post, &request(&params)?)?))
    })
    .await
}

async fn batch(State(app): State<Arc<App>>, params: Params, body: Body) -> Reply<Vec<Answer>> {
    let body = bytes(body)?;
    app.blocking(move |engine| {
        let (request, mut answers) = (request(&params)?, Vec::new());
        let posts = table(body, &params, MAX_HITS / request.limit.max(1))?;
        engine.recommend_all(posts.into_iter().map(Ok), &request, |answer| {
            answers.push(answer);
            Ok::<_, Error>(())
        })?;
        Ok(Json(answers))
    })
    .await
}

async fn gaps(State(app): State<Arc<App>>, params: Params, body: Body) -> Reply<Gaps> {
    let body = bytes(body)?;
    app.blocking(move |engine| {
        let posts = table(body, &params, MAX_HITS)?;
        Ok(Json(engine.gaps(posts.into_iter().map(Ok), &request(&params)?)?))
    })
    .await
}

async fn related(State(app): State<Arc<App>>, params: Params) -> Reply<Related> {
    app.blocking(move |engine| {
        let (url, site) = (params.required("url")?, params.get("from_site"));
        Ok(Json(engine.related(url, site, &request(&params)?)?))
    })
    .await
}

fn request(params: &Params) -> Result<RecommendRequest, Problem> {
    Ok(RecommendRequest {
        limit: params.number("n", 10)?,
        filter: params.filter(),
        keywords_from: params.all("keywords_from").map(str::to_owned).collect(),
    })
}

fn bytes(body: Body) -> Result<Vec<u8>, Problem> {
    body.map(Vec::from).map_err(|refusal| {
        let limit = MAX_BODY_BYTES >> 20;
        Problem::new(refusal.status(), format!("{}; send up to {limit} MB", refusal.body_text()))
    })
}

/// The posts of an uploaded table, if there are no more than `most`.
fn table(body: Vec<u8>, params: &Params, most: usize) -> Result<Vec<PostRow>, Problem> {
    let named = |name| params.get(name).map(str::to_owned);
    let columns = PostColumns {
        sheet: named("sheet"),
        id: named("id_column"),
        title: named("title_column"),
        text: named("text_column"),
        code: named("code_column"),
        kind: named("type_column"),
    };
    let (mut posts, mut bytes) = (Vec::new(), 0);
    for post in Posts::from_bytes(body, "the body", &columns)? {
        let post = post?;
        // A small workbook can repeat one long text in every cell.
        bytes += post
            .cells
            .all
            .iter()
            .map(|cell| size_of_val(cell) + cell.as_str().len())
            .sum::<usize>();
        if posts.len() == most || bytes > 4 * MAX_BODY_BYTES {
            let detail =
                format!("the table has too much text, or more than {most} posts; split it");
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
        }
        posts.push(post);
    }
    Ok(posts)
}
