//! The address at which a browser reaches this server.

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use axum::http::uri::Authority;

use crate::http::problem::Problem;

/// A scheme and host, such as `https://search.example.com`. It is the client's own word, so it is
/// fit only for what is shown to that client.
pub(super) struct Origin(pub String);

impl<S: Sync> FromRequestParts<S> for Origin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let first = |name| Some(parts.headers.get(name)?.to_str().ok()?.split(',').next()?.trim());
        let host = first("x-forwarded-host").or_else(|| first(header::HOST.as_str()));
        let host: Authority = (host.and_then(|host| host.parse().ok()))
            .ok_or_else(|| Problem::bad_request("the request names no host; send a Host header"))?;
        let scheme = if first("x-forwarded-proto") == Some("https") { "https" } else { "http" };
        Ok(Self(format!("{scheme}://{host}")))
    }
}
