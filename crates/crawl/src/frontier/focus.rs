//! The focused-crawl policy: which URLs come first, and which paths are pruned.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use trawline_model::{CrawlNotes, CrawlOptions, FetchStatus, LinkScore, LinkScorer, Status};

use crate::uri::decode;

/// The most links in a row that are followed with no sign of the topic, which is known as
/// tunnelling.
const MAX_TUNNEL_LENGTH: u8 = 3;
/// How many irrelevant pages in a row show that a best-first crawl has used up what is relevant.
const MAX_IRRELEVANT_RUN: u32 = 100;
/// The score of a link to an index or site map on the start page. It falls with depth.
const DIRECTORY: f64 = 2.0;
/// The priority of a score of 1. Each level of depth costs one unit, which breaks ties.
const UNITS: f64 = 1e6;
/// The priority of a seed. It is above any score, and leaves room for boosts without overflowing.
pub(crate) const START_PRIORITY: i64 = 1 << 44;

/// How close the path to a URL stayed to the topic.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FocusScore {
    /// The links followed since a start page, a relevant page or a link that named the topic.
    distance: u8,
    /// Whether nothing in its link or URL names the topic.
    is_unpromising: bool,
}

/// A rise in the priority of a URL that may be queued already.
pub(crate) struct PriorityBoost {
    pub url: String,
    pub gain: i64,
    /// The URL's new discovery path, if this link gives it a better focus score.
    pub discovery_path: Option<Vec<u8>>,
}

pub(crate) struct FocusPolicy {
    pub scorer: Arc<dyn LinkScorer>,
    /// Whether a long run of irrelevant pages ends the crawl. With `--max-pages` the whole budget
    /// is spent.
    stops_after_irrelevant_run: bool,
    has_found: AtomicBool,
}

impl FocusScore {
    /// The focus score of a link that names the topic, or of a start page.
    const FRESH: Self = Self { distance: 0, is_unpromising: false };

    /// The focus score of a link from a page that was reached with this one.
    pub fn onward(self, is_relevant: bool, names_topic: bool) -> Self {
        let distance = if is_relevant { 1 } else { self.distance.saturating_add(1) };
        if names_topic { Self::FRESH } else { Self { distance, is_unpromising: true } }
    }

    pub fn check(self) -> Result<Self, FetchStatus> {
        let detail = || format!("more than {MAX_TUNNEL_LENGTH} links from the last relevant page");
        (self.distance <= MAX_TUNNEL_LENGTH).then_some(self).ok_or_else(|| off_topic(detail()))
    }
}

impl FocusPolicy {
    pub fn new(scorer: Arc<dyn LinkScorer>, options: &CrawlOptions) -> Self {
        Self {
            scorer,
            stops_after_irrelevant_run: options.is_best_first() && options.max_pages.is_none(),
            has_found: false.into(),
        }
    }

    pub fn restore(&self, notes: &CrawlNotes) {
        self.has_found.fetch_or(notes.since_relevant.is_some(), Relaxed);
    }

    /// The score of a URL's path below the root. A query mostly repeats the page's own name,
    /// to edit, print or share it.
    pub fn score_path(&self, path: &str) -> f64 {
        self.scorer.score_path(&decode(path.split('?').next().unwrap_or_default()))
    }

    /// The focus score of a sitemap's URL, if it is to be read. Reading them all would undo the
    /// pruning, so URLs that do not name the topic are read only while nothing relevant has been
    /// found.
    pub fn sitemap_score(&self, names_topic: bool) -> Result<FocusScore, FetchStatus> {
        if self.has_found.load(Relaxed) && !names_topic {
            return Err(off_topic(
                "only a sitemap leads to it, and its URL does not name the topic",
            ));
        }
        Ok(FocusScore::FRESH.onward(false, names_topic))
    }

    /// Notes whether a page that has just been read was relevant.
    pub fn note(&self, notes: &mut CrawlNotes, is_relevant: bool) {
        self.has_found.fetch_or(is_relevant, Relaxed);
        let longer = notes.since_relevant.map(|pages| pages.saturating_add(1));
        notes.since_relevant = if is_relevant { Some(0) } else { longer };
    }

    /// Why a queued frontier entry is no longer worth reading, if it is not.
    pub fn prune(&self, notes: &CrawlNotes, focus_score: FocusScore) -> Option<FetchStatus> {
        (self.stops_after_irrelevant_run
            && focus_score.is_unpromising
            && notes.since_relevant >= Some(MAX_IRRELEVANT_RUN))
        .then(|| {
            off_topic(format!("{MAX_IRRELEVANT_RUN} more promising pages in a row were irrelevant"))
        })
    }
}

/// The priority that a frontier entry starts with, before any gain.
pub(crate) fn first_priority(path_score: f64, link: LinkScore, depth: u32) -> i64 {
    let directory =
        if link.is_directory { DIRECTORY / f64::from(depth.max(1)).powi(2) } else { 0.0 };
    priority(path_score + directory) - i64::from(depth)
}

#[expect(clippy::cast_possible_truncation, reason = "it is clamped to fit")]
pub(crate) fn priority(link_score: f64) -> i64 {
    (link_score * UNITS).clamp(0.0, f64::from(i32::MAX)) as i64
}

fn off_topic(detail: impl Into<String>) -> FetchStatus {
    FetchStatus::new(Status::OffTopic, detail)
}

/// The settings of a focused crawl.
pub struct Focus {
    /// Judges its pages and links.
    pub scorer: Arc<dyn LinkScorer>,
    /// The URLs, or ids below the site, of pages to read first. The scope holds for them too.
    pub start_pages: Vec<String>,
}
