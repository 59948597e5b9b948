//! The crawler's fetcher, one request at a time.

use std::sync::Arc;

use http::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use serde_json::Value;
use trawline_crawl::fetch::{Fetcher, Request};
use trawline_crawl::{CrawlError, Credentials, PageFetcher};
use trawline_model::{CrawlOptions, Page};
use trawline_runtime::block_on;
use url::Url;

use super::reply::{Fault, Reply};
use super::secrets::Secrets;

const JSON: HeaderValue = HeaderValue::from_static("application/json");

pub(super) struct Web {
    fetcher: Fetcher,
    pages: PageFetcher,
    secrets: Arc<Secrets>,
    /// The remedy for an address at which there is no such service.
    address: &'static str,
}

impl Web {
    pub fn new(
        start: &Url,
        address: &'static str,
        options: &CrawlOptions,
        credentials: &Credentials,
    ) -> Result<Self, CrawlError> {
        Ok(Self {
            fetcher: Fetcher::new(start, options, credentials)?,
            address,
            secrets: Arc::new(Secrets::of(start, credentials)),
            pages: PageFetcher::new(options)?,
        })
    }

    pub fn get_html(&self, url: Url) -> Result<Reply, Fault> {
        self.send(Request::get(url))
    }

    /// Asks for JSON, by posting `body` if there is one.
    pub fn call(&self, url: Url, body: Option<&Value>) -> Result<Reply, Fault> {
        let mut request = Request::get(url);
        request.headers.insert(ACCEPT, JSON);
        if let Some(body) = body {
            request.headers.insert(CONTENT_TYPE, JSON);
            request.body = Some(body.to_string().into_bytes());
        }
        self.send(request)
    }

    /// A page that a result links to, if its site's robots.txt allows it.
    pub fn visit(&self, url: Url) -> Result<Page, Fault> {
        Ok(block_on(self.pages.fetch(&self.fetcher, url))?)
    }

    fn send(&self, request: Request) -> Result<Reply, Fault> {
        // The body of a failure is where a service says what is wrong.
        let request = Request { wants_body: |_| true, ..request };
        let (url, mut response) = block_on(self.fetcher.follow(request))?;
        let bytes = response.take_body()?;
        let body = trawline_extract::decode(&bytes, response.charset()).into_owned();
        let secrets = Arc::clone(&self.secrets);
        let reply = Reply { url, body, retry_after: response.retry_after(), secrets };
        match response.failure().map(Fault::from) {
            Some(fault) if matches!(response.status.as_u16(), 400 | 404 | 405) => {
                Err(reply.fault(fault.problem, self.address))
            }
            Some(Fault { problem, remedy, .. }) => Err(reply.fault(problem, remedy)),
            None => Ok(reply),
        }
    }
}
