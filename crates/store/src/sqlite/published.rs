//! Reading the published generation.

use std::ops::ControlFlow;

use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use trawline_model::{
    ContentId, CrawlCounts, CrawlId, EachFrontierEntry, Entry, Generation, PackedPage, PageRecord,
    Published, Site, Staged, StoreError, UrlKey, UrlState,
};

use super::error::OrStoreError;
use super::{Session, rows};

const ENTRIES: &str =
    "SELECT url, depth, status, detail, content, validators, merged_into, read_at FROM entries";
const SITE_NAMED: &str = "(SELECT id FROM sites WHERE name = ?1)";
const PAGES: &str = "SELECT pages.site, id, url, address, title,
    rank / (SELECT sum(pages) FROM sites), inlinks, depth, content";
/// The visits of a crawl, in the order of the table. In that of the index, reading would hop about.
pub(super) const OF_CRAWL: &str = "id IN (SELECT id FROM visits WHERE crawl = ?1)";

impl Published for Session<'_> {
    fn generation(&self) -> Result<Generation, StoreError> {
        one(self.db(), "SELECT generation FROM state", [], |row| row.get(0).map(Generation))
            .or_store()
    }

    fn sites(&self) -> Result<Vec<Site>, StoreError> {
        let sql =
            "SELECT crawl, spec, notes, boilerplate, pages, crawled_at FROM sites ORDER BY name";
        all(self.db(), sql, [], |row| {
            Ok(Site {
                crawl: CrawlId(row.get(0)?),
                spec: rows::json(row, 1)?,
                notes: rows::json(row, 2)?,
                boilerplate: rows::packed(row, 3)?,
                pages: rows::count(row, 4)?,
                crawled_at: row.get(5)?,
            })
        })
    }

    fn staged(&self) -> Result<Vec<Staged>, StoreError> {
        all(self.db(), "SELECT id, spec FROM crawls WHERE staged ORDER BY site", [], |row| {
            Ok(Staged { crawl: CrawlId(row.get(0)?), spec: rows::json(row, 1)? })
        })
    }

    fn entries(&self, site: &str) -> Result<Vec<Entry>, StoreError> {
        let mut all = Vec::new();
        entries(self.db(), site, &mut |entry| all.push(entry)).or_store().map(|()| all)
    }

    fn entry(&self, site: &str, url: &str) -> Result<Option<Entry>, StoreError> {
        let sql = format!("{ENTRIES} WHERE site = {SITE_NAMED} AND key = ?2");
        one(self.db(), &sql, params![site, UrlKey::of(url).0], rows::entry).optional().or_store()
    }

    fn pages(&self, each: &mut dyn FnMut(PageRecord) -> ControlFlow<()>) -> Result<(), StoreError> {
        let sql = format!(
            "{PAGES} FROM ranks CROSS JOIN pages ON number = page
            ORDER BY rank DESC, ranks.site, position"
        );
        let mut statement = self.db().prepare(&sql).or_store()?;
        for page in statement.query_map([], rows::page).or_store()? {
            if each(page.or_store()?).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn page(&self, site: &str, url: &str) -> Result<Option<PageRecord>, StoreError> {
        let sql = format!(
            "{PAGES} FROM pages CROSS JOIN ranks ON page = number WHERE key = ?2 AND pages.site = ?1"
        );
        one(self.db(), &sql, params![site, UrlKey::of(url).0], rows::page).optional().or_store()
    }

    fn index_context(&self, site: &str, url: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let sql = "SELECT index_context FROM pages WHERE site = ?1 AND key = ?2";
        let found = one(self.db(), sql, params![site, UrlKey::of(url).0], |row| row.get(0));
        found.optional().map(Option::flatten).or_store()
    }

    fn has_text(&self, site: &str, text: i64) -> Result<bool, StoreError> {
        let sql = "SELECT EXISTS (SELECT 1 FROM contents WHERE text_hash = ?1)";
        one(self.db(), sql, [text ^ UrlKey::of(site).0], |row| row.get(0)).or_store()
    }

    fn url_state(&self, crawl: CrawlId, url: &str) -> Result<Option<UrlState>, StoreError> {
        url_state(self.db(), crawl, url)
    }

    fn records(&self, crawl: CrawlId, each: &mut dyn FnMut(Entry)) -> Result<(), StoreError> {
        let sql = format!(
            "SELECT url, depth, status, detail, content, validators, NULL, NULL FROM visits
            WHERE {OF_CRAWL} AND status IS NOT NULL ORDER BY id"
        );
        let mut statement = self.db().prepare(&sql).or_store()?;
        for entry in statement.query_map([crawl.0], rows::entry).or_store()? {
            each(entry.or_store()?);
        }
        Ok(())
    }

    fn frontier_entries(
        &self,
        crawl: CrawlId,
        each: &mut EachFrontierEntry<'_>,
    ) -> Result<(), StoreError> {
        let sql = format!(
            "SELECT id, url, depth, priority, referrer, trail, status, detail, content, validators
            FROM visits WHERE {OF_CRAWL} ORDER BY id"
        );
        let mut statement = self.db().prepare(&sql).or_store()?;
        let read = |row: &Row<'_>| Ok((rows::frontier_entry(row)?, rows::record(row, 6)?));
        let mut frontier_entries = statement.query_map([crawl.0], read).or_store()?;
        frontier_entries.try_for_each(|row| {
            row.or_store().and_then(|(frontier_entry, record)| each(frontier_entry, record))
        })
    }

    fn counts(&self, crawl: CrawlId) -> Result<CrawlCounts, StoreError> {
        counts(self.db(), crawl)
    }

    fn metadata(&self, content: ContentId) -> Result<Vec<u8>, StoreError> {
        metadata(self.db(), content)
    }

    fn content(&self, content: ContentId) -> Result<PackedPage, StoreError> {
        self::content(self.db(), content)
    }
}

pub(super) fn entries(
    db: &Connection,
    site: &str,
    each: &mut dyn FnMut(Entry),
) -> rusqlite::Result<()> {
    let sql =
        format!("{ENTRIES} WHERE rowid IN (SELECT rowid FROM entries WHERE site = {SITE_NAMED})");
    db.prepare_cached(&sql)?
        .query_map([site], rows::entry)?
        .try_for_each(|entry| entry.map(&mut *each))
}

pub(super) fn metadata(db: &Connection, content: ContentId) -> Result<Vec<u8>, StoreError> {
    one(db, "SELECT metadata FROM packed_pages WHERE id = ?1", [content.0], |row| row.get(0))
        .or_store()
}

pub(super) fn content(db: &Connection, content: ContentId) -> Result<PackedPage, StoreError> {
    one(db, "SELECT metadata, body FROM packed_pages WHERE id = ?1", [content.0], |row| {
        Ok(PackedPage { metadata: row.get(0)?, body: row.get(1)? })
    })
    .or_store()
}

pub(super) fn url_state(
    db: &Connection,
    crawl: CrawlId,
    url: &str,
) -> Result<Option<UrlState>, StoreError> {
    let sql = "SELECT status, detail, referrer FROM visits WHERE crawl = ?1 AND key = ?2";
    one(db, sql, [crawl.0, UrlKey::of(url).0], |row| {
        Ok(UrlState { fetch_status: rows::fetch_status(row, 0)?, referrer: row.get(2)? })
    })
    .optional()
    .or_store()
}

pub(super) fn counts(db: &Connection, crawl: CrawlId) -> Result<CrawlCounts, StoreError> {
    let sql = &format!("SELECT status, count(*) FROM visits WHERE {OF_CRAWL} GROUP BY status");
    let rows = all(db, sql, [crawl.0], |row| Ok((rows::status(row, 0)?, rows::count(row, 1)?)))?;
    let mut counts = CrawlCounts::default();
    for (status, count) in rows {
        match status {
            Some(status) => *counts.by_status.entry(status).or_default() += count,
            None => counts.queued = count,
        }
    }
    Ok(counts)
}

/// The first row of a query.
pub(super) fn one<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    db.prepare_cached(sql)?.query_row(params, read)
}

/// Every row of a query.
pub(super) fn all<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>, StoreError> {
    db.prepare_cached(sql)
        .and_then(|mut statement| statement.query_map(params, read)?.collect())
        .or_store()
}
