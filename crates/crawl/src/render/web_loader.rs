//! Answers a page's requests from the web, under the rules of the crawl.

use std::sync::Arc;

use trawline_model::{CrawlOptions, FetchStatus, Status};

use super::cache::ResourceCache;
use super::loader::{Resource, ResourceLoader, ResourceRequest, ResourceType};
use crate::fetch::fetcher::Fetcher;
use crate::fetch::hosts::Hosts;
use crate::fetch::request::Request;
use crate::frontier::scope::Scope;
use crate::uri::{Parts, login, web_form};

/// The web as one page may see it.
pub(crate) struct WebLoader<'a> {
    pub fetcher: &'a Fetcher,
    pub hosts: &'a Hosts,
    pub cache: &'a ResourceCache,
    pub options: &'a CrawlOptions,
    pub scope: Option<&'a Scope>,
    /// The page's stored URL.
    pub page: &'a str,
    /// The page's shell, if the crawl has just fetched it.
    pub shell: Option<Arc<Resource>>,
}

impl WebLoader<'_> {
    /// Applies the rules that the fetcher and robots.txt know nothing of.
    fn check(&self, wanted: &ResourceRequest, url: &str) -> Result<(), FetchStatus> {
        let is_own = Parts::of(url).origin == Parts::of(self.page).origin;
        let is_in_scope = self.scope.is_some_and(|scope| scope.contains(url));
        // Data from another host could become the page's text, and the request could leak that
        // text.
        if wanted.resource_type == ResourceType::Data
            && !(is_own || is_in_scope || self.options.follow_external)
        {
            return Err(FetchStatus::new(Status::OutOfScope, "other hosts need --follow-external"));
        }
        if self.fetcher.has_secrets_for(&wanted.url) {
            if !url::Url::parse(self.page).is_ok_and(|page| self.fetcher.has_secrets_for(&page)) {
                return Err(FetchStatus::new(
                    Status::Denied,
                    "the page is not of that private site",
                ));
            }
            if login::logs_out(Parts::of(url)) {
                return Err(FetchStatus::new(Status::Excluded, "it would end the session"));
            }
        }
        let scope = self
            .scope
            .filter(|_| wanted.resource_type != ResourceType::Document && (is_own || is_in_scope));
        scope.and_then(|scope| scope.excluded(url)).map_or(Ok(()), Err)
    }
}

impl ResourceLoader for WebLoader<'_> {
    async fn get(&self, wanted: &ResourceRequest) -> Result<Arc<Resource>, FetchStatus> {
        let url = web_form(&wanted.url);
        self.check(wanted, &url)?;
        let shell = self.shell.clone().filter(|_| wanted.resource_type == ResourceType::Document);
        let fetch = async {
            if let Some(shell) = shell {
                return Ok(shell);
            }
            self.hosts.of(&url).permit(self.fetcher, &url).await?;
            let request = Request {
                headers: wanted.headers.clone(),
                is_page_part: true,
                ..Request::get(wanted.url.clone())
            };
            Resource::of(self.fetcher.send(&request).await?)
        };
        self.cache.get(wanted, fetch).await
    }
}
