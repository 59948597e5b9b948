//! The web pages, rendered on the server from the templates.

mod assets;
mod audit;
mod download;
mod failure;
mod filters;
mod insights;
mod markup;
mod opensearch;
mod origin;
mod parts;
mod posts;
mod reader;
mod screen_url;
mod search;
mod searches;
mod sign_in;
mod sites;

use askama::Template;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

use crate::http::Routes;
use crate::http::problem::Problem;
pub use failure::with_failure_page;

/// What a screen's handler gives. A browser is shown a problem as a page.
type Screen = Result<Response, Problem>;

const STYLE: &str =
    concat!(include_str!("../../assets/style.css"), include_str!("../../assets/prose.css"));

/// Pages run no inline script and load nothing from elsewhere, whatever a crawled text might hold.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; \
    img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub fn routes() -> Routes {
    Routes::default()
        .public_route("/", get(search::page))
        .public_route("/suggest", get(opensearch::suggestions))
        .open_route("/opensearch.xml", get(opensearch::description))
        .open_route("/login", get(sign_in::page))
        .public_route("/read/{site}/{*id}", get(reader::page))
        .merge(audit::routes())
        .merge(searches::routes())
        .merge(sites::routes())
        .merge(insights::routes())
        .merge(posts::routes())
        .merge(assets::routes())
}

/// The page at an address that has none.
fn not_found() -> Response {
    Problem::no_such_page().into_response()
}

/// Markdown as an HTML file that needs nothing else.
pub fn standalone(markdown: &str) -> String {
    format!(
        "<!doctype html>\n<html>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
         <meta name=\"robots\" content=\"noindex\">\n\
         <title>Trawline</title>\n<style>\n{STYLE}</style>\n<main class=\"page narrow prose\">\n{}</main>\n</html>\n",
        markup::to_html(markdown, None)
    )
}

fn render(page: &impl Template) -> Response {
    let headers = [(header::CONTENT_SECURITY_POLICY, POLICY)];
    page.render().map(|html| (headers, Html(html))).map_err(Problem::internal).into_response()
}
