//! What is sent to a server.

use reqwest::header::HeaderMap;
use url::Url;

use super::response::Response;

/// How Trawline names itself.
pub const USER_AGENT: &str = concat!("Trawline/", env!("CARGO_PKG_VERSION"));

/// One request.
#[derive(Clone, Debug)]
pub struct Request {
    /// The http(s) URL.
    pub url: Url,
    /// Further headers.
    pub headers: HeaderMap,
    /// A body to post. It may be sent again, so the request must change nothing.
    pub body: Option<Vec<u8>>,
    /// Decides from the status and headers whether to download the response's body.
    pub wants_body: fn(&Response) -> bool,
    /// Whether a failure that may pass is retried.
    pub retry: bool,
    /// Whether a browser asks for it to build a page from, as an archive must say.
    pub is_page_part: bool,
}

impl Request {
    /// A GET request that is retried, and that downloads the body of a success.
    #[must_use]
    pub fn get(url: Url) -> Self {
        let wants_body = |response: &Response| response.status.is_success();
        Self {
            url,
            headers: HeaderMap::new(),
            body: None,
            wants_body,
            retry: true,
            is_page_part: false,
        }
    }
}
