//! Errors as RFC 9457 problem details.

use std::fmt::Display;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use trawline_engine::Error;

/// A failed request.
#[derive(Debug)]
pub struct Problem {
    pub status: StatusCode,
    /// The cause and the remedy.
    pub detail: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into() }
    }

    pub fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    /// A fault of the server. Its cause may name paths of the machine, so only the log has it.
    pub fn internal(cause: impl Display) -> Self {
        crate::cli::log_error(cause);
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log has the cause")
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::NothingStored(_) => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "nothing is published yet; try again when a crawl has finished",
            ),
            Error::UnknownSite(_) | Error::UnknownPage(_) | Error::UnknownAnchor { .. } => {
                Self::new(StatusCode::NOT_FOUND, error.to_string())
            }
            Error::Sheet(_) => Self::bad_request(error.to_string()),
            Error::Words(_) | Error::Rules(_) => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, error.to_string())
            }
            _ if error.is_bad_request() => Self::bad_request(error.to_string()),
            _ => Self::internal(error),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self { status, detail } = self;
        let body = json!({
            "type": "about:blank", "title": status.canonical_reason(), "status": status.as_u16(), "detail": detail,
        });
        (status, [(header::CONTENT_TYPE, "application/problem+json")], body.to_string())
            .into_response()
    }
}
