//! Staging crawls and publishing generations.

use rusqlite::{Connection, Result as SqlResult, params};
use trawline_model::{
    CrawlId, CrawlWriter, Entry, Publication, Site, SiteSpec, SiteUpdate, StoreError, StoreWriter,
    UrlKey,
};

use super::error::OrStoreError;
use super::frontier::SqliteCrawlWriter;
use super::{Session, published, rows};
use crate::changes::{EntryChanges, PageTables};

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
    db.replace_pages(pages).or_store()?;
    db.execute("UPDATE state SET generation = ?1", [generation.0]).or_store()?;
    collect_garbage(db).or_store()?;
    await_index()?;
    transaction.commit().or_store()
}

fn update_site(db: &Connection, update: SiteUpdate<'_>) -> SqlResult<()> {
    match update {
        SiteUpdate::Put { site, entries, finished } => {
            let id = put_site(db, site)?;
            let changes = EntryChanges::between(
                |each| published::entries(db, &site.spec.name, each),
                entries,
            )?;
            put_entries(db, (id, site), &changes)?;
            if finished { unstage(db, &site.spec.name) } else { Ok(()) }
        }
        SiteUpdate::Amend { site, entries } => amend_site(db, site, entries),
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
    db.execute("DELETE FROM sites WHERE name = ?1", [name])?;
    db.delete_pages(name)
}

/// Returns the id of the site's row.
fn put_site(db: &Connection, site: &Site) -> SqlResult<i64> {
    if site.pages == 0 {
        db.delete_pages(&site.spec.name)?;
    }
    db.query_row(
        "INSERT INTO sites (name, crawl, spec, notes, boilerplate, pages, crawled_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (name) DO UPDATE
         SET crawl = ?2, spec = ?3, notes = ?4, boilerplate = ?5, pages = ?6, crawled_at = ?7
         RETURNING id",
        params![
            site.spec.name,
            site.crawl.0,
            rows::to_json(&site.spec)?,
            rows::to_json(&site.notes)?,
            rows::to_packed(&site.boilerplate)?,
            site.pages.cast_signed(),
            site.crawled_at,
        ],
        |row| row.get(0),
    )
}

fn put_entries(
    db: &Connection,
    (id, site): (i64, &Site),
    changes: &EntryChanges<'_>,
) -> SqlResult<()> {
    let mut delete = db.prepare("DELETE FROM entries WHERE site = ?1 AND key = ?2")?;
    let mut update =
        db.prepare("UPDATE pages SET content = ?3 WHERE site = ?1 AND key = ?2 AND content != ?3")?;
    for key in &changes.removed {
        delete.execute([id, key.0])?;
    }
    for entry in &changes.changed {
        let key = UrlKey::of(&entry.url).0;
        delete.execute([id, key])?;
        update.execute(params![site.spec.name, key, entry.page().map(|it| it.content.0)])?;
    }
    let mut insert =
        db.prepare("INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)")?;
    for entry in changes.changed.iter().chain(&changes.added) {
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

/// Deletes what it replaces by itself, since [`collect_garbage`] reads every site.
fn amend_site(db: &Connection, site: &Site, entries: &[Entry]) -> SqlResult<()> {
    const STAGED: &str = "crawls WHERE site = ?1 AND staged";
    let id = put_site(db, site)?;
    for entry in entries {
        let (key, (content, validators)) =
            (UrlKey::of(&entry.url).0, rows::capture_columns(&entry.record)?);
        db.execute(
            "DELETE FROM contents WHERE id != ?4 AND id IN (
                SELECT content FROM entries WHERE site = ?1 AND key = ?3
                UNION SELECT content FROM visits WHERE crawl = ?2 AND key = ?3
            ) AND NOT EXISTS (SELECT 1 FROM contents delta WHERE delta.base = contents.id)",
            params![id, site.crawl.0, key, content],
        )?;
        db.execute(
            "UPDATE visits SET content = ?3, validators = ?4 WHERE crawl = ?1 AND key = ?2",
            params![site.crawl.0, key, content, validators],
        )?;
    }
    let changes = EntryChanges { changed: entries.iter().collect(), ..EntryChanges::default() };
    put_entries(db, (id, site), &changes)?;
    let name = [&site.spec.name];
    db.execute(&format!("DELETE FROM visits WHERE crawl IN (SELECT id FROM {STAGED})"), name)?;
    db.execute(&format!("DELETE FROM {STAGED}"), name).map(drop)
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
