//! The steering of a topic crawl: which leads come first, and which paths are given up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::{Deserialize, Serialize};
use trawline_model::{CrawlNotes, CrawlOptions, FetchStatus, LinkScorer, Promise, Status};

use crate::address::decode;

/// The most links in a row that are followed with no sign of the topic.
const PATIENCE: u8 = 3;
/// How many irrelevant pages in a row show that a best-first crawl has used up what is relevant.
const DRY_SPELL: u32 = 100;
/// The promise of a link to an index or site map on the start page. It falls with depth.
const DIRECTORY: f64 = 2.0;
/// The priority of a promise of 1. Each level of depth costs one unit, which breaks ties.
const UNITS: f64 = 1e6;
/// Above any promise, and far enough below the largest priority for any number of gains.
pub(super) const START_PRIORITY: i64 = 1 << 44;

/// What a lead's path had to do with the topic.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Scent {
    /// The links followed since a start page, a relevant page or a link that named the topic.
    distance: u8,
    /// Whether nothing in its link or URL names the topic.
    is_blind: bool,
}

/// What a page adds to a lead that may be queued already.
pub(super) struct Boost {
    pub url: String,
    pub gain: i64,
    /// The lead's new trail, if the link to it renews the scent.
    pub trail: Option<Vec<u8>>,
}

pub(super) struct Guide {
    pub scorer: Arc<dyn LinkScorer>,
    /// Whether a dry spell ends the crawl. An operator who names a budget means it to be spent.
    heeds_dry_spells: bool,
    has_found: AtomicBool,
}

impl Scent {
    /// The scent of a link that names the topic, or of a start page.
    const FRESH: Self = Self { distance: 0, is_blind: false };

    /// The scent of a link from a page that was reached with this one.
    pub fn onward(self, is_relevant: bool, names_topic: bool) -> Self {
        let distance = if is_relevant { 1 } else { self.distance.saturating_add(1) };
        if names_topic { Self::FRESH } else { Self { distance, is_blind: true } }
    }

    pub fn check(self) -> Result<Self, FetchStatus> {
        let detail = || format!("more than {PATIENCE} links from the last relevant page");
        (self.distance <= PATIENCE).then_some(self).ok_or_else(|| off_topic(detail()))
    }
}

impl Guide {
    pub fn new(scorer: Arc<dyn LinkScorer>, options: &CrawlOptions) -> Self {
        Self {
            scorer,
            heeds_dry_spells: options.is_best_first() && options.max_pages.is_none(),
            has_found: false.into(),
        }
    }

    pub fn restore(&self, notes: &CrawlNotes) {
        self.has_found.fetch_or(notes.since_relevant.is_some(), Relaxed);
    }

    /// The promise of a URL's path below the root. A query mostly repeats the page's own name,
    /// to edit, print or share it.
    pub fn appraise_path(&self, path: &str) -> f64 {
        self.scorer.appraise_path(&decode(path.split('?').next().unwrap_or_default()))
    }

    /// The scent of a sitemap's entry, if it is to be read. Reading them all would undo the
    /// pruning, but they are the last resort of a crawl whose links led to nothing.
    pub fn listed(&self, names_topic: bool) -> Result<Scent, FetchStatus> {
        if self.has_found.load(Relaxed) && !names_topic {
            return Err(off_topic(
                "only a sitemap leads to it, and its URL does not name the topic",
            ));
        }
        Ok(Scent::FRESH.onward(false, names_topic))
    }

    /// Notes whether a page that has just been read was relevant.
    pub fn note(&self, notes: &mut CrawlNotes, is_relevant: bool) {
        self.has_found.fetch_or(is_relevant, Relaxed);
        let longer = notes.since_relevant.map(|pages| pages.saturating_add(1));
        notes.since_relevant = if is_relevant { Some(0) } else { longer };
    }

    /// Why a queued lead is no longer worth reading, if it is not.
    pub fn give_up(&self, notes: &CrawlNotes, scent: Scent) -> Option<FetchStatus> {
        (self.heeds_dry_spells && scent.is_blind && notes.since_relevant >= Some(DRY_SPELL)).then(
            || off_topic(format!("{DRY_SPELL} more promising pages in a row were irrelevant")),
        )
    }
}

/// The priority that a lead starts with, before any gain.
pub(super) fn first_priority(path_promise: f64, link: Promise, depth: u32) -> i64 {
    let directory =
        if link.is_directory { DIRECTORY / f64::from(depth.max(1)).powi(2) } else { 0.0 };
    priority(path_promise + directory) - i64::from(depth)
}

#[expect(clippy::cast_possible_truncation, reason = "it is clamped to fit")]
pub(crate) fn priority(promise: f64) -> i64 {
    (promise * UNITS).clamp(0.0, f64::from(i32::MAX)) as i64
}

fn off_topic(detail: impl Into<String>) -> FetchStatus {
    FetchStatus::new(Status::OffTopic, detail)
}
