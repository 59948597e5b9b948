//! Answers a page's requests from the web, under the rules of the crawl.

use std::sync::Arc;

use trawline_model::{CrawlOptions, FetchStatus, Status};

use super::supply::{Role, Wish};
use super::{Cache, Resource, Supply};
use crate::address::{Parts, web_form};
use crate::fetch::{Fetcher, Request};
use crate::scope::Scope;
use crate::web::hosts::Hosts;
use crate::web::login;

/// The web as one page may see it.
pub(crate) struct WebSupply<'a> {
    pub fetcher: &'a Fetcher,
    pub hosts: &'a Hosts,
    pub cache: &'a Cache,
    pub options: &'a CrawlOptions,
    pub scope: Option<&'a Scope>,
    /// The page's stored URL.
    pub page: &'a str,
    /// The page's shell, if the crawl has just fetched it.
    pub shell: Option<Arc<Resource>>,
}

impl WebSupply<'_> {
    /// Applies the rules that the fetcher and robots.txt know nothing of.
    fn check(&self, wish: &Wish, url: &str) -> Result<(), FetchStatus> {
        let is_own = Parts::of(url).origin == Parts::of(self.page).origin;
        let is_in_scope = self.scope.is_some_and(|scope| scope.contains(url));
        // Data becomes the page's text, and carries what a page wants to tell others.
        if wish.role == Role::Data && !(is_own || is_in_scope || self.options.follow_external) {
            return Err(FetchStatus::new(Status::OutOfScope, "other hosts need --follow-external"));
        }
        if self.fetcher.has_secrets_for(&wish.url) {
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
        let scope = self.scope.filter(|_| wish.role != Role::Document && (is_own || is_in_scope));
        scope.and_then(|scope| scope.excluded(url)).map_or(Ok(()), Err)
    }
}

impl Supply for WebSupply<'_> {
    async fn get(&self, wish: &Wish) -> Result<Arc<Resource>, FetchStatus> {
        let url = web_form(&wish.url);
        self.check(wish, &url)?;
        let shell = self.shell.clone().filter(|_| wish.role == Role::Document);
        let fetch = async {
            if let Some(shell) = shell {
                return Ok(shell);
            }
            self.hosts.of(&url).permit(self.fetcher, &url).await?;
            let request = Request {
                headers: wish.headers.clone(),
                is_page_part: true,
                ..Request::get(wish.url.clone())
            };
            Resource::of(self.fetcher.send(&request).await?)
        };
        self.cache.get(wish, fetch).await
    }
}
