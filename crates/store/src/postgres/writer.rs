//! Staging crawls and publishing generations.

use trawline_model::{
    CrawlId, CrawlWriter, Entry, Publication, Site, SiteSpec, SiteUpdate, StoreError, StoreWriter,
};

use super::columns::{Columns, RecordColumns, array, json, key, packed, text};
use super::connection::{CHUNK, Connection};
use super::frontier::PostgresCrawlWriter;
use super::{Session, published};
use crate::changes::{EntryChanges, PageTables};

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
            db.replace_pages(pages)?;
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
            let changes = EntryChanges::between(
                |each| published::entries(db, &site.spec.name, each),
                entries,
            )?;
            put_site(db, site, &changes)?;
            if finished { unstage(db, &site.spec.name) } else { Ok(()) }
        }
        SiteUpdate::Amend { site, entries } => amend_site(db, site, entries),
        SiteUpdate::Remove(name) => delete_site(db, name).and_then(|()| unstage(db, name)),
    }
}

fn unstage(db: &Connection, name: &str) -> Result<(), StoreError> {
    db.run("UPDATE crawls SET staged = false WHERE site = $1 AND staged", &[&key(name)]).map(drop)
}

fn delete_site(db: &Connection, name: &str) -> Result<(), StoreError> {
    let sql =
        "WITH gone AS (DELETE FROM entries WHERE site = $1) DELETE FROM sites WHERE site = $1";
    db.run(sql, &[&key(name)])?;
    db.delete_pages(name)
}

fn amend_site(db: &Connection, site: &Site, entries: &[Entry]) -> Result<(), StoreError> {
    let found = RecordColumns::of(entries.iter().map(|entry| &entry.record))?;
    db.run(
        "UPDATE visits SET content = new.content, validators = new.validators
         FROM unnest($2::bigint[], $3::bigint[], $4::bytea[]) new (key, content, validators)
         WHERE crawl = $1 AND visits.key = new.key AND visits.key = ANY($2)",
        &[&site.crawl.0, &array(entries, |it| key(&it.url)), &found.content, &found.validators],
    )?;
    let changes = EntryChanges { changed: entries.iter().collect(), ..EntryChanges::default() };
    put_site(db, site, &changes)?;
    unstage(db, &site.spec.name)
}

fn put_site(db: &Connection, site: &Site, changes: &EntryChanges<'_>) -> Result<(), StoreError> {
    if site.pages == 0 {
        db.delete_pages(&site.spec.name)?;
    }
    let id = key(&site.spec.name);
    db.run(
        "INSERT INTO sites (site, crawl, spec, notes, boilerplate, pages, crawled_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (site) DO UPDATE
         SET crawl = $2, spec = $3, notes = $4, boilerplate = $5, pages = $6, crawled_at = $7",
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
    let EntryChanges { added, changed, removed } = changes;
    let changed_keys = array(changed, |entry| key(&entry.url));
    let gone = [changed_keys.clone(), array(removed, |key| key.0)].concat();
    db.run("DELETE FROM entries WHERE site = $1 AND key = ANY($2)", &[&id, &gone])?;
    db.run(
        "UPDATE pages SET content = new.content
         FROM unnest($2::bigint[], $3::bigint[]) new (key, content)
         WHERE site = $1 AND pages.key = new.key AND pages.content != new.content",
        &[
            &text(&site.spec.name),
            &changed_keys,
            &array(changed, |entry| entry.page().map(|it| it.content.0)),
        ],
    )?;
    for entries in changed.chunks(CHUNK).chain(added.chunks(CHUNK)) {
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
