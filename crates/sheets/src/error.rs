//! What can go wrong with a table.

use std::io;

use crate::NumberFault;

/// A table that can't be read.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct SheetError {
    /// The file's name.
    pub file: String,
    /// What is wrong with it.
    pub problem: Problem,
}

/// Why a table can't be read.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The file can't be opened or read.
    #[error("can't be read: {0}")]
    Io(#[from] io::Error),
    /// There is not even a header.
    #[error("the file is empty; export it again")]
    Empty,
    /// It is neither a workbook nor text.
    #[error("this is no table; save it as xlsx, xls, ods, CSV, TSV or JSON Lines")]
    NotATable,
    /// The workbook is damaged or locked.
    #[error("the workbook can't be read ({0}); save it again as xlsx or CSV, without a password")]
    Workbook(String),
    /// It passes a limit.
    #[error("{0}; split the file")]
    TooLarge(&'static str),
    /// A workbook stands for more than this many MB of data.
    #[error(
        "the workbook expands to more than {0} MB, the limit for a file of its size; save it as CSV"
    )]
    Expands(u64),
    /// A row of a workbook holds more text than any post.
    #[error(
        "row {0} of the workbook holds more than 1 MB of text; shorten it, or save the sheet as CSV"
    )]
    LongRow(u64),
    /// It is piped or packed, and too large to hold in memory.
    #[error("it holds more than 1 GiB; save it as a plain file, which has no limit")]
    LongStream,
    /// A quoted field runs to the end of the file, or to a stray quote on a later line.
    #[error("the quote that opens on line {0} is never closed; close it, or export the file again")]
    UnclosedQuote(u64),
    /// A line has more fields than the table has columns.
    #[error(
        "line {0} runs on past the last column; put quotes around a value that holds the separator, \
         or name the column in the header"
    )]
    Overflow(u64),
    /// A cell that should hold a number does not.
    #[error("row {row}: `{}` is {}, {fault}", .column.escape_debug(), quote(.value))]
    Number {
        /// Its row.
        row: u64,
        /// Its column.
        column: String,
        /// What it holds.
        value: String,
        /// What is wrong with that.
        fault: NumberFault,
    },
    /// It starts as JSON, and goes on as something else.
    #[error("invalid JSON: {0}; write one object on each line")]
    Json(#[from] serde_json::Error),
    /// No sheet has the name that the user gave.
    #[error("no sheet is named {name:?}; give --sheet one of {}", list(.sheets))]
    MissingSheet {
        /// The name.
        name: String,
        /// The sheets that there are.
        sheets: Vec<String>,
    },
    /// Several sheets fit equally well.
    #[error("the sheets {} all have the wanted columns; choose one with --sheet NAME", list(.0))]
    AmbiguousSheet(Vec<String>),
    /// A column that is needed is not there.
    #[error("found no column {wanted:?} among {}; {}", list(.columns), remedy(.flag.as_deref()))]
    MissingColumn {
        /// Its name.
        wanted: String,
        /// The columns that there are.
        columns: Vec<String>,
        /// The flag that names it.
        flag: Option<String>,
    },
    /// Several columns fit equally well.
    #[error(
        "each of {} could be the {role} column (the columns are {}); {}",
        list(.candidates), list(.columns), remedy(.flag.as_deref())
    )]
    AmbiguousColumn {
        /// What the column is wanted for.
        role: String,
        /// The columns that fit.
        candidates: Vec<String>,
        /// The columns that there are.
        columns: Vec<String>,
        /// The flag that names it.
        flag: Option<String>,
    },
}

/// Names in quotes, with control characters escaped. A row of data may stand in for a missing
/// header, so long ones are cut.
fn list(names: &[String]) -> String {
    const MAX_NAMES: usize = 60;
    let more = (names.len() > MAX_NAMES).then(|| format!("{} more", names.len() - MAX_NAMES));
    names.iter().take(MAX_NAMES).map(|name| quote(name)).chain(more).collect::<Vec<_>>().join(", ")
}

fn quote(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

fn remedy(flag: Option<&str>) -> String {
    match flag {
        Some(flag) => format!("name the right one with {flag} NAME, or correct the header row"),
        None => "correct the header row".to_owned(),
    }
}

/// A table that can't be written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The destination failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The table does not fit a workbook.
    #[error("the workbook can't be written ({0}); write CSV or JSON Lines instead")]
    Workbook(#[from] rust_xlsxwriter::XlsxError),
}
