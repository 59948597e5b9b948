//! Writes tables that spreadsheet programs show as they are meant.

use std::io::{self, Write};

use rust_xlsxwriter::{ExcelDateTime, Format as Style, Workbook, XlsxError, utility};

use crate::cell::is_formula;
use crate::{Cell, WriteError};

/// Excel's limits: UTF-16 units in a cell, links on a sheet, and digits of a number.
const MAX_CELL_UNITS: usize = 32_767;
const MAX_LINKS: usize = 65_530;
const MAX_DIGITS: usize = 15;

/// The sheet that holds the rest of each cell that is too long, and what such a cell ends in.
const OVERFLOW: &str = "Overflow";
const GOES_ON: &str = " […goes on in the sheet Overflow]";

/// The rows whose text sets the widths of the columns, and the least and greatest width.
const MEASURED_ROWS: u32 = 100;
const WIDTHS: (u8, u8) = (8, 60);

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// UTF-8 with a byte-order mark, without which Excel assumes a legacy encoding. Text that
    /// would run as a formula gets an apostrophe before it.
    Csv,
    /// A workbook of one sheet, with links that can be clicked.
    Xlsx,
}

/// Writes a table row by row, without keeping the rows in memory.
pub struct Writer<W: Write>(Sink<W>);

enum Sink<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Xlsx(Box<Sheet>, W),
}

#[expect(clippy::missing_errors_doc, reason = "each method fails as `WriteError` describes")]
impl<W: Write + Send> Writer<W> {
    /// Starts a table with these columns.
    pub fn new(mut to: W, format: Format, columns: &[impl AsRef<str>]) -> Result<Self, WriteError> {
        let mut writer = Self(match format {
            Format::Csv => {
                to.write_all("\u{FEFF}".as_bytes())?;
                Sink::Csv(Box::new(csv::WriterBuilder::new().flexible(true).from_writer(to)))
            }
            Format::Xlsx => Sink::Xlsx(Box::new(Sheet::new()?), to),
        });
        if !columns.is_empty() {
            writer.row(&columns.iter().map(|name| name.as_ref().into()).collect::<Vec<Cell>>())?;
        }
        Ok(writer)
    }

    /// Adds a row.
    pub fn row(&mut self, cells: &[Cell]) -> Result<(), WriteError> {
        match &mut self.0 {
            Sink::Csv(csv) => {
                let guard = |text| format!("{}{text}", if is_formula(text) { "'" } else { "" });
                let fields = cells.iter().map(Cell::as_str).map(guard);
                Ok(csv.write_record(fields).map_err(io::Error::from)?)
            }
            Sink::Xlsx(sheet, _) => Ok(sheet.row(cells)?),
        }
    }

    /// Ends the file, and returns how many cells go on in a second sheet, as Excel holds only
    /// 32,767 characters in one.
    pub fn finish(self) -> Result<usize, WriteError> {
        match self.0 {
            Sink::Csv(mut csv) => Ok(csv.flush().map(|()| 0)?),
            Sink::Xlsx(mut sheet, mut to) => {
                sheet.save(&mut to)?;
                to.flush()?;
                Ok(sheet.cut)
            }
        }
    }
}

struct Sheet {
    workbook: Workbook,
    rows: u32,
    widths: Vec<u8>,
    links: usize,
    cut: usize,
    overflow_rows: u32,
}

impl Sheet {
    fn new() -> Result<Self, XlsxError> {
        let mut workbook = Workbook::new();
        workbook.add_worksheet_with_constant_memory()?.set_freeze_panes(1, 0)?;
        Ok(Self { workbook, rows: 0, widths: Vec::new(), links: 0, cut: 0, overflow_rows: 0 })
    }

    fn row(&mut self, cells: &[Cell]) -> Result<(), XlsxError> {
        if self.rows < MEASURED_ROWS {
            self.widths.resize(self.widths.len().max(cells.len()), WIDTHS.0);
            for (width, cell) in self.widths.iter_mut().zip(cells) {
                let needed = u8::try_from(cell.as_str().len() + 3).unwrap_or(u8::MAX);
                *width = needed.clamp(*width, WIDTHS.1);
            }
        }
        for (column, cell) in (0..=u16::MAX).zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            self.cell(column, cell)?;
        }
        self.rows += 1;
        Ok(())
    }

    /// What Excel can't hold as its own kind is written as text.
    fn cell(&mut self, column: u16, cell: &Cell) -> Result<(), XlsxError> {
        let (sheet, row) = (self.workbook.worksheet_from_index(0)?, self.rows);
        match cell {
            Cell::Bool(value) => sheet.write_boolean(row, column, *value)?,
            Cell::Number(text) if let Some(number) = exact_number(text) => {
                sheet.write_number(row, column, number)?
            }
            Cell::Formatted(text, format) if let Some(number) = exact_number(text) => sheet
                .write_with_format(row, column, number, &Style::new().set_num_format(&**format))?,
            Cell::Date(text) if let Ok(date) = ExcelDateTime::parse_from_str(text) => {
                let format = if text.contains(' ') { "yyyy-mm-dd hh:mm:ss" } else { "yyyy-mm-dd" };
                sheet.write_with_format(row, column, &date, &Style::new().set_num_format(format))?
            }
            Cell::Link(url)
                if self.links < MAX_LINKS
                    && (url.starts_with("https://") || url.starts_with("http://"))
                    && sheet.write_url(row, column, url.as_str()).is_ok() =>
            {
                self.links += 1;
                sheet
            }
            _ => {
                let (text, rest) = split_to_fit(cell.as_str());
                let text = [text, if rest.is_empty() { "" } else { GOES_ON }].concat();
                match row {
                    0 => sheet.write_with_format(row, column, text, &Style::new().set_bold())?,
                    _ => sheet.write_string(row, column, text)?,
                };
                return self.overflow(column, rest);
            }
        };
        Ok(())
    }

    /// Writes what a cell of the current row has no room for, in as many rows as that takes.
    fn overflow(&mut self, column: u16, mut rest: &str) -> Result<(), XlsxError> {
        if rest.is_empty() {
            return Ok(());
        }
        if self.cut == 0 {
            let sheet = self.workbook.add_worksheet_with_constant_memory()?.set_name(OVERFLOW)?;
            sheet.write_row_with_format(
                0,
                0,
                ["cell", "goes on with"],
                &Style::new().set_bold(),
            )?;
            sheet.set_column_width(1, WIDTHS.1)?;
        }
        self.cut += 1;
        let name = utility::row_col_to_cell(self.rows, column);
        while !rest.is_empty() {
            let text;
            (text, rest) = split_to_fit(rest);
            self.overflow_rows += 1;
            self.workbook.worksheet_from_index(1)?.write_row(
                self.overflow_rows,
                0,
                [&name, text],
            )?;
        }
        Ok(())
    }

    /// This is not generic, since each kind of writer would get its own copy of a great deal of code.
    fn save(&mut self, to: &mut (dyn Write + Send)) -> Result<(), XlsxError> {
        let sheet = self.workbook.worksheet_from_index(0)?;
        for (column, &width) in (0..=u16::MAX).zip(&self.widths) {
            sheet.set_column_width(column, width)?;
        }
        if let Some(Ok(last)) = self.widths.len().checked_sub(1).map(u16::try_from) {
            sheet.autofilter(0, 0, self.rows - 1, last)?;
        }
        self.workbook.save_to_writer(to)
    }
}

/// The number, unless it is a whole one whose last digits Excel would turn to zeros.
fn exact_number(text: &str) -> Option<f64> {
    let number: f64 = text.parse().ok()?;
    let is_long_id = !text.contains('.') && text.len() > MAX_DIGITS;
    (number.is_finite() && !is_long_id).then_some(number)
}

/// What fits a cell, and the rest. A word, such as an id, is not cut in two if it can be helped.
fn split_to_fit(text: &str) -> (&str, &str) {
    if text.len() <= MAX_CELL_UNITS || text.encode_utf16().nth(MAX_CELL_UNITS).is_none() {
        return (text, "");
    }
    let mut units = GOES_ON.len();
    let end = text.find(|character: char| {
        units += character.len_utf16();
        units > MAX_CELL_UNITS
    });
    let end = end.unwrap_or(text.len());
    text.split_at(text[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end))
}
