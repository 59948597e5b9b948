//! Reading posts from a table.

use std::path::Path;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::ser::{Serialize, SerializeMap, Serializer};
use trawline_search::Post;
use trawline_sheets::{Cell, Column, Layout, Problem, SheetError, Table};

/// The usual names of each column, beside its own.
const ID: &[&str] = &[
    "ticket id",
    "post id",
    "question id",
    "issue id",
    "case id",
    "ticket number",
    "case number",
    "issue key",
    "ticket #",
    "#",
];
const VAGUE_ID: &[&str] = &["ticket", "key", "number", "ref", "no"];
const TITLE: &[&str] =
    &["subject", "summary", "headline", "question title", "post title", "ticket subject"];
const TEXT: &[&str] = &[
    "body",
    "description",
    "content",
    "message",
    "question",
    "post",
    "details",
    "comment",
    "selftext",
    "question body",
    "post body",
    "post text",
    "ticket description",
];
const CODE: &[&str] = &["snippet", "code snippet", "source code", "stack trace", "traceback"];
const TYPE: &[&str] = &["post type", "ticket type", "issue type"];

/// A column whose cells have this many words on average holds prose.
const PROSE_WORDS: usize = 12;

/// What the user says of a table. Whatever is `None` is found by its usual names.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct PostColumns {
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The column of ids.
    pub id: Option<String>,
    /// The column of subjects.
    pub title: Option<String>,
    /// The column of texts.
    pub text: Option<String>,
    /// The column of code or error messages.
    pub code: Option<String>,
    /// The column of kinds, such as "question".
    pub kind: Option<String>,
}

/// A post, with what came beside it.
#[derive(Clone, Debug, Default, serde::Serialize, utoipa::ToSchema)]
pub struct PostRow {
    /// Its id exactly as typed, else its place among the posts, from 1.
    pub id: String,
    /// Its kind, which is only passed on.
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// What it says.
    #[serde(flatten)]
    pub post: Post,
    /// Its row as the user wrote it.
    #[serde(rename = "columns", skip_serializing_if = "Cells::has_no_others")]
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub cells: Cells,
}

/// The cells of a row. JSON has those by name that are no part of the post.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// One for each of [`Posts::columns`].
    pub all: Vec<Cell>,
    others: Arc<[(usize, String)]>,
}

/// The posts of a table, or a single one.
pub struct Posts {
    columns: Vec<String>,
    rows: Box<dyn Iterator<Item = Result<PostRow, SheetError>> + Send>,
}

impl PostColumns {
    fn wanted(&self) -> [Column<'_>; 5] {
        [
            Column::new("id")
                .also(ID)
                .failing_that(VAGUE_ID)
                .flag("--id-column", self.id.as_deref()),
            Column::new("title").also(TITLE).flag("--title-column", self.title.as_deref()),
            Column::new("text").also(TEXT).flag("--text-column", self.text.as_deref()),
            Column::new("code").also(CODE).flag("--code-column", self.code.as_deref()),
            Column::new("type").also(TYPE).flag("--type-column", self.kind.as_deref()),
        ]
    }

    fn open(
        &self,
        open: impl FnOnce(&Layout<'_>) -> Result<Table, SheetError>,
    ) -> Result<Table, SheetError> {
        let wanted = self.wanted();
        let table = open(&Layout::of(&wanted).on(self.sheet.as_deref()))?;
        // Titles alone are posts too, unless their text may be in a column of another name.
        let has_text = table.position("text").is_some()
            || (table.position("title").is_some()
                && (self.title.is_some() || !has_other_prose(&table)));
        if has_text || self.code.is_some() { Ok(table) } else { Err(table.missing(&wanted[2])) }
    }
}

fn is_json_object(text: &str) -> bool {
    text.starts_with('{') && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Whether this is a workbook or JSON Lines rather than words.
fn is_data(text: &str) -> bool {
    let records = text.strip_prefix('[').unwrap_or(text).trim_start();
    records.starts_with('{') || text.contains('\0')
}

/// The names in the first line, if that is the header of a table of posts.
fn leading_header(text: &str, name: &str) -> Result<Option<Vec<String>>, SheetError> {
    let mut lines = text.split(['\n', '\r']);
    let line = lines.find(|line| !line.is_empty() && !line.starts_with("sep=")).unwrap_or_default();
    match PostColumns::default().open(|layout| Table::from_bytes(line.into(), name, layout)) {
        // A line that says "Description" heads a part of a post more often than a column.
        Ok(table) if table.columns().len() > 1 || table.columns() == ["text"] => {
            Ok(Some(table.columns().to_vec()))
        }
        Err(error @ SheetError { problem: Problem::AmbiguousColumn { .. }, .. }) => Err(error),
        _ => Ok(None),
    }
}

fn positions(table: &Table) -> [Option<usize>; 5] {
    ["id", "title", "text", "code", "type"].map(|role| table.position(role))
}

/// The columns that are no part of a post.
fn others(table: &Table) -> impl Iterator<Item = usize> {
    let taken = positions(table);
    (0..table.columns().len()).filter(move |&at| !taken.contains(&Some(at)))
}

fn has_other_prose(table: &Table) -> bool {
    let words = |at| table.sample().iter().map(move |row| row.text(at).split_whitespace().count());
    let titles: usize = words(table.position("title")).sum();
    let least = titles.min(PROSE_WORDS * table.sample().len());
    others(table).any(|at| words(Some(at)).sum::<usize>() > least)
}

impl PostRow {
    /// A post that comes alone.
    #[must_use]
    pub fn alone(post: Post) -> Self {
        Self { id: "1".to_owned(), post, ..Self::default() }
    }
}

impl Posts {
    /// The posts of a workbook, or of a CSV, TSV or JSON Lines file.
    pub fn open(path: &Path, columns: &PostColumns) -> Result<Self, SheetError> {
        columns.open(|layout| Table::open(path, layout)).map(Self::of)
    }

    /// The posts of an upload, which messages call `name`.
    pub fn from_bytes(
        bytes: Vec<u8>,
        name: &str,
        columns: &PostColumns,
    ) -> Result<Self, SheetError> {
        columns.open(|layout| Table::from_bytes(bytes, name, layout)).map(Self::of)
    }

    /// The posts of a table that begins with its header, or else one post, which may quote a table.
    pub fn from_unknown(bytes: Vec<u8>, name: &str) -> Result<Self, SheetError> {
        let decoded = trawline_extract::decode(&bytes, None).into_owned();
        let (text, columns) = (decoded.trim(), PostColumns::default());
        if is_data(text) && !is_json_object(text) {
            return Self::from_bytes(bytes, name, &columns);
        }
        if !is_data(text)
            && let Some(header) = leading_header(text, name)?
        {
            let posts = Self::from_bytes(bytes, name, &columns)?;
            if header.iter().all(|name| posts.columns.contains(name)) {
                return Ok(posts);
            }
        }
        Self::one(text.as_bytes(), name)
    }

    /// One post: a JSON object with any of title, text and code, or else the post's text.
    pub fn one(bytes: &[u8], name: &str) -> Result<Self, SheetError> {
        let decoded = trawline_extract::decode(bytes, None);
        let text = decoded.trim();
        if !is_json_object(text) {
            return Ok(Self::alone(Post { text: text.to_owned(), ..Post::default() }));
        }
        let columns = PostColumns::default();
        let wanted = columns.wanted();
        let table = Table::from_bytes(text.into(), name, &Layout::of(&wanted))?;
        match positions(&table) {
            [_, None, None, None, _] => Err(table.missing(&wanted[2])),
            _ => Ok(Self::of(table)),
        }
    }

    /// One post, as a table of its parts.
    #[must_use]
    pub fn alone(post: Post) -> Self {
        let parts = [("title", &post.title), ("text", &post.text), ("code", &post.code)];
        let parts = parts.into_iter().filter(|(_, text)| !text.is_empty());
        let (columns, all) =
            parts.map(|(name, text)| (name.to_owned(), text.clone().into())).unzip();
        let row = PostRow { cells: Cells { all, ..Cells::default() }, ..PostRow::alone(post) };
        Self { columns, rows: Box::new(std::iter::once(Ok(row))) }
    }

    fn of(table: Table) -> Self {
        let columns = table.columns().to_vec();
        let [id, title, text, code, kind] = positions(&table);
        let others: Arc<[_]> = others(&table).map(|at| (at, columns[at].clone())).collect();
        let rows = table.zip(1_u64..).map(move |(row, place)| {
            let mut row = row?;
            if let Some(cell) = id.and_then(|at| row.cells.get_mut(at)) {
                cell.spell_as_shown();
            }
            let part = |at| row.text(at).to_owned();
            Ok(PostRow {
                // A place could be taken for another post's id, so a blank id stays blank.
                id: if id.is_some() { part(id) } else { place.to_string() },
                kind: part(kind),
                post: Post { title: part(title), text: part(text), code: part(code) },
                cells: Cells { all: row.cells, others: Arc::clone(&others) },
            })
        });
        Self { columns, rows: Box::new(rows) }
    }

    /// The names of the user's columns.
    #[must_use]
    pub fn columns(&self) -> &[String] {
        &self.columns
    }
}

impl Iterator for Posts {
    type Item = Result<PostRow, SheetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rows.next()
    }
}

impl Cells {
    fn has_no_others(&self) -> bool {
        self.others.is_empty()
    }
}

impl Serialize for Cells {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.others.len()))?;
        for (at, name) in self.others.iter() {
            map.serialize_entry(name, self.all.get(*at).map_or("", Cell::as_str))?;
        }
        map.end()
    }
}
