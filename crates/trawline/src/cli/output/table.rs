//! Results as a table, whose columns are the fields of their JSON.

use std::io;

use serde_json::{Map, Value};
use trawline_engine::{is_web_address, markdown};
use trawline_sheets::{Cell, Format, Writer};

use super::Sink;
use crate::terminal::{counted, warn};

/// Whether a column holds addresses: `url`, `from`, `to`, or one such as `link 2`.
fn holds_links(column: &str) -> bool {
    matches!(column, "url" | "from" | "to") || column.split(' ').any(|word| word == "link")
}

/// A CSV file or workbook that is written row by row.
pub struct Sheet<'a>(Writer<&'a mut Sink>);

impl<'a> Sheet<'a> {
    pub(super) fn new(out: &'a mut Sink, format: Format, columns: &[String]) -> io::Result<Self> {
        Writer::new(out, format, columns).map(Self).map_err(io::Error::other)
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        self.0.row(cells).map_err(io::Error::other)
    }

    pub fn finish(self) -> io::Result<()> {
        let cut = self.0.finish().map_err(io::Error::other)?;
        if cut > 0 {
            let cells = counted(cut, "cell");
            warn(format_args!(
                "Excel's limit cut {cells} short; the rest is in the sheet Overflow"
            ));
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Table {
    columns: Vec<String>,
    rows: Vec<Map<String, Value>>,
}

impl Table {
    pub fn with_columns(names: &[&str]) -> Self {
        Self { columns: names.iter().map(|&name| name.to_owned()).collect(), rows: Vec::new() }
    }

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

    fn cells(&self) -> impl Iterator<Item = impl Iterator<Item = &Value>> {
        self.rows
            .iter()
            .map(|row| self.columns.iter().map(|column| row.get(column).unwrap_or(&Value::Null)))
    }

    pub fn write(&self, out: &mut Sink, format: Format) -> io::Result<()> {
        let mut sheet = Sheet::new(out, format, &self.columns)?;
        for row in self.cells() {
            let cell = |(column, value): (&String, &Value)| match value {
                Value::Number(number) => Cell::number(number),
                Value::Bool(value) => Cell::Bool(*value),
                Value::String(url) if holds_links(column) => Cell::Link(url.clone()),
                other => Cell::Text(text(other)),
            };
            sheet.row(&self.columns.iter().zip(row).map(cell).collect::<Vec<_>>())?;
        }
        sheet.finish()
    }

    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        if self.columns.is_empty() {
            return String::new();
        }
        let names = self.columns.iter().map(|name| markdown::escape(name)).collect();
        let head = line(names) + &line(vec!["---".to_owned(); self.columns.len()]);
        let cell = |(column, value): (&String, &Value)| match text(value) {
            url if holds_links(column) && is_web_address(&url) => markdown::link(&url, &url),
            other => markdown::escape(&other),
        };
        self.cells()
            .map(|row| line(self.columns.iter().zip(row).map(cell).collect()))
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
