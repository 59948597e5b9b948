//! Which of the URLs that a crawl comes across it goes on to read, and in what order.

use std::sync::{Arc, OnceLock};

use trawline_model::{
    Appraisal, CrawlNotes, CrawlOptions, FetchStatus, FrontierEntry, Links, Promise, Status,
    Strategy,
};

use super::guide::{self, Boost, Guide, Scent};
use super::seen::Seen;
use super::trail::{Role, Trail};
use super::traps::{self, Suspect};
use super::{login, media};
use crate::address::{Parts, Resolver, url_of};
use crate::scope::{self, Globs, Scope};
use crate::sitemap::Sitemap;
use crate::{Crawl, CrawlError, limits};

/// Turns links, redirects and sitemap entries into leads, with a refusal where a rule applies.
/// Leads that the frontier is known to have are left out.
pub(super) struct Admission {
    options: CrawlOptions,
    has_session: bool,
    /// The start URL, as the operator gave it.
    asked: String,
    globs: Globs,
    /// Unknown until the start page has been read.
    scope: OnceLock<Scope>,
    seen: Seen,
    pub guide: Option<Guide>,
    /// The start pages beside the start URL.
    pub hits: Vec<String>,
}

/// A page whose links are judged.
pub(super) struct Origin<'a> {
    pub frontier_entry: &'a FrontierEntry,
    pub suspect: Suspect<'a>,
    pub scent: Scent,
    /// Empty unless the crawl has a topic.
    pub appraisal: Appraisal,
}

impl Admission {
    pub fn new(crawl: &Crawl, asked: &str) -> Result<Self, CrawlError> {
        let options = crawl.spec.options.clone();
        Ok(Self {
            has_session: crawl.credentials.header_map()?.contains_key(reqwest::header::COOKIE),
            asked: asked.to_owned(),
            globs: Globs::new(&options)?,
            scope: OnceLock::new(),
            seen: Seen::new(),
            guide: crawl.focus.map(|focus| Guide::new(Arc::clone(&focus.scorer), &options)),
            hits: crawl.focus.map(|focus| focus.start_pages.clone()).unwrap_or_default(),
            options,
        })
    }

    pub fn scope(&self) -> Option<&Scope> {
        self.scope.get()
    }

    /// Takes up what a search, an earlier run or another worker has noted, such as the scope.
    pub fn restore(&self, notes: &CrawlNotes) {
        if let Some(guide) = &self.guide {
            guide.restore(notes);
        }
        if !notes.root.is_empty() {
            self.scope.get_or_init(|| Scope::noted(notes, self.globs.clone()));
        }
    }

    /// Chooses the scope, now that the start URL has led to `start`.
    pub fn choose_scope(&self, start: &str, links: Option<&Links>) {
        let root = scope::choose_root(&self.asked, start, links);
        self.scope.get_or_init(|| Scope::new(root, Some(start.to_owned()), self.globs.clone()));
    }

    /// Whether pages count only if few enough links lead to them.
    pub fn limits_depth(&self) -> bool {
        self.options.max_depth.is_some()
    }

    /// Notes that a lead is being offered. Returns whether the frontier may not have it yet.
    pub fn is_news(&self, frontier_entry: &FrontierEntry) -> bool {
        let rank = if frontier_entry.refusal.is_some() {
            Seen::REFUSED
        } else {
            self.rank(frontier_entry.depth)
        };
        self.seen.insert(&frontier_entry.url, rank)
    }

    /// A shorter path to a URL is news only where depth decides anything.
    fn rank(&self, depth: u32) -> u16 {
        let depth = u16::try_from(depth).unwrap_or(u16::MAX).min(Seen::REFUSED - 1);
        if self.limits_depth() { depth } else { 0 }
    }

    /// The leads for pages that a search found, best first.
    pub fn start_pages(&self, names: &[String]) -> Vec<FrontierEntry> {
        let Some(scope) = self.scope() else { return Vec::new() };
        let urls = names.iter().filter_map(|name| url_of(&scope.root, name));
        let frontier_entry = |url: String| FrontierEntry {
            refusal: self.check(&url, 0, self.options.follow_external).err(),
            priority: guide::START_PRIORITY,
            url,
            ..FrontierEntry::default()
        };
        urls.map(frontier_entry).collect()
    }

    /// The leads for a page's links.
    pub fn links(&self, origin: &Origin, links: &Links) -> Vec<FrontierEntry> {
        let from = origin.frontier_entry;
        // Without a limit of depth, following the links of external pages would never end.
        let is_inside = self.scope().is_some_and(|scope| scope.contains(&from.url));
        let may_leave = self.options.follow_external && (is_inside || self.limits_depth());
        let depth = from.depth.saturating_add(1);
        let frontier_entries = links.followed().filter_map(|(target, url, is_followed)| {
            let promise = origin.appraisal.links.get(target).copied().unwrap_or_default();
            self.frontier_entry(from, url, depth, promise, || {
                self.check(url, depth, may_leave)?;
                if !is_followed {
                    return Err(FetchStatus::new(Status::NoFollow, format!("on {}", from.url)));
                }
                self.trail(origin, url, promise)
            })
        });
        frontier_entries.collect()
    }

    /// What a page adds to the leads for its links, whether they are new or not.
    pub fn boosts(&self, origin: &Origin, links: &Links) -> Vec<Boost> {
        let Appraisal { is_relevant, links: promises } = &origin.appraisal;
        if promises.is_empty() {
            return Vec::new();
        }
        let followed =
            links.followed().filter(|(_, url, is_followed)| *is_followed && !url.is_empty());
        let boosts = followed.filter_map(|(target, url, _)| {
            let promise = *promises.get(target)?;
            let gain = if self.options.is_best_first() { guide::priority(promise.gain) } else { 0 };
            let trail = (*is_relevant || promise.names_topic)
                .then(|| self.trail(origin, url, promise).ok())
                .flatten()
                .map(|trail| trail.encode());
            (gain > 0 || trail.is_some()).then(|| Boost { url: url.to_owned(), gain, trail })
        });
        boosts.collect()
    }

    /// The lead for a page's canonical URL, if that is to be read. It is a hint, so no refusal is recorded.
    pub fn canonical(&self, origin: &Origin, url: &str) -> Option<FrontierEntry> {
        let (depth, promise) = (origin.frontier_entry.depth.saturating_add(1), Promise::default());
        let frontier_entry =
            self.frontier_entry(origin.frontier_entry, url, depth, promise, || {
                self.check(url, depth, false)?;
                self.trail(origin, url, promise)
            });
        frontier_entry.filter(|frontier_entry| frontier_entry.refusal.is_none())
    }

    /// The lead for a redirect's target, which takes the place of its source.
    pub fn redirect(
        &self,
        from: &FrontierEntry,
        trail: &Trail,
        url: &str,
    ) -> Option<FrontierEntry> {
        let trail = Trail { redirects: trail.redirects.saturating_add(1), ..trail.clone() };
        // A search result stands for wherever it leads.
        let is_result = self.options.search_api.is_some() && from.depth == 0;
        self.frontier_entry(from, url, from.depth, Promise::default(), || {
            if self.scope().is_some() {
                self.check(url, from.depth, self.options.follow_external || is_result)?;
                traps::misshapen(url).map_or(Ok(()), Err)?;
            }
            Ok(trail)
        })
    }

    /// Passes on to a redirect's target the promise that its source had gathered.
    pub fn inheritance(&self, from: &FrontierEntry, url: String) -> Option<Boost> {
        let gain = from.priority.clamp(0, guide::START_PRIORITY);
        self.options.is_best_first().then_some(Boost { url, gain, trail: None })
    }

    /// The leads for the entries of a sitemap. No trap rule applies: the site vouches for them.
    pub fn entries(&self, from: &FrontierEntry, nesting: u8, list: &Sitemap) -> Vec<FrontierEntry> {
        let resolver = Resolver::new(&from.url, None);
        let resolve =
            |href: &String| resolver.resolve(href).filter(|url| url.len() <= limits::URL_BYTES);
        // A host's sitemap lists much that lies outside a crawl of one folder, and nobody linked to it.
        let is_inside = |url: &String| self.scope().is_some_and(|scope| scope.contains(url));
        let pages = list.pages.iter().filter_map(resolve).filter(is_inside).filter_map(|url| {
            self.frontier_entry(from, &url, 1, Promise::default(), || {
                self.check(&url, 1, false)?;
                let listed = |guide: &Guide| guide.listed(self.path_promise(&url) > 0.0);
                let scent = self.guide.as_ref().map(listed).transpose()?.unwrap_or_default();
                Ok(Trail { scent, ..Trail::default() })
            })
        });
        let sitemaps = list
            .sitemaps
            .iter()
            .filter_map(resolve)
            .map(|url| listing(url, Role::Listing(nesting + 1)));
        pages.chain(sitemaps).collect()
    }

    fn frontier_entry(
        &self,
        from: &FrontierEntry,
        url: &str,
        depth: u32,
        promise: Promise,
        judge: impl FnOnce() -> Result<Trail, FetchStatus>,
    ) -> Option<FrontierEntry> {
        if url.is_empty() || self.seen.has(url, self.rank(depth)) {
            return None;
        }
        let (trail, refusal) = match judge() {
            Ok(trail) => (trail.encode(), None),
            Err(_) if self.seen.has(url, Seen::REFUSED) => return None,
            Err(fetch_status) => (Vec::new(), Some(fetch_status)),
        };
        let priority = match self.options.strategy {
            Strategy::Best => guide::first_priority(self.path_promise(url), promise, depth),
            Strategy::Bfs => -i64::from(depth),
            Strategy::Dfs => i64::from(depth),
        };
        Some(FrontierEntry {
            url: url.to_owned(),
            depth,
            priority,
            referrer: Some(from.url.clone()),
            trail,
            refusal,
        })
    }

    /// The trail of a link, unless it leads into a trap or too far from the topic.
    fn trail(&self, origin: &Origin, url: &str, promise: Promise) -> Result<Trail, FetchStatus> {
        let mut trail = Trail { history: origin.suspect.judge(url)?, ..Trail::default() };
        if self.guide.is_some() {
            let names_topic = promise.names_topic || self.path_promise(url) > 0.0;
            trail.scent = origin.scent.onward(origin.appraisal.is_relevant, names_topic).check()?;
        }
        Ok(trail)
    }

    fn path_promise(&self, url: &str) -> f64 {
        let appraise = |(guide, scope): (&Guide, &Scope)| guide.appraise_path(scope.path(url));
        self.guide.as_ref().zip(self.scope()).map_or(0.0, appraise)
    }

    /// Applies the rules that need nothing but the URL and its depth.
    fn check(&self, url: &str, depth: u32, may_leave: bool) -> Result<(), FetchStatus> {
        let Some(scope) = self.scope() else { return Ok(()) };
        let parts = Parts::of(url);
        let logs_out = || {
            let fetch_status =
                || FetchStatus::new(Status::Excluded, "it would end the session of --cookie");
            (self.has_session && login::logs_out(parts)).then(fetch_status)
        };
        let too_deep = || {
            let max = self.options.max_depth.filter(|&max| depth > max)?;
            Some(FetchStatus::new(Status::TooDeep, format!("--max-depth {max}")))
        };
        let outside = if may_leave { None } else { scope.outside(url) };
        let refusal =
            outside.or_else(|| scope.excluded(url)).or_else(|| media::unsupported_ending(parts));
        refusal.or_else(logs_out).or_else(too_deep).map_or(Ok(()), Err)
    }
}

/// The lead for a sitemap. It waits for the pages, so that the queue stays short.
pub(super) fn listing(url: String, role: Role) -> FrontierEntry {
    FrontierEntry {
        url,
        priority: i64::MIN,
        trail: Trail { role, ..Trail::default() }.encode(),
        ..FrontierEntry::default()
    }
}
