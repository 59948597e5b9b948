//! Replies that the browser saves as files.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use super::filters::to_segment;

pub(super) const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

/// A file that the browser saves under `name`.
pub(super) fn download(name: &str, media_type: &str, body: impl Into<Body>) -> Response {
    let disposition = format!("attachment; filename*=UTF-8''{}", to_segment(name));
    let headers = [(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)];
    (headers, body.into()).into_response()
}
