//! xlsx, xlsb, xls and ods.

use std::fmt::Display;
use std::io::{BufReader, Seek};
use std::sync::mpsc;

use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets};

use super::{MAX_COLUMNS, Rows, Source, TOO_WIDE, repeats};
use crate::column::same_name;
use crate::header::{Header, SAMPLE_ROWS};
use crate::{Cell, Layout, Problem, Row};

const MAX_UNPACKED_BYTES: u128 = 2 << 30;
const TOO_LARGE: Problem = Problem::TooLarge("the workbook unpacks to more than 2 GB");

/// The longest code of a number format that Excel takes.
const MAX_FORMAT_BYTES: usize = 255;

/// How many rows the reading thread may be ahead.
const ROWS_AHEAD: usize = 256;

type Workbook = Sheets<BufReader<Box<dyn Source>>>;

fn damaged(error: impl Display) -> Problem {
    Problem::Workbook(error.to_string())
}

pub(super) fn open_zipped(source: Box<dyn Source>) -> Result<Workbook, Problem> {
    let mut archive = zip::ZipArchive::new(BufReader::new(source)).map_err(damaged)?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES) {
        return Err(TOO_LARGE);
    }
    // Calamine writes out every repeat, so a few bytes could fill all memory.
    let expanded = |content| repeats::expanded_bytes(BufReader::new(content));
    if u128::from(archive.by_name("content.xml").map_or(0, expanded)) > MAX_UNPACKED_BYTES {
        return Err(TOO_LARGE);
    }
    let holds = |name| archive.index_for_name(name).is_some();
    let (is_ods, is_xlsb) = (holds("content.xml"), holds("xl/workbook.bin"));
    let mut source = archive.into_inner();
    source.rewind()?;
    if is_ods {
        Reader::new(source).map(Sheets::Ods).map_err(damaged)
    } else if is_xlsb {
        Reader::new(source).map(Sheets::Xlsb).map_err(damaged)
    } else {
        Reader::new(source).map(Sheets::Xlsx).map_err(damaged)
    }
}

pub(super) fn open_binary(source: Box<dyn Source>) -> Result<Workbook, Problem> {
    Reader::new(BufReader::new(source)).map(Sheets::Xls).map_err(damaged)
}

/// The rows that are not empty, of the sheet that fits `layout`.
///
/// Calamine's cell reader borrows its workbook, so a thread holds both and sends the rows on.
pub(super) fn rows(mut workbook: Workbook, layout: &Layout<'_>) -> Result<Rows, Problem> {
    let sheet = choose_sheet(&mut workbook, layout)?;
    let (sender, receiver) = mpsc::sync_channel(ROWS_AHEAD);
    let reading = std::thread::Builder::new()
        .spawn(move || each_row(&mut workbook, &sheet, |row| sender.send(row).is_ok()))?;
    let outcome = std::iter::once_with(move || {
        reading.join().unwrap_or_else(|_| Err(damaged("a sheet is damaged"))).err().map(Err)
    });
    Ok(Box::new(receiver.into_iter().map(Ok).chain(outcome.flatten())))
}

fn choose_sheet(workbook: &mut Workbook, layout: &Layout<'_>) -> Result<String, Problem> {
    if let Some(name) = layout.sheet {
        let sheets = workbook.sheet_names();
        let exact = sheets.iter().find(|sheet| *sheet == name);
        let found = exact.or_else(|| sheets.iter().find(|sheet| same_name(sheet, name))).cloned();
        return found.ok_or(Problem::MissingSheet { name: name.to_owned(), sheets });
    }
    let mut fits = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let mut sample = Vec::new();
        each_row(workbook, &sheet.name, |row| {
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
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut take: impl FnMut(Row) -> bool,
) -> Result<(), Problem> {
    let mut row = Row::default();
    for cell in cells(workbook, sheet)? {
        let (number, column, cell) = cell?;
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
        }
        row.cells.resize(row.cells.len().max(column + 1), Cell::Empty);
        row.cells[column] = cell;
    }
    if !row.cells.is_empty() {
        take(row);
    }
    Ok(())
}

type Cells<'a> = Box<dyn Iterator<Item = Result<(u64, usize, Cell), Problem>> + 'a>;

/// Each cell with its row's number and its column's position. Only xlsx can be streamed.
fn cells<'a>(workbook: &'a mut Workbook, sheet: &str) -> Result<Cells<'a>, Problem> {
    if let Sheets::Xlsx(xlsx) = workbook {
        let mut reader = xlsx.worksheet_cells_reader(sheet).map_err(damaged)?;
        return Ok(Box::new(std::iter::from_fn(move || {
            let next = reader.next_cell_with_style_id().map_err(damaged).transpose()?;
            Some(next.map(|(found, style)| {
                let format = reader.styles().get(style).and_then(|it| it.number_format.as_ref());
                let format = format.map_or("", |format| &format.format_code);
                let (row, column) = found.get_position();
                (
                    u64::from(row) + 1,
                    column as usize,
                    cell(&found.get_value().clone().into(), format),
                )
            }))
        })));
    }
    let range = workbook.worksheet_range(sheet).map_err(damaged)?;
    let (top, left) = range.start().unwrap_or_default();
    let place = |(row, column, data): (usize, usize, &Data)| {
        Ok((u64::from(top) + row as u64 + 1, left as usize + column, cell(data, "")))
    };
    Ok(Box::new(range.used_cells().map(place).collect::<Vec<_>>().into_iter()))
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
        Data::Bool(value) => Cell::Bool(*value),
        Data::DateTime(moment) => date(moment),
        Data::DateTimeIso(iso) => Cell::Date(iso.replacen('T', " ", 1)),
        Data::String(text) | Data::DurationIso(text) => Cell::typed(text),
        other => Cell::typed(&other.to_string()),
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
