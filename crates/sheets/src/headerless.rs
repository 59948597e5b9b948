//! Tables that need no header: bare lists, and those whose numbers show where the rows begin.

use crate::header::Header;
use crate::number::is_number;
use crate::{Cell, Column, Row};

/// The most lines of a title.
const TITLE_ROWS: usize = 3;
/// What a lone column is called where nobody chose its name.
const VAGUE_NAMES: [&str; 8] =
    ["data", "value", "values", "column", "field", "item", "items", "input"];

/// Finds the row that names every wanted column. If none does, the columns stand in their order,
/// and a row of their names is put above the data, in place of any header in other words.
pub(crate) fn header(sample: &mut Vec<Row>, wanted: &[Column<'_>]) -> Option<Header> {
    let names_all =
        |row: &Row| wanted.iter().all(|column| !column.matches(&row.texts()).is_empty());
    if let Some(at) = sample.iter().position(names_all) {
        return Some(Header { at, matched: wanted.len() });
    }
    // A sheet may leave its first columns empty.
    let left =
        sample.iter().filter_map(|row| row.cells.iter().position(|it| !it.is_empty())).min()?;
    let numbers = left + wanted.iter().position(|column| column.is_numeric)?;
    let title = sample.iter().take(TITLE_ROWS).take_while(|row| row.text(numbers).is_empty());
    let title = title.count();
    let at = if sample.get(title).is_some_and(|row| is_label(row.text(numbers))) {
        let labels = sample[title].texts();
        let is_elsewhere = |(at, column): (usize, &Column<'_>)| {
            column.matches(&labels).first().is_some_and(|&named| named != at)
        };
        if (left..).zip(wanted).any(is_elsewhere) {
            return Some(Header { at: title, matched: 0 });
        }
        title
    } else {
        // A line that has a cell for its number is a row, even if that cell is empty.
        let lines = sample[..title].iter().take_while(|row| row.cells.len() <= numbers).count();
        let at =
            if sample.get(lines).is_some_and(|row| row.cells.len() > numbers) { lines } else { 0 };
        sample.insert(at, Row::default());
        at
    };
    let cells = &mut sample[at].cells;
    cells.resize(cells.len().max(left + wanted.len()), Cell::Empty);
    for (cell, column) in cells[left..].iter_mut().zip(wanted) {
        *cell = column.role.into();
    }
    Some(Header { at, matched: 0 })
}

/// If `sample` has one column, names that `role`. Its first row is a value too, unless that is
/// a word such as a program names a column by.
pub(crate) fn list(sample: &mut Vec<Row>, role: &str) -> Option<Header> {
    let column = sample.first()?.cells.iter().position(|cell| !cell.is_empty())?;
    if sample.iter().any(|row| row.filled() > 1 || row.text(column).is_empty()) {
        return None;
    }
    let name = sample[0].text(column).to_lowercase();
    let is_identifier =
        name.contains('_') && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    if !is_identifier && !VAGUE_NAMES.contains(&name.trim_end_matches(char::is_numeric)) {
        sample.insert(0, Row { number: 0, cells: vec![Cell::Empty; column + 1] });
    }
    sample[0].cells[column] = role.into();
    Some(Header { at: 0, matched: 0 })
}

/// How many rows below `header` have a number in the column for one.
pub(crate) fn numbers(sample: &[Row], header: Header, wanted: &[Column<'_>]) -> usize {
    let numeric = wanted.iter().find(|column| column.is_numeric);
    let column = numeric.and_then(|it| it.matches(&sample[header.at].texts()).first().copied());
    sample[header.at + 1..].iter().filter(|row| is_number(row.text(column))).count()
}

/// Whether a cell names a column of numbers, rather than holding a bad one.
fn is_label(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && !text.contains(char::is_numeric)
        && !text.eq_ignore_ascii_case("n/a")
        && text.parse::<f64>().is_err()
}
