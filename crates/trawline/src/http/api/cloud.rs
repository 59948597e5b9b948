//! The endpoint of the command `cloud`. It reads stored pages or the request's body, never a path or an address.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use trawline_engine::cloud::Options;
use trawline_engine::{
    CloudRequest, Error, Focus, Picture, Selection, WordCloud, WordWeights, draw_table,
};
use utoipa::{IntoParams, ToSchema};

use super::Body;
use super::phrases::{Pages, limits};
use crate::http::problem::Problem;
use crate::http::query::{Query, parsed, within};
use crate::http::{Access, App};

const MAX_SIDE: u32 = 4096;

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Svg,
    Png,
    Json,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub(super) struct DrawingParams {
    /// A picture, or the words and their weights
    #[param(inline)]
    format: Option<Format>,
    /// Weigh words by their relevance to this topic
    topic: Option<String>,
    /// In JSON, give the rules behind each weight
    explain: bool,
    /// The number of words
    #[param(minimum = 1, maximum = 1000)]
    top: Option<usize>,
    /// Read only the sentences in this language
    #[param(example = "de")]
    language: Option<String>,
    /// The fewest words in a phrase
    #[param(minimum = 1)]
    min_words: Option<usize>,
    /// The fewest times that a phrase must occur
    #[param(format = "uint64")]
    min_count: Option<u64>,
    /// Words to leave out
    ignore: Vec<String>,
    /// In SVG, make each word a link to its search
    links: bool,
    /// Width and height, each up to 4096
    #[param(example = "800x400")]
    size: Option<String>,
    /// A CSS colour
    #[param(example = "white")]
    background: Option<String>,
    /// A palette's name, or CSS colours with commas between them
    #[param(example = "harbour")]
    palette: Option<String>,
    /// The share of words that stand upright
    #[param(minimum = 0, maximum = 1)]
    rotate: Option<f32>,
    /// How strongly a word's size follows its weight
    emphasis: Option<f32>,
    /// Another number gives another layout
    #[param(format = "uint64")]
    seed: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct BodyKind {
    /// The body is a table: a word, a tab and a weight on each line
    #[serde(default)]
    words: bool,
}

/// Draw a word cloud of stored pages
#[utoipa::path(
    get, path = "/api/cloud", params(Pages, DrawingParams),
    responses((status = OK, description = "The cloud", content(
        ("image/svg+xml"), ("image/png"), (WordCloud = "application/json")
    )))
)]
pub(super) async fn cloud(
    State(app): State<Arc<App>>,
    access: Access,
    Query(pages): Query<Pages>,
    Query(BodyKind { words }): Query<BodyKind>,
    Query(drawing): Query<DrawingParams>,
) -> Result<Response, Problem> {
    if words {
        return Err(Problem::bad_request("with words, POST the table of weights"));
    }
    draw_pages(app, pages.selection(&access)?, drawing).await
}

/// Draw a word cloud of a text, or of a table of weights
#[utoipa::path(
    post, path = "/api/cloud", params(BodyKind, DrawingParams),
    request_body(description = "Up to 2 MB", content = String, content_type = "text/plain"),
    responses((status = OK, description = "The cloud", content(
        ("image/svg+xml"), ("image/png"), (WordCloud = "application/json")
    )))
)]
pub(super) async fn cloud_of_body(
    State(app): State<Arc<App>>,
    Query(BodyKind { words }): Query<BodyKind>,
    Query(drawing): Query<DrawingParams>,
    body: Body,
) -> Result<Response, Problem> {
    if !words {
        return draw_pages(app, Selection::Text(body.text()), drawing).await;
    }
    let picture = drawing.picture()?;
    app.costly(move |_| {
        let table = WordWeights::from_bytes(body.0.into(), "the table");
        let cloud = table.and_then(|table| draw_table(table, &picture)).map_err(Error::from)?;
        Ok(reply(cloud, drawing.format))
    })
    .await
}

async fn draw_pages(
    app: Arc<App>,
    selection: Selection,
    drawing: DrawingParams,
) -> Result<Response, Problem> {
    let request = CloudRequest {
        selection,
        picture: drawing.picture()?,
        limits: limits(drawing.language.as_deref(), drawing.min_words, drawing.min_count)?,
        focus: Focus { topic: drawing.topic, rules: None },
        explain: drawing.explain,
    };
    app.costly(move |engine| Ok(reply(engine.cloud(&request, &mut |_| {})?, drawing.format))).await
}

fn reply(cloud: WordCloud, format: Option<Format>) -> Response {
    let typed = |media_type| [(header::CONTENT_TYPE, media_type)];
    match format.unwrap_or_default() {
        Format::Svg => (typed("image/svg+xml"), cloud.layout.to_svg()).into_response(),
        Format::Png => (typed("image/png"), cloud.layout.to_png()).into_response(),
        Format::Json => Json(cloud).into_response(),
    }
}

impl DrawingParams {
    fn picture(&self) -> Result<Picture, Problem> {
        let usual = Options::default();
        let look = Options {
            size: parsed("size", self.size.as_deref())?.unwrap_or(usual.size),
            background: parsed("background", self.background.as_deref())?
                .unwrap_or(usual.background),
            palette: parsed("palette", self.palette.as_deref())?.unwrap_or_default(),
            rotated: self.rotate.unwrap_or(usual.rotated),
            seed: self.seed.unwrap_or(usual.seed),
            ..usual
        };
        if look.size.width().max(look.size.height()) > MAX_SIDE {
            return Err(Problem::bad_request(format!(
                "the sides of size must be at most {MAX_SIDE}"
            )));
        }
        within("top", self.top, 1, 1000)?;
        Ok(Picture {
            top: self.top,
            ignore: self.ignore.join("\n"),
            link: self.links.then(|| "/?q=".to_owned()),
            emphasis: self.emphasis,
            look,
        })
    }
}
