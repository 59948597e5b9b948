//! Staging crawls and publishing generations.

use trawline_model::{
    CrawlId, CrawlWriter, Entry, PageRecord, Publication, Site, SiteSpec, SiteUpdate, StoreError,
    StoreWriter,
};

use super::Session;
use super::columns::{Columns, RecordColumns, array, json, key, packed, text};
use super::connection::{CHUNK, Connection};
use super::frontier::PostgresCrawlWriter;

impl StoreWriter for Session<'_> {
    fn stage(&mut self, spec: &SiteSpec) -> Result<CrawlId, StoreError> {
        self.0.transact(|db| {
            unstage(db, &spec.name)?;
            let sql = "INSERT INTO crawls (site, spec) VALUES ($1, $2) RETURNING id";
            db.one(sql, &[&key(&spec.name), &json(spec)?], |row| row.get().map(CrawlId))
        })
    }

    fn open_crawl(&mut self, crawl: CrawlId) -> Result<Box<dyn CrawlWriter + '_>, StoreError> {
        Ok(Box::new(PostgresCrawlWriter::open(&self.0, crawl)?))
    }

    fn discard(&mut self, crawl: CrawlId) -> Result<(), StoreError> {
        self.0.transact(|db| {
            db.run("UPDATE crawls SET staged = false WHERE id = $1", &[&crawl.0])?;
            collect_garbage(db)
        })
    }

    fn publish(&mut self, publication: Publication<'_>) -> Result<(), StoreError> {
        let Publication { generation, updates, pages, await_index } = publication;
        self.0.transact(|db| {
            for update in updates {
                update_site(db, update)?;
            }
            pages.map_or(Ok(()), |pages| replace_pages(db, pages))?;
            collect_garbage(db)?;
            await_index()?;
            // Last, since embedding writes to this row too.
            db.run("UPDATE state SET generation = $1", &[&i64::from(generation.0)]).map(drop)
        })
    }
}

fn update_site(db: &Connection, update: &SiteUpdate<'_>) -> Result<(), StoreError> {
    match *update {
        SiteUpdate::Put { site, entries, finished } => {
            put_site(db, site, entries)?;
            if finished { unstage(db, &site.spec.name) } else { Ok(()) }
        }
        SiteUpdate::Remove(name) => delete_site(db, name).and_then(|()| unstage(db, name)),
    }
}

fn unstage(db: &Connection, name: &str) -> Result<(), StoreError> {
    db.run("UPDATE crawls SET staged = false WHERE site = $1 AND staged", &[&key(name)]).map(drop)
}

fn delete_site(db: &Connection, name: &str) -> Result<(), StoreError> {
    let sql =
        "WITH gone AS (DELETE FROM entries WHERE site = $1) DELETE FROM sites WHERE site = $1";
    db.run(sql, &[&key(name)]).map(drop)
}

fn put_site(db: &Connection, site: &Site, entries: &[Entry]) -> Result<(), StoreError> {
    delete_site(db, &site.spec.name)?;
    let id = key(&site.spec.name);
    db.run(
        "INSERT INTO sites (site, crawl, spec, notes, boilerplate, pages, crawled_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
        &[
            &id,
            &site.crawl.0,
            &json(&site.spec)?,
            &json(&site.notes)?,
            &packed(&site.boilerplate)?,
            &site.pages.cast_signed(),
            &site.crawled_at,
        ],
    )?;
    for entries in entries.chunks(CHUNK) {
        let found = RecordColumns::of(entries.iter().map(|entry| &entry.record))?;
        db.run(
            "INSERT INTO entries
                (site, key, url, depth, status, detail, content, validators, merged_into, read_at)
             SELECT $1, * FROM unnest($2::bigint[], $3::text[], $4::bigint[], $5::text[], $6::text[],
                $7::bigint[], $8::bytea[], $9::text[], $10::bigint[])",
            &[
                &id,
                &array(entries, |entry| key(&entry.url)),
                &array(entries, |entry| text(&entry.url)),
                &array(entries, |entry| i64::from(entry.depth)),
                &found.status,
                &found.detail,
                &found.content,
                &found.validators,
                &array(entries, |entry| entry.merged_into.as_deref().map(text)),
                &array(entries, |entry| entry.read_at),
            ],
        )?;
    }
    Ok(())
}

fn replace_pages(
    db: &Connection,
    pages: &mut dyn Iterator<Item = PageRecord>,
) -> Result<(), StoreError> {
    // TRUNCATE would empty the table for the snapshots of readers too.
    db.run("DELETE FROM pages", &[])?;
    let mut written = 0_i64;
    loop {
        let rows: Vec<PageRecord> = (&mut *pages).take(CHUNK).collect();
        if rows.is_empty() {
            return Ok(());
        }
        let count = db.run(
            "INSERT INTO pages (position, key, site, id, url, address, title, rank, inlinks, depth, content)
             SELECT $1 + place, key, site, id, url, address, title, rank, inlinks, depth, content
             FROM unnest($2::bigint[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[],
                $8::float8[], $9::bigint[], $10::bigint[], $11::bigint[]) WITH ORDINALITY
                new (key, site, id, url, address, title, rank, inlinks, depth, content, place)",
            &[
                &written,
                &array(&rows, |page| key(&page.url)),
                &array(&rows, |page| text(&page.site)),
                &array(&rows, |page| text(&page.id)),
                &array(&rows, |page| text(&page.url)),
                &array(&rows, |page| page.address.as_deref().map(text)),
                &array(&rows, |page| text(&page.title)),
                &array(&rows, |page| page.rank),
                &array(&rows, |page| i64::from(page.inlinks)),
                &array(&rows, |page| i64::from(page.depth)),
                &array(&rows, |page| page.content.0),
            ],
        )?;
        written += count.cast_signed();
    }
}

/// Deletes the crawls that are neither staged nor published, and the content that only they held.
fn collect_garbage(db: &Connection) -> Result<(), StoreError> {
    let sql = "DELETE FROM crawls WHERE NOT staged AND id NOT IN (SELECT crawl FROM sites)
        RETURNING id, site";
    let ended: Vec<(i64, i64)> = db.all(sql, &[], Columns::pair)?;
    for (crawl, site) in ended {
        db.run("DELETE FROM visits WHERE crawl = $1", &[&crawl])?;
        // Unlike a join, EXCEPT has no plan that is quadratic, whatever the statistics say.
        let sql = "SELECT id FROM contents WHERE id = ANY(ARRAY(
            SELECT id FROM contents WHERE site = $1
            EXCEPT SELECT content FROM entries WHERE site = $1
            EXCEPT SELECT content FROM visits
                WHERE crawl = ANY(ARRAY(SELECT id FROM crawls WHERE site = $1))))
            FOR UPDATE SKIP LOCKED";
        let unused: Vec<i64> = db.all(sql, &[&site], Columns::get)?;
        // A writer locks the row that it makes a delta from, so this statement sees every delta.
        let sql = "DELETE FROM contents WHERE id = ANY(ARRAY(
            SELECT unnest($2::bigint[])
            EXCEPT SELECT base FROM contents WHERE id = ANY(ARRAY(
                SELECT id FROM contents WHERE site = $1 AND text_hash IS NULL
                EXCEPT SELECT unnest($2::bigint[])))))";
        db.run(sql, &[&site, &unused])?;
    }
    Ok(())
}
