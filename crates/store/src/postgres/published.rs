//! Reading the published generation.

use std::ops::ControlFlow;

use foldhash::HashMap;
use trawline_model::{
    ContentId, CrawlCounts, CrawlId, CrawlRecord, EachFrontierEntry, Entry, Generation, PackedPage,
    PageRecord, Published, Site, Staged, StoreError, UrlState,
};

use super::Session;
use super::columns::{Columns, array, key, text};
use super::connection::Connection;

/// The pages that a listing fetches at a time.
const PAGES_AT_ONCE: i64 = 500;

impl Published for Session<'_> {
    fn generation(&self) -> Result<Generation, StoreError> {
        self.0.one("SELECT generation FROM state", &[], |row| row.number().map(Generation))
    }

    fn sites(&self) -> Result<Vec<Site>, StoreError> {
        let sql = "SELECT crawl, spec, notes, boilerplate, pages, crawled_at FROM sites";
        let mut sites = self.0.all(sql, &[], |row| {
            Ok(Site {
                crawl: CrawlId(row.get()?),
                spec: row.json()?,
                notes: row.json()?,
                boilerplate: row.packed()?,
                pages: row.number()?,
                crawled_at: row.get()?,
            })
        })?;
        sites.sort_unstable_by(|a, b| a.spec.name.cmp(&b.spec.name));
        Ok(sites)
    }

    fn staged(&self) -> Result<Vec<Staged>, StoreError> {
        let mut staged = self.0.all("SELECT id, spec FROM crawls WHERE staged", &[], |row| {
            Ok(Staged { crawl: CrawlId(row.get()?), spec: row.json()? })
        })?;
        staged.sort_unstable_by(|a, b| a.spec.name.cmp(&b.spec.name));
        Ok(staged)
    }

    fn entries(&self, site: &str) -> Result<Vec<Entry>, StoreError> {
        let mut all = Vec::new();
        entries(&self.0, site, &mut |entry| all.push(entry)).map(|()| all)
    }

    fn entry(&self, site: &str, url: &str) -> Result<Option<Entry>, StoreError> {
        let sql = "SELECT url, depth, status, detail, content, validators, merged_into, read_at
            FROM entries WHERE site = $1 AND key = $2";
        self.0.optional(sql, &[&key(site), &key(url)], Columns::entry)
    }

    fn pages(&self, each: &mut dyn FnMut(PageRecord) -> ControlFlow<()>) -> Result<(), StoreError> {
        // `OFFSET 0` makes the planner look each page up, whatever its statistics say.
        let sql =
            "SELECT site, id, url, address, title, rank / (SELECT sum(pages)::float8 FROM sites),
                inlinks, depth, content, -rank, site_prefix, position
            FROM ranks, LATERAL (SELECT * FROM pages WHERE number = page OFFSET 0) pages
            WHERE (-rank, site_prefix, position) > ($1, $2, $3)
            ORDER BY -rank, site_prefix, position LIMIT $4";
        let mut last = (f64::NEG_INFINITY, String::new(), 0_i64);
        loop {
            let (rank, site, position) = last.clone();
            let pages = self.0.all(sql, &[&rank, &site, &position, &PAGES_AT_ONCE], |row| {
                let page = row.page()?;
                last = (row.get()?, row.get()?, row.get()?);
                Ok(page)
            })?;
            if pages.is_empty() || pages.into_iter().try_for_each(&mut *each).is_break() {
                return Ok(());
            }
        }
    }

    fn page(&self, site: &str, url: &str) -> Result<Option<PageRecord>, StoreError> {
        let sql =
            "SELECT site, id, url, address, title, rank / (SELECT sum(pages)::float8 FROM sites),
                inlinks, depth, content
            FROM pages JOIN ranks ON page = number WHERE key = $2 AND site = $1";
        self.0.optional(sql, &[&text(site), &key(url)], Columns::page)
    }

    fn index_context(&self, site: &str, url: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let sql = "SELECT index_context FROM pages WHERE key = $2 AND site = $1";
        Ok(self.0.optional(sql, &[&text(site), &key(url)], Columns::get)?.flatten())
    }

    fn has_text(&self, site: &str, text: i64) -> Result<bool, StoreError> {
        let sql = "SELECT EXISTS (SELECT FROM contents WHERE site = $1 AND text_hash = $2)";
        self.0.one(sql, &[&key(site), &text], Columns::get)
    }

    fn url_state(&self, crawl: CrawlId, url: &str) -> Result<Option<UrlState>, StoreError> {
        url_state(&self.0, crawl, url)
    }

    fn records(&self, crawl: CrawlId, each: &mut dyn FnMut(Entry)) -> Result<(), StoreError> {
        let sql = "SELECT url, depth, status, detail, content, validators, NULL::text, NULL::bigint
            FROM visits WHERE crawl = $1 AND status IS NOT NULL ORDER BY arrival";
        self.0.stream(sql, &[&crawl.0], |row| row.entry().map(&mut *each))
    }

    fn frontier_entries(
        &self,
        crawl: CrawlId,
        each: &mut EachFrontierEntry<'_>,
    ) -> Result<(), StoreError> {
        let sql =
            "SELECT url, depth, priority, referrer, trail, status, detail, content, validators
            FROM visits WHERE crawl = $1 ORDER BY arrival";
        self.0.stream(sql, &[&crawl.0], |row| each(row.frontier_entry()?, row.record()?))
    }

    fn counts(&self, crawl: CrawlId) -> Result<CrawlCounts, StoreError> {
        counts(&self.0, crawl)
    }

    fn metadata(&self, content: ContentId) -> Result<Vec<u8>, StoreError> {
        metadata(&self.0, content)
    }

    fn content(&self, content: ContentId) -> Result<PackedPage, StoreError> {
        self::content(&self.0, content)
    }

    fn metadata_of_all(&self, contents: &[ContentId]) -> Result<Vec<Vec<u8>>, StoreError> {
        metadata_of_all(&self.0, contents)
    }

    fn contents(&self, contents: &[ContentId]) -> Result<Vec<PackedPage>, StoreError> {
        let sql =
            "SELECT metadata, body FROM unnest($1::bigint[]) WITH ORDINALITY wanted (id, place)
            JOIN packed_pages USING (id) WHERE packed_pages.id = ANY($1) ORDER BY place";
        each_of(&self.0, sql, contents, packed_page)
    }
}

pub(super) fn entries(
    db: &Connection,
    site: &str,
    each: &mut dyn FnMut(Entry),
) -> Result<(), StoreError> {
    let sql = "SELECT url, depth, status, detail, content, validators, merged_into, read_at
        FROM entries WHERE site = $1";
    db.stream(sql, &[&key(site)], |row| row.entry().map(&mut *each))
}

/// The packed metadata of stored content.
pub fn metadata(db: &Connection, content: ContentId) -> Result<Vec<u8>, StoreError> {
    db.one("SELECT metadata FROM packed_pages WHERE id = $1", &[&content.0], Columns::get)
}

/// The packed metadata of each of `contents`, in one statement.
pub fn metadata_of_all(
    db: &Connection,
    contents: &[ContentId],
) -> Result<Vec<Vec<u8>>, StoreError> {
    let sql = "SELECT metadata FROM unnest($1::bigint[]) WITH ORDINALITY wanted (id, place)
        JOIN packed_pages USING (id) WHERE packed_pages.id = ANY($1) ORDER BY place";
    each_of(db, sql, contents, Columns::get)
}

/// Stored content.
pub fn content(db: &Connection, content: ContentId) -> Result<PackedPage, StoreError> {
    db.one("SELECT metadata, body FROM packed_pages WHERE id = $1", &[&content.0], packed_page)
}

pub(super) fn packed_page(row: &mut Columns) -> Result<PackedPage, StoreError> {
    Ok(PackedPage { metadata: row.get()?, body: row.get()? })
}

/// Runs a query that gives a row for each of `contents`.
fn each_of<T>(
    db: &Connection,
    sql: &'static str,
    contents: &[ContentId],
    read: impl FnMut(&mut Columns) -> Result<T, StoreError>,
) -> Result<Vec<T>, StoreError> {
    let rows = db.all(sql, &[&array(contents, |content| content.0)], read)?;
    let is_whole = rows.len() == contents.len();
    is_whole.then_some(rows).ok_or_else(|| StoreError::damaged("a page's content is missing"))
}

/// What a site has published for each of the URLs with these keys, if anything.
pub fn known(
    db: &Connection,
    site: i64,
    keys: &[i64],
) -> Result<HashMap<i64, Option<CrawlRecord>>, StoreError> {
    let sql = "SELECT key, status, detail, content, validators FROM entries
        WHERE site = $1 AND key = ANY($2)";
    Ok(db.all(sql, &[&site, &keys], |row| Ok((row.get()?, row.record()?)))?.into_iter().collect())
}

/// What a crawl has recorded about a URL.
pub fn url_state(
    db: &Connection,
    crawl: CrawlId,
    url: &str,
) -> Result<Option<UrlState>, StoreError> {
    let sql = "SELECT status, detail, referrer FROM visits WHERE crawl = $1 AND key = $2";
    db.optional(sql, &[&crawl.0, &key(url)], |row| {
        Ok(UrlState { fetch_status: row.fetch_status()?, referrer: row.optional_text()? })
    })
}

/// Counts a crawl's URLs by their status.
pub fn counts(db: &Connection, crawl: CrawlId) -> Result<CrawlCounts, StoreError> {
    let sql = "SELECT status, count(*) FROM visits WHERE crawl = $1 GROUP BY status";
    let mut counts = CrawlCounts::default();
    for (status, count) in db.all(sql, &[&crawl.0], |row| Ok((row.status()?, row.number()?)))? {
        match status {
            Some(status) => *counts.by_status.entry(status).or_default() += count,
            None => counts.queued = count,
        }
    }
    Ok(counts)
}
