//! The model's values as columns, and back.

use std::error::Error;

use rusqlite::types::Type;
use rusqlite::{Result, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use trawline_model::{
    Capture, ContentId, CrawlRecord, Entry, FetchStatus, FrontierEntry, PageRecord, Status,
};

fn unreadable(column: usize, cause: impl Into<Box<dyn Error + Send + Sync>>) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Blob, cause.into())
}

fn unwritable(cause: impl Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(Box::new(cause))
}

pub(super) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(unwritable)
}

pub(super) fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|cause| unreadable(column, cause))
}

pub(super) fn to_packed(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(unwritable)
}

pub(super) fn packed<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    postcard::from_bytes(row.get_ref(column)?.as_blob()?).map_err(|cause| unreadable(column, cause))
}

pub(super) fn count(row: &Row<'_>, column: usize) -> Result<u64> {
    row.get(column).map(i64::unsigned_abs)
}

/// The values of the columns `content, validators`.
pub(super) fn capture_columns(record: &CrawlRecord) -> Result<(Option<i64>, Option<Vec<u8>>)> {
    let Some(capture) = &record.capture else { return Ok((None, None)) };
    Ok((Some(capture.content.0), Some(to_packed(&capture.validators)?)))
}

/// Reads a status, which is null for a URL that is still queued.
pub(super) fn status(row: &Row<'_>, column: usize) -> Result<Option<Status>> {
    let name = row.get_ref(column)?.as_str_or_null()?;
    name.map(|name| Status::from_name(name).ok_or_else(|| unreadable(column, "unknown status")))
        .transpose()
}

/// Reads `status, detail`, starting at `first`.
pub(super) fn fetch_status(row: &Row<'_>, first: usize) -> Result<Option<FetchStatus>> {
    status(row, first)?
        .map(|status| Ok(FetchStatus { status, detail: row.get(first + 1)? }))
        .transpose()
}

/// Reads `status, detail, content, validators`, starting at `first`.
pub(super) fn record(row: &Row<'_>, first: usize) -> Result<Option<CrawlRecord>> {
    let Some(fetch_status) = fetch_status(row, first)? else { return Ok(None) };
    let capture = match row.get(first + 2)? {
        Some(id) => Some(Capture { content: ContentId(id), validators: packed(row, first + 3)? }),
        None => None,
    };
    Ok(Some(CrawlRecord { fetch_status, capture }))
}

/// Reads `url, depth, status, detail, content, validators, merged_into, read_at`.
pub(super) fn entry(row: &Row<'_>) -> Result<Entry> {
    Ok(Entry {
        url: row.get(0)?,
        depth: row.get(1)?,
        record: record(row, 2)?.ok_or_else(|| unreadable(2, "no status"))?,
        merged_into: row.get(6)?,
        read_at: row.get(7)?,
    })
}

/// Reads `site, id, url, address, title, rank, inlinks, depth, content`.
pub(super) fn page(row: &Row<'_>) -> Result<PageRecord> {
    Ok(PageRecord {
        site: row.get(0)?,
        id: row.get(1)?,
        url: row.get(2)?,
        address: row.get(3)?,
        title: row.get(4)?,
        rank: row.get(5)?,
        inlinks: row.get(6)?,
        depth: row.get(7)?,
        content: ContentId(row.get(8)?),
    })
}

/// Reads `url, depth, priority, referrer, discovery_path`, after a first column.
pub(super) fn frontier_entry(row: &Row<'_>) -> rusqlite::Result<FrontierEntry> {
    Ok(FrontierEntry {
        url: row.get(1)?,
        depth: row.get(2)?,
        priority: row.get(3)?,
        referrer: row.get(4)?,
        discovery_path: row.get(5)?,
        refusal: None,
    })
}
