//! A table, read row by row.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use crate::header::SAMPLE_ROWS;
use crate::read::{self, Rows, Source};
use crate::{Column, Layout, Problem, Row, SheetError, column};

/// The columns of a table, and an iterator over its rows that are not empty.
pub struct Table {
    file: String,
    columns: Vec<String>,
    found: Vec<(String, usize)>,
    sample: std::vec::IntoIter<Row>,
    rest: Rows,
}

impl Table {
    /// Opens a file, whose content tells its format.
    ///
    /// # Errors
    /// If it can't be read, or the wanted columns can't be told.
    pub fn open(path: &Path, layout: &Layout<'_>) -> Result<Self, SheetError> {
        let name = path.display().to_string();
        let source = File::open(path).and_then(|mut file| -> std::io::Result<Box<dyn Source>> {
            if file.metadata()?.is_file() {
                return Ok(Box::new(file));
            }
            // A pipe can't be read twice.
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            Ok(Box::new(Cursor::new(bytes)))
        });
        source
            .map_err(Problem::Io)
            .and_then(|source| Self::read(source, &name, layout))
            .map_err(|problem| SheetError { file: name, problem })
    }

    /// Reads an upload or standard input. Messages call it `name`.
    ///
    /// # Errors
    /// As for [`Table::open`].
    pub fn from_bytes(bytes: Vec<u8>, name: &str, layout: &Layout<'_>) -> Result<Self, SheetError> {
        Self::read(Box::new(Cursor::new(bytes)), name, layout)
            .map_err(|problem| SheetError { file: name.to_owned(), problem })
    }

    fn read(source: Box<dyn Source>, name: &str, layout: &Layout<'_>) -> Result<Self, Problem> {
        let (typed, mut rest) = read::table(source, layout)?;
        let columns = column::numbered(&typed);
        let sample: Vec<Row> = rest.by_ref().take(SAMPLE_ROWS).collect::<Result<_, _>>()?;
        let found = column::locate(layout.columns, &typed, &columns)?;
        Ok(Self { file: name.to_owned(), columns, found, sample: sample.into_iter(), rest })
    }

    /// The names of all its columns, as the user wrote them. One that repeats is numbered.
    #[must_use]
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Where the column that was wanted as `role` is, if it was found.
    #[must_use]
    pub fn position(&self, role: &str) -> Option<usize> {
        self.found.iter().find(|(found, _)| found == role).map(|&(_, at)| at)
    }

    /// Its first rows, before any is taken.
    #[must_use]
    pub fn sample(&self) -> &[Row] {
        self.sample.as_slice()
    }

    /// The error for an optional column that turns out to be needed.
    #[must_use]
    pub fn missing(&self, column: &Column<'_>) -> SheetError {
        SheetError { file: self.file.clone(), problem: column.missing(&self.columns) }
    }
}

impl Iterator for Table {
    type Item = Result<Row, SheetError>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.sample.next().map(Ok).or_else(|| self.rest.next())?;
        Some(row.map_err(|problem| {
            self.rest = Box::new(std::iter::empty());
            SheetError { file: self.file.clone(), problem }
        }))
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("columns", &self.columns).finish_non_exhaustive()
    }
}
