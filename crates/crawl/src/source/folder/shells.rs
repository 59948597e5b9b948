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

use super::publish_rules::PublishRules;
use crate::crawl::Crawl;
use crate::error::CrawlError;
use crate::fetch::fetcher::Fetcher;
use crate::fetch::hosts::Hosts;
use crate::frontier::recorder::CrawlRecorder;
use crate::frontier::scope::{Globs, Scope};
use crate::limits;
use crate::parse::page::{Outcome, PageParser};
use crate::progress::RunOutcome;
use crate::render::folder_loader::FolderLoader;
use crate::render::renderer::Renderer;
use crate::render::rendering::Rendering;
use crate::render::routes::document_of;
use crate::render::web_loader::WebLoader;
use crate::stop::until_stopped;

/// A claimed URL that waits for the browser.
pub(crate) struct Shell {
    pub entry: FrontierEntry,
    pub known: Option<CrawlRecord>,
}

pub(crate) struct ShellRenderer<'a, 'b> {
    pub recorder: &'a mut CrawlRecorder<'b>,
    pub parser: &'a PageParser,
    pub queue: VecDeque<Shell>,
    /// The hashes of the texts so far. The links of a repeated text are not followed, as they can
    /// lead to endless routes.
    pub texts: HashSet<u64>,
}

impl ShellRenderer<'_, '_> {
    pub fn render(
        mut self,
        crawl: &Crawl,
        renderer: &Renderer,
        folder: &Path,
    ) -> Result<RunOutcome, CrawlError> {
        let (options, cache) = (&crawl.spec.options, &crawl.resources.cache);
        let (root, globs) = (self.recorder.notes.root.clone(), Globs::new(options)?);
        let rules = PublishRules::new(folder, &root, globs.include.clone());
        let scope = &Scope::new(root, None, globs);
        let page = FolderLoader::mount(&scope.root);
        let mount = Url::parse(page).map_err(|error| CrawlError::BadUrl(error.to_string()))?;
        let (fetcher, hosts) = (&Fetcher::new(&mount, options, crawl.credentials)?, &Hosts::new(1));
        let web = WebLoader { fetcher, hosts, cache, options, scope: None, page, shell: None };
        let loader = &FolderLoader { folder, scope, refusal: &|path| rules.refusal(path), web };
        let render =
            |shell: Shell| async move { (renderer.render(&shell.entry.url, loader).await, shell) };
        let work = async {
            let mut open = FuturesUnordered::new();
            loop {
                let free = self.recorder.room().min(limits::TABS.into()).saturating_sub(open.len());
                open.extend(self.queue.drain(..free.min(self.queue.len())).map(render));
                let Some((rendering, shell)) = open.next().await else { break };
                self.record(scope, &shell, rendering)?;
                self.recorder.commit_if_due()?;
            }
            if !self.queue.is_empty() {
                self.recorder.mark_capped();
            }
            Ok(RunOutcome::Finished)
        };
        until_stopped(crawl.stop, work)
    }

    fn record(
        &mut self,
        scope: &Scope,
        Shell { entry, known }: &Shell,
        rendering: Result<Rendering, FetchStatus>,
    ) -> Result<(), StoreError> {
        let (url, known) = (&entry.url, known.as_ref());
        let read = rendering.and_then(|it| Ok((it.read(self.parser, url, known)?, it)));
        let (outcome, targets) = match read {
            Ok((parsed, rendering)) => {
                rendering.warning.iter().for_each(|warning| self.recorder.warn(warning.clone()));
                if parsed.fetch_status.status == Status::Indexed {
                    self.redirect_sources(url, rendering.data())?;
                }
                let outcome = self.parser.store(&parsed, rendering.raw(url).hash(), known)?;
                let is_new = self.texts.insert(parsed.text_hash) || document_of(url) == url;
                (outcome, if is_new { followed(&parsed.page.metadata) } else { Vec::new() })
            }
            Err(fetch_status) => {
                let targets = self.onward(&fetch_status, known)?;
                (Outcome::from(fetch_status), targets)
            }
        };
        self.recorder.settle(url, outcome)?;
        for target in targets.into_iter().filter(|target| target != document_of(target)) {
            let refusal = scope.judge(&target, false);
            let entry = FrontierEntry {
                url: target,
                referrer: Some(url.clone()),
                refusal,
                ..entry.clone()
            };
            if entry.url.len() <= limits::URL_BYTES && self.recorder.offer(&entry)? {
                let known = self.recorder.frontier.claim(1)?.pop().and_then(|claim| claim.known);
                self.queue.push_back(Shell { entry, known });
            }
        }
        Ok(())
    }

    /// The outlinks of a URL that gave no page. If it failed, they are those of its last good copy.
    fn onward(
        &mut self,
        fetch_status: &FetchStatus,
        known: Option<&CrawlRecord>,
    ) -> Result<Vec<String>, StoreError> {
        let known = known.filter(|_| fetch_status.status.class() == StatusClass::Failed);
        let fetch_status = known.map_or(fetch_status, |known| &known.fetch_status);
        Ok(match known.and_then(|known| known.capture.as_ref()) {
            Some(copy) => {
                followed(&PageMetadata::unpack(&self.recorder.frontier.metadata(copy.content)?)?)
            }
            None if fetch_status.status == Status::Redirect => vec![fetch_status.detail.clone()],
            None => Vec::new(),
        })
    }

    /// Makes the Markdown files that a page was built from lead to it, so that none is a second hit.
    fn redirect_sources(&mut self, page: &str, data: &[String]) -> Result<(), StoreError> {
        for file in data.iter().filter(|file| Format::from_path(file) == Some(Format::Markdown)) {
            if self.recorder.is_indexed(file)? {
                self.recorder.resettle(file, FetchStatus::new(Status::Redirect, page).into())?;
            }
        }
        Ok(())
    }
}

fn followed(metadata: &PageMetadata) -> Vec<String> {
    let links = metadata.links.followed().filter(|&(.., is_followed)| is_followed);
    links.map(|(_, url, _)| url.to_owned()).collect()
}
