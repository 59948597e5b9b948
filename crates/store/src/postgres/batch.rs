//! A frontier's changes, gathered so that any number of them takes a few statements.

use std::ops::Range;

use foldhash::HashMap;
use trawline_model::{
    ContentId, ContentKey, CrawlId, CrawlRecord, FrontierEntry, HostKey, PackedPage, StoreError,
    UrlState,
};

use super::columns::{Columns, RecordColumns, array, key, text};
use super::connection::{CHUNK, Connection};
use super::published::packed_page;

/// The step of the sequence `content_ids`.
const IDS_PER_BLOCK: i64 = 1024;
/// A statement takes pages until they come to this many bytes.
pub(super) const BYTES_AT_ONCE: usize = 8 << 20;

/// Changes to one crawl that are still to be written.
pub struct Batch {
    /// The crawl.
    pub crawl: CrawlId,
    /// The [`key`] of its site's name.
    pub site: i64,
    free_ids: Range<i64>,
    contents: Vec<Content>,
    pub(super) content_bytes: usize,
    forgotten: Vec<i64>,
    /// With the place of each in the order of arrival.
    offers: HashMap<i64, (usize, FrontierEntry)>,
    arrivals: usize,
    promotions: HashMap<i64, (i64, Option<Vec<u8>>)>,
    /// With the depth that each was read at, if another writer may have lowered it since.
    settled: HashMap<i64, (CrawlRecord, Option<u32>)>,
}

/// A row of the table `contents`.
struct Content {
    id: i64,
    key: ContentKey,
    page: PackedPage,
    /// The row that `page` is a delta from.
    base: Option<i64>,
}

impl Batch {
    /// An empty batch.
    #[must_use]
    pub fn new(crawl: CrawlId, site: i64) -> Self {
        Self {
            crawl,
            site,
            free_ids: 0..0,
            contents: Vec::new(),
            content_bytes: 0,
            forgotten: Vec::new(),
            offers: HashMap::default(),
            arrivals: 0,
            promotions: HashMap::default(),
            settled: HashMap::default(),
        }
    }

    /// Whether [`Batch::put`] must wait for [`Batch::reserve_ids`].
    #[must_use]
    pub fn needs_ids(&self) -> bool {
        self.free_ids.is_empty()
    }

    /// Takes the next block of content ids from the server.
    pub fn reserve_ids(&mut self, db: &Connection) -> Result<(), StoreError> {
        let first = db.one("SELECT nextval('content_ids')", &[], Columns::get)?;
        self.free_ids = first..first + IDS_PER_BLOCK;
        Ok(())
    }

    /// Adds a page's content.
    ///
    /// # Panics
    /// If [`Batch::needs_ids`].
    pub fn put(&mut self, page: &PackedPage, key: ContentKey) -> ContentId {
        let id = self.free_ids.next().expect("ids are reserved before they are needed");
        self.content_bytes += size(page);
        self.contents.push(Content { id, key, page: page.clone(), base: None });
        ContentId(id)
    }

    /// Adds a URL. If it is offered twice, an acceptance and the least depth count.
    pub fn offer(&mut self, frontier_entry: &FrontierEntry) {
        self.arrivals += 1;
        let (_, held) = self
            .offers
            .entry(key(&frontier_entry.url))
            .or_insert_with(|| (self.arrivals, frontier_entry.clone()));
        match (&held.refusal, &frontier_entry.refusal) {
            (Some(_), None) => held.clone_from(frontier_entry),
            (None, None) => held.depth = held.depth.min(frontier_entry.depth),
            (_, Some(_)) => {}
        }
    }

    /// Adds `gain` to the priority of a queued URL, and replaces its trail if one is given.
    pub fn raise_priority(&mut self, url: &str, gain: i64, discovery_path: Option<&[u8]>) {
        let (sum, last_trail) = self.promotions.entry(key(url)).or_default();
        *sum = sum.saturating_add(gain);
        *last_trail = discovery_path.map(<[u8]>::to_vec).or(last_trail.take());
    }

    /// Records what was found at a URL, which was read at the depth `read_at`.
    pub fn settle(&mut self, url: &str, record: &CrawlRecord, read_at: Option<u32>) {
        self.settled.insert(key(url), (record.clone(), read_at));
    }

    /// Removes a URL from the crawl.
    pub fn forget(&mut self, url: &str) {
        let key = key(url);
        self.offers.remove(&key);
        self.promotions.remove(&key);
        self.settled.remove(&key);
        self.forgotten.push(key);
    }

    /// What the crawl will have recorded about a URL, given what the store has.
    #[must_use]
    pub fn overlay(&self, url: &str, stored: Option<UrlState>) -> Option<UrlState> {
        let key = key(url);
        let offered = || {
            let (_, frontier_entry) = self.offers.get(&key)?;
            Some(UrlState {
                fetch_status: frontier_entry.refusal.clone(),
                referrer: frontier_entry.referrer.clone(),
            })
        };
        let url_state = stored.filter(|_| !self.forgotten.contains(&key)).or_else(offered)?;
        let settled = self.settled.get(&key).map(|(record, _)| record.fetch_status.clone());
        Some(UrlState { fetch_status: settled.or(url_state.fetch_status), ..url_state })
    }

    /// Lowers the depth of URLs that are offered by a shorter path, and queues those that have been
    /// read again, since their links now lie less deep too. Returns the host and priority of each.
    pub fn write_depths(&self, db: &Connection) -> Result<Vec<(i64, i64)>, StoreError> {
        let sql = "WITH written AS (
                UPDATE visits v SET depth = new.depth, state = 0
                FROM unnest($2::bigint[], $3::bigint[]) new (key, depth)
                WHERE crawl = $1 AND v.key = ANY($2) AND v.key = new.key
                    AND v.depth > new.depth AND state != 3
                RETURNING host, priority, status
            ) SELECT host, priority FROM written WHERE status IS NOT NULL";
        let accepted =
            self.offers.iter().filter(|(_, (_, frontier_entry))| frontier_entry.refusal.is_none());
        let rows: Vec<_> = accepted
            .map(|(&key, (_, frontier_entry))| (key, i64::from(frontier_entry.depth)))
            .collect();
        let mut queued = Vec::new();
        for rows in rows.chunks(CHUNK) {
            let (keys, depths) = (array(rows, |it| it.0), array(rows, |it| it.1));
            queued.extend(db.all(sql, &[&self.crawl.0, &keys, &depths], Columns::pair)?);
        }
        Ok(queued)
    }

    /// Writes the pages' content, which needs no lock.
    pub fn write_contents(&mut self, db: &Connection) -> Result<(), StoreError> {
        let mut contents = std::mem::take(&mut self.contents);
        self.content_bytes = 0;
        let mut rest = contents.as_mut_slice();
        while !rest.is_empty() {
            let mut bytes = 0;
            let fits = |row: &&Content| {
                let before = bytes;
                bytes += size(&row.page);
                before < BYTES_AT_ONCE
            };
            let count = rest.iter().take_while(fits).count();
            let (rows, later) = rest.split_at_mut(count);
            db.transact(|db| {
                self.make_deltas(db, rows)?;
                self.insert_contents(db, rows)
            })?;
            rest = later;
        }
        Ok(())
    }

    /// Turns each page whose text the site has already into a delta, and locks its base.
    fn make_deltas(&self, db: &Connection, rows: &mut [Content]) -> Result<(), StoreError> {
        let sql = "SELECT text_hash, id, metadata, body FROM contents WHERE id = ANY(ARRAY(
                SELECT max(id) FROM contents
                WHERE site = $1 AND text_hash = ANY($2) AND url_key != ALL($3) GROUP BY text_hash))
            FOR KEY SHARE SKIP LOCKED";
        let (texts, urls) = (array(rows, |it| it.key.text), array(rows, |it| it.key.url));
        let stored = db.all(sql, &[&self.site, &texts, &urls], |row| {
            let (text, id): (i64, i64) = row.pair()?;
            Ok((text, id, packed_page(row)?))
        })?;
        let mut bases: HashMap<_, _> =
            stored.iter().map(|(text, id, page)| (*text, (*id, page))).collect();
        for row in rows {
            if let Some(&(id, base)) = bases.get(&row.key.text) {
                (row.page, row.base) = (row.page.delta_from(base)?, Some(id));
            } else {
                bases.insert(row.key.text, (row.id, &row.page));
            }
        }
        Ok(())
    }

    fn insert_contents(&self, db: &Connection, rows: &[Content]) -> Result<(), StoreError> {
        let sql = "INSERT INTO contents (site, id, metadata, body, base, text_hash, url_key)
            SELECT $1, * FROM unnest(
                $2::bigint[], $3::bytea[], $4::bytea[], $5::bigint[], $6::bigint[], $7::bigint[])";
        let key = |row: &Content| row.base.is_none().then_some(row.key);
        db.run(
            sql,
            &[
                &self.site,
                &array(rows, |it| it.id),
                &array(rows, |it| &it.page.metadata),
                &array(rows, |it| &it.page.body),
                &array(rows, |it| it.base),
                &array(rows, |it| key(it).map(|key| key.text)),
                &array(rows, |it| key(it).map(|key| key.url)),
            ],
        )
        .map(drop)
    }

    /// Writes everything. Returns the host and priority of each URL that joined the queue.
    pub fn write(&mut self, db: &Connection) -> Result<Vec<(i64, i64)>, StoreError> {
        self.write_contents(db)?;
        if !self.forgotten.is_empty() {
            let sql = "DELETE FROM visits WHERE crawl = $1 AND key = ANY($2)";
            db.run(sql, &[&self.crawl.0, &std::mem::take(&mut self.forgotten)])?;
        }
        let mut offers: Vec<_> = self.offers.drain().map(|(_, offer)| offer).collect();
        offers.sort_unstable_by_key(|&(arrival, _)| arrival);
        let mut queued = Vec::new();
        for rows in offers.chunks(CHUNK) {
            queued
                .extend(self.write_offers(db, &array(rows, |(_, frontier_entry)| frontier_entry))?);
        }
        for rows in self.promotions.drain().collect::<Vec<_>>().chunks(CHUNK) {
            let sql = "UPDATE visits v SET priority = priority + gain, trail = coalesce(new.trail, v.trail)
                FROM unnest($2::bigint[], $3::bigint[], $4::bytea[]) new (key, gain, trail)
                WHERE crawl = $1 AND v.key = ANY($2) AND v.key = new.key AND state + 0 = 0";
            let (gains, trails) = (array(rows, |it| it.1.0), array(rows, |it| &it.1.1));
            db.run(sql, &[&self.crawl.0, &array(rows, |it| it.0), &gains, &trails])?;
        }
        for rows in self.settled.drain().collect::<Vec<_>>().chunks(CHUNK) {
            queued.extend(self.write_settled(db, rows)?);
        }
        Ok(queued)
    }

    fn write_offers(
        &self,
        db: &Connection,
        frontier_entries: &[&FrontierEntry],
    ) -> Result<Vec<(i64, i64)>, StoreError> {
        // Most links lead to known URLs, and an upsert would lock the row of each, which is a write.
        let sql = "WITH written AS (
                INSERT INTO visits AS v
                    (crawl, key, host, url, depth, priority, referrer, trail, status, detail, state)
                SELECT $1, *, CASE WHEN status IS NULL THEN 0 ELSE 3 END
                FROM unnest($2::bigint[], $3::bigint[], $4::text[], $5::bigint[], $6::bigint[],
                    $7::text[], $8::bytea[], $9::text[], $10::text[])
                    new (key, host, url, depth, priority, referrer, trail, status, detail)
                WHERE coalesce(
                    (SELECT state = 3 AND new.status IS NULL FROM visits WHERE crawl = $1 AND key = new.key),
                    true)
                ON CONFLICT (crawl, key) DO UPDATE
                SET depth = excluded.depth, priority = excluded.priority, referrer = excluded.referrer,
                    trail = excluded.trail, state = 0, status = NULL, detail = NULL
                RETURNING host, priority, state
            ) SELECT host, priority FROM written WHERE state = 0";
        db.all(
            sql,
            &[
                &self.crawl.0,
                &array(frontier_entries, |frontier_entry| key(&frontier_entry.url)),
                &array(frontier_entries, |frontier_entry| HostKey::of(&frontier_entry.url).0),
                &array(frontier_entries, |frontier_entry| text(&frontier_entry.url)),
                &array(frontier_entries, |frontier_entry| i64::from(frontier_entry.depth)),
                &array(frontier_entries, |frontier_entry| frontier_entry.priority),
                &array(frontier_entries, |frontier_entry| {
                    frontier_entry.referrer.as_deref().map(text)
                }),
                &array(frontier_entries, |frontier_entry| &frontier_entry.discovery_path),
                &array(frontier_entries, |frontier_entry| {
                    frontier_entry.refusal.as_ref().map(|it| it.status.name())
                }),
                &array(frontier_entries, |frontier_entry| {
                    frontier_entry.refusal.as_ref().map(|it| text(&it.detail))
                }),
            ],
            Columns::pair,
        )
    }

    /// A URL that has come to lie less deep while it was being read stays in the queue.
    fn write_settled(
        &self,
        db: &Connection,
        rows: &[(i64, (CrawlRecord, Option<u32>))],
    ) -> Result<Vec<(i64, i64)>, StoreError> {
        let sql = "WITH written AS (
                UPDATE visits v
                SET state = CASE WHEN depth < read_at THEN 0 ELSE 2 END, status = new.status,
                    detail = new.detail, content = new.content, validators = new.validators
                FROM unnest($2::bigint[], $3::bigint[], $4::text[], $5::text[], $6::bigint[], $7::bytea[])
                    new (key, read_at, status, detail, content, validators)
                WHERE crawl = $1 AND v.key = ANY($2) AND v.key = new.key
                RETURNING host, priority, state
            ) SELECT host, priority FROM written WHERE state = 0";
        let RecordColumns { status, detail, content, validators } =
            RecordColumns::of(rows.iter().map(|(_, (record, _))| record))?;
        let (keys, read_at) = (array(rows, |it| it.0), array(rows, |it| it.1.1.map(i64::from)));
        db.all(
            sql,
            &[&self.crawl.0, &keys, &read_at, &status, &detail, &content, &validators],
            Columns::pair,
        )
    }
}

fn size(page: &PackedPage) -> usize {
    page.metadata.len() + page.body.len()
}
