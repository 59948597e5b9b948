//! What there is to say about a site or a page: its words, its links and its topics.
//!
//! What takes a pass over a whole site is worked out once for each state of that site, cut down to
//! what can be shown, and cached in the store.

mod links;
mod phrase_summary;

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use trawline_cloud::Word;
use trawline_corpus::site_cache::{CacheEntry, fingerprint};
use trawline_insights::{LinkMap, PhraseSummary};
use trawline_model::{Cache, Site};

pub use links::{Hubs, Neighbours};

use crate::cache::{CacheExt, key};
use crate::locate::{locate, named_site};
use crate::topics::{Classified, PageTopics, Thresholds};
use crate::{Audit, Engine, Error, FaultKind, OnMiss, PageRow, WordCloud};

/// Raised whenever the same pages would give other results, or their types change.
const VERSION: u32 = 4;

/// The sites whose results are in memory at once.
const SITES: usize = 8;

/// The results that were last used.
pub(crate) struct InsightCaches {
    sites: Cache<PhraseSummary>,
    pages: Cache<PhraseSummary>,
    on_topic: Cache<Vec<Word>>,
    clouds: Cache<WordCloud>,
    links: Cache<LinkMap>,
    audits: Cache<Audit>,
    topics: Cache<Classified>,
}

impl Default for InsightCaches {
    fn default() -> Self {
        Self {
            sites: Cache::with_entries(SITES),
            pages: Cache::with_entries(16),
            on_topic: Cache::with_entries(16),
            clouds: Cache::with_entries(16),
            links: Cache::with_entries(SITES),
            audits: Cache::with_entries(SITES),
            topics: Cache::with_entries(SITES),
        }
    }
}

/// The questions that can be asked of a site, or of one of its pages.
///
/// With [`OnMiss::Skip`], each answer that would take a pass over the site is `None`.
pub struct Insights<'a> {
    engine: &'a Engine,
    site: Site,
    page: Option<PageRow>,
    on_miss: OnMiss,
}

impl Engine {
    /// The insights into a site or, given a URL or id, into that page of it.
    pub fn insights(
        &self,
        site: &str,
        page: Option<&str>,
        on_miss: OnMiss,
    ) -> Result<Insights<'_>, Error> {
        let store = self.published()?;
        let page = page.map(|page| locate(&*store, page, Some(site))).transpose()?;
        let site = named_site(&*store, site)?;
        Ok(Insights { engine: self, site, page: page.map(|found| found.page.into()), on_miss })
    }
}

impl Insights<'_> {
    /// The page, unless they are of the whole site.
    #[must_use]
    pub fn page(&self) -> Option<&PageRow> {
        self.page.as_ref()
    }

    /// Where the site stands in its topic tree.
    pub fn topics(&self) -> Result<Option<Arc<Classified>>, Error> {
        let Self { engine, on_miss, .. } = *self;
        let thresholds = Thresholds::new(Thresholds::SPECIFICITY, None)?;
        let key = key((self.fingerprint(), PageTopics::changed(engine.store()?.key_values())?));
        engine
            .insight_caches
            .topics
            .look_up(on_miss, key, || engine.classify_site(self.name(), thresholds))
    }

    /// The faults of the whole site, of every kind.
    pub fn audit(&self) -> Result<Option<Arc<Audit>>, Error> {
        // An audit also looks at files that are no pages, such as pictures.
        let fingerprint =
            trawline_model::stable_hash(&(self.fingerprint(), self.site.notes.reread_by));
        self.cached("audit", fingerprint, &self.engine.insight_caches.audits, || {
            Ok(self.engine.audit(Some(self.name()), FaultKind::ALL)?.remove(0))
        })
    }

    fn name(&self) -> &str {
        &self.site.spec.name
    }

    fn fingerprint(&self) -> u64 {
        fingerprint(VERSION, &self.site)
    }

    /// A result of the whole site: from memory, from the store or, if `on_miss` allows, from `make`.
    fn cached<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        fingerprint: u64,
        cache: &Cache<T>,
        make: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Option<Arc<T>>, Error> {
        let kept = CacheEntry {
            key_values: self.engine.store()?.key_values(),
            site: self.name(),
            name,
            fingerprint,
        };
        let known = cache.look_up(self.on_miss, fingerprint, || kept.get_or_make(make))?;
        Ok(known.or_else(|| kept.get().map(|saved| cache.insert(fingerprint, saved))))
    }
}
