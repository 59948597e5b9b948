//! Crawls that ended without being published, recorded so that every process can show and retry them.
//!
//! The records are in the key-value store. Writing them is best effort: the crawl's own error is
//! the one to report, and a damaged key-value store must not stop a crawl.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use trawline_crawl::Source;
use trawline_model::{CrawlId, KeyValueStore, SiteSpec, UrlKey};
use utoipa::ToSchema;

use crate::reconcile::ShownLoss;
use crate::{IngestError, Loss};

/// An [`UnfinishedCrawl`] with its id and spec, by site.
const CRAWLS: &str = "unfinished-crawls";
/// The [`ShownLoss`] of the last crawl that was held back, by site.
const LOSSES: &str = "held-back-losses";
/// These describe crawls of one store, and mean nothing in another.
pub(crate) const KINDS: [&str; 2] = [CRAWLS, LOSSES];

/// A site's latest crawl, which has not been published in full.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UnfinishedCrawl {
    /// The site's name.
    pub site: String,
    /// How it ended.
    pub state: UnfinishedState,
    /// When it ended, if that is known.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended_at: Option<Timestamp>,
    /// Why it failed or was held back, and the remedy. It may name paths of the machine.
    pub error: Option<String>,
    /// What it would have lost, if it was held back.
    pub loss: Option<Loss>,
    /// Whether what it read is saved, so that it can carry on.
    pub resumable: bool,
    /// What it crawled, and how.
    #[serde(skip)]
    pub spec: SiteSpec,
    #[serde(skip)]
    pub(crate) crawl: i64,
}

/// How an unfinished crawl ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnfinishedState {
    /// It was told to stop.
    Stopped,
    /// No end is recorded: its process was killed, or is still running it.
    Interrupted,
    /// It ended with an error.
    Failed,
    /// The loss guard refused it.
    HeldBack,
}

impl UnfinishedCrawl {
    /// The site's name, unless that is the one that its source gets by default.
    #[must_use]
    pub fn chosen_name(&self) -> Option<&str> {
        let default = Source::parse(&self.spec.source).map(|source| source.default_name());
        default.is_ok_and(|name| name != self.site).then_some(&self.site)
    }

    pub(super) fn interrupted(crawl: CrawlId, spec: &SiteSpec) -> Self {
        Self {
            site: spec.name.clone(),
            state: UnfinishedState::Interrupted,
            ended_at: None,
            error: None,
            loss: None,
            resumable: true,
            spec: spec.clone(),
            crawl: crawl.0,
        }
    }
}

/// Records that a crawl has ended in `error`.
pub(super) fn save(
    store: &dyn KeyValueStore,
    crawl: CrawlId,
    spec: &SiteSpec,
    error: &IngestError,
) {
    let mut record = UnfinishedCrawl::interrupted(crawl, spec);
    record.ended_at = Timestamp::from_second(Timestamp::now().as_second()).ok();
    (record.state, record.error) = match error {
        IngestError::Stopped => (UnfinishedState::Stopped, None),
        IngestError::Loss(_) => (UnfinishedState::HeldBack, Some(error.to_string())),
        _ => (UnfinishedState::Failed, Some(error.to_string())),
    };
    if let IngestError::Loss(loss) = error {
        let keys: Vec<i64> = loss.keys.iter().map(|key| key.0).collect();
        if let Ok(bytes) = postcard::to_stdvec(&(crawl.0, loss.id, loss.remaining_text, keys)) {
            let _ = store.put(LOSSES, &spec.name, &bytes);
        }
        record.loss = Some(loss.clone());
    }
    if let Ok(bytes) = serde_json::to_vec(&(crawl.0, spec, record)) {
        let _ = store.put(CRAWLS, &spec.name, &bytes);
    }
}

/// The record of each site that has one. Some may be older than the site's published crawl.
pub(super) fn load_all(store: &dyn KeyValueStore) -> Vec<UnfinishedCrawl> {
    let load = |site: String| {
        let (crawl, spec, record) =
            serde_json::from_slice(&store.get(CRAWLS, &site).ok()??).ok()?;
        Some(UnfinishedCrawl { spec, crawl, ..record })
    };
    store.list(CRAWLS).into_iter().flatten().filter_map(load).collect()
}

/// The last loss that was held back, if that was after the crawl `published`.
pub(super) fn shown_loss(
    store: &dyn KeyValueStore,
    site: &str,
    published: CrawlId,
) -> Option<ShownLoss> {
    let (crawl, id, remaining_text, keys): (i64, _, _, Vec<i64>) =
        postcard::from_bytes(&store.get(LOSSES, site).ok()??).ok()?;
    let pages = keys.into_iter().map(UrlKey).collect();
    (crawl > published.0).then_some(ShownLoss { id, pages, remaining_text })
}

/// Deletes the records of a site that has been published or removed.
pub(crate) fn delete(store: &dyn KeyValueStore, site: &str) {
    // Deleting from a key-value store that has never been used would create its file.
    if store.get(CRAWLS, site).is_ok_and(|record| record.is_some()) {
        let _ = store.delete(LOSSES, site).and_then(|()| store.delete(CRAWLS, site));
    }
}
