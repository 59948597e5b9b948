//! Reading posts from a table.

use std::path::Path;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::ser::{Serialize, SerializeMap, Serializer};
use trawline_search::Post;
use trawline_sheets::{Cell, Layout, Problem, SheetError, Table};

use crate::columns::{Positions, named};
use crate::{Boilerplate, Cleaned, PostColumns, SetAside, clean, without_html};

/// Boilerplate is learned from the first posts of a table: so many, or so many bytes.
const SAMPLE_POSTS: usize = 500;
const SAMPLE_BYTES: usize = 2 << 20;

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
    /// The stretches of it that are no part of its question, once it is cleaned.
    pub set_aside: Vec<SetAside>,
    /// What the posts of its table repeat.
    #[serde(skip)]
    pub boilerplate: Arc<Boilerplate>,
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
    boilerplate: Arc<Boilerplate>,
    rows: Box<dyn Iterator<Item = Result<PostRow, SheetError>> + Send>,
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
        Ok((table, _))
            if table.sample().is_empty()
                && (table.columns().len() > 1 || table.columns() == ["text"]) =>
        {
            Ok(Some(table.columns().to_vec()))
        }
        Err(error @ SheetError { problem: Problem::AmbiguousColumn { .. }, .. }) => Err(error),
        _ => Ok(None),
    }
}

impl PostRow {
    /// A post that comes alone.
    #[must_use]
    pub fn alone(post: Post) -> Self {
        Self { id: "1".to_owned(), post, ..Self::default() }
    }

    /// Turns its HTML to text, and parts its question from what is [set aside](Self::set_aside).
    pub fn clean(&mut self) -> Cleaned {
        self.post = without_html(std::mem::take(&mut self.post));
        let cleaned = clean(&self.post, &self.boilerplate);
        self.set_aside.clone_from(&cleaned.set_aside);
        cleaned
    }

    /// Its title, else its first words, without what is set aside.
    #[must_use]
    pub fn headline(&self) -> String {
        if self.set_aside.is_empty() {
            return self.post.headline();
        }
        let question = clean(&self.post, &self.boilerplate).question;
        if question.is_empty() { &self.post } else { &question }.headline()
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
        match named(&table) {
            [_, None, None, None, _] => Err(table.missing(&wanted[2])),
            positions => Ok(Self::of((table, positions))),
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
        Self { columns, boilerplate: Arc::default(), rows: Box::new(std::iter::once(Ok(row))) }
    }

    fn of((table, positions): (Table, Positions)) -> Self {
        let columns = table.columns().to_vec();
        let [id, title, text, code, kind] = positions;
        let others = (0..columns.len()).filter(|&at| !positions.contains(&Some(at)));
        let others: Arc<[_]> = others.map(|at| (at, columns[at].clone())).collect();
        let mut rows = table.zip(1_u64..).map(move |(row, place)| {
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
                ..PostRow::default()
            })
        });
        let (mut sample, mut bytes) = (Vec::<Result<PostRow, _>>::new(), 0);
        while sample.len() < SAMPLE_POSTS
            && bytes < SAMPLE_BYTES
            && let Some(row) = rows.next()
        {
            bytes += row
                .iter()
                .flat_map(|row| &row.cells.all)
                .map(|it| it.as_str().len())
                .sum::<usize>();
            sample.push(row);
        }
        let posts = sample.iter().flatten().map(|row| without_html(row.post.clone()));
        let boilerplate = Arc::new(Boilerplate::learn(posts));
        Self { columns, boilerplate, rows: Box::new(sample.into_iter().chain(rows)) }
    }

    /// What its posts repeat.
    pub(crate) fn boilerplate(&self) -> &Boilerplate {
        &self.boilerplate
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
        let boilerplate = Arc::clone(&self.boilerplate);
        Some(self.rows.next()?.map(|row| PostRow { boilerplate, ..row }))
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
