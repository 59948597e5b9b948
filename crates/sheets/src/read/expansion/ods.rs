//! The size of an ods workbook once its repeated rows, cells and spaces are written out.

use std::io::BufRead;

use calamine::Data;
use quick_xml::events::{BytesStart, Event};

use super::{Budget, damaged};
use crate::Problem;

/// Calamine keeps a value and a formula for each cell.
const CELL_BYTES: u64 = (size_of::<Data>() + size_of::<String>()) as u64;

/// Refuses a `content.xml` whose sheets would not fit `budget`.
pub(crate) fn check(content: impl BufRead, mut budget: Budget) -> Result<(), Problem> {
    let mut reader = quick_xml::Reader::from_reader(content);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends) = (false, true);
    config.expand_empty_elements = true;
    let (mut buffer, mut sheet) = (Vec::new(), Sheet::default());
    loop {
        let bytes = match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(tag) => match tag.local_name().into_inner() {
                "table-row" => sheet.start_row(count(&tag, "table:number-rows-repeated")),
                "table-cell" | "covered-table-cell" => sheet.start_cell(&tag),
                "s" => sheet.copied(count(&tag, "text:c")),
                _ => sheet.copied(1),
            },
            Event::End(tag) => {
                match tag.local_name().into_inner() {
                    "table" if sheet.copies == 0 => sheet = Sheet::default(),
                    "table-cell" | "covered-table-cell" => sheet.copies = 0,
                    _ => {}
                }
                0
            }
            Event::Text(text) => sheet.copied(text.len() as u64),
            Event::Eof => return Ok(()),
            _ => sheet.copied(4),
        };
        budget.spend(bytes)?;
        buffer.clear();
    }
}

/// Where the reader is in a sheet. Each method returns the bytes that its step adds.
#[derive(Default)]
struct Sheet {
    /// The rows and columns so far, repeats included.
    rows: u64,
    columns: u64,
    row_repeats: u64,
    /// The empty cells just passed. They are kept only if another cell follows in their row.
    empty_run: u64,
    /// How often the content of the open cell is written out.
    copies: u64,
    /// The rectangle around all cells with a value, which is kept in full.
    width: u64,
    area: u64,
}

impl Sheet {
    fn start_row(&mut self, repeats: u64) -> u64 {
        self.rows = self.rows.saturating_add(repeats);
        (self.row_repeats, self.columns, self.empty_run) = (repeats, 0, 0);
        CELL_BYTES
    }

    fn start_cell(&mut self, tag: &BytesStart<'_>) -> u64 {
        let repeats = count(tag, "table:number-columns-repeated");
        self.columns = self.columns.saturating_add(repeats);
        let mut cells = std::mem::take(&mut self.empty_run);
        if !(tag.contains("value") || tag.contains("formula")) {
            self.empty_run = repeats;
            return cells * CELL_BYTES;
        }
        self.copies = repeats.saturating_mul(self.row_repeats.max(1));
        self.width = self.width.max(self.columns);
        let area = self.width.saturating_mul(self.rows);
        cells = cells.saturating_add(area - std::mem::replace(&mut self.area, area));
        cells.saturating_mul(CELL_BYTES).saturating_add(self.copied(tag.len() as u64))
    }

    fn copied(&self, bytes: u64) -> u64 {
        bytes.saturating_mul(self.copies)
    }
}

/// A count that is not written in plain digits could be any.
fn count(tag: &BytesStart<'_>, attribute: &str) -> u64 {
    let mut attributes = tag.attributes();
    let found = attributes.with_checks(false).flatten().find(|it| it.key.into_inner() == attribute);
    found.map_or(1, |it| it.value.parse().unwrap_or(u32::MAX)).into()
}
