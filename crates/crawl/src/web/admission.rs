//! Which of the URLs that a crawl comes across it goes on to read, and in what order.

use std::sync::OnceLock;

use trawline_model::{CrawlOptions, Lead, Links, Status, Strategy, Verdict};

use super::seen::Seen;
use super::trail::{Role, Trail};
use super::traps::{self, Suspect};
use super::{login, media};
use crate::address::{Parts, Resolver};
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
            options,
        })
    }

    pub fn scope(&self) -> Option<&Scope> {
        self.scope.get()
    }

    /// Takes up the scope that an earlier run chose.
    pub fn restore_scope(&self, root: &str, start: &str) {
        self.scope.get_or_init(|| {
            Scope::new(root.to_owned(), Some(start.to_owned()), self.globs.clone())
        });
    }

    /// Chooses the scope, now that the start URL has led to `start`.
    pub fn choose_scope(&self, start: &str, links: Option<&Links>) {
        self.restore_scope(&scope::choose_root(&self.asked, start, links), start);
    }

    /// Whether pages count only if few enough links lead to them.
    pub fn limits_depth(&self) -> bool {
        self.options.max_depth.is_some()
    }

    /// Notes that a lead is being offered. Returns whether the frontier may not have it yet.
    pub fn is_news(&self, lead: &Lead) -> bool {
        let rank = if lead.refusal.is_some() { Seen::REFUSED } else { self.rank(lead.depth) };
        self.seen.insert(&lead.url, rank)
    }

    /// A shorter path to a URL is news only where depth decides anything.
    fn rank(&self, depth: u32) -> u16 {
        let depth = u16::try_from(depth).unwrap_or(u16::MAX).min(Seen::REFUSED - 1);
        if self.limits_depth() { depth } else { 0 }
    }

    /// The leads for a page's links.
    pub fn links(&self, from: &Lead, links: &Links, suspect: &Suspect) -> Vec<Lead> {
        let mut is_followed = vec![None; links.targets.len()];
        for link in &links.items {
            if let Some(flag) = is_followed.get_mut(link.target as usize) {
                *flag.get_or_insert(false) |= link.follow;
            }
        }
        // Without a limit of depth, following the links of external pages would never end.
        let is_inside = self.scope().is_some_and(|scope| scope.contains(&from.url));
        let may_leave = self.options.follow_external && (is_inside || self.limits_depth());
        let depth = from.depth.saturating_add(1);
        let leads = links.targets.iter().zip(is_followed).filter_map(|(url, is_followed)| {
            let is_followed = is_followed?;
            self.lead(from, url, depth, || {
                self.check(url, depth, may_leave)?;
                if !is_followed {
                    return Err(Verdict::new(Status::NoFollow, format!("on {}", from.url)));
                }
                Ok(Trail { history: suspect.judge(url)?, ..Trail::default() })
            })
        });
        leads.collect()
    }

    /// The lead for a page's canonical URL, if that is to be read. It is a hint, so no refusal is recorded.
    pub fn canonical(&self, from: &Lead, url: &str, suspect: &Suspect) -> Option<Lead> {
        let depth = from.depth.saturating_add(1);
        let lead = self.lead(from, url, depth, || {
            self.check(url, depth, false)?;
            Ok(Trail { history: suspect.judge(url)?, ..Trail::default() })
        });
        lead.filter(|lead| lead.refusal.is_none())
    }

    /// The lead for a redirect's target, which takes the place of its source.
    pub fn redirect(&self, from: &Lead, trail: &Trail, url: &str) -> Option<Lead> {
        let trail = Trail { redirects: trail.redirects.saturating_add(1), ..trail.clone() };
        self.lead(from, url, from.depth, || {
            if self.scope().is_some() {
                self.check(url, from.depth, self.options.follow_external)?;
                traps::misshapen(url).map_or(Ok(()), Err)?;
            }
            Ok(trail)
        })
    }

    /// The leads for the entries of a sitemap. No trap rule applies: the site vouches for them.
    pub fn entries(&self, from: &Lead, nesting: u8, list: &Sitemap) -> Vec<Lead> {
        let resolver = Resolver::new(&from.url, None);
        let resolve =
            |href: &String| resolver.resolve(href).filter(|url| url.len() <= limits::URL_BYTES);
        // A host's sitemap lists much that lies outside a crawl of one folder, and nobody linked to it.
        let is_inside = |url: &String| self.scope().is_some_and(|scope| scope.contains(url));
        let pages = list.pages.iter().filter_map(resolve).filter(is_inside).filter_map(|url| {
            self.lead(from, &url, 1, || self.check(&url, 1, false).map(|()| Trail::default()))
        });
        let sitemaps = list
            .sitemaps
            .iter()
            .filter_map(resolve)
            .map(|url| listing(url, Role::Listing(nesting + 1)));
        pages.chain(sitemaps).collect()
    }

    fn lead(
        &self,
        from: &Lead,
        url: &str,
        depth: u32,
        judge: impl FnOnce() -> Result<Trail, Verdict>,
    ) -> Option<Lead> {
        if url.is_empty() || self.seen.has(url, self.rank(depth)) {
            return None;
        }
        let (trail, refusal) = match judge() {
            Ok(trail) => (trail.encode(), None),
            Err(_) if self.seen.has(url, Seen::REFUSED) => return None,
            Err(verdict) => (Vec::new(), Some(verdict)),
        };
        let priority = match self.options.strategy {
            Strategy::Bfs | Strategy::Best => -i64::from(depth),
            Strategy::Dfs => i64::from(depth),
        };
        Some(Lead {
            url: url.to_owned(),
            depth,
            priority,
            referrer: Some(from.url.clone()),
            trail,
            refusal,
        })
    }

    /// Applies the rules that need nothing but the URL and its depth.
    fn check(&self, url: &str, depth: u32, may_leave: bool) -> Result<(), Verdict> {
        let Some(scope) = self.scope() else { return Ok(()) };
        let parts = Parts::of(url);
        let logs_out = || {
            let verdict = || Verdict::new(Status::Excluded, "it would end the session of --cookie");
            (self.has_session && login::logs_out(parts)).then(verdict)
        };
        let too_deep = || {
            let max = self.options.max_depth.filter(|&max| depth > max)?;
            Some(Verdict::new(Status::TooDeep, format!("--max-depth {max}")))
        };
        let outside = if may_leave { None } else { scope.outside(url) };
        let refusal =
            outside.or_else(|| scope.excluded(url)).or_else(|| media::unsupported_ending(parts));
        refusal.or_else(logs_out).or_else(too_deep).map_or(Ok(()), Err)
    }
}

/// The lead for a sitemap. It waits for the pages, so that the queue stays short.
pub(super) fn listing(url: String, role: Role) -> Lead {
    Lead {
        url,
        priority: i64::MIN,
        trail: Trail { role, ..Trail::default() }.encode(),
        ..Lead::default()
    }
}
