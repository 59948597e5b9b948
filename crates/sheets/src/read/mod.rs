//! One reader for each family of formats.

mod delimited;
mod expansion;
mod json;
mod text;
mod workbook;

use std::io::{BufRead, Read, Seek};

use self::text::Text;
use self::workbook::Workbook;
use crate::header::{Header, SAMPLE_ROWS};
use crate::number::is_number;
use crate::{Layout, Problem, Row};

/// The width of an Excel sheet.
const MAX_COLUMNS: usize = 16_384;
const TOO_WIDE: Problem = Problem::TooLarge("the table has more than 16,384 columns");

pub(crate) trait Source: Read + Seek + Send + 'static {}
impl<T: Read + Seek + Send + 'static> Source for T {}

pub(crate) type Rows = Box<dyn Iterator<Item = Result<Row, Problem>> + Send>;

/// The table in a file.
pub(crate) struct Found {
    pub names: Vec<String>,
    pub rows: Rows,
    /// What parts its cells, if it is CSV or the like.
    pub separator: Option<u8>,
}

pub(crate) fn table(mut source: Box<dyn Source>, layout: &Layout<'_>) -> Result<Found, Problem> {
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic)?;
    source.rewind()?;
    let (grid, separator) = match &magic[..] {
        b"PK\x03\x04" => (Workbook::open_zipped(source)?.rows(layout)?, None),
        b"\xD0\xCF\x11\xE0" => (Workbook::open_binary(source)?.rows(layout)?, None),
        b"%PDF" | [0x1F, 0x8B, ..] | b"\x89PNG" => return Err(Problem::NotATable),
        _ => {
            let start = String::from_utf8_lossy(Text::new(&mut source).fill_buf()?).into_owned();
            source.rewind()?;
            if json::begins(&start) {
                let (names, rows) = json::table(source, &start, layout.columns)?;
                return Ok(Found { names, rows, separator: None });
            }
            let separator = delimited::separator(&start, layout);
            (delimited::rows(Text::new(source), separator), Some(separator))
        }
    };
    below_header(grid, layout, separator)
}

/// Cuts the table out of a grid of rows that are not empty.
fn below_header(
    mut grid: Rows,
    layout: &Layout<'_>,
    separator: Option<u8>,
) -> Result<Found, Problem> {
    let mut sample: Vec<Row> = grid.by_ref().take(SAMPLE_ROWS).collect::<Result<_, _>>()?;
    let header = Header::of(&mut sample, layout).ok_or(Problem::Empty)?;
    let (positions, names): (Vec<usize>, Vec<String>) = header.columns(&sample).into_iter().unzip();
    if names.len() > MAX_COLUMNS {
        return Err(TOO_WIDE);
    }
    let (fields, end) =
        (sample[header.at].cells.len(), positions.last().map_or(0, |last| last + 1));
    let within = move |mut row: Row| {
        // A separator in a value without quotes pushes the rest of that value out of the table.
        // With a decimal comma that happens in every row, and would pass for one more column.
        let is_split_number = || is_number(row.text(fields)) && is_number(row.text(fields - 1));
        let is_long = separator.is_some() && row.cells.len() > fields;
        if is_long && (!row.text(end).is_empty() || is_split_number()) {
            return Err(Problem::Overflow(row.number));
        }
        let cell = |&at: &usize| row.cells.get_mut(at).map(std::mem::take).unwrap_or_default();
        let row = Row { cells: positions.iter().map(cell).collect(), number: row.number };
        Ok((row.filled() > 0).then_some(row))
    };
    let rows = sample.split_off(header.at + 1).into_iter().map(Ok).chain(grid);
    let rows = Box::new(rows.filter_map(move |row| row.and_then(&within).transpose()));
    Ok(Found { names, rows, separator })
}
