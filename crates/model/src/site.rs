//! Sites: the sources that a data folder holds.

use serde::{Deserialize, Serialize};

use crate::query_parameters::is_secret;
use crate::{CrawlId, CrawlOptions, Status};

/// What to crawl, and how.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredSpec")]
pub struct SiteSpec {
    /// The name that hits and filters use.
    pub name: String,
    /// The start URL, the absolute path of a folder or file, or `-`.
    pub source: String,
    /// How to crawl it.
    pub options: CrawlOptions,
    /// Whether it was crawled with credentials, which are themselves never stored.
    pub needs_credentials: bool,
}

/// A [`SiteSpec`] as it is stored. In format 1, a start URL keeps the tokens in its query, and
/// they do not count as credentials.
#[derive(Deserialize)]
struct StoredSpec {
    name: String,
    source: String,
    options: CrawlOptions,
    needs_credentials: bool,
}

impl From<StoredSpec> for SiteSpec {
    fn from(StoredSpec { name, source, options, needs_credentials }: StoredSpec) -> Self {
        let (page, query) = source.split_once('?').unwrap_or_default();
        if !is_web_address(page) || !query.split('&').any(is_secret) {
            return Self { name, source, options, needs_credentials };
        }
        let kept = query.split('&').filter(|pair| !is_secret(pair)).collect::<Vec<_>>().join("&");
        let source = if kept.is_empty() { page.to_owned() } else { format!("{page}?{kept}") };
        Self { name, source, options, needs_credentials: true }
    }
}

/// What a crawl learns about a site as a whole. It is saved with the frontier, to resume from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct CrawlNotes {
    /// The URL, ending in a slash, that the paths of the site's pages are relative to.
    pub root: String,
    /// The URL of the start page after its redirects, if the source has one.
    pub start: Option<String>,
    /// Set if the start URL redirected out of its folder, and the start page links back into it.
    /// Both folders are then in scope, and this is the one that is not the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_root: Option<String>,
    /// Whether the source is a web archive, whose pages are no files although it is one.
    pub is_archive: bool,
    /// The hosts of a search endpoint's results, which are in scope too.
    pub hosts: Vec<String>,
    /// The sitemaps that robots.txt names, while workers share the crawl.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sitemaps: Vec<String>,
    /// The pages that a topic crawl has read since its last relevant one, if it has found any.
    pub since_relevant: Option<u32>,
    /// Set if the crawl may have missed pages that still exist, to a sentence that tells users why.
    pub incomplete: Option<String>,
    /// Which pages the crawl may have missed, if it is `incomplete`.
    pub gaps: CrawlGaps,
    /// What the operator should know, each said once.
    pub warnings: Vec<String>,
    /// When its first run began, in seconds since 1970.
    pub started_at: Option<i64>,
    /// Set if the published copies were read with credentials and this crawl has none, or the
    /// reverse. A 304 would then confirm a copy that the server made for another reader.
    pub ignores_validators: bool,
    /// Set in a published site whose crawl had not finished.
    pub is_partial: bool,
    /// In a published site, the pages that keep a copy from an earlier crawl.
    pub kept_pages: u64,
    /// When the oldest of those copies was read, in seconds since 1970.
    pub oldest_copy_at: Option<i64>,
    /// Whether a Markdown file takes in others, so that an edit of one file may change other pages.
    pub has_partials: bool,
    /// In a published site, each status of URLs that are no pages, with their number and the first few.
    pub left_out: Option<Vec<(Status, u64, Vec<String>)>>,
    /// In a published site, how many more pages can gain a block before one may become boilerplate.
    pub boilerplate_headroom: u32,
    /// In a published site, the id of the last crawl that changed its pages in place.
    pub amended_by: Option<i64>,
    /// The same, of the last that read it in place, whether or not a page had changed.
    pub reread_by: Option<i64>,
}

/// What tells whether a stored page that an incomplete crawl did not reach may still exist.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrawlGaps {
    /// Why the crawl is incomplete.
    pub reason: IncompleteReason,
    /// The rules of the start page's robots.txt that apply to Trawline, in that file's format.
    pub robots: String,
    /// Whether a folder or a JSON Lines file could not be read, so that any document may be in it.
    pub has_unread_documents: bool,
    /// Whether a folder or a JSON Lines file lies beyond the maximum depth.
    pub has_deep_documents: bool,
    /// The lines of JSON Lines files that hold no document.
    pub bad_lines: Vec<BadLine>,
}

/// Why a crawl may have missed pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IncompleteReason {
    /// Part of the source could not be read, or was pruned as off the topic.
    #[default]
    Unread,
    /// It stopped at the maximum number of pages. This replaces any other reason.
    PageLimit,
    /// Some pages lie beyond the maximum depth, and there is no other reason.
    DepthLimit,
}

/// A line of a JSON Lines file that holds no document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BadLine {
    /// A hash of its bytes, which stays the same when edits to other lines change its number.
    pub hash: u64,
    /// The id of the document that it was meant to hold, if that can be made out.
    pub id: Option<String>,
}

impl CrawlNotes {
    /// More would bury the summary. `explain` still knows about each URL.
    const MAX_WARNINGS: usize = 20;

    /// Adds a warning, unless it is there or there are too many.
    pub fn warn(&mut self, warning: String) {
        if self.warnings.len() < Self::MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Takes in what another worker has made of `base`, from which these notes come too.
    pub fn rebase(&mut self, base: &Self, theirs: &Self) {
        let ours = std::mem::replace(self, theirs.clone());
        // One worker reads the start page, and no other reads anything before it has.
        if ours.root != base.root {
            (self.root, self.start, self.sitemaps) = (ours.root, ours.start, ours.sitemaps);
            (self.second_root, self.gaps.robots) = (ours.second_root, ours.gaps.robots);
        }
        self.since_relevant = match (ours.since_relevant, base.since_relevant) {
            (Some(now), Some(then)) if now >= then => {
                self.since_relevant.map(|pages| pages.saturating_add(now - then))
            }
            (now, _) => now.or(self.since_relevant),
        };
        if self.incomplete.is_none() {
            (self.incomplete, self.gaps.reason) = (ours.incomplete, ours.gaps.reason);
        }
        for warning in ours.warnings {
            self.warn(warning);
        }
    }
}

/// A published site.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    /// The crawl that it was published from.
    pub crawl: CrawlId,
    /// What was crawled, and how.
    pub spec: SiteSpec,
    /// What the crawl learned about it.
    pub notes: CrawlNotes,
    /// The hashes of the blocks that the whole site repeats, sorted.
    pub boilerplate: Vec<u64>,
    /// The number of its pages.
    pub pages: u64,
    /// When its last crawl was published, in seconds since 1970.
    pub crawled_at: i64,
}

impl Site {
    /// The earliest time at which its crawl may have read a page, in seconds since 1970.
    #[must_use]
    pub fn read_at(&self) -> i64 {
        self.notes.started_at.unwrap_or(self.crawled_at)
    }

    /// Whether its URLs stand for files, rather than for what a server answered.
    #[must_use]
    pub fn has_files(&self) -> bool {
        !self.spec.is_web() && !self.notes.is_archive
    }
}

impl SiteSpec {
    /// Whether the site is crawled over HTTP.
    #[must_use]
    pub fn is_web(&self) -> bool {
        is_web_address(&self.source)
    }
}

/// Whether `text` is an http(s) URL, which a browser can safely be sent to.
#[must_use]
pub fn is_web_address(text: &str) -> bool {
    let scheme = text.split_once("://").map_or("", |(scheme, _)| scheme);
    scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
}
