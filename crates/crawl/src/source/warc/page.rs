//! Reads a capture by the rules of a web crawl.

use trawline_model::{CrawlRecord, FetchStatus, Status};

use super::capture::WarcCapture;
use crate::fetch::response::Response;
use crate::parse::content_check::content_only;
use crate::parse::media;
use crate::parse::page::{PageParser, ParsedPage, RawDocument};
use crate::render::routes::link_routes;

/// A capture's page, unpacked.
pub(crate) struct Captured {
    response: Response,
    bytes: Vec<u8>,
    is_rendered: bool,
}

impl WarcCapture {
    /// The bytes that it holds.
    pub fn len(&self) -> usize {
        self.answer.as_ref().ok().and_then(Response::packed_body).map_or(0, <[u8]>::len)
    }

    /// The page that `url` answered with, or what it gave instead.
    pub fn unpack(self, url: &str) -> Result<Captured, FetchStatus> {
        let mut response = self.answer?;
        let bytes = response.take_body()?;
        if media::is_listing(url, &response, &bytes) {
            return Err(Status::Listing.into());
        }
        Ok(Captured { bytes, response, is_rendered: self.is_rendered })
    }
}

impl Captured {
    pub fn raw<'a>(&'a self, url: &'a str) -> Result<RawDocument<'a>, FetchStatus> {
        media::raw(url, &self.response, &self.bytes)
    }

    pub fn read(
        &self,
        parser: &PageParser,
        raw: &RawDocument,
        known: Option<&CrawlRecord>,
    ) -> Result<ParsedPage, FetchStatus> {
        let mut parsed = parser.parse(raw)?;
        if self.is_rendered {
            link_routes(raw.url, &mut parsed.page);
        }
        content_only(raw.url, known, None, parsed)
    }
}
