//! The requests of a page in the browser, and the responses that it gets.

use std::sync::Arc;

use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap};
use trawline_model::FetchStatus;
use url::Url;

use crate::fetch::response::Response;
use crate::uri::web_form;

/// Answers the requests of one page.
pub(crate) trait ResourceLoader {
    /// The address that the browser is to open for the page with this stored URL.
    fn address(&self, url: &str) -> String {
        url.to_owned()
    }

    /// The stored URL for an address in the browser.
    fn stored(&self, address: &Url) -> String {
        web_form(address)
    }

    /// The answer of any status to a GET request, or the rule or failure that prevents one.
    async fn get(&self, wanted: &ResourceRequest) -> Result<Arc<Resource>, FetchStatus>;
}

/// A request of the browser's.
pub(crate) struct ResourceRequest {
    pub url: Url,
    pub resource_type: ResourceType,
    /// Those of its headers that are passed on.
    pub headers: HeaderMap,
}

/// The kinds of resource that are loaded. Requests of other kinds are refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResourceType {
    /// It is the page's own shell.
    Document,
    Script,
    Style,
    /// A script asks for it.
    Data,
}

/// A response, unpacked.
pub(crate) struct Resource {
    /// Its status and headers.
    pub head: Response,
    pub body: Vec<u8>,
}

impl Resource {
    pub fn new(status: StatusCode, headers: HeaderMap, body: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { head: Response::new(status, headers, Vec::new()), body })
    }

    /// A server's response, without the headers that no longer apply, and without its cookies.
    pub fn of(mut response: Response) -> Result<Arc<Self>, FetchStatus> {
        use header::{CONTENT_ENCODING, CONTENT_LENGTH, SET_COOKIE, TRANSFER_ENCODING};
        let body = if response.status.is_success() { response.take_body()? } else { Vec::new() };
        for name in [CONTENT_ENCODING, CONTENT_LENGTH, SET_COOKIE, TRANSFER_ENCODING] {
            response.headers.remove(name);
        }
        Ok(Self::new(response.status, response.headers, body))
    }
}
