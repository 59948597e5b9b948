//! Fetches single pages outside a crawl.

use trawline_model::{CrawlOptions, FetchStatus, Page, Status};
use url::Url;

use crate::error::CrawlError;
use crate::fetch::fetcher::Fetcher;
use crate::fetch::hosts::Hosts;
use crate::fetch::response::{redirect_target, too_many_redirects};
use crate::limits;
use crate::parse::content_check::is_login_page;
use crate::parse::media;
use crate::parse::page::PageParser;
use crate::uri::{login, parse_url, web_form};

/// Fetches and parses single pages. robots.txt holds for each URL, and for each of its redirects.
pub struct PageFetcher {
    parser: PageParser,
    hosts: Hosts,
}

impl PageFetcher {
    /// A fetcher that extracts pages as a crawl with these options would.
    ///
    /// # Errors
    /// If a selector is invalid.
    pub fn new(options: &CrawlOptions) -> Result<Self, CrawlError> {
        Ok(Self { parser: PageParser::new(options, None)?, hosts: Hosts::new(1) })
    }

    /// The page at an http(s) URL, through redirects of every kind.
    ///
    /// # Errors
    /// If robots.txt bans it, or it can't be fetched or read.
    pub async fn fetch(&self, fetcher: &Fetcher, mut url: Url) -> Result<Page, FetchStatus> {
        let asked = web_form(&url);
        for _ in 0..=limits::REDIRECTS {
            let address = web_form(&url);
            self.hosts.of(&address).permit(fetcher, &address).await?;
            let mut response = fetcher.send(&media::page_request(url.clone())).await?;
            if let Some(target) = redirect_target(&url, &response) {
                // The login page itself is often banned, and is the better explanation.
                let status = login::redirect_or_denial(&address, web_form(&target));
                if status.status == Status::Denied {
                    return Err(status);
                }
                url = target;
                continue;
            }
            response.failure().map_or(Ok(()), Err)?;
            let bytes = response.take_body()?;
            let parsed = self.parser.parse(&media::raw(&address, &response, &bytes)?)?;
            match parsed.fetch_status.status {
                Status::Redirect => url = parse_url(&parsed.fetch_status.detail)?,
                Status::NeedsJavaScript => return Err(parsed.fetch_status),
                _ if address != asked && is_login_page(&address, &parsed) => {
                    return Err(login::denied(&address));
                }
                _ => return Ok(parsed.page),
            }
        }
        Err(too_many_redirects())
    }
}
