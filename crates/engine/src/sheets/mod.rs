//! Sheets of posts that are kept in the store, to be read through with their answers.
//!
//! A sheet is kept twice: as the file that came, for downloads, and as short runs of posts, so
//! that showing a few reads no others. Its entry is written last and deleted first.

mod browse;
mod question;
mod reports;
mod table;

use std::cmp::Reverse;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use trawline_model::{KeyValueStore, StoreError};
use trawline_search::Post;
use trawline_sheets::WriteError;

pub use browse::{Cursor, PostFilter, PostPage, ShownPost};
pub use question::Question;
pub use reports::SheetGaps;
pub use table::AnswerTable;

use crate::cache::key;
use crate::recommend::without_html;
use crate::{Engine, Error, PostColumns, PostRow, Posts};

/// The kind of the sheets' entries on the shelf, and the names of a sheet's own parts.
const ENTRIES: &str = "sheets";
const FILE: &str = "file";
const TYPES: &str = "types";

/// The posts that are stored together.
const RUN: usize = 64;

const MAX_POSTS: usize = 500_000;
/// A small workbook can repeat one long text in every cell.
const MAX_TEXT_BYTES: usize = 512 << 20;
const MAX_NAME_CHARS: usize = 120;
/// A column with more values than this holds no types worth filtering by.
const MAX_TYPES: usize = 24;

/// A sheet of posts in the store.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sheet {
    /// The same for the same name, bytes and choice of columns.
    pub id: String,
    /// Its file's name, or the first words of a post that came alone.
    pub name: String,
    /// When it was added.
    pub added_at: jiff::Timestamp,
    /// The number of its posts.
    pub posts: usize,
    /// The types of its posts, each with their number.
    pub types: Vec<(String, usize)>,
    /// What the user has said of its columns.
    pub columns: PostColumns,
    /// What the user must say before its posts can be read.
    pub question: Option<Question>,
    /// The key of the path that it was read from, unless it was uploaded.
    origin: Option<u64>,
}

/// Why a sheet is not kept, or not found.
#[derive(Debug, thiserror::Error)]
pub enum SheetsError {
    /// No sheet has this id.
    #[error("there is no such sheet of posts; it may have been removed, so add it again")]
    Unknown,
    /// It passes a limit.
    #[error(
        "a sheet may have up to {} MB, {MAX_POSTS} posts and {} MB of text; split this one, or \
         answer it with `trawline recommend`, which has no such limit",
        Sheet::MAX_BYTES >> 20,
        MAX_TEXT_BYTES >> 20
    )]
    TooLarge,
    /// It has a header, and nothing below.
    #[error("there is no post in it; add some text, or rows below the header")]
    NoPosts,
    /// Its answers can't be written.
    #[error(transparent)]
    Write(Box<WriteError>),
}

impl From<WriteError> for SheetsError {
    fn from(cause: WriteError) -> Self {
        Self::Write(Box::new(cause))
    }
}

/// A post as it is stored: its id, type, title, text and code, without HTML.
type StoredPost = [String; 5];

impl Sheet {
    /// The size of the largest file that is kept.
    pub const MAX_BYTES: usize = 100 << 20;
}

impl Engine {
    /// The sheets, newest first.
    pub fn sheets(&self) -> Result<Vec<Sheet>, Error> {
        let kept = match self.store() {
            Err(Error::NothingStored(_)) => return Ok(Vec::new()),
            store => store?.key_values(),
        };
        let mut sheets: Vec<Sheet> = Vec::new();
        for id in kept.list(ENTRIES)? {
            sheets.extend(read(kept, ENTRIES, &id)?);
        }
        sheets.sort_by_key(|sheet| Reverse(sheet.added_at));
        Ok(sheets)
    }

    /// The sheet with this id.
    pub fn sheet(&self, id: &str) -> Result<Sheet, Error> {
        let is_id = id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let sheet = match self.store() {
            Ok(store) if is_id => read(store.key_values(), ENTRIES, id)?,
            Ok(_) | Err(Error::NothingStored(_)) => None,
            Err(error) => return Err(error),
        };
        Ok(sheet.ok_or(SheetsError::Unknown)?)
    }

    /// Keeps an uploaded table of posts. If its columns can't be told, it has a question.
    pub fn add_sheet(&self, name: &str, bytes: Vec<u8>) -> Result<Sheet, Error> {
        self.keep_sheet(name, bytes, PostColumns::default(), None)
    }

    /// Keeps the table of posts in a file, in place of what that file held before.
    pub fn add_sheet_file(&self, path: &Path) -> Result<Sheet, Error> {
        let unreadable = |cause| Error::File { path: path.into(), cause };
        if std::fs::metadata(path).map_err(unreadable)?.len() > Sheet::MAX_BYTES as u64 {
            return Err(SheetsError::TooLarge.into());
        }
        let bytes = std::fs::read(path).map_err(unreadable)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let origin = Some(key(std::path::absolute(path).map_err(unreadable)?));
        let earlier = self.sheets()?.into_iter().find(|sheet| sheet.origin == origin);
        // The user need not choose its columns again.
        let columns = earlier.as_ref().map(|sheet| sheet.columns.clone()).unwrap_or_default();
        self.replace_sheet(earlier.as_ref(), self.keep_sheet(&name, bytes, columns, origin)?)
    }

    /// Keeps one post as a sheet of its own.
    pub fn add_post(&self, post: &Post) -> Result<Sheet, Error> {
        let line = serde_json::to_vec(post).map_err(StoreError::backend)?;
        self.add_sheet(&without_html(post.clone()).headline(), line)
    }

    /// Reads a sheet again by these columns, which gives it another id.
    pub fn choose_columns(&self, sheet: &Sheet, columns: PostColumns) -> Result<Sheet, Error> {
        let chosen =
            self.keep_sheet(&sheet.name, self.sheet_file(sheet)?, columns, sheet.origin)?;
        self.replace_sheet(Some(sheet), chosen)
    }

    /// Deletes a sheet and its posts.
    pub fn remove_sheet(&self, sheet: &Sheet) -> Result<(), Error> {
        let kept = self.store()?.key_values();
        kept.delete(ENTRIES, &sheet.id)?;
        Ok(kept.clear(&parts(&sheet.id))?)
    }

    fn replace_sheet(&self, old: Option<&Sheet>, new: Sheet) -> Result<Sheet, Error> {
        old.filter(|old| old.id != new.id).map(|old| self.remove_sheet(old)).transpose()?;
        Ok(new)
    }

    fn sheet_file(&self, sheet: &Sheet) -> Result<Vec<u8>, Error> {
        Ok(self.store()?.key_values().get(&parts(&sheet.id), FILE)?.ok_or(SheetsError::Unknown)?)
    }

    fn keep_sheet(
        &self,
        name: &str,
        bytes: Vec<u8>,
        columns: PostColumns,
        origin: Option<u64>,
    ) -> Result<Sheet, Error> {
        if bytes.len() > Sheet::MAX_BYTES {
            return Err(SheetsError::TooLarge.into());
        }
        let name: String = name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
        let id = format!("{:016x}", key((&name, &bytes, &columns, origin)));
        if let Ok(same) = self.sheet(&id) {
            return Ok(same);
        }
        let (posts, question) = match Posts::from_bytes(bytes.clone(), &name, &columns) {
            Ok(posts) => (Some(posts), None),
            Err(Error::Table(error)) => (None, Some(Question::about(error, &bytes, &columns)?)),
            Err(error) => return Err(error),
        };
        let (added_at, types) = (jiff::Timestamp::now(), Vec::new());
        let mut sheet = Sheet { id, name, added_at, posts: 0, types, columns, question, origin };
        let (kept, parts) = (self.store_to_fill()?.key_values(), parts(&sheet.id));
        let outcome = kept.put(&parts, FILE, &bytes).map_err(Error::from).and_then(|()| {
            drop(bytes);
            posts.map_or(Ok(()), |posts| shelve(kept, &mut sheet, posts))?;
            write(kept, ENTRIES, &sheet.id, &sheet)
        });
        if outcome.is_err() {
            kept.clear(&parts)?;
        }
        outcome.map(|()| sheet)
    }
}

/// Stores the posts in runs, and the place of each one's type among the sheet's.
fn shelve(kept: &dyn KeyValueStore, sheet: &mut Sheet, posts: Posts) -> Result<(), Error> {
    let (parts, mut posts) = (parts(&sheet.id), posts.peekable());
    let (mut run, mut types) = (Vec::<StoredPost>::new(), Vec::new());
    let (mut bytes, mut says_something) = (0, false);
    while let Some(PostRow { id, kind, post, cells }) = posts.next().transpose()? {
        bytes += cells.all.iter().map(|cell| cell.as_str().len()).sum::<usize>();
        if types.len() == MAX_POSTS || bytes > MAX_TEXT_BYTES {
            return Err(SheetsError::TooLarge.into());
        }
        types.push(count_type(&mut sheet.types, &kind));
        says_something |= !post.is_empty();
        let Post { title, text, code } = without_html(post);
        run.push([id, kind, title, text, code]);
        if run.len() == RUN || posts.peek().is_none() {
            write(kept, &parts, &((types.len() - 1) / RUN).to_string(), &run)?;
            run.clear();
        }
    }
    if !says_something {
        return Err(SheetsError::NoPosts.into());
    }
    if sheet.types.len() > MAX_TYPES {
        sheet.types.clear();
    }
    sheet.posts = types.len();
    Ok(kept.put(&parts, TYPES, &types)?)
}

/// Counts a post of a type, and gives that type's place. Letter case makes no other type.
fn count_type(types: &mut Vec<(String, usize)>, kind: &str) -> u8 {
    if kind.is_empty() || types.len() > MAX_TYPES {
        return u8::MAX;
    }
    let place = type_place(types, kind).unwrap_or_else(|| {
        types.push((kind.to_owned(), 0));
        types.len() - 1
    });
    types[place].1 += 1;
    u8::try_from(place).unwrap_or(u8::MAX)
}

fn type_place(types: &[(String, usize)], kind: &str) -> Option<usize> {
    let kind = kind.to_lowercase();
    types.iter().position(|(known, _)| known.to_lowercase() == kind)
}

/// The kind of a sheet's parts on the shelf.
fn parts(id: &str) -> String {
    format!("{ENTRIES}/{id}")
}

fn write(
    kept: &dyn KeyValueStore,
    kind: &str,
    name: &str,
    value: &impl Serialize,
) -> Result<(), Error> {
    Ok(kept.put(kind, name, &postcard::to_stdvec(value).map_err(StoreError::backend)?)?)
}

fn read<T: DeserializeOwned>(
    kept: &dyn KeyValueStore,
    kind: &str,
    name: &str,
) -> Result<Option<T>, Error> {
    let value = kept.get(kind, name)?.map(|bytes| postcard::from_bytes(&bytes));
    Ok(value.transpose().map_err(StoreError::damaged)?)
}
