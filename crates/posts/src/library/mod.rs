//! Sheets of posts that are kept in the store, to be read through with their answers.
//!
//! A sheet is kept twice: as the file that came, for downloads, and as short blocks of posts, so
//! that showing a few reads no others. Its entry is written last and deleted first, so parts
//! without an entry are left over from a process that was killed.

mod question;

use std::cmp::Reverse;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use trawline_model::{KeyValueStore, StoreError, stable_hash};
use trawline_search::Post;
use trawline_sheets::{SheetError, WriteError};
use xxhash_rust::xxh3::xxh3_128;

pub use question::Question;

use crate::{Boilerplate, PostColumns, PostRow, Posts, without_html};

/// The kind of the sheets' entries in the key-value store, and the names of a sheet's own parts.
const ENTRIES: &str = "sheets";
const FILE: &str = "file";
const TYPES: &str = "types";
const BOILERPLATE: &str = "boilerplate";

/// The kind of the entries that lead from a replaced sheet's id to its successor's, and the longest
/// chain of them that is followed.
const REPLACED: &str = "replaced-sheets";
const MAX_REPLACEMENTS: usize = 32;

/// The posts that are stored together.
const BLOCK: usize = 64;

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
    /// A server started while it was being stored, and took its parts for leftovers.
    #[error("another server of this store started during the upload; upload the sheet again")]
    Interrupted,
    /// It can't be read.
    #[error(transparent)]
    Table(Box<SheetError>),
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Its answers can't be written.
    #[error(transparent)]
    Write(Box<WriteError>),
}

impl From<SheetError> for SheetsError {
    fn from(cause: SheetError) -> Self {
        Self::Table(Box::new(cause))
    }
}

impl From<WriteError> for SheetsError {
    fn from(cause: WriteError) -> Self {
        Self::Write(Box::new(cause))
    }
}

/// A post of a stored sheet.
#[derive(Clone, Debug)]
pub struct StoredPost {
    /// Its id exactly as typed, else its number.
    pub id: String,
    /// Its type.
    pub kind: String,
    /// What it says, without HTML.
    pub post: Post,
}

/// The stored form of a post: its id, type, title, text and code.
type Record = [String; 5];

impl Sheet {
    /// The size of the largest file that is kept.
    pub const MAX_BYTES: usize = 100 << 20;

    /// Whether it was read from the file at this absolute path. Of a sheet that was stored in
    /// format 1, only the file's name can be compared.
    #[must_use]
    pub fn is_from(&self, path: &Path) -> bool {
        let is_old = |origin| origin & STABLE_ORIGIN != STABLE_ORIGIN;
        self.origin.is_some_and(|origin| {
            origin == origin_of(path)
                || (is_old(origin) && self.name == shown_name(&file_name(path)))
        })
    }
}

/// These bits are set in every origin since format 2.
const STABLE_ORIGIN: u64 = 0xFFFF << 48;

fn origin_of(path: &Path) -> u64 {
    stable_hash(&path.to_string_lossy()) | STABLE_ORIGIN
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn shown_name(name: &str) -> String {
    name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect()
}

/// A table that is ready to be stored. Making one needs no store, so a bad file creates none.
pub struct Upload {
    sheet: Sheet,
    bytes: Vec<u8>,
    posts: Option<Posts>,
}

impl Upload {
    /// Opens a table. If its columns can't be told, its sheet has a question.
    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Self, SheetsError> {
        Self::open(name, bytes, PostColumns::default(), None)
    }

    /// Opens the table that was read from an absolute path.
    pub fn of_file(path: &Path, bytes: Vec<u8>, columns: PostColumns) -> Result<Self, SheetsError> {
        Self::open(&file_name(path), bytes, columns, Some(origin_of(path)))
    }

    fn open(
        name: &str,
        bytes: Vec<u8>,
        columns: PostColumns,
        origin: Option<u64>,
    ) -> Result<Self, SheetsError> {
        if bytes.len() > Sheet::MAX_BYTES {
            return Err(SheetsError::TooLarge);
        }
        let name = shown_name(name);
        let id = format!("{:016x}", stable_hash(&(&name, xxh3_128(&bytes), &columns, origin)));
        let (posts, question) = match Posts::from_bytes(bytes.clone(), &name, &columns) {
            Ok(posts) => (Some(posts), None),
            Err(error) => (None, Some(Question::about(error, &bytes, &columns)?)),
        };
        let (added_at, types) = (jiff::Timestamp::now(), Vec::new());
        let sheet = Sheet { id, name, added_at, posts: 0, types, columns, question, origin };
        Ok(Self { sheet, bytes, posts })
    }
}

/// The sheets of a store.
#[derive(Clone, Copy)]
pub struct Library<'a>(pub &'a dyn KeyValueStore);

impl Library<'_> {
    /// The sheets, newest first.
    pub fn list(self) -> Result<Vec<Sheet>, SheetsError> {
        let mut sheets: Vec<Sheet> = Vec::new();
        for id in self.0.list(ENTRIES)? {
            sheets.extend(self.read(ENTRIES, &id)?);
        }
        sheets.sort_by_key(|sheet| Reverse(sheet.added_at));
        Ok(sheets)
    }

    /// The sheet with this id, or the one that has replaced it.
    pub fn get(self, id: &str) -> Result<Sheet, SheetsError> {
        let is_id = id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut next = is_id.then(|| id.to_owned());
        for _ in 0..MAX_REPLACEMENTS {
            let Some(id) = next else { break };
            if let Some(sheet) = self.read(ENTRIES, &id)? {
                return Ok(sheet);
            }
            next = self.read(REPLACED, &id)?;
        }
        Err(SheetsError::Unknown)
    }

    /// Stores a table, unless the same is stored, and removes the sheet that it `replaces`.
    pub fn add(self, upload: Upload, replaces: Option<&Sheet>) -> Result<Sheet, SheetsError> {
        let id = upload.sheet.id.clone();
        let sheet = self.read(ENTRIES, &id).ok().flatten().map_or_else(|| self.store(upload), Ok);
        match (&sheet, replaces) {
            (Err(_), _) => self.remove(&id)?,
            (Ok(_), Some(old)) if old.id != id => {
                self.write(REPLACED, &old.id, &id)?;
                self.remove(&old.id)?;
            }
            _ => {}
        }
        sheet
    }

    /// Reads a sheet again by these columns, which gives it another id.
    pub fn choose_columns(self, sheet: &Sheet, columns: PostColumns) -> Result<Sheet, SheetsError> {
        self.add(Upload::open(&sheet.name, self.file(sheet)?, columns, sheet.origin)?, Some(sheet))
    }

    /// The question by which the user chooses other columns for a sheet.
    pub fn columns_question(self, sheet: &Sheet) -> Result<Question, SheetsError> {
        sheet.question.clone().map_or_else(|| self.posts(sheet).map(Question::of_columns), Ok)
    }

    /// Deletes the sheet with this id, and its posts.
    pub fn remove(self, id: &str) -> Result<(), StoreError> {
        self.0.delete(ENTRIES, id)?;
        self.0.clear(&parts(id))
    }

    /// Deletes what a process left that was killed while it added or removed a sheet.
    pub fn clear_unfinished(self) -> Result<(), StoreError> {
        for id in self.0.list(REPLACED)? {
            if matches!(self.get(&id), Err(SheetsError::Unknown)) {
                self.0.delete(REPLACED, &id)?;
            }
        }
        for kind in self.0.kinds()? {
            let Some(id) = kind.strip_prefix(&parts("")) else { continue };
            if self.0.get(ENTRIES, id)?.is_none() {
                self.0.clear(&kind)?;
                // Another server may have been storing it, and have ended just now.
                self.0.delete(ENTRIES, id)?;
            }
        }
        Ok(())
    }

    /// All posts of a sheet, with all their columns.
    pub fn posts(self, sheet: &Sheet) -> Result<Posts, SheetsError> {
        Ok(Posts::from_bytes(self.file(sheet)?, &sheet.name, &sheet.columns)?)
    }

    /// The posts at these places, from 0.
    pub fn posts_at(self, sheet: &Sheet, places: &[usize]) -> Result<Vec<StoredPost>, SheetsError> {
        let mut posts = Vec::new();
        for places in places.chunk_by(|a, b| a / BLOCK == b / BLOCK) {
            let block = self.read(&parts(&sheet.id), &(places[0] / BLOCK).to_string())?;
            let mut block: Vec<Record> = block.unwrap_or_default();
            for &place in places {
                let record = block.get_mut(place % BLOCK).ok_or(SheetsError::Unknown)?;
                let [id, kind, title, text, code] = std::mem::take(record);
                posts.push(StoredPost { id, kind, post: Post { title, text, code } });
            }
        }
        Ok(posts)
    }

    /// What the posts of a sheet repeat.
    pub fn boilerplate(self, sheet: &Sheet) -> Result<Boilerplate, StoreError> {
        Ok(self.read(&parts(&sheet.id), BOILERPLATE)?.unwrap_or_default())
    }

    /// Keeps those of `places` whose posts are of this type.
    pub fn retain_type(
        self,
        sheet: &Sheet,
        kind: &str,
        places: &mut Vec<usize>,
    ) -> Result<(), StoreError> {
        let types = self.0.get(&parts(&sheet.id), TYPES)?.unwrap_or_default();
        let wanted = type_place(&sheet.types, kind);
        places.retain(|&at| types.get(at).is_some_and(|&it| Some(it.into()) == wanted));
        Ok(())
    }

    fn file(self, sheet: &Sheet) -> Result<Vec<u8>, SheetsError> {
        self.0.get(&parts(&sheet.id), FILE)?.ok_or(SheetsError::Unknown)
    }

    fn store(self, Upload { mut sheet, bytes, posts }: Upload) -> Result<Sheet, SheetsError> {
        let parts = parts(&sheet.id);
        self.0.put(&parts, FILE, &bytes)?;
        drop(bytes);
        posts.map_or(Ok(()), |posts| self.store_posts(&mut sheet, posts))?;
        self.write(ENTRIES, &sheet.id, &sheet)?;
        // The file was written first, so all is there if it still is.
        let is_whole = self.0.list(&parts)?.iter().any(|name| name == FILE);
        if is_whole { Ok(sheet) } else { Err(SheetsError::Interrupted) }
    }

    /// Stores the posts in blocks, and the place of each one's type among the sheet's.
    fn store_posts(self, sheet: &mut Sheet, posts: Posts) -> Result<(), SheetsError> {
        self.write(&parts(&sheet.id), BOILERPLATE, posts.boilerplate())?;
        let (parts, mut posts) = (parts(&sheet.id), posts.peekable());
        let (mut block, mut types) = (Vec::<Record>::new(), Vec::new());
        let (mut bytes, mut says_something) = (0, false);
        while let Some(PostRow { id, kind, post, cells, .. }) = posts.next().transpose()? {
            bytes += cells.all.iter().map(|cell| cell.as_str().len()).sum::<usize>();
            if types.len() == MAX_POSTS || bytes > MAX_TEXT_BYTES {
                return Err(SheetsError::TooLarge);
            }
            types.push(count_type(&mut sheet.types, &kind));
            says_something |= !post.is_empty();
            let Post { title, text, code } = without_html(post);
            block.push([id, kind, title, text, code]);
            if block.len() == BLOCK || posts.peek().is_none() {
                self.write(&parts, &((types.len() - 1) / BLOCK).to_string(), &block)?;
                block.clear();
            }
        }
        if !says_something {
            return Err(SheetsError::NoPosts);
        }
        if sheet.types.len() > MAX_TYPES {
            sheet.types.clear();
        }
        sheet.posts = types.len();
        Ok(self.0.put(&parts, TYPES, &types)?)
    }

    fn write(self, kind: &str, name: &str, value: &impl Serialize) -> Result<(), StoreError> {
        self.0.put(kind, name, &postcard::to_stdvec(value).map_err(StoreError::backend)?)
    }

    fn read<T: DeserializeOwned>(self, kind: &str, name: &str) -> Result<Option<T>, StoreError> {
        let value = self.0.get(kind, name)?.map(|bytes| postcard::from_bytes(&bytes));
        value.transpose().map_err(StoreError::damaged)
    }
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

/// The kind of a sheet's parts in the key-value store.
fn parts(id: &str) -> String {
    format!("{ENTRIES}/{id}")
}
