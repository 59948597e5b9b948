//! Signing in and out. The `web` module serves the form, at `GET /login`.
//!
//! `POST /login` takes the fields `token` and `next`, and `GET /login/token` takes the same as
//! parameters. Both redirect to `next`, or else to `/login?failed=wrong&next=…`. After too many
//! guesses, `failed` is `often`.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use axum::routing::{get, post};

use super::app::App;
use super::auth::{ClientAddress, LINK_PATH, header_text, is_foreign};
use super::params::Params;
use super::problem::Problem;
use super::routes::Routes;

const MAX_FORM_BYTES: usize = 16 << 10;

pub(super) fn routes() -> Routes {
    Routes::default()
        .open_route("/login", post(by_form).layer(DefaultBodyLimit::max(MAX_FORM_BYTES)))
        .open_route(LINK_PATH, get(by_link))
        .route("/logout", post(sign_out))
}

/// Where a browser returns to after signing in: the page that it asked for or, for a form, the
/// page that the form was on.
pub(super) fn return_path(request: &Request) -> String {
    let referrer = header_text(request.headers(), "referer").and_then(|it| it.parse::<Uri>().ok());
    let page =
        if request.method() == Method::GET { Some(request.uri()) } else { referrer.as_ref() };
    page.and_then(Uri::path_and_query).map_or("/", |it| it.as_str()).to_owned()
}

pub(super) fn to_sign_in(next: &str, failed: Option<&str>) -> Response {
    let query = Params::default().with("failed", failed).with("next", Some(next)).to_query();
    Redirect::to(&format!("/login?{query}")).into_response()
}

async fn by_form(
    State(app): State<Arc<App>>,
    Extension(ClientAddress(client)): Extension<ClientAddress>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Problem> {
    sign_in(&app, client, &Method::POST, &headers, &Params::from_form(&body))
}

async fn by_link(
    State(app): State<Arc<App>>,
    Extension(ClientAddress(client)): Extension<ClientAddress>,
    headers: HeaderMap,
    params: Params,
) -> Result<Response, Problem> {
    sign_in(&app, client, &Method::GET, &headers, &params)
}

fn sign_in(
    app: &App,
    client: IpAddr,
    method: &Method,
    headers: &HeaderMap,
    fields: &Params,
) -> Result<Response, Problem> {
    if is_foreign(method, headers) {
        let detail = "sign in on this server's own page, /login";
        return Err(Problem::new(StatusCode::FORBIDDEN, detail));
    }
    let next = fields.get("next").filter(|next| is_own_path(next)).unwrap_or("/");
    let token = &app.policy.token;
    if let Err(problem) = token.verify(fields.get("token").unwrap_or_default(), client) {
        let failed = if problem.status == StatusCode::UNAUTHORIZED { "wrong" } else { "often" };
        return Ok(to_sign_in(next, Some(failed)));
    }
    let cookie = token.sessions.sign_in(headers).map_err(Problem::internal)?;
    let headers = [(header::SET_COOKIE, &*cookie), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, Redirect::to(next)).into_response())
}

async fn sign_out(State(app): State<Arc<App>>, headers: HeaderMap) -> Result<Response, Problem> {
    let revoking = Arc::clone(&app)
        .blocking(move |engine| Ok(app.policy.token.sessions.sign_out(engine, &headers)?));
    let cookies = revoking.await?.into_iter().map(|cookie| (header::SET_COOKIE, cookie));
    Ok((AppendHeaders(cookies), Redirect::to("/")).into_response())
}

/// Browsers read `//host` and `/\host` as another server, and drop tabs before they do.
fn is_own_path(path: &str) -> bool {
    path.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']))
        && path.bytes().all(|byte| byte.is_ascii_graphic())
}
