//! Staging crawls and publishing generations.

use rusqlite::{Connection, Result as SqlResult, params};
use trawline_model::{
    CrawlId, CrawlWriter, Entry, PageRecord, Publication, Site, SiteSpec, SiteUpdate, StoreError,
    StoreWriter, UrlKey,
};

use super::error::OrStoreError;
use super::frontier::SqliteCrawlWriter;
use super::{Session, rows};

impl StoreWriter for Session<'_> {
    fn stage(&mut self, spec: &SiteSpec) -> Result<CrawlId, StoreError> {
        self.transact(|db| {
            unstage(db, &spec.name)?;
            db.execute(
                "INSERT INTO crawls (site, spec, notes, staged) VALUES (?1, ?2, '{}', true)",
                [&spec.name, &rows::to_json(spec)?],
            )?;
            Ok(CrawlId(db.last_insert_rowid()))
        })
    }

    fn open_crawl(&mut self, crawl: CrawlId) -> Result<Box<dyn CrawlWriter + '_>, StoreError> {
        Ok(Box::new(SqliteCrawlWriter::open(self.db(), crawl)?))
    }

    fn discard(&mut self, crawl: CrawlId) -> Result<(), StoreError> {
        self.transact(|db| {
            db.execute("UPDATE crawls SET staged = false WHERE id = ?1", [crawl.0])?;
            collect_garbage(db)
        })
    }

    fn publish(&mut self, publication: Publication<'_>) -> Result<(), StoreError> {
        // Moving the crawl out of the log now, while the index is busy, leaves little for the end.
        self.db().pragma_query(None, "wal_checkpoint", |_| Ok(())).or_store()?;
        // The index of the generation before is deleted next, so a power cut must not undo this.
        self.db().pragma_update(None, "synchronous", "FULL").or_store()?;
        let published = commit_generation(self.db(), publication);
        self.db().pragma_update(None, "synchronous", "NORMAL").or_store()?;
        published
    }
}

fn commit_generation(db: &Connection, publication: Publication<'_>) -> Result<(), StoreError> {
    let Publication { generation, updates, pages, await_index } = publication;
    let transaction = db.unchecked_transaction().or_store()?;
    updates.iter().try_for_each(|&update| update_site(db, update)).or_store()?;
    pages.map_or(Ok(()), |pages| replace_pages(db, pages)).or_store()?;
    db.execute("UPDATE state SET generation = ?1", [generation.0]).or_store()?;
    collect_garbage(db).or_store()?;
    await_index()?;
    transaction.commit().or_store()
}

fn update_site(db: &Connection, update: SiteUpdate<'_>) -> SqlResult<()> {
    match update {
        SiteUpdate::Put { site, entries, finished } => {
            put_site(db, site, entries)?;
            if finished { unstage(db, &site.spec.name) } else { Ok(()) }
        }
        SiteUpdate::Remove(name) => delete_site(db, name).and_then(|()| unstage(db, name)),
    }
}

impl Session<'_> {
    fn transact<T>(&self, work: impl FnOnce(&Connection) -> SqlResult<T>) -> Result<T, StoreError> {
        let transaction = self.db().unchecked_transaction().or_store()?;
        let result = work(&transaction).or_store()?;
        transaction.commit().or_store()?;
        Ok(result)
    }
}

fn unstage(db: &Connection, site: &str) -> SqlResult<()> {
    db.execute("UPDATE crawls SET staged = false WHERE site = ?1", [site]).map(drop)
}

fn delete_site(db: &Connection, name: &str) -> SqlResult<()> {
    db.execute("DELETE FROM entries WHERE site = (SELECT id FROM sites WHERE name = ?1)", [name])?;
    db.execute("DELETE FROM sites WHERE name = ?1", [name]).map(drop)
}

fn put_site(db: &Connection, site: &Site, entries: &[Entry]) -> SqlResult<()> {
    delete_site(db, &site.spec.name)?;
    db.execute(
        "INSERT INTO sites (name, crawl, spec, notes, boilerplate, pages, crawled_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        params![
            site.spec.name,
            site.crawl.0,
            rows::to_json(&site.spec)?,
            rows::to_json(&site.notes)?,
            rows::to_packed(&site.boilerplate)?,
            site.pages.cast_signed(),
            site.crawled_at,
        ],
    )?;
    let id = db.last_insert_rowid();
    let mut insert =
        db.prepare("INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)")?;
    for entry in entries {
        let (content, validators) = rows::capture_columns(&entry.record)?;
        insert.execute(params![
            id,
            UrlKey::of(&entry.url).0,
            entry.url,
            entry.depth,
            entry.record.fetch_status.status.name(),
            entry.record.fetch_status.detail,
            content,
            validators,
            entry.merged_into,
            entry.read_at,
        ])?;
    }
    Ok(())
}

fn replace_pages(db: &Connection, pages: &mut dyn Iterator<Item = PageRecord>) -> SqlResult<()> {
    db.execute("DELETE FROM pages", [])?;
    let mut insert =
        db.prepare("INSERT INTO pages VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)")?;
    for page in pages {
        insert.execute(params![
            page.site,
            UrlKey::of(&page.url).0,
            page.id,
            page.url,
            page.address,
            page.title,
            page.rank,
            page.inlinks,
            page.depth,
            page.content.0,
        ])?;
    }
    Ok(())
}

/// Deletes the crawls that are neither staged nor published, and the content that only they held.
fn collect_garbage(db: &Connection) -> SqlResult<()> {
    const ENDED: &str = "crawls WHERE NOT staged AND id NOT IN (SELECT crawl FROM sites)";
    db.execute(&format!("DELETE FROM visits WHERE crawl IN (SELECT id FROM {ENDED})"), [])?;
    if db.execute(&format!("DELETE FROM {ENDED}"), [])? == 0 {
        return Ok(());
    }
    db.execute(
        "WITH used AS MATERIALIZED (
            SELECT content FROM entries WHERE content IS NOT NULL
            UNION ALL
            SELECT content FROM visits WHERE content IS NOT NULL
        ) DELETE FROM contents WHERE id NOT IN (
            SELECT content FROM used
            UNION ALL
            SELECT base FROM contents WHERE base IS NOT NULL AND +id IN used
        )",
        [],
    )?;
    // This pragma gives back one free page for each row that is stepped through.
    db.pragma_query(None, "incremental_vacuum", |_| Ok(()))
}
