//! Tables as users save them, and as spreadsheet programs get them back.

mod expansion;
mod numbers;
mod text;
mod workbooks;
mod writing;

use trawline_sheets::{Column, Layout, SheetError, Table};

const COLUMNS: [Column<'_>; 2] = [
    Column::new("id").also(&["ticket id"]).failing_that(&["key", "no"]),
    Column::new("text").also(&["body", "question"]).flag("--text-column", None).required(),
];

fn open(bytes: impl Into<Vec<u8>>) -> Result<Table, SheetError> {
    Table::from_bytes(bytes.into(), "posts", &Layout::of(&COLUMNS))
}

/// Each row as `id=text`.
fn posts(bytes: impl Into<Vec<u8>>) -> Vec<String> {
    let table = open(bytes).unwrap();
    let (id, text) = (table.position("id"), table.position("text"));
    table.map(Result::unwrap).map(|row| format!("{}={}", row.text(id), row.text(text))).collect()
}

fn message(bytes: impl Into<Vec<u8>>) -> String {
    open(bytes).and_then(Iterator::collect::<Result<Vec<_>, _>>).unwrap_err().to_string()
}
