//! Decides which discovered URLs are crawled, and with what priority.

use std::sync::{Arc, OnceLock};

use trawline_model::{
    CrawlNotes, CrawlOptions, FetchStatus, FrontierEntry, LinkScore, Links, PageScores, Status,
    Strategy,
};

use super::discovery_path::{DiscoveryPath, UrlKind};
use super::focus::{
    Focus, FocusPolicy, FocusScore, PriorityBoost, START_PRIORITY, first_priority, priority,
};
use super::scope::{Globs, Scope};
use super::seen::SeenUrls;
use super::traps::{self, TrapDetector};
use crate::error::CrawlError;
use crate::fetch::credentials::Credentials;
use crate::limits;
use crate::parse::by_product;
use crate::parse::media;
use crate::parse::sitemap::Sitemap;
use crate::uri::resolver::Resolver;
use crate::uri::{Parts, login, url_of};

/// Turns links, redirects and sitemap entries into frontier entries, with a refusal where a rule
/// applies. URLs that the frontier is known to have are left out.
pub(crate) struct CandidateFilter {
    options: CrawlOptions,
    has_session: bool,
    /// The start URL, as the operator gave it.
    asked: String,
    globs: Globs,
    /// Unknown until the start page has been read.
    scope: OnceLock<Scope>,
    seen: SeenUrls,
    pub focus_policy: Option<FocusPolicy>,
    /// The start pages beside the start URL.
    pub seeds: Vec<String>,
}

/// A page whose links are judged.
pub(crate) struct SourcePage<'a> {
    pub entry: &'a FrontierEntry,
    pub traps: TrapDetector<'a>,
    pub focus_score: FocusScore,
    /// Empty unless the crawl has a topic.
    pub page_scores: PageScores,
}

impl CandidateFilter {
    pub fn new(
        options: &CrawlOptions,
        credentials: &Credentials,
        focus: Option<&Focus>,
        asked: &str,
    ) -> Result<Self, CrawlError> {
        let options = options.clone();
        Ok(Self {
            has_session: credentials.header_map()?.contains_key(reqwest::header::COOKIE)
                || !credentials.query.is_empty(),
            asked: asked.to_owned(),
            globs: Globs::new(&options)?,
            scope: OnceLock::new(),
            seen: SeenUrls::new(),
            focus_policy: focus.map(|focus| FocusPolicy::new(Arc::clone(&focus.scorer), &options)),
            seeds: focus.map(|focus| focus.start_pages.clone()).unwrap_or_default(),
            options,
        })
    }

    pub fn scope(&self) -> Option<&Scope> {
        self.scope.get()
    }

    /// Restores the scope and the focus from the notes of an earlier run or another worker.
    pub fn restore(&self, notes: &CrawlNotes) {
        if let Some(focus_policy) = &self.focus_policy {
            focus_policy.restore(notes);
        }
        if !notes.root.is_empty() {
            self.scope.get_or_init(|| Scope::noted(notes, self.globs.clone()));
        }
    }

    /// Chooses the scope, now that the start URL has led to `start`.
    pub fn choose_scope(&self, start: &str, links: Option<&Links>) {
        self.scope.get_or_init(|| Scope::of_start(&self.asked, start, links, self.globs.clone()));
    }

    /// Whether the crawl has a maximum depth.
    pub fn limits_depth(&self) -> bool {
        self.options.max_depth.is_some()
    }

    /// Notes that a frontier entry is being offered. Returns whether the frontier may not have it
    /// yet.
    pub fn is_new(&self, entry: &FrontierEntry) -> bool {
        let rank = if entry.refusal.is_some() { SeenUrls::REFUSED } else { self.rank(entry.depth) };
        self.seen.insert(&entry.url, rank)
    }

    /// The rank of a URL in [`SeenUrls`]. A shorter path to a known URL matters only under a
    /// maximum depth.
    fn rank(&self, depth: u32) -> u16 {
        let depth = u16::try_from(depth).unwrap_or(u16::MAX).min(SeenUrls::REFUSED - 1);
        if self.limits_depth() { depth } else { 0 }
    }

    /// The frontier entries for pages that a search found, best first.
    pub fn start_pages(&self, names: &[String]) -> Vec<FrontierEntry> {
        let Some(scope) = self.scope() else { return Vec::new() };
        let urls = names.iter().filter_map(|name| url_of(&scope.root, name));
        let entry = |url: String| FrontierEntry {
            refusal: self.check(&url, 0, self.options.follow_external).err(),
            priority: START_PRIORITY,
            url,
            ..FrontierEntry::default()
        };
        urls.map(entry).collect()
    }

    /// The frontier entries for a page's links.
    pub fn links(&self, origin: &SourcePage, links: &Links) -> Vec<FrontierEntry> {
        let from = origin.entry;
        // Without a limit of depth, following the links of external pages would never end.
        let is_inside = self.scope().is_some_and(|scope| scope.contains(&from.url));
        let may_leave = self.options.follow_external && (is_inside || self.limits_depth());
        let depth = from.depth.saturating_add(1);
        let entries = links.followed().filter_map(|(target, url, is_followed)| {
            let link_score = origin.page_scores.links.get(target).copied().unwrap_or_default();
            self.entry(from, url, depth, link_score, || {
                self.check(url, depth, may_leave)?;
                if !is_followed {
                    return Err(FetchStatus::new(Status::NoFollow, format!("on {}", from.url)));
                }
                self.discovery_path(origin, url, link_score)
            })
        });
        entries.collect()
    }

    /// The priority boosts that a page gives to the targets of its links, new or queued.
    pub fn boosts(&self, origin: &SourcePage, links: &Links) -> Vec<PriorityBoost> {
        let PageScores { is_relevant, links: link_scores } = &origin.page_scores;
        if link_scores.is_empty() {
            return Vec::new();
        }
        let followed =
            links.followed().filter(|(_, url, is_followed)| *is_followed && !url.is_empty());
        let boosts = followed.filter_map(|(target, url, _)| {
            let link_score = *link_scores.get(target)?;
            let gain = if self.options.is_best_first() { priority(link_score.gain) } else { 0 };
            let discovery_path = (*is_relevant || link_score.names_topic)
                .then(|| self.discovery_path(origin, url, link_score).ok())
                .flatten()
                .map(|discovery_path| discovery_path.encode());
            (gain > 0 || discovery_path.is_some()).then(|| PriorityBoost {
                url: url.to_owned(),
                gain,
                discovery_path,
            })
        });
        boosts.collect()
    }

    /// The frontier entry for a page's canonical URL, if that is to be read. It is a hint, so no
    /// refusal is recorded.
    pub fn canonical(&self, origin: &SourcePage, url: &str) -> Option<FrontierEntry> {
        let (depth, link_score) = (origin.entry.depth.saturating_add(1), LinkScore::default());
        let entry = self.entry(origin.entry, url, depth, link_score, || {
            self.check(url, depth, false)?;
            self.discovery_path(origin, url, link_score)
        });
        entry.filter(|entry| entry.refusal.is_none())
    }

    /// The frontier entry for a redirect's target, which takes the place of its source.
    pub fn redirect(
        &self,
        from: &FrontierEntry,
        discovery_path: &DiscoveryPath,
        url: &str,
    ) -> Option<FrontierEntry> {
        let discovery_path = DiscoveryPath {
            redirects: discovery_path.redirects.saturating_add(1),
            ..discovery_path.clone()
        };
        // A search result stands for wherever it leads.
        let is_result = self.options.search_api.is_some() && from.depth == 0;
        self.entry(from, url, from.depth, LinkScore::default(), || {
            if self.scope().is_some() {
                self.check(url, from.depth, self.options.follow_external || is_result)?;
                traps::by_url_shape(url).map_or(Ok(()), Err)?;
            }
            Ok(discovery_path)
        })
    }

    /// Gives a redirect's target the priority that its source had gathered.
    pub fn redirect_boost(&self, from: &FrontierEntry, url: String) -> Option<PriorityBoost> {
        let gain = from.priority.clamp(0, START_PRIORITY);
        self.options.is_best_first().then_some(PriorityBoost { url, gain, discovery_path: None })
    }

    /// The frontier entries for the URLs of a sitemap. No trap rule applies, as the site has listed
    /// them on purpose.
    pub fn entries(&self, from: &FrontierEntry, nesting: u8, list: &Sitemap) -> Vec<FrontierEntry> {
        let resolver = Resolver::new(&from.url, None);
        let resolve =
            |href: &String| resolver.resolve(href).filter(|url| url.len() <= limits::URL_BYTES);
        // A host's sitemap lists many URLs outside the scope. Nothing links to them, so no refusal
        // is recorded.
        let is_inside = |url: &String| self.scope().is_some_and(|scope| scope.contains(url));
        let pages = list.pages.iter().filter_map(resolve).filter(is_inside).filter_map(|url| {
            self.entry(from, &url, 1, LinkScore::default(), || {
                self.check(&url, 1, false)?;
                let sitemap_score = |focus_policy: &FocusPolicy| {
                    focus_policy.sitemap_score(self.path_score(&url) > 0.0)
                };
                let focus_score =
                    self.focus_policy.as_ref().map(sitemap_score).transpose()?.unwrap_or_default();
                Ok(DiscoveryPath { focus_score, ..DiscoveryPath::default() })
            })
        });
        let sitemaps = list
            .sitemaps
            .iter()
            .filter_map(resolve)
            .map(|url| listing(url, UrlKind::Listing(nesting + 1)));
        pages.chain(sitemaps).collect()
    }

    fn entry(
        &self,
        from: &FrontierEntry,
        url: &str,
        depth: u32,
        link_score: LinkScore,
        judge: impl FnOnce() -> Result<DiscoveryPath, FetchStatus>,
    ) -> Option<FrontierEntry> {
        if url.is_empty() || self.seen.has(url, self.rank(depth)) {
            return None;
        }
        let (discovery_path, refusal) = match judge() {
            Ok(discovery_path) => (discovery_path.encode(), None),
            Err(_) if self.seen.has(url, SeenUrls::REFUSED) => return None,
            Err(fetch_status) => (Vec::new(), Some(fetch_status)),
        };
        let priority = match self.options.strategy {
            Strategy::Best => first_priority(self.path_score(url), link_score, depth),
            Strategy::Bfs => -i64::from(depth),
            Strategy::Dfs => i64::from(depth),
        };
        Some(FrontierEntry {
            url: url.to_owned(),
            depth,
            priority,
            referrer: Some(from.url.clone()),
            discovery_path,
            refusal,
        })
    }

    /// The discovery path of a link, unless it leads into a trap or too far from the topic.
    fn discovery_path(
        &self,
        origin: &SourcePage,
        url: &str,
        link_score: LinkScore,
    ) -> Result<DiscoveryPath, FetchStatus> {
        let mut discovery_path =
            DiscoveryPath { history: origin.traps.judge(url)?, ..DiscoveryPath::default() };
        if self.focus_policy.is_some() {
            let names_topic = link_score.names_topic || self.path_score(url) > 0.0;
            discovery_path.focus_score =
                origin.focus_score.onward(origin.page_scores.is_relevant, names_topic).check()?;
        }
        Ok(discovery_path)
    }

    fn path_score(&self, url: &str) -> f64 {
        let score = |(focus_policy, scope): (&FocusPolicy, &Scope)| {
            focus_policy.score_path(scope.path(url))
        };
        self.focus_policy.as_ref().zip(self.scope()).map_or(0.0, score)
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
        // A link to llms.txt or sitemap.txt is followed, for the pages that it lists.
        let is_wanted =
            || media::has_listing_name(parts.path) || self.globs.include.names(parts.file);
        let by_product = || by_product::by_name(parts.file).filter(|_| !is_wanted());
        refusal.or_else(by_product).or_else(logs_out).or_else(too_deep).map_or(Ok(()), Err)
    }
}

/// The frontier entry for a sitemap. It has the lowest priority, so that the queue stays short.
pub(crate) fn listing(url: String, kind: UrlKind) -> FrontierEntry {
    FrontierEntry {
        url,
        priority: i64::MIN,
        discovery_path: DiscoveryPath { kind, ..DiscoveryPath::default() }.encode(),
        ..FrontierEntry::default()
    }
}
