//! Signing in and out. The page at `GET /login` holds the form.
//!
//! `POST /login` takes the fields `token` and `next`, and leads on to `next`, or back to
//! `/login?failed=wrong&next=…`; after too many guesses, `failed` is `often`.

use std::sync::Arc;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use axum::routing::post;

use super::ClientAddress;
use super::origin::is_foreign;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{App, Routes};

const MAX_FORM_BYTES: usize = 16 << 10;

pub(in crate::http) fn routes() -> Routes {
    Routes::default()
        .open_route("/login", post(sign_in).layer(DefaultBodyLimit::max(MAX_FORM_BYTES)))
        .route("/logout", post(sign_out))
}

/// The way to the sign-in page, and from there to `next`.
pub(super) fn to_sign_in(next: &str, failed: Option<&str>) -> Response {
    let query = Params::default().with("failed", failed).with("next", Some(next)).to_query();
    Redirect::to(&format!("/login?{query}")).into_response()
}

async fn sign_in(
    State(app): State<Arc<App>>,
    Extension(ClientAddress(client)): Extension<ClientAddress>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    if is_foreign(&Method::POST, &headers) {
        return Problem::new(StatusCode::FORBIDDEN, "sign in on this server's own page, /login")
            .into_response();
    }
    let form = Params::from_form(&body);
    let next = form.get("next").filter(|next| is_own_path(next)).unwrap_or("/");
    let Some(token) = &app.policy.token else { return Redirect::to(next).into_response() };
    match token.verify(form.get("token").unwrap_or_default(), client) {
        Ok(()) => ([(header::SET_COOKIE, token.cookies.sign_in(&headers))], Redirect::to(next))
            .into_response(),
        Err(problem) if problem.status == StatusCode::UNAUTHORIZED => {
            to_sign_in(next, Some("wrong"))
        }
        Err(_) => to_sign_in(next, Some("often")),
    }
}

async fn sign_out(State(app): State<Arc<App>>, headers: HeaderMap) -> Response {
    let cookies = app.policy.token.iter().flat_map(|token| token.cookies.sign_out(&headers));
    (AppendHeaders(cookies.map(|it| (header::SET_COOKIE, it))), Redirect::to("/")).into_response()
}

/// Browsers read `//host` and `/\host` as another server, and drop tabs before they do.
fn is_own_path(path: &str) -> bool {
    path.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']))
        && path.bytes().all(|byte| byte.is_ascii_graphic())
}
