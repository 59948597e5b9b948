//! A table, read row by row.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use crate::header::SAMPLE_ROWS;
use crate::read::{self, Found, Rows, Source};
use crate::{Cell, Column, Layout, Numerals, Problem, Row, SheetError, column};

const MAX_STREAM_BYTES: u64 = 1 << 30;

/// The columns of a table, and an iterator over its rows that are not empty.
pub struct Table {
    file: String,
    columns: Vec<String>,
    found: Vec<(String, usize)>,
    numerals: Numerals,
    sample: std::vec::IntoIter<Row>,
    rest: Rows,
}

impl Table {
    /// Opens a file, whose content tells its format, or standard input for `-`.
    ///
    /// # Errors
    /// If it can't be read, or the wanted columns can't be told.
    pub fn open(path: &Path, layout: &Layout<'_>) -> Result<Self, SheetError> {
        if path == Path::new("-") {
            return Self::from_stream(std::io::stdin(), "standard input", layout);
        }
        let name = path.display().to_string();
        match File::open(path) {
            Ok(pipe) if !path.is_file() => Self::from_stream(pipe, &name, layout),
            file => Self::read(file.map_err(Problem::Io), &name, layout),
        }
    }

    /// Reads a stream, which is held in memory since it can't be read twice.
    ///
    /// # Errors
    /// As for [`Table::open`], or if it has more than 1 GiB.
    pub fn from_stream(
        stream: impl Read,
        name: &str,
        layout: &Layout<'_>,
    ) -> Result<Self, SheetError> {
        let (mut stream, mut bytes) = (stream.take(MAX_STREAM_BYTES + 1), Vec::new());
        let held = match stream.read_to_end(&mut bytes) {
            Ok(_) if stream.limit() == 0 => Err(Problem::LongStream),
            read => read.map(|_| Cursor::new(bytes)).map_err(Problem::Io),
        };
        Self::read(held, name, layout)
    }

    /// Reads an upload. Messages call it `name`.
    ///
    /// # Errors
    /// As for [`Table::open`].
    pub fn from_bytes(bytes: Vec<u8>, name: &str, layout: &Layout<'_>) -> Result<Self, SheetError> {
        Self::read(Ok(Cursor::new(bytes)), name, layout)
    }

    fn read(
        source: Result<impl Source, Problem>,
        name: &str,
        layout: &Layout<'_>,
    ) -> Result<Self, SheetError> {
        let table = source.and_then(|source| {
            let Found { names, mut rows, separator } = read::table(Box::new(source), layout)?;
            let columns = column::numbered(&names);
            let sample: Vec<Row> = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<_, _>>()?;
            let found = column::locate(layout.columns, &names, &columns)?;
            let is_numeric =
                |role: &str| layout.columns.iter().any(|it| it.is_numeric && it.role == role);
            let numeric = found.iter().filter(|(role, _)| is_numeric(role));
            let numbers = numeric.flat_map(|&(_, at)| sample.iter().map(move |row| &row.cells[at]));
            let numerals = Numerals::of(numbers, separator);
            let (file, sample) = (name.to_owned(), sample.into_iter());
            Ok(Self { file, columns, found, numerals, sample, rest: rows })
        });
        table.map_err(|problem| SheetError { file: name.to_owned(), problem })
    }

    /// What messages call it.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.file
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

    /// The finite number in a [numeric](Column::numeric) column of one of its rows.
    ///
    /// # Errors
    /// If the cell holds none, or the table does not show which of two it is.
    pub fn number(&mut self, row: &Row, column: Option<usize>) -> Result<f64, SheetError> {
        let cell = column.and_then(|at| row.cells.get(at)).unwrap_or(&Cell::Empty);
        self.numerals.read_cell(cell).map_err(|fault| {
            let column = column.and_then(|at| self.columns.get(at)).cloned().unwrap_or_default();
            let value = cell.as_str().to_owned();
            let problem = Problem::Number { row: row.number, column, value, fault };
            SheetError { file: self.file.clone(), problem }
        })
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
