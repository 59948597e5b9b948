//! Errors as RFC 9457 problem details.

use std::fmt::Display;
use std::time::Duration;

use axum::extract::rejection::{BytesRejection, PathRejection};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use trawline_engine::{Error, IngestError, JobError, SearchError, SheetsError, StoreError};
use utoipa::ToSchema;

pub(super) const MEDIA_TYPE: &str = "application/problem+json";

/// A failed request.
#[derive(Clone, Debug)]
pub struct Problem {
    pub status: StatusCode,
    /// The cause and the remedy.
    pub detail: String,
    retry_after: Option<Duration>,
}

/// Why a request failed, as RFC 9457 problem details.
#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub(super) struct Details {
    /// Always `about:blank`: the status says what kind of problem it is.
    r#type: &'static str,
    /// The name of the status.
    title: &'static str,
    /// The HTTP status.
    status: u16,
    /// The cause and the remedy.
    detail: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), retry_after: None }
    }

    pub fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    /// A fault of the server. Its cause may name paths of the machine, so only the log has it.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log has the cause")
    }

    /// A server behind this one is down or busy. Only the log has its address.
    fn unavailable(cause: &Error) -> Self {
        tracing::error!("{cause}");
        Self::try_again("the store or the index is down or busy; try again shortly")
    }

    /// A failure that should be over in a moment.
    pub fn try_again(detail: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail).retry_after(Duration::from_secs(2))
    }

    pub fn rebuilding() -> Self {
        Self::try_again("search is down while its index is rebuilt; try again shortly")
    }

    pub fn unauthorized() -> Self {
        let detail = "this needs the operator's token; sign in at /login, or send \
            `Authorization: Bearer TOKEN` with that of --token, or else the one in the file \
            server.token of the data folder";
        Self::new(StatusCode::UNAUTHORIZED, detail)
    }

    pub fn no_such_page() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is no page at this address")
    }

    pub fn nothing_published() -> Self {
        let detail = "nothing is published yet; try again when a crawl has finished";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    }

    /// The same problem, telling the client how long to wait.
    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }

    /// Gives a failure that the framework made the shape of ours. Other replies stay as they are.
    pub(super) fn in_place_of(response: Response) -> Response {
        let (status, headers) = (response.status(), response.headers());
        if status.as_u16() < 400
            || headers.get(header::CONTENT_TYPE).is_some_and(|media| media == MEDIA_TYPE)
        {
            return response;
        }
        let detail = "the endpoint takes no such request; /api/openapi.json says what it takes";
        let (mut parts, _) = response.into_parts();
        let (ours, body) = Self::new(status, detail).into_response().into_parts();
        parts.headers.remove(header::CONTENT_LENGTH);
        parts.headers.extend(ours.headers);
        Response::from_parts(parts, body)
    }
}

impl From<trawline_engine::UnknownKind> for Problem {
    fn from(unknown: trawline_engine::UnknownKind) -> Self {
        Self::bad_request(unknown.to_string())
    }
}

impl From<IngestError> for Problem {
    fn from(error: IngestError) -> Self {
        Error::from(error).into()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::NothingStored(_) => return Self::nothing_published(),
            Error::Store(StoreError::Rebuilding) => return Self::rebuilding(),
            // Its own message lists every site.
            Error::Search(SearchError::UnknownSite { name, .. }) => {
                return Error::UnknownSite(name).into();
            }
            // Its own message lists those of every site's tree.
            Error::UnknownCategory { name, .. } => {
                let remedy = "with category=Root, a search counts its hits in each";
                return Self::bad_request(format!("no category is named \"{name}\"; {remedy}"));
            }
            // The remedies of these name commands, which a client may be unable to run.
            Error::UnknownSite(name) => {
                let detail = format!("no site is named \"{name}\"; check its spelling");
                return Self::new(StatusCode::NOT_FOUND, detail);
            }
            Error::UnknownPage(page) => {
                let detail = format!("no stored page is at \"{page}\"; search for its title");
                return Self::new(StatusCode::NOT_FOUND, detail);
            }
            Error::AmbiguousPage { page, sites } => {
                let sites = sites.join(", ");
                return Self::bad_request(format!(
                    "\"{page}\" is a page of several sites ({sites}); name one"
                ));
            }
            Error::UnknownAnchor { .. }
            | Error::Sheets(SheetsError::Unknown)
            | Error::Job(JobError::Unknown(_)) => StatusCode::NOT_FOUND,
            Error::Sheets(SheetsError::TooLarge) => StatusCode::PAYLOAD_TOO_LARGE,
            Error::Table(_)
            | Error::Job(JobError::NotWeb | JobError::BadName)
            | Error::Sheets(SheetsError::NoPosts)
            | Error::Crawl(trawline_engine::CrawlError::BadUrl(_)) => StatusCode::BAD_REQUEST,
            Error::Job(JobError::PrivateHost(_)) => StatusCode::FORBIDDEN,
            Error::Job(JobError::NameTaken(_)) | Error::Ingest(IngestError::NotRecrawlable(_)) => {
                StatusCode::CONFLICT
            }
            Error::Job(JobError::QueueFull(_)) => StatusCode::TOO_MANY_REQUESTS,
            Error::Stopped => {
                return Self::new(StatusCode::SERVICE_UNAVAILABLE, "the server is shutting down");
            }
            Error::Search(SearchError::TimedOut) => StatusCode::SERVICE_UNAVAILABLE,
            Error::Words(_) | Error::Rules(_) => StatusCode::UNPROCESSABLE_ENTITY,
            _ if error.is_transient() => return Self::unavailable(&error),
            _ if error.is_bad_request() => StatusCode::BAD_REQUEST,
            _ => return Self::internal(error),
        };
        Self::new(status, error.to_string())
    }
}

impl From<BytesRejection> for Problem {
    fn from(refusal: BytesRejection) -> Self {
        let detail = match refusal.status() {
            StatusCode::PAYLOAD_TOO_LARGE => {
                "the body is too large; send up to 2 MB, or to an endpoint for uploads 16 MB"
            }
            _ => "the body did not arrive whole; send it again",
        };
        Self::new(refusal.status(), detail)
    }
}

impl From<PathRejection> for Problem {
    fn from(refusal: PathRejection) -> Self {
        Self::new(refusal.status(), refusal.body_text())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self { status, detail, retry_after } = self.clone();
        let title = status.canonical_reason().unwrap_or_default();
        let body = Details { r#type: "about:blank", title, status: status.as_u16(), detail };
        let mut response =
            (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], axum::Json(body)).into_response();
        // So that a browser can be shown it as a page.
        response.extensions_mut().insert(self);
        let headers = response.headers_mut();
        if let Some(wait) = retry_after {
            let seconds = wait.as_secs() + u64::from(wait.subsec_nanos() > 0);
            headers.insert(header::RETRY_AFTER, seconds.into());
        }
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
