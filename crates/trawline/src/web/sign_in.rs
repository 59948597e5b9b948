//! The sign-in page. Its form is answered by `http::sign_in`.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};

use super::render;
use crate::http::params::Params;
use crate::http::{Access, App, Role};

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    next: &'a str,
    refusal: Option<&'static str>,
    may_search: bool,
}

pub(super) async fn page(State(app): State<Arc<App>>, access: Access, params: Params) -> Response {
    if access.is_operator() {
        return Redirect::to("/").into_response();
    }
    let refusal = params.get("failed").map(|how| match how {
        "often" => "Too many wrong tokens came from this address. Wait a minute, and try again.",
        _ => "That is not the token. Check that all of it was copied.",
    });
    render(&SignInPage {
        next: params.get("next").unwrap_or("/"),
        refusal,
        may_search: app.policy.has_public_sites() || access.role == Role::LocalReader,
    })
}
