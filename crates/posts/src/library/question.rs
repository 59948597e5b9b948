//! What the user must say of a table before its posts can be read.

use serde::{Deserialize, Serialize};
use trawline_sheets::{Cell, Column, Layout, Problem, SheetError, Table};

use crate::{PostColumns, Posts};

/// The columns that are offered, and the length of each one's example.
const MAX_COLUMNS: usize = 200;
const EXAMPLE_CHARS: usize = 160;
/// The rows in which an example is looked for.
const EXAMPLE_ROWS: usize = 20;

/// A choice that only the user can make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    /// Which of these sheets of a workbook holds the posts?
    Sheet(Vec<String>),
    /// Which columns hold the parts of a post?
    Columns {
        /// The part that several columns could hold, or that none seems to.
        part: String,
        /// Those columns.
        candidates: Vec<String>,
        /// All columns, each with its first value.
        columns: Vec<(String, String)>,
    },
}

impl Question {
    /// Asks anew for the columns of posts that can be read already.
    pub(super) fn of_columns(posts: Posts) -> Self {
        let names = posts.columns().to_vec();
        let rows: Vec<_> = posts.take(EXAMPLE_ROWS).flatten().collect();
        let with_example = |(at, name)| {
            let mut values = rows.iter().filter_map(|row| row.cells.all.get(at)).map(Cell::as_str);
            let value = values.find(|it| !it.is_empty()).unwrap_or_default();
            (name, value.chars().take(EXAMPLE_CHARS).collect())
        };
        let columns = names.into_iter().take(MAX_COLUMNS).enumerate().map(with_example).collect();
        Self::Columns { part: "text".to_owned(), candidates: Vec::new(), columns }
    }

    /// The question that would settle an error, or else the error.
    pub(super) fn about(
        error: SheetError,
        bytes: &[u8],
        chosen: &PostColumns,
    ) -> Result<Self, SheetError> {
        let (part, candidates, mut names) = match error.problem {
            Problem::AmbiguousSheet(sheets) | Problem::MissingSheet { sheets, .. } => {
                return Ok(Self::Sheet(sheets));
            }
            Problem::AmbiguousColumn { role, candidates, columns, .. } => {
                (role, candidates, columns)
            }
            Problem::MissingColumn { columns, .. } => ("text".to_owned(), Vec::new(), columns),
            _ => return Err(error),
        };
        names.truncate(MAX_COLUMNS);
        // Asking for these very columns finds the same header again.
        let wanted: Vec<_> = names.iter().map(|name| Column::new(name)).collect();
        let layout = Layout::of(&wanted).on(chosen.sheet.as_deref());
        let table = Table::from_bytes(bytes.to_vec(), &error.file, &layout).ok();
        let example = |name: &String| {
            let table = table.as_ref()?;
            let at = table.columns().iter().position(|column| column == name);
            let value = table.sample().iter().map(|row| row.text(at)).find(|it| !it.is_empty())?;
            Some(value.chars().take(EXAMPLE_CHARS).collect())
        };
        let columns = names.iter().map(|name| (name.clone(), example(name).unwrap_or_default()));
        Ok(Self::Columns { part, candidates, columns: columns.collect() })
    }
}
