//! The model's values as columns, and back.

use std::error::Error;

use rusqlite::types::Type;
use rusqlite::{Result, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use trawline_model::{Capture, ContentId, Entry, Finding, Lead, PageRecord, Status, Verdict};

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

/// The values of the columns `content, stamp`.
pub(super) fn capture_columns(finding: &Finding) -> Result<(Option<i64>, Option<Vec<u8>>)> {
    let Some(capture) = &finding.capture else { return Ok((None, None)) };
    Ok((Some(capture.content.0), Some(to_packed(&capture.stamp)?)))
}

/// Reads a status, which is null for a URL that is still queued.
pub(super) fn status(row: &Row<'_>, column: usize) -> Result<Option<Status>> {
    let name = row.get_ref(column)?.as_str_or_null()?;
    name.map(|name| Status::from_name(name).ok_or_else(|| unreadable(column, "unknown status")))
        .transpose()
}

/// Reads `status, detail`, starting at `first`.
pub(super) fn verdict(row: &Row<'_>, first: usize) -> Result<Option<Verdict>> {
    status(row, first)?
        .map(|status| Ok(Verdict { status, detail: row.get(first + 1)? }))
        .transpose()
}

/// Reads `status, detail, content, stamp`, starting at `first`.
pub(super) fn finding(row: &Row<'_>, first: usize) -> Result<Option<Finding>> {
    let Some(verdict) = verdict(row, first)? else { return Ok(None) };
    let capture = match row.get(first + 2)? {
        Some(id) => Some(Capture { content: ContentId(id), stamp: packed(row, first + 3)? }),
        None => None,
    };
    Ok(Some(Finding { verdict, capture }))
}

/// Reads `url, depth, status, detail, content, stamp, merged_into`.
pub(super) fn entry(row: &Row<'_>) -> Result<Entry> {
    Ok(Entry {
        url: row.get(0)?,
        depth: row.get(1)?,
        finding: finding(row, 2)?.ok_or_else(|| unreadable(2, "no status"))?,
        merged_into: row.get(6)?,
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

/// Reads `url, depth, priority, referrer, trail`, after a first column.
pub(super) fn lead(row: &Row<'_>) -> rusqlite::Result<Lead> {
    Ok(Lead {
        url: row.get(1)?,
        depth: row.get(2)?,
        priority: row.get(3)?,
        referrer: row.get(4)?,
        trail: row.get(5)?,
        refusal: None,
    })
}
