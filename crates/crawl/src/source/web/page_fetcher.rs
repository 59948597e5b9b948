//! Single pages that something other than a crawl has found.

use trawline_model::{CrawlOptions, FetchStatus, Page, Status};
use url::Url;

use crate::error::CrawlError;
use crate::fetch::fetcher::Fetcher;
use crate::fetch::hosts::Hosts;
use crate::fetch::response::too_many_redirects;
use crate::limits;
use crate::parse::content_check::is_login_page;
use crate::parse::media;
use crate::parse::page::PageParser;
use crate::uri::{login, web_form};

/// Reads pages that the operator did not name, and so asks each host's robots.txt first.
pub struct PageFetcher {
    parser: PageParser,
    hosts: Hosts,
}

impl PageFetcher {
    /// A visitor that extracts pages as a crawl with these options would.
    ///
    /// # Errors
    /// If a selector is invalid.
    pub fn new(options: &CrawlOptions) -> Result<Self, CrawlError> {
        Ok(Self { parser: PageParser::new(options, None)?, hosts: Hosts::new(1) })
    }

    /// The page at an http(s) URL.
    ///
    /// # Errors
    /// If robots.txt bans it, or it can't be fetched or read.
    pub async fn fetch(&self, fetcher: &Fetcher, url: Url) -> Result<Page, FetchStatus> {
        let address = web_form(&url);
        self.hosts.of(&address).permit(fetcher, &address).await?;
        fetch_page(fetcher, &self.parser, url).await
    }
}

/// Fetches one page, through redirects of every kind.
pub(crate) async fn fetch_page(
    fetcher: &Fetcher,
    parser: &PageParser,
    mut url: Url,
) -> Result<Page, FetchStatus> {
    let asked = web_form(&url);
    for _ in 0..=limits::REDIRECTS {
        let (landed, mut response) = fetcher.follow(media::page_request(url)).await?;
        response.failure().map_or(Ok(()), Err)?;
        let (landed, bytes) = (web_form(&landed), response.take_body()?);
        let parsed = parser.parse(&media::raw(&landed, &response, &bytes)?)?;
        match (parsed.fetch_status.status, Url::parse(&parsed.fetch_status.detail)) {
            (Status::Redirect, Ok(target)) => url = target,
            (Status::NeedsJavaScript, _) => return Err(parsed.fetch_status),
            _ if landed != asked && is_login_page(&landed, &parsed) => {
                return Err(login::denied(&landed));
            }
            _ => return Ok(parsed.page),
        }
    }
    Err(too_many_redirects())
}
