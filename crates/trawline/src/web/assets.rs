//! The styles, scripts and pictures that are built into the binary.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use trawline_engine::{classic_script, dialog_script};

use crate::http::Routes;

macro_rules! assets {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../assets/", $name))),)*]
    };
}

/// The files of `assets/`, each served at `/assets/NAME`.
#[rustfmt::skip]
const ASSETS: &[(&str, &str)] = assets![
    "audit.css",
    "frame.js",
    "icon.svg",
    "insights.css",
    "insights.js",
    "live.js",
    "offline.js",
    "parts.css",
    "parts.js",
    "posts.css",
    "posts.js",
    "prose.css",
    "reader.css",
    "reader.js",
    "search.css",
    "search.js",
    "sites.css",
    "style.css",
];

static WIDGET: LazyLock<String> =
    LazyLock::new(|| dialog_script(include_str!("../../assets/widget-server.js")));
static SUGGEST: LazyLock<String> = LazyLock::new(|| {
    classic_script(
        include_str!("../../assets/suggest.css"),
        &[include_str!("../../assets/suggest.js")],
    )
});

pub(super) fn routes() -> Routes {
    let widget = Routes::default()
        .open_route("/widget.js", file("widget.js", &WIDGET))
        .open_route("/suggest.js", file("suggest.js", &SUGGEST));
    ASSETS.iter().fold(widget, |routes, &(name, text)| {
        routes.open_route(&format!("/assets/{name}"), file(name, text))
    })
}

/// Serves `text`, which a browser may keep for as long as its tag stays the same.
fn file<S: Clone + Send + Sync + 'static>(name: &str, text: &'static str) -> MethodRouter<S> {
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let tag = format!("\"{:x}\"", hasher.finish());
    get(async move |headers: HeaderMap| reply(&headers, &tag, media_type, text))
}

fn reply(request: &HeaderMap, tag: &str, media_type: &str, text: &'static str) -> Response {
    let caching = [(header::ETAG, tag), (header::CACHE_CONTROL, "no-cache")];
    // A proxy that compresses the file makes its tag a weak one, so the match is not exact.
    let known = request.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    if known.is_some_and(|tags| tags.contains(tag)) {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    (caching, [(header::CONTENT_TYPE, media_type)], text).into_response()
}
