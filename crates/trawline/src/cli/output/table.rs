//! Results as a table, whose columns are the fields of their JSON.

use std::io::{self, Write};

use serde_json::{Map, Value};

/// The most characters that a cell of a workbook holds.
const MAX_CELL_CHARS: usize = 32_767;

#[derive(Default)]
pub(super) struct Table {
    columns: Vec<String>,
    rows: Vec<Map<String, Value>>,
}

impl Table {
    pub fn extend(&mut self, rows: Vec<Value>) {
        for row in rows {
            let Value::Object(row) = row else { continue };
            for column in row.keys() {
                if !self.columns.contains(column) {
                    self.columns.push(column.clone());
                }
            }
            self.rows.push(row);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    fn cells(&self) -> impl Iterator<Item = impl Iterator<Item = &Value>> {
        self.rows
            .iter()
            .map(|row| self.columns.iter().map(|column| row.get(column).unwrap_or(&Value::Null)))
    }

    /// Excel needs the byte-order mark to read UTF-8, and the apostrophe to see no formula.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all("\u{FEFF}".as_bytes())?;
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(&self.columns)?;
        for row in self.cells() {
            csv.write_record(row.map(|cell| match cell {
                Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
                    format!("'{text}")
                }
                other => text(other),
            }))?;
        }
        csv.flush()
    }

    pub fn to_xlsx(&self) -> io::Result<Vec<u8>> {
        let mut book = rust_xlsxwriter::Workbook::new();
        let sheet = book.add_worksheet();
        sheet.write_row(0, 0, &self.columns).map_err(io::Error::other)?;
        for (row, cells) in (1..).zip(self.cells()) {
            for (column, cell) in (0..).zip(cells) {
                match cell.as_f64() {
                    Some(number) => sheet.write_number(row, column, number),
                    None => sheet.write_string(
                        row,
                        column,
                        text(cell).chars().take(MAX_CELL_CHARS).collect::<String>(),
                    ),
                }
                .map_err(io::Error::other)?;
            }
        }
        book.save_to_buffer().map_err(io::Error::other)
    }

    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        if self.is_empty() {
            return String::new();
        }
        let head = line(self.columns.clone()) + &line(vec!["---".to_owned(); self.columns.len()]);
        self.cells()
            .map(|row| line(row.map(|cell| markdown_cell(&text(cell))).collect()))
            .fold(head, |all, row| all + &row)
    }
}

fn text(cell: &Value) -> String {
    match cell {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.iter().map(text).collect::<Vec<_>>().join("; ")
        }
        other => other.to_string(),
    }
}

/// `text` on one line, with nothing in it that Markdown would take for markup.
pub fn markdown_cell(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if "\\`*_[]<>|&~".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}
