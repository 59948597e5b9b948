//! Writing pages and their ranks.

use rusqlite::{Connection, Result, params};
use trawline_model::{AnalysedRecord, UrlKey};

use super::published::one;
use crate::changes::{PageTables, RankRow, RowsByUrl};

impl PageTables for Connection {
    type Error = rusqlite::Error;

    fn last_number(&self) -> Result<i64> {
        one(self, "SELECT coalesce(max(number), 0) FROM pages", [], |row| row.get(0))
    }

    fn rows(&self, site: &str) -> Result<RowsByUrl> {
        let sql = "SELECT key, number, checksum FROM pages CROSS JOIN ranks ON page = number
            WHERE pages.site = ?1";
        let mut select = self.prepare_cached(sql)?;
        select
            .query_map([site], |row| Ok((UrlKey(row.get(0)?), (row.get(1)?, row.get(2)?))))?
            .collect()
    }

    fn put_pages(&self, pages: &[(i64, AnalysedRecord<'_>)]) -> Result<()> {
        let sql = "REPLACE INTO pages VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)";
        let mut put = self.prepare_cached(sql)?;
        for (number, AnalysedRecord { page, index_context, .. }) in pages {
            put.execute(params![
                number,
                page.site,
                UrlKey::of(&page.url).0,
                page.id,
                page.url,
                page.address,
                page.title,
                page.inlinks,
                page.depth,
                page.content.0,
                index_context(),
            ])?;
        }
        Ok(())
    }

    fn put_ranks(&self, site: &str, ranks: &[RankRow]) -> Result<()> {
        let mut put = self.prepare_cached("REPLACE INTO ranks VALUES (?1, ?2, ?3, ?4, ?5)")?;
        ranks.iter().try_for_each(|RankRow { page, rank, position, checksum }| {
            put.execute(params![page, rank, site, position, checksum]).map(drop)
        })
    }

    fn delete(&self, numbers: &[i64]) -> Result<()> {
        for sql in ["DELETE FROM ranks WHERE page = ?1", "DELETE FROM pages WHERE number = ?1"] {
            let mut delete = self.prepare_cached(sql)?;
            numbers.iter().try_for_each(|number| delete.execute([number]).map(drop))?;
        }
        Ok(())
    }
}
