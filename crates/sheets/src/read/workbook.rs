//! xlsx, xlsb, xls and ods.

use std::fmt::Display;
use std::io::{BufReader, Seek, SeekFrom};
use std::sync::mpsc;

use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError};

use super::expansion::{self, Budget};
use super::{MAX_COLUMNS, Rows, Source, TOO_WIDE};
use crate::column::same_name;
use crate::header::{Header, SAMPLE_ROWS};
use crate::{Cell, Layout, Problem, Row};

/// Hundreds of rows are in memory at once. Excel's longest cell has a tenth of this.
const MAX_ROW_BYTES: usize = 1 << 20;
/// What a cell counts for beside its text, be it empty.
const CELL_BYTES: usize = 8;

/// The longest code of a number format that Excel takes.
const MAX_FORMAT_BYTES: usize = 255;

/// How many rows the reading thread may be ahead.
const ROWS_AHEAD: usize = 256;

type AnySheets = Sheets<BufReader<Box<dyn Source>>>;

pub(super) struct Workbook {
    sheets: AnySheets,
    /// What its rows may still add up to.
    budget: Budget,
}

pub(super) fn damaged(error: impl Display) -> Problem {
    Problem::Workbook(error.to_string())
}

impl Workbook {
    pub fn open_zipped(mut source: Box<dyn Source>) -> Result<Self, Problem> {
        let budget = Budget::streamed(source.seek(SeekFrom::End(0))?);
        let mut archive = zip::ZipArchive::new(BufReader::new(source)).map_err(damaged)?;
        expansion::check_archive(&mut archive, budget)?;
        if let Ok(content) = archive.by_name("content.xml") {
            expansion::ods::check(BufReader::new(content), budget.held())?;
        }
        let holds = |name| archive.index_for_name(name).is_some();
        let (is_ods, is_xlsb) = (holds("content.xml"), holds("xl/workbook.bin"));
        let mut source = archive.into_inner();
        source.rewind()?;
        let sheets = if is_ods {
            Reader::new(source).map(Sheets::Ods).map_err(damaged)
        } else if is_xlsb {
            Reader::new(source).map(Sheets::Xlsb).map_err(damaged)
        } else {
            Reader::new(source).map(Sheets::Xlsx).map_err(damaged)
        };
        Ok(Self { sheets: sheets?, budget })
    }

    pub fn open_binary(mut source: Box<dyn Source>) -> Result<Self, Problem> {
        let budget = Budget::streamed(source.seek(SeekFrom::End(0))?);
        let mut source = BufReader::new(source);
        let options = expansion::xls::check(&mut source, budget.held())?;
        source.rewind()?;
        match Xls::new_with_options(source, options) {
            Ok(xls) => Ok(Self { sheets: Sheets::Xls(xls), budget }),
            Err(XlsError::CellLimitExceeded { .. }) => Err(budget.held().exceeded()),
            Err(error) => Err(damaged(error)),
        }
    }

    /// The rows that are not empty, of the sheet that fits `layout`.
    ///
    /// Calamine's cell reader borrows its workbook, so a thread holds both and sends the rows on.
    pub fn rows(mut self, layout: &Layout<'_>) -> Result<Rows, Problem> {
        let sheet = self.choose_sheet(layout)?;
        let (sender, receiver) = mpsc::sync_channel(ROWS_AHEAD);
        let reading = std::thread::Builder::new()
            .spawn(move || self.each_row(&sheet, &mut |row| sender.send(row).is_ok()))?;
        let outcome = std::iter::once_with(move || {
            reading.join().unwrap_or_else(|_| Err(damaged("a sheet is damaged"))).err().map(Err)
        });
        Ok(Box::new(receiver.into_iter().map(Ok).chain(outcome.flatten())))
    }

    fn choose_sheet(&mut self, layout: &Layout<'_>) -> Result<String, Problem> {
        if let Some(name) = layout.sheet {
            let sheets = self.sheets.sheet_names();
            let exact = sheets.iter().find(|sheet| *sheet == name);
            let found =
                exact.or_else(|| sheets.iter().find(|sheet| same_name(sheet, name))).cloned();
            return found.ok_or(Problem::MissingSheet { name: name.to_owned(), sheets });
        }
        let mut fits = Vec::new();
        for sheet in self.sheets.sheets_metadata().to_vec() {
            if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
                continue;
            }
            let mut sample = Vec::new();
            self.each_row(&sheet.name, &mut |row| {
                sample.push(row);
                sample.len() < SAMPLE_ROWS
            })?;
            if let Some(header) = Header::of(&mut sample, layout) {
                let has_rows = header.at + 1 < sample.len();
                fits.push(((header.matched, has_rows), sheet.name));
            }
        }
        let best = fits.iter().map(|&(fit, _)| fit).max().ok_or(Problem::Empty)?;
        let mut sheets: Vec<_> =
            fits.into_iter().filter_map(|(fit, name)| (fit == best).then_some(name)).collect();
        if sheets.len() > 1 && matches!(best, (1.., true)) {
            return Err(Problem::AmbiguousSheet(sheets));
        }
        Ok(sheets.swap_remove(0))
    }

    /// Gives each row that is not empty to `take`, for as long as that returns true.
    fn each_row(&mut self, sheet: &str, take: &mut dyn FnMut(Row) -> bool) -> Result<(), Problem> {
        let (mut row, mut row_bytes) = (Row::default(), 0);
        for cell in cells(&mut self.sheets, sheet)? {
            let (number, column, cell, bytes) = cell?;
            self.budget.spend(bytes as u64)?;
            if cell.is_empty() {
                continue;
            }
            if column >= MAX_COLUMNS {
                return Err(TOO_WIDE);
            }
            if number != row.number {
                let full = std::mem::replace(&mut row, Row { number, cells: Vec::new() });
                if !full.cells.is_empty() && !take(full) {
                    return Ok(());
                }
                row_bytes = 0;
            }
            row_bytes += bytes;
            if row_bytes > MAX_ROW_BYTES {
                return Err(Problem::LongRow(number));
            }
            let added = (column + 1).saturating_sub(row.cells.len());
            self.budget.spend((added * CELL_BYTES) as u64)?;
            row.cells.resize(row.cells.len() + added, Cell::Empty);
            row.cells[column] = cell;
        }
        if !row.cells.is_empty() {
            take(row);
        }
        Ok(())
    }
}

/// A cell with its row's number, its column's position, and the bytes of its text before trimming.
type Placed = (u64, usize, Cell, usize);
type Cells<'a> = Box<dyn Iterator<Item = Result<Placed, Problem>> + 'a>;

/// The cells of a sheet. Those of xlsx and xlsb are streamed.
fn cells<'a>(sheets: &'a mut AnySheets, sheet: &str) -> Result<Cells<'a>, Problem> {
    Ok(match sheets {
        Sheets::Xlsx(xlsx) => {
            let mut reader = xlsx.worksheet_cells_reader(sheet).map_err(damaged)?;
            Box::new(std::iter::from_fn(move || {
                let next = reader.next_cell_with_style_id().map_err(damaged).transpose()?;
                Some(next.map(|(found, style)| {
                    let format =
                        reader.styles().get(style).and_then(|it| it.number_format.as_ref());
                    let format = format.map_or("", |format| &format.format_code);
                    placed(found.get_position(), &found.get_value().clone().into(), format)
                }))
            }))
        }
        Sheets::Xlsb(xlsb) => {
            let mut reader = xlsb.worksheet_cells_reader(sheet).map_err(damaged)?;
            Box::new(std::iter::from_fn(move || {
                let next = reader.next_cell().map_err(damaged).transpose()?;
                Some(next.map(|it| placed(it.get_position(), &it.get_value().clone().into(), "")))
            }))
        }
        whole => {
            let range = whole.worksheet_range(sheet).map_err(damaged)?;
            let ((top, left), (bottom, right)) = range.start().zip(range.end()).unwrap_or_default();
            let places =
                (top..=bottom).flat_map(move |row| (left..=right).map(move |at| (row, at)));
            Box::new(places.filter_map(move |at| Some(Ok(placed(at, range.get_value(at)?, "")))))
        }
    })
}

fn placed((row, column): (u32, u32), data: &Data, format: &str) -> Placed {
    let bytes = if let Data::String(text) = data { text.len() } else { 0 };
    (u64::from(row) + 1, column as usize, cell(data, format), bytes)
}

fn cell(data: &Data, format: &str) -> Cell {
    // An id that is shown as 007 is stored as 7, with the format `000`.
    let is_padded = format.len() > 1 && format.bytes().all(|byte| byte == b'0');
    let is_formatted = !matches!(format, "" | "General" | "@") && format.len() <= MAX_FORMAT_BYTES;
    match data {
        Data::Float(number) if is_padded && number.fract() == 0.0 => {
            Cell::Text(format!("{number:0width$}", width = format.len().min(64)))
        }
        Data::Float(number) if is_formatted => Cell::Formatted(number.to_string(), format.into()),
        Data::Float(number) => Cell::number(number),
        Data::Int(number) => Cell::number(number),
        Data::Empty => Cell::Empty,
        Data::Bool(value) => Cell::Bool(*value),
        Data::DateTime(moment) => date(moment),
        Data::DateTimeIso(iso) => Cell::Date(iso.replacen('T', " ", 1)),
        Data::String(text) | Data::DurationIso(text) => Cell::typed(text),
        Data::Error(error) => Cell::typed(&error.to_string()),
    }
}

fn date(moment: &ExcelDateTime) -> Cell {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let sign = if moment.as_f64() < 0.0 { "-" } else { "" };
        let seconds = (moment.as_f64().abs() * 86_400.0).round();
        let (hours, minutes) = ((seconds / 3600.0).floor(), (seconds / 60.0).floor() % 60.0);
        return Cell::Text(format!("{sign}{hours:02}:{minutes:02}:{:02}", seconds % 60.0));
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let day = format!("{year:04}-{month:02}-{day:02}");
    Cell::Date(match (hour, minute, second) {
        (0, 0, 0) => day,
        _ => format!("{day} {hour:02}:{minute:02}:{second:02}"),
    })
}
