//! The sites that a store has, published or staged, and which of them a request stands for.

use std::collections::BTreeMap;

use trawline_crawl::{Credentials, Source};
use trawline_model::{
    CrawlId, CrawlOptions, KeyValueStore, Published, Site, SiteSpec, Staged, is_web_address,
};

use super::unfinished::{self, UnfinishedCrawl, UnfinishedState};
use crate::request::is_same_source;
use crate::{Backend, CrawlRequest, IngestError};

/// The sites of a store at one moment: published, staged, or with a crawl that did not end well.
#[derive(Default)]
pub struct SiteRegistry {
    sites: Vec<Site>,
    staged: Vec<Staged>,
    /// The recorded end of each site's last crawl, if that was not published.
    ended: Vec<UnfinishedCrawl>,
}

/// The site that a request stands for.
pub(crate) struct ResolvedSite {
    pub spec: SiteSpec,
    pub credentials: Credentials,
}

impl SiteRegistry {
    /// Reads those of `backend` without its write lock. It is empty if there is no store yet.
    pub fn read(backend: &dyn Backend) -> Result<Self, IngestError> {
        let Some(store) = backend.existing_store()? else { return Ok(Self::default()) };
        Ok(Self::load(&*store.read()?)?.with_unfinished(store.key_values()))
    }

    pub(crate) fn load(store: &dyn Published) -> Result<Self, IngestError> {
        Ok(Self { sites: store.sites()?, staged: store.staged()?, ended: Vec::new() })
    }

    /// The same, with the records of crawls that were not published.
    pub(crate) fn with_unfinished(mut self, store: &dyn KeyValueStore) -> Self {
        let mut ended = unfinished::load_all(store);
        ended.retain(|record| {
            let is_newer =
                |site: &Site| (site.crawl.0, !site.notes.is_partial) > (record.crawl, false);
            !self.published(&record.site).is_some_and(is_newer)
        });
        self.ended = ended;
        self
    }

    /// Each site's latest crawl, if it has not been published in full. Ordered by site.
    #[must_use]
    pub fn unfinished(&self) -> Vec<UnfinishedCrawl> {
        let ended = self.ended.iter().map(|record| {
            let resumable = self.is_staged(CrawlId(record.crawl));
            (&record.site, UnfinishedCrawl { resumable, ..record.clone() })
        });
        let mut latest: BTreeMap<_, _> = ended.collect();
        for Staged { crawl, spec } in self.staged.iter().filter(|staged| staged.spec.is_web()) {
            if latest.get(&spec.name).is_none_or(|record| record.crawl < crawl.0) {
                latest.insert(&spec.name, UnfinishedCrawl::interrupted(*crawl, spec));
            }
        }
        latest.into_values().collect()
    }

    /// The spec of a site that is published, or else of its unfinished first crawl.
    pub(crate) fn spec(&self, name: &str) -> Option<&SiteSpec> {
        self.specs().find(|spec| spec.name == name)
    }

    pub(crate) fn published(&self, name: &str) -> Option<&Site> {
        self.sites.iter().find(|site| site.spec.name == name)
    }

    pub(crate) fn staged(&self, name: &str) -> Option<&Staged> {
        self.staged.iter().find(|staged| staged.spec.name == name)
    }

    pub(crate) fn is_published(&self, crawl: CrawlId) -> bool {
        self.sites.iter().any(|site| site.crawl == crawl)
    }

    pub(crate) fn is_staged(&self, crawl: CrawlId) -> bool {
        self.staged.iter().any(|staged| staged.crawl == crawl)
    }

    pub(crate) fn set_staged(&mut self, crawl: CrawlId, spec: &SiteSpec) {
        self.staged.retain(|staged| staged.spec.name != spec.name);
        self.staged.push(Staged { crawl, spec: spec.clone() });
    }

    /// The published site that has this source, in any of its spellings.
    #[must_use]
    pub fn site_of_source(&self, source: &str) -> Option<&Site> {
        let source = Source::parse(source).ok()?.canonical();
        self.sites.iter().find(|site| is_same_source(&site.spec.source, &source))
    }

    /// Whether a site, published or not, has the request's source, and its name if it gives one.
    #[must_use]
    pub fn has_site_for(&self, request: &CrawlRequest) -> bool {
        let Ok(source) = Source::parse(&request.source).map(|it| it.canonical()) else {
            return false;
        };
        let has_name = |spec: &&SiteSpec| request.site.iter().all(|name| *name == spec.name);
        self.specs().filter(has_name).any(|spec| is_same_source(&spec.source, &source))
    }

    /// The site that has the request's name or source, or else a new one.
    pub(crate) fn resolve(&self, request: &CrawlRequest) -> Result<ResolvedSite, IngestError> {
        let parsed = Source::parse(&request.source)?;
        let (source, mut credentials) = (parsed.canonical(), request.credentials_for(&parsed));
        let has_source = |spec: &&SiteSpec| is_same_source(&spec.source, &source);
        let name = (request.site.clone())
            .or_else(|| Some(self.specs().find(has_source)?.name.clone()))
            .unwrap_or_else(|| self.free_name(&parsed));
        if request.existing_only && self.spec(&name).is_none() {
            return Err(IngestError::UnknownSite(name));
        }
        let remembered =
            self.remembered(&name, &source, request).filter(|_| !request.reset_options);

        let needs_credentials = credentials.is_secret();
        let was_private = remembered.filter(has_source).is_some_and(|spec| spec.needs_credentials);
        if was_private && !needs_credentials {
            return Err(IngestError::NeedsCredentials(name));
        }
        let mut options = remembered.map(|spec| spec.options.clone()).unwrap_or_default();
        (request.tuning)(&mut options);
        if is_web_address(&source) && !credentials.share_proxy(&mut options)? {
            return Err(IngestError::NeedsProxy(name));
        }
        Ok(ResolvedSite {
            spec: SiteSpec { name, source, options, needs_credentials },
            credentials,
        })
    }

    /// The spec whose options a request starts from. That of an unfinished crawl counts only for
    /// the same source, and that of a failed recrawl only if the request is about that crawl.
    fn remembered(&self, name: &str, source: &str, request: &CrawlRequest) -> Option<&SiteSpec> {
        let published = self.published(name).map(|site| &site.spec);
        let applies = |record: &&UnfinishedCrawl| match record.state {
            _ if published.is_none() || request.resume == Some(true) => true,
            UnfinishedState::Stopped | UnfinishedState::Interrupted => true,
            UnfinishedState::HeldBack => request.accept_loss,
            UnfinishedState::Failed => false,
        };
        let ended = self.ended.iter().filter(|record| record.site == name).find(applies);
        let ended = ended.map(|record| (record.crawl, &record.spec));
        let staged = self.staged(name).map(|staged| (staged.crawl.0, &staged.spec));
        let unfinished = staged.into_iter().chain(ended);
        let latest =
            unfinished.filter(|it| is_same_source(&it.1.source, source)).max_by_key(|it| it.0);
        latest.map(|(_, spec)| spec).or(published)
    }

    /// The staged crawl that was fetching the pages that `spec` asks for, at whatever pace and
    /// through whatever proxy.
    pub(crate) fn resumable(&self, spec: &SiteSpec) -> Option<CrawlId> {
        let CrawlOptions { concurrency, delay, timeout, proxy_needs_login, .. } = spec.options;
        let is_same = |Staged { spec: earlier, .. }: &&Staged| {
            let options = CrawlOptions {
                concurrency,
                delay,
                timeout,
                proxy: spec.options.proxy.clone(),
                proxy_needs_login,
                ..earlier.options.clone()
            };
            SiteSpec { options, ..earlier.clone() } == *spec
        };
        self.staged.iter().find(is_same).map(|staged| staged.crawl)
    }

    /// A request like `template` for each site, or for the one that it names; `None` if there are
    /// no sites.
    pub fn recrawls(
        &self,
        template: &CrawlRequest,
    ) -> Result<Option<Vec<CrawlRequest>>, IngestError> {
        // A published site counts before a staged one of its name.
        let mut specs: BTreeMap<_, _> = self.specs().rev().map(|spec| (&spec.name, spec)).collect();
        if let Some(name) = &template.site {
            match specs.get(name) {
                None => return Err(IngestError::UnknownSite(name.clone())),
                Some(spec) if spec.source == "-" => {
                    return Err(IngestError::NotRecrawlable(name.clone()));
                }
                Some(_) => specs.retain(|&other, _| other == name),
            }
        } else {
            // A first crawl that read nothing is tried again only by name.
            specs.retain(|name, _| self.published(name).is_some() || self.staged(name).is_some());
        }
        // Secrets go only to a site that was crawled with some, and only if there is no doubt which.
        let private = specs.values().filter(|spec| spec.needs_credentials).count();
        let request = |spec: &&SiteSpec| CrawlRequest {
            source: spec.source.clone(),
            site: Some(spec.name.clone()),
            credentials: if spec.needs_credentials && private == 1 {
                template.credentials.clone()
            } else {
                Credentials { proxy: template.credentials.proxy.clone(), ..Credentials::default() }
            },
            ..template.clone()
        };
        let requests = specs.values().filter(|spec| spec.source != "-").map(request);
        Ok((!specs.is_empty()).then(|| requests.collect()))
    }

    /// The specs of the published sites, then those of staged and of ended crawls.
    fn specs(&self) -> impl DoubleEndedIterator<Item = &SiteSpec> {
        let published = self.sites.iter().map(|site| &site.spec);
        let staged = self.staged.iter().map(|staged| &staged.spec);
        published.chain(staged).chain(self.ended.iter().map(|record| &record.spec))
    }

    /// The source's default name, numbered if another site has it.
    fn free_name(&self, source: &Source) -> String {
        let name = source.default_name();
        let numbered = (2..=self.specs().count() + 1).map(|number| format!("{name}-{number}"));
        let mut names = [name.clone()].into_iter().chain(numbered);
        names.find(|name| self.specs().all(|spec| spec.name != *name)).unwrap_or_default()
    }
}
