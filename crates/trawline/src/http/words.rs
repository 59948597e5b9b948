//! The twins of `phrases`, `cloud` and `fuzzy`. They read stored pages or the request's body, and
//! never a path or an address.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use trawline_engine::phrases::{self, By};
use trawline_engine::{
    CloudRequest, DEFAULT_RULES, Error, PhrasesRequest, Picture, Rules, Selection, Stored, cloud,
    decode, draw_table,
};

use super::params::Params;
use super::problem::Problem;
use super::{App, Routes};

/// The most phrases, words of a cloud, or rows of inputs in one request.
const MAX_ITEMS: usize = 1000;
const MAX_SIDE: u32 = 4096;

type Body = Result<Bytes, BytesRejection>;

pub(super) fn routes() -> Routes {
    Routes::default()
        .route("/api/phrases", get(phrases).post(phrases))
        .route("/api/cloud", get(cloud).post(cloud))
        .route("/api/fuzzy", get(built_in_rules).post(posted_rules))
}

async fn phrases(
    State(app): State<Arc<App>>,
    method: Method,
    params: Params,
    body: Body,
) -> Result<Response, Problem> {
    let other = Stored {
        site: params.get("compare_site").map(str::to_owned),
        pages: params.all("compare_url").map(str::to_owned).collect(),
        query: None,
    };
    let request = PhrasesRequest {
        selection: selection(&params, posted(&method, body)?)?,
        compare: (other.site.is_some() || !other.pages.is_empty())
            .then_some(Selection::Stored(other)),
        each: false,
        top: within(&params, "top", MAX_ITEMS)?.unwrap_or(PhrasesRequest::TOP),
        options: phrases::Options {
            by: match params.get("by") {
                None | Some("score") => By::Score,
                Some("count") => By::Count,
                Some(_) => return Err(Problem::bad_request("by must be score or count")),
            },
            max_words: within(&params, "max_words", phrases::MAX_WORDS)?
                .unwrap_or(phrases::Options::default().max_words),
            inner_stop_words: params.flag("inner_stop_words")?,
            ignore: ignored(&params),
        },
    };
    app.costly(move |engine| {
        let mut reply = None;
        engine.phrases(&request, &mut |_| {}, |list| {
            reply = Some(list);
            Ok::<_, Error>(())
        })?;
        Ok(Json(reply).into_response())
    })
    .await
}

async fn cloud(
    State(app): State<Arc<App>>,
    method: Method,
    params: Params,
    body: Body,
) -> Result<Response, Problem> {
    let format = params.get("format").unwrap_or("svg").to_owned();
    if !["svg", "png", "json"].contains(&&*format) {
        return Err(Problem::bad_request("format must be svg, png or json"));
    }
    let is_table = params.flag("words")?;
    let request = CloudRequest {
        selection: selection(&params, posted(&method, body)?)?,
        topic: params.get("topic").map(str::to_owned),
        max_pages: CloudRequest::MAX_PAGES,
        rules: None,
        explain: params.flag("explain")?,
        picture: picture(&params)?,
    };
    app.costly(move |engine| {
        let cloud = match &request.selection {
            Selection::Text(table) if is_table => draw_table(table, &request.picture)?,
            _ if is_table => {
                return Err(Problem::bad_request("with words, POST the table of weights"));
            }
            _ => engine.cloud(&request, &mut |_| {})?,
        };
        Ok(match &*format {
            "svg" => {
                ([(header::CONTENT_TYPE, "image/svg+xml")], cloud.layout.to_svg()).into_response()
            }
            "png" => ([(header::CONTENT_TYPE, "image/png")], cloud.layout.to_png()).into_response(),
            _ => Json(cloud).into_response(),
        })
    })
    .await
}

/// What the built-in rules make of the counts `title`, `heading` and `body`, each 0 if not given.
async fn built_in_rules(params: Params) -> Result<Response, Problem> {
    let count = |name: &str| (name.to_owned(), params.get(name).unwrap_or("0").to_owned());
    let counts = ["title", "heading", "body"].map(count);
    let mut rules = Rules::parse(DEFAULT_RULES, "the built-in rules", None)?;
    Ok(rules.evaluate(&counts, params.flag("explain")?, |result| Json(result).into_response())?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesRequest {
    rules: Option<String>,
    block: Option<String>,
    #[serde(default)]
    inputs: Vec<Map<String, Value>>,
    #[serde(default)]
    explain: bool,
}

async fn posted_rules(State(app): State<Arc<App>>, body: Body) -> Result<Response, Problem> {
    let RulesRequest { rules, block, inputs, explain } = serde_json::from_str(&text(body)?)
        .map_err(|error| {
            Problem::bad_request(format!(
                "{error}; send {{\"rules\": FCL, \"inputs\": [{{name: number}}]}}"
            ))
        })?;
    if inputs.len() > MAX_ITEMS {
        return Err(Problem::bad_request(format!("send at most {MAX_ITEMS} inputs at a time")));
    }
    app.costly(move |_| {
        let mut rules =
            Rules::parse(rules.as_deref().unwrap_or(DEFAULT_RULES), "rules", block.as_deref())?;
        let outputs = inputs.into_iter().map(|row| {
            let row: Vec<_> =
                row.into_iter().map(|(name, value)| (name, value.to_string())).collect();
            rules.evaluate(&row, explain, |result| json!(result))
        });
        let outputs: Vec<_> = outputs.collect::<Result<_, _>>()?;
        Ok(Json(json!({ "blocks": rules.summaries(), "outputs": outputs })).into_response())
    })
    .await
}

fn text(body: Body) -> Result<String, Problem> {
    let bytes = body.map_err(|refusal| {
        Problem::new(refusal.status(), "the body can't be read; send at most 2 MB")
    })?;
    Ok(decode(&bytes, None).into_owned())
}

fn posted(method: &Method, body: Body) -> Result<Option<String>, Problem> {
    (method == Method::POST).then(|| text(body)).transpose()
}

fn selection(params: &Params, text: Option<String>) -> Result<Selection, Problem> {
    if let Some(text) = text {
        return Ok(Selection::Text(text));
    }
    let hits = params.number("hits", Stored::HITS)?;
    Ok(Selection::Stored(Stored {
        site: params.get("site").map(str::to_owned),
        pages: params.all("url").map(str::to_owned).collect(),
        query: params.get("q").map(|query| (query.to_owned(), hits)),
    }))
}

fn ignored(params: &Params) -> String {
    params.all("ignore").collect::<Vec<_>>().join("\n")
}

fn picture(params: &Params) -> Result<Picture, Problem> {
    let usual = cloud::Options::default();
    let look = cloud::Options {
        size: parsed(params, "size")?.unwrap_or(usual.size),
        background: parsed(params, "background")?.unwrap_or(usual.background),
        palette: parsed(params, "palette")?.unwrap_or_default(),
        rotated: parsed(params, "rotate")?.unwrap_or(usual.rotated),
        seed: parsed(params, "seed")?.unwrap_or(usual.seed),
        ..usual
    };
    if look.size.width().max(look.size.height()) > MAX_SIDE {
        return Err(Problem::bad_request(format!("the sides of size must be at most {MAX_SIDE}")));
    }
    Ok(Picture {
        top: within(params, "top", MAX_ITEMS)?,
        ignore: ignored(params),
        link: params.flag("links")?.then(|| "/?q=".to_owned()),
        emphasis: parsed(params, "emphasis")?,
        look,
    })
}

fn parsed<T: std::str::FromStr<Err: std::fmt::Display>>(
    params: &Params,
    name: &str,
) -> Result<Option<T>, Problem> {
    let value = params.get(name).map(str::parse).transpose();
    value.map_err(|error| Problem::bad_request(format!("{name}: {error}")))
}

/// A whole number from 1 to `most`, if one is given.
fn within(params: &Params, name: &str, most: usize) -> Result<Option<usize>, Problem> {
    let number = |text: &str| text.parse().ok().filter(|number| (1..=most).contains(number));
    let wrong = || Problem::bad_request(format!("{name} must be a whole number from 1 to {most}"));
    params.get(name).map(|text| number(text).ok_or_else(wrong)).transpose()
}
