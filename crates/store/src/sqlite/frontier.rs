//! The frontier of one crawl, in the table `visits`.

use rusqlite::{Connection, OptionalExtension, params};
use trawline_model::{
    Claim, ContentId, ContentKey, ContentStore, CrawlCounts, CrawlId, CrawlNotes, CrawlRecord,
    CrawlWriter, DepthChange, Frontier, FrontierEntry, PackedPage, StoreError, UrlKey, UrlState,
};

use super::error::OrStoreError;
use super::published::{self, OF_CRAWL, all, one};
use super::rows;

/// A frontier whose changes gather in one transaction until they are committed.
pub(super) struct SqliteCrawlWriter<'a> {
    db: &'a Connection,
    crawl: CrawlId,
    /// The row of the site, if it has been published before.
    site: Option<i64>,
    /// The hash of the site's name. It is mixed into those of texts, so that sites share no content.
    site_key: i64,
    depth_changes: Vec<DepthChange>,
}

impl<'a> SqliteCrawlWriter<'a> {
    pub(super) fn open(db: &'a Connection, crawl: CrawlId) -> Result<Self, StoreError> {
        let sql = "SELECT sites.id FROM sites JOIN crawls ON name = site WHERE crawls.id = ?1";
        let site = one(db, sql, [crawl.0], |row| row.get(0)).optional().or_store()?;
        let sql = "SELECT site FROM crawls WHERE id = ?1";
        let name = one(db, sql, [crawl.0], |row| row.get::<_, String>(0)).optional().or_store()?;
        let site_key = UrlKey::of(&name.unwrap_or_default()).0;
        db.execute_batch("BEGIN IMMEDIATE").or_store()?;
        let frontier = Self { db, crawl, site, site_key, depth_changes: Vec::new() };
        let sql = format!("UPDATE visits SET state = 0 WHERE {OF_CRAWL} AND state = 1");
        frontier.execute(&sql, [crawl.0])?;
        Ok(frontier)
    }

    fn execute(&self, sql: &str, params: impl rusqlite::Params) -> Result<usize, StoreError> {
        self.db.prepare_cached(sql).and_then(|mut statement| statement.execute(params)).or_store()
    }
}

impl Frontier for SqliteCrawlWriter<'_> {
    fn offer(&mut self, frontier_entry: &FrontierEntry) -> Result<bool, StoreError> {
        let refusal = frontier_entry.refusal.as_ref();
        let changed = self.execute(
            "INSERT INTO visits (crawl, key, url, depth, priority, referrer, trail, state, status, detail)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, iif(?8 IS NULL, 0, 3), ?8, ?9)
             ON CONFLICT (crawl, key) DO UPDATE
             SET depth = ?4, priority = ?5, referrer = ?6, trail = ?7, state = 0, status = NULL, detail = NULL
             WHERE state = 3 AND ?8 IS NULL",
            params![
                self.crawl.0,
                UrlKey::of(&frontier_entry.url).0,
                frontier_entry.url,
                frontier_entry.depth,
                frontier_entry.priority,
                frontier_entry.referrer,
                frontier_entry.discovery_path,
                refusal.map(|refusal| refusal.status.name()),
                refusal.map(|refusal| &refusal.detail),
            ],
        )?;
        Ok(changed > 0 && refusal.is_none())
    }

    fn raise_priority(
        &mut self,
        url: &str,
        gain: i64,
        discovery_path: Option<&[u8]>,
    ) -> Result<(), StoreError> {
        let sql = "UPDATE visits SET priority = priority + ?3, trail = coalesce(?4, trail)
            WHERE crawl = ?1 AND key = ?2 AND +state = 0";
        self.execute(sql, params![self.crawl.0, UrlKey::of(url).0, gain, discovery_path]).map(drop)
    }

    fn claim(&mut self, limit: usize) -> Result<Vec<Claim>, StoreError> {
        let sql = "SELECT v.id, v.url, v.depth, priority, referrer, trail,
                e.status, e.detail, e.content, e.validators
            FROM visits v LEFT JOIN entries e ON e.site = ?2 AND e.key = v.key
            WHERE crawl = ?1 AND state = 0 ORDER BY priority DESC, v.id LIMIT ?3";
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        let rows = all(self.db, sql, params![self.crawl.0, self.site, limit], |row| {
            Ok((
                row.get::<_, i64>(0)?,
                Claim { frontier_entry: rows::frontier_entry(row)?, known: rows::record(row, 6)? },
            ))
        })?;
        rows.into_iter()
            .map(|(id, claim)| {
                self.execute("UPDATE visits SET state = 1 WHERE id = ?1", [id]).map(|_| claim)
            })
            .collect()
    }

    fn claim_depth_changes(&mut self) -> Vec<DepthChange> {
        std::mem::take(&mut self.depth_changes)
    }

    fn settle(&mut self, url: &str, record: &CrawlRecord) -> Result<(), StoreError> {
        let (content, validators) = rows::capture_columns(record).or_store()?;
        let fetch_status = &record.fetch_status;
        self.execute(
            "UPDATE visits SET state = 2, status = ?3, detail = ?4, content = ?5, validators = ?6
             WHERE crawl = ?1 AND key = ?2",
            params![
                self.crawl.0,
                UrlKey::of(url).0,
                fetch_status.status.name(),
                fetch_status.detail,
                content,
                validators
            ],
        )
        .map(drop)
    }

    fn url_state(&mut self, url: &str) -> Result<Option<UrlState>, StoreError> {
        published::url_state(self.db, self.crawl, url)
    }

    fn lower_depth(&mut self, url: &str, depth: u32) -> Result<(), StoreError> {
        let sql = "UPDATE visits SET depth = ?3
            WHERE crawl = ?1 AND key = ?2 AND depth > ?3 AND state != 3
            RETURNING status, detail, content, validators";
        let params = params![self.crawl.0, UrlKey::of(url).0, depth];
        let record = all(self.db, sql, params, |row| rows::record(row, 0))?.pop().flatten();
        self.depth_changes.extend(record.map(|record| DepthChange {
            url: url.to_owned(),
            depth,
            record,
        }));
        Ok(())
    }

    fn forget(&mut self, url: &str) -> Result<(), StoreError> {
        let sql = "DELETE FROM visits WHERE crawl = ?1 AND key = ?2";
        self.execute(sql, [self.crawl.0, UrlKey::of(url).0]).map(drop)
    }
}

impl ContentStore for SqliteCrawlWriter<'_> {
    fn put(&mut self, page: &PackedPage, key: ContentKey) -> Result<ContentId, StoreError> {
        let text = key.text ^ self.site_key;
        let sql = "SELECT id FROM contents WHERE text_hash = ?1 AND url_key != ?2 ORDER BY id DESC";
        let base = one(self.db, sql, [text, key.url], |row| row.get(0)).optional().or_store()?;
        if let Some(base) = base {
            let delta = page.delta_from(&published::content(self.db, ContentId(base))?)?;
            let sql = "INSERT INTO contents (metadata, body, base) VALUES (?1, ?2, ?3)";
            self.execute(sql, params![delta.metadata, delta.body, base])?;
        } else {
            let sql = "INSERT INTO contents (metadata, body, text_hash, url_key)
                VALUES (?1, ?2, ?3, ?4)";
            self.execute(sql, params![page.metadata, page.body, text, key.url])?;
        }
        Ok(ContentId(self.db.last_insert_rowid()))
    }

    fn metadata(&mut self, content: ContentId) -> Result<Vec<u8>, StoreError> {
        published::metadata(self.db, content)
    }

    fn content(&mut self, content: ContentId) -> Result<PackedPage, StoreError> {
        published::content(self.db, content)
    }
}

impl CrawlWriter for SqliteCrawlWriter<'_> {
    fn notes(&mut self) -> Result<CrawlNotes, StoreError> {
        let sql = "SELECT notes FROM crawls WHERE id = ?1";
        one(self.db, sql, [self.crawl.0], |row| rows::json(row, 0)).or_store()
    }

    fn set_notes(&mut self, notes: &CrawlNotes) -> Result<(), StoreError> {
        let notes = rows::to_json(notes).or_store()?;
        self.execute("UPDATE crawls SET notes = ?2 WHERE id = ?1", params![self.crawl.0, notes])
            .map(drop)
    }

    fn counts(&mut self) -> Result<CrawlCounts, StoreError> {
        published::counts(self.db, self.crawl)
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        self.db.execute_batch("COMMIT; BEGIN IMMEDIATE").or_store()
    }
}

impl Drop for SqliteCrawlWriter<'_> {
    fn drop(&mut self) {
        // This fails only where SQLite has rolled back already, as it does on a full disk.
        let _ = self.db.execute_batch("ROLLBACK");
    }
}
