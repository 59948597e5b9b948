//! Single pages that something other than a crawl has found.

use trawline_model::{CrawlOptions, FetchStatus, Page};
use url::Url;

use crate::CrawlError;
use crate::address::web_form;
use crate::each::fetch_page;
use crate::fetch::Fetcher;
use crate::reader::Reader;
use crate::web::hosts::Hosts;

/// Reads pages that the operator did not name, and so asks each host's robots.txt first.
pub struct Visitor {
    reader: Reader,
    hosts: Hosts,
}

impl Visitor {
    /// A visitor that extracts pages as a crawl with these options would.
    ///
    /// # Errors
    /// If a selector is invalid.
    pub fn new(options: &CrawlOptions) -> Result<Self, CrawlError> {
        Ok(Self { reader: Reader::new(options, None)?, hosts: Hosts::new(1) })
    }

    /// The page at an http(s) URL.
    ///
    /// # Errors
    /// If robots.txt bans it, or it can't be fetched or read.
    pub async fn visit(&self, fetcher: &Fetcher, url: Url) -> Result<Page, FetchStatus> {
        let address = web_form(&url);
        self.hosts.of(&address).permit(fetcher, &address).await?;
        fetch_page(fetcher, &self.reader, url).await
    }
}
