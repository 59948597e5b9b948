//! Problems as pages.

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::Response;

use super::render;
use crate::http::Role;
use crate::http::problem::Problem;

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage {
    problem: Problem,
    is_visitor: bool,
}

/// Gives a reply that holds a [`Problem`] a page as its body. Other replies stay as they are.
pub fn with_failure_page(mut response: Response, role: Role) -> Response {
    let Some(problem) = response.extensions_mut().remove() else { return response };
    let (mut parts, _) = response.into_parts();
    let (page, body) =
        render(&FailurePage { problem, is_visitor: role == Role::Visitor }).into_parts();
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.extend(page.headers);
    Response::from_parts(parts, body)
}

impl FailurePage {
    fn title(&self) -> &'static str {
        match self.problem.status {
            StatusCode::NOT_FOUND => "Nothing is here",
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => "That is not allowed",
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => "Not just now",
            status if status.is_server_error() => "Something went wrong",
            _ => "That can’t be done",
        }
    }
}
