//! Renders the pages of a folder that are empty without JavaScript, and the routes they lead to.

use std::collections::VecDeque;
use std::path::Path;

use foldhash::HashSet;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use trawline_extract::Format;
use trawline_model::{
    CrawlRecord, FetchStatus, FrontierEntry, PageMetadata, Status, StatusClass, StoreError,
};
use url::Url;

use crate::fetch::Fetcher;
use crate::ledger::Ledger;
use crate::reader::{Outcome, Reader};
use crate::render::{FolderSupply, Renderer, Rendering, WebSupply, document_of};
use crate::scope::{Globs, Scope};
use crate::web::hosts::Hosts;
use crate::web::until_stopped;
use crate::{Crawl, CrawlError, Ending, limits};

/// A claimed URL that waits for the browser.
pub(super) struct Shell {
    pub frontier_entry: FrontierEntry,
    pub known: Option<CrawlRecord>,
}

pub(super) struct Shells<'a, 'b> {
    pub ledger: &'a mut Ledger<'b>,
    pub reader: &'a Reader,
    pub queue: VecDeque<Shell>,
    /// The hashes of the texts so far. Links of a repeated one are the way into endless routes.
    pub texts: HashSet<u64>,
}

impl Shells<'_, '_> {
    pub fn render(
        mut self,
        crawl: &Crawl,
        renderer: &Renderer,
        folder: &Path,
    ) -> Result<Ending, CrawlError> {
        let (options, cache) = (&crawl.spec.options, &crawl.tools.cache);
        let scope = &Scope::new(self.ledger.notes.root.clone(), None, Globs::new(options)?);
        let page = FolderSupply::mount(&scope.root);
        let mount = Url::parse(page).map_err(|error| CrawlError::BadUrl(error.to_string()))?;
        let (fetcher, hosts) = (&Fetcher::new(&mount, options, crawl.credentials)?, &Hosts::new(1));
        let web = WebSupply { fetcher, hosts, cache, options, scope: None, page, shell: None };
        let supply = &FolderSupply { folder, scope, web };
        let render = |shell: Shell| async move {
            (renderer.render(&shell.frontier_entry.url, supply).await, shell)
        };
        let work = async {
            let mut open = FuturesUnordered::new();
            loop {
                let free = self.ledger.room().min(limits::TABS.into()).saturating_sub(open.len());
                open.extend(self.queue.drain(..free.min(self.queue.len())).map(render));
                let Some((rendering, shell)) = open.next().await else { break };
                self.record(scope, &shell, rendering)?;
                self.ledger.commit_if_due()?;
            }
            if !self.queue.is_empty() {
                self.ledger.mark_capped();
            }
            Ok(Ending::Finished)
        };
        until_stopped(crawl.stop, work)
    }

    fn record(
        &mut self,
        scope: &Scope,
        Shell { frontier_entry, known }: &Shell,
        rendering: Result<Rendering, FetchStatus>,
    ) -> Result<(), StoreError> {
        let (url, known) = (&frontier_entry.url, known.as_ref());
        let read = rendering.and_then(|it| Ok((it.read(self.reader, url, known)?, it)));
        let (outcome, targets) = match read {
            Ok((reading, rendering)) => {
                rendering.warning.iter().for_each(|warning| self.ledger.warn(warning.clone()));
                if reading.fetch_status.status == Status::Indexed {
                    self.absorb(url, rendering.data())?;
                }
                let outcome = self.reader.store(&reading, rendering.raw(url).hash(), known)?;
                let is_new = self.texts.insert(reading.text_hash) || document_of(url) == url;
                (outcome, if is_new { followed(&reading.page.metadata) } else { Vec::new() })
            }
            Err(fetch_status) => {
                let targets = self.onward(&fetch_status, known)?;
                (Outcome::from(fetch_status), targets)
            }
        };
        self.ledger.settle(url, outcome)?;
        for target in targets.into_iter().filter(|target| target != document_of(target)) {
            let refusal = scope.judge(&target, false);
            let frontier_entry = FrontierEntry {
                url: target,
                referrer: Some(url.clone()),
                refusal,
                ..frontier_entry.clone()
            };
            if frontier_entry.url.len() <= limits::URL_BYTES
                && self.ledger.offer(&frontier_entry)?
            {
                let known = self.ledger.frontier.claim(1)?.pop().and_then(|claim| claim.known);
                self.queue.push_back(Shell { frontier_entry, known });
            }
        }
        Ok(())
    }

    /// Where a URL that gave no page leads. What lay behind one that failed is checked all the same.
    fn onward(
        &mut self,
        fetch_status: &FetchStatus,
        known: Option<&CrawlRecord>,
    ) -> Result<Vec<String>, StoreError> {
        let known = known.filter(|_| fetch_status.status.class() == StatusClass::Failed);
        let fetch_status = known.map_or(fetch_status, |known| &known.fetch_status);
        Ok(match known.and_then(|known| known.capture.as_ref()) {
            Some(copy) => {
                followed(&PageMetadata::unpack(&self.ledger.frontier.metadata(copy.content)?)?)
            }
            None if fetch_status.status == Status::Redirect => vec![fetch_status.detail.clone()],
            None => Vec::new(),
        })
    }

    /// Makes the Markdown files that a page was built from lead to it, so that none is a second hit.
    fn absorb(&mut self, page: &str, data: &[String]) -> Result<(), StoreError> {
        for file in data.iter().filter(|file| Format::from_path(file) == Some(Format::Markdown)) {
            if self.ledger.is_indexed(file)? {
                self.ledger.resettle(file, FetchStatus::new(Status::Redirect, page).into())?;
            }
        }
        Ok(())
    }
}

fn followed(metadata: &PageMetadata) -> Vec<String> {
    let links = metadata.links.followed().filter(|&(.., is_followed)| is_followed);
    links.map(|(_, url, _)| url.to_owned()).collect()
}
