//! What a browser asks for, and what it is given.

use std::sync::Arc;

use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap};
use trawline_model::FetchStatus;
use url::Url;

use crate::fetch::Response;

/// Answers the requests of one page.
pub(crate) trait Supply {
    /// The address that the browser is to open for the page with this stored URL.
    fn address(&self, url: &str) -> String {
        url.to_owned()
    }

    /// The stored URL for an address in the browser.
    fn stored(&self, address: &Url) -> String {
        crate::address::web_form(address)
    }

    /// The answer of any status to a GET request, or the rule or failure that prevents one.
    async fn get(&self, wish: &Wish) -> Result<Arc<Resource>, FetchStatus>;
}

/// A request of the browser's.
pub(crate) struct Wish {
    pub url: Url,
    pub role: Role,
    /// Those of its headers that are passed on.
    pub headers: HeaderMap,
}

/// What a page wants a resource for. It gets none for anything else.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It is the page's own shell.
    Document,
    Script,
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
