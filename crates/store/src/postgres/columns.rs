//! The model's values as columns, and back.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_postgres::Row;
use tokio_postgres::types::{FromSql, FromSqlOwned};
use trawline_model::{
    Capture, ContentId, CrawlRecord, Entry, FetchStatus, FrontierEntry, PageRecord, Status,
    StoreError, UrlKey,
};

/// PostgreSQL's text can't hold NUL, so that is written as this and `0`, and this as itself and `1`.
const ESCAPE: char = '\u{1}';

/// Text as it is stored.
#[must_use]
pub fn text(text: &str) -> Cow<'_, str> {
    if text.contains(['\0', ESCAPE]) {
        text.replace(ESCAPE, "\u{1}1").replace('\0', "\u{1}0").into()
    } else {
        text.into()
    }
}

fn restore(stored: String) -> String {
    if stored.contains(ESCAPE) {
        stored.replace("\u{1}0", "\0").replace("\u{1}1", "\u{1}")
    } else {
        stored
    }
}

/// The key of a URL or a site's name, either of which may be too long for a B-tree.
#[must_use]
pub fn key(text: &str) -> i64 {
    UrlKey::of(text).0
}

/// A value as JSON text.
pub fn json(value: &impl Serialize) -> Result<String, StoreError> {
    serde_json::to_string(value).map_err(StoreError::backend)
}

pub(super) fn packed(value: &impl Serialize) -> Result<Vec<u8>, StoreError> {
    postcard::to_stdvec(value).map_err(StoreError::backend)
}

/// One column of many rows, as an array for `unnest`.
pub fn array<'a, R, T>(rows: &'a [R], value: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(value).collect()
}

/// The columns `status, detail, content, validators` of many rows.
#[derive(Default)]
pub(super) struct RecordColumns<'a> {
    pub status: Vec<&'static str>,
    pub detail: Vec<Cow<'a, str>>,
    pub content: Vec<Option<i64>>,
    pub validators: Vec<Option<Vec<u8>>>,
}

impl<'a> RecordColumns<'a> {
    pub fn of(records: impl Iterator<Item = &'a CrawlRecord>) -> Result<Self, StoreError> {
        let mut columns = Self::default();
        for CrawlRecord { fetch_status, capture } in records {
            columns.status.push(fetch_status.status.name());
            columns.detail.push(text(&fetch_status.detail));
            columns.content.push(capture.as_ref().map(|copy| copy.content.0));
            columns
                .validators
                .push(capture.as_ref().map(|copy| packed(&copy.validators)).transpose()?);
        }
        Ok(columns)
    }
}

/// Reads the columns of a row from left to right.
pub struct Columns {
    row: Row,
    next: usize,
}

impl Columns {
    pub(super) fn of(row: Row) -> Self {
        Self { row, next: 0 }
    }

    /// Reads a column as the type that the driver gives it.
    pub fn get<T: FromSqlOwned>(&mut self) -> Result<T, StoreError> {
        self.borrowed()
    }

    pub(super) fn borrowed<'a, T: FromSql<'a>>(&'a mut self) -> Result<T, StoreError> {
        self.next += 1;
        self.row.try_get(self.next - 1).map_err(StoreError::damaged)
    }

    /// Reads two columns.
    pub fn pair<A: FromSqlOwned, B: FromSqlOwned>(&mut self) -> Result<(A, B), StoreError> {
        Ok((self.get()?, self.get()?))
    }

    /// Reads a `bigint`.
    pub fn number<T: TryFrom<i64>>(&mut self) -> Result<T, StoreError> {
        T::try_from(self.get()?).map_err(|_| StoreError::damaged("a number is out of range"))
    }

    /// Reads text that [`text`] has escaped.
    pub fn text(&mut self) -> Result<String, StoreError> {
        self.get().map(restore)
    }

    /// The same, for a column that may be null.
    pub fn optional_text(&mut self) -> Result<Option<String>, StoreError> {
        Ok(self.get::<Option<String>>()?.map(restore))
    }

    /// Reads JSON text.
    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T, StoreError> {
        serde_json::from_str(self.borrowed()?).map_err(StoreError::damaged)
    }

    pub(super) fn packed<T: DeserializeOwned>(&mut self) -> Result<T, StoreError> {
        postcard::from_bytes(self.borrowed()?).map_err(StoreError::damaged)
    }

    /// Reads a status, which is null for a URL that has not been read yet.
    pub fn status(&mut self) -> Result<Option<Status>, StoreError> {
        let known = |name| Status::from_name(name).ok_or_else(|| StoreError::damaged("bad status"));
        self.borrowed::<Option<&str>>()?.map(known).transpose()
    }

    /// Reads `status, detail`.
    pub fn fetch_status(&mut self) -> Result<Option<FetchStatus>, StoreError> {
        let (status, detail) = (self.status()?, self.optional_text()?);
        Ok(status.map(|status| FetchStatus::new(status, detail.unwrap_or_default())))
    }

    /// Reads `status, detail, content, validators`.
    pub fn record(&mut self) -> Result<Option<CrawlRecord>, StoreError> {
        let fetch_status = self.fetch_status()?;
        let capture = if let Some(id) = self.get()? {
            Some(Capture { content: ContentId(id), validators: self.packed()? })
        } else {
            self.next += 1;
            None
        };
        Ok(fetch_status.map(|fetch_status| CrawlRecord { fetch_status, capture }))
    }

    /// Reads `url, depth, priority, referrer, discovery_path`.
    pub fn frontier_entry(&mut self) -> Result<FrontierEntry, StoreError> {
        Ok(FrontierEntry {
            url: self.text()?,
            depth: self.number()?,
            priority: self.get()?,
            referrer: self.optional_text()?,
            discovery_path: self.get()?,
            refusal: None,
        })
    }

    /// Reads `url, depth, status, detail, content, validators, merged_into, read_at`.
    pub fn entry(&mut self) -> Result<Entry, StoreError> {
        Ok(Entry {
            url: self.text()?,
            depth: self.number()?,
            record: self.record()?.ok_or_else(|| StoreError::damaged("no status"))?,
            merged_into: self.optional_text()?,
            read_at: self.get()?,
        })
    }

    /// Reads `site, id, url, address, title, rank, inlinks, depth, content`.
    pub fn page(&mut self) -> Result<PageRecord, StoreError> {
        Ok(PageRecord {
            site: self.text()?,
            id: self.text()?,
            url: self.text()?,
            address: self.optional_text()?,
            title: self.text()?,
            rank: self.get()?,
            inlinks: self.number()?,
            depth: self.number()?,
            content: ContentId(self.get()?),
        })
    }
}
