//! Writing pages and their ranks.

use trawline_model::{AnalysedRecord, StoreError, UrlKey};

use super::columns::{Columns, array, key, text};
use super::connection::Connection;
use crate::changes::{PageTables, RankRow, RowsByUrl};

impl PageTables for Connection {
    type Error = StoreError;

    fn last_number(&self) -> Result<i64, StoreError> {
        self.one("SELECT coalesce(max(number), 0) FROM pages", &[], Columns::get)
    }

    fn rows(&self, site: &str) -> Result<RowsByUrl, StoreError> {
        let sql = "SELECT key, number, (SELECT checksum FROM ranks WHERE page = number)
            FROM pages WHERE site = $1";
        let rows = self
            .all(sql, &[&text(site)], |row| Ok((UrlKey(row.get()?), (row.get()?, row.get()?))))?;
        Ok(rows.into_iter().collect())
    }

    fn put_pages(&self, pages: &[(i64, AnalysedRecord<'_>)]) -> Result<(), StoreError> {
        let numbers = array(pages, |(number, _)| *number);
        self.run("DELETE FROM pages WHERE number = ANY($1)", &[&numbers])?;
        self.run(
            "INSERT INTO pages
                (number, key, site, id, url, address, title, inlinks, depth, content, index_context)
             SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::text[], $5::text[],
                $6::text[], $7::text[], $8::bigint[], $9::bigint[], $10::bigint[], $11::bytea[])",
            &[
                &numbers,
                &array(pages, |(_, it)| key(&it.page.url)),
                &array(pages, |(_, it)| text(&it.page.site)),
                &array(pages, |(_, it)| text(&it.page.id)),
                &array(pages, |(_, it)| text(&it.page.url)),
                &array(pages, |(_, it)| it.page.address.as_deref().map(text)),
                &array(pages, |(_, it)| text(&it.page.title)),
                &array(pages, |(_, it)| i64::from(it.page.inlinks)),
                &array(pages, |(_, it)| i64::from(it.page.depth)),
                &array(pages, |(_, it)| it.page.content.0),
                &array(pages, |(_, it)| (it.index_context)()),
            ],
        )
        .map(drop)
    }

    fn put_ranks(&self, site: &str, ranks: &[RankRow]) -> Result<(), StoreError> {
        self.run(
            "INSERT INTO ranks (page, rank, position, checksum, site_prefix)
             SELECT *, left($1, 200) FROM unnest($2::bigint[], $3::float8[], $4::bigint[], $5::bigint[])
             ON CONFLICT (page) DO UPDATE
             SET rank = excluded.rank, position = excluded.position, checksum = excluded.checksum",
            &[
                &text(site),
                &array(ranks, |it| it.page),
                &array(ranks, |it| it.rank),
                &array(ranks, |it| it.position),
                &array(ranks, |it| it.checksum),
            ],
        )
        .map(drop)
    }

    fn delete(&self, numbers: &[i64]) -> Result<(), StoreError> {
        let sql = "WITH gone AS (DELETE FROM ranks WHERE page = ANY($1))
            DELETE FROM pages WHERE number = ANY($1)";
        self.run(sql, &[&numbers]).map(drop)
    }
}
