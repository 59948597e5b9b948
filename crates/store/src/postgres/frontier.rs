//! The frontier of a crawl that one process has to itself, such as a folder's.
//!
//! Nobody else changes it, so offers and claims are answered from memory, and written in batches.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;
use trawline_model::{
    Claim, ContentId, ContentKey, ContentStore, CrawlCounts, CrawlId, CrawlNotes, CrawlRecord,
    CrawlWriter, DepthChange, Frontier, FrontierEntry, PackedPage, StoreError, UrlState,
};

use super::batch::{BYTES_AT_ONCE, Batch};
use super::columns::{Columns, array, json, key};
use super::connection::Connection;
use super::published;

pub(super) struct PostgresCrawlWriter<'a> {
    db: &'a Connection,
    batch: Batch,
    /// Whether the site has been published before.
    is_known: bool,
    /// Loaded when it is first needed.
    cache: Option<UrlCache>,
    depth_changes: Vec<DepthChange>,
}

/// The URLs of a crawl, and its queue.
#[derive(Default)]
struct UrlCache {
    /// For each URL, its place in the order of arrival, and whether it was refused.
    met: HashMap<i64, (usize, bool)>,
    arrivals: usize,
    queued: HashMap<i64, FrontierEntry>,
    order: BTreeSet<(Reverse<i64>, usize, i64)>,
}

impl UrlCache {
    fn load(db: &Connection, crawl: CrawlId) -> Result<Self, StoreError> {
        let sql = "SELECT key, state, url, depth, priority, referrer, trail FROM visits
            WHERE crawl = $1 ORDER BY arrival";
        let mut cache = Self::default();
        db.stream(sql, &[&crawl.0], |row| {
            let (key, state): (_, i16) = (row.get()?, row.get()?);
            cache.meet(key, state == 3);
            if state == 0 {
                cache.enqueue(key, row.frontier_entry()?);
            }
            Ok(())
        })?;
        Ok(cache)
    }

    /// Returns whether this changes anything: a new URL, or the acceptance of one that was refused.
    fn meet(&mut self, key: i64, is_refused: bool) -> bool {
        self.arrivals += 1;
        let (arrival, was_refused) = self.met.entry(key).or_insert((self.arrivals, is_refused));
        let is_change = *arrival == self.arrivals || (*was_refused && !is_refused);
        *was_refused &= is_refused;
        is_change
    }

    fn enqueue(&mut self, key: i64, frontier_entry: FrontierEntry) {
        self.order.insert((Reverse(frontier_entry.priority), self.met[&key].0, key));
        self.queued.insert(key, frontier_entry);
    }

    fn dequeue(&mut self, key: i64) -> Option<FrontierEntry> {
        let frontier_entry = self.queued.remove(&key)?;
        self.order.remove(&(Reverse(frontier_entry.priority), self.met[&key].0, key));
        Some(frontier_entry)
    }

    fn pop(&mut self) -> Option<FrontierEntry> {
        self.dequeue(self.order.first()?.2)
    }
}

impl<'a> PostgresCrawlWriter<'a> {
    pub fn open(db: &'a Connection, crawl: CrawlId) -> Result<Self, StoreError> {
        let sql = "SELECT site, EXISTS (SELECT FROM sites WHERE site = crawls.site)
            FROM crawls WHERE id = $1";
        let (site, is_known) = db.one(sql, &[&crawl.0], Columns::pair)?;
        Ok(Self {
            db,
            batch: Batch::new(crawl, site),
            is_known,
            cache: None,
            depth_changes: Vec::new(),
        })
    }

    fn cache(&mut self) -> Result<&mut UrlCache, StoreError> {
        if self.cache.is_none() {
            self.cache = Some(UrlCache::load(self.flushed()?, self.batch.crawl)?);
        }
        Ok(self.cache.get_or_insert_default())
    }

    /// The connection, in a transaction that holds every change so far.
    fn flushed(&mut self) -> Result<&'a Connection, StoreError> {
        self.db.begin("BEGIN")?;
        self.batch.write(self.db)?;
        Ok(self.db)
    }
}

impl Frontier for PostgresCrawlWriter<'_> {
    fn offer(&mut self, frontier_entry: &FrontierEntry) -> Result<bool, StoreError> {
        let (cache, key) = (self.cache()?, key(&frontier_entry.url));
        if !cache.meet(key, frontier_entry.refusal.is_some()) {
            return Ok(false);
        }
        if frontier_entry.refusal.is_none() {
            cache.enqueue(key, frontier_entry.clone());
        }
        self.batch.offer(frontier_entry);
        Ok(frontier_entry.refusal.is_none())
    }

    fn raise_priority(
        &mut self,
        url: &str,
        gain: i64,
        discovery_path: Option<&[u8]>,
    ) -> Result<(), StoreError> {
        let cache = self.cache()?;
        let Some(frontier_entry) = cache.dequeue(key(url)) else { return Ok(()) };
        let priority = frontier_entry.priority.saturating_add(gain);
        let new_trail = discovery_path.map_or(frontier_entry.discovery_path, <[u8]>::to_vec);
        cache.enqueue(
            key(url),
            FrontierEntry { priority, discovery_path: new_trail, ..frontier_entry },
        );
        self.batch.raise_priority(url, gain, discovery_path);
        Ok(())
    }

    fn claim(&mut self, limit: usize) -> Result<Vec<Claim>, StoreError> {
        let cache = self.cache()?;
        let frontier_entries: Vec<FrontierEntry> =
            std::iter::from_fn(|| cache.pop()).take(limit).collect();
        let mut known = HashMap::default();
        if self.is_known && !frontier_entries.is_empty() {
            known = published::known(
                self.db,
                self.batch.site,
                &array(&frontier_entries, |it| key(&it.url)),
            )?;
        }
        let claim = |frontier_entry: FrontierEntry| Claim {
            known: known.remove(&key(&frontier_entry.url)).flatten(),
            frontier_entry,
        };
        Ok(frontier_entries.into_iter().map(claim).collect())
    }

    fn claim_depth_changes(&mut self) -> Vec<DepthChange> {
        std::mem::take(&mut self.depth_changes)
    }

    fn settle(&mut self, url: &str, record: &CrawlRecord) -> Result<(), StoreError> {
        let cache = self.cache()?;
        cache.dequeue(key(url));
        if let Some((_, is_refused)) = cache.met.get_mut(&key(url)) {
            *is_refused = false;
            self.batch.settle(url, record, None);
        }
        Ok(())
    }

    fn url_state(&mut self, url: &str) -> Result<Option<UrlState>, StoreError> {
        published::url_state(self.flushed()?, self.batch.crawl, url)
    }

    fn lower_depth(&mut self, url: &str, depth: u32) -> Result<(), StoreError> {
        if let Some(frontier_entry) = self.cache()?.queued.get_mut(&key(url)) {
            frontier_entry.depth = frontier_entry.depth.min(depth);
        }
        let sql = "UPDATE visits SET depth = $3
            WHERE crawl = $1 AND key = $2 AND depth > $3 AND state != 3
            RETURNING status, detail, content, validators";
        let crawl = self.batch.crawl.0;
        let found =
            self.flushed()?.optional(sql, &[&crawl, &key(url), &i64::from(depth)], Columns::record);
        let record = found?.flatten();
        self.depth_changes.extend(record.map(|record| DepthChange {
            url: url.to_owned(),
            depth,
            record,
        }));
        Ok(())
    }

    fn forget(&mut self, url: &str) -> Result<(), StoreError> {
        let cache = self.cache()?;
        cache.dequeue(key(url));
        cache.met.remove(&key(url));
        self.batch.forget(url);
        Ok(())
    }
}

impl ContentStore for PostgresCrawlWriter<'_> {
    fn put(&mut self, page: &PackedPage, key: ContentKey) -> Result<ContentId, StoreError> {
        if self.batch.content_bytes >= BYTES_AT_ONCE {
            self.flushed()?;
        }
        if self.batch.needs_ids() {
            self.batch.reserve_ids(self.db)?;
        }
        Ok(self.batch.put(page, key))
    }

    fn metadata(&mut self, content: ContentId) -> Result<Vec<u8>, StoreError> {
        published::metadata(self.flushed()?, content)
    }

    fn content(&mut self, content: ContentId) -> Result<PackedPage, StoreError> {
        published::content(self.flushed()?, content)
    }
}

impl CrawlWriter for PostgresCrawlWriter<'_> {
    fn notes(&mut self) -> Result<CrawlNotes, StoreError> {
        self.db.one("SELECT notes FROM crawls WHERE id = $1", &[&self.batch.crawl.0], Columns::json)
    }

    fn set_notes(&mut self, notes: &CrawlNotes) -> Result<(), StoreError> {
        let sql = "UPDATE crawls SET notes = $2 WHERE id = $1";
        self.flushed()?.run(sql, &[&self.batch.crawl.0, &json(notes)?]).map(drop)
    }

    fn counts(&mut self) -> Result<CrawlCounts, StoreError> {
        published::counts(self.flushed()?, self.batch.crawl)
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        self.flushed()?.commit()
    }
}

impl Drop for PostgresCrawlWriter<'_> {
    fn drop(&mut self) {
        self.db.roll_back();
    }
}
