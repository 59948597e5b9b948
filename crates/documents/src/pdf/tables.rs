//! Finds tables: lines whose pieces stand in columns that never overlap.
//!
//! The first row gives the columns. Lines are in drawing order, in which a cell that wraps is
//! finished before the next begins, so a row ends where a piece stands left of the one before it.

use std::ops::Range;

use super::lines::{Line, Piece};
use super::paragraphs::{bullet_bytes, is_numbered, leaders};

/// The most space between two lines of a table, in ems.
const MAX_LINE_GAP: f64 = 3.0;
/// The most lines in a row that have text in only one column.
const MAX_SINGLE_LINES: usize = 16;
const MAX_COLUMNS: usize = 32;
const MIN_CELLS: usize = 6;

/// The text of a cell: for each of its lines, that line's position and a range of its bytes.
pub(super) type Cell = Vec<(usize, Range<usize>)>;

pub(super) struct Table {
    /// Each has a cell for every column.
    pub rows: Vec<Vec<Cell>>,
    /// How many lines it takes.
    pub lines: usize,
}

/// The table that `lines` start with, if they start with one.
pub(super) fn first_table(lines: &[Line]) -> Option<Table> {
    let first = lines.first().filter(|line| (2..=MAX_COLUMNS).contains(&line.pieces.len()))?;
    if bullet_bytes(&first.text) > 0 || is_numbered(&first.text) {
        return None;
    }
    let mut columns: Vec<Range<f64>> = first.pieces.iter().map(|it| it.left..it.right).collect();
    let (mut rows, mut last_column) = (Vec::<Vec<Cell>>::new(), usize::MAX);
    let (mut bottom, mut whole) = (first.baseline, (0, 0));
    for (at, line) in lines.iter().enumerate() {
        let fits = line.rotation == first.rotation
            && (line.size - first.size).abs() < 0.25 * first.size
            && (first.baseline - 2.0 * first.size..bottom + MAX_LINE_GAP * first.size)
                .contains(&line.baseline)
            && leaders(&line.text).is_none()
            && at - whole.1 <= MAX_SINGLE_LINES;
        let Some(placed) = fits.then(|| place(line, &mut columns)).flatten() else { break };
        // A line that starts in the column where the last one ended goes on with that cell.
        let is_wrapped = placed[0].0 == last_column && (placed.len() == 1 || last_column > 0);
        if placed[0].0 <= last_column && !is_wrapped {
            rows.push(vec![Cell::new(); columns.len()]);
        }
        let row = rows.last_mut()?;
        for (column, bytes) in placed {
            row[column].push((at, bytes));
            last_column = column;
        }
        bottom = bottom.max(line.baseline);
        if row.iter().filter(|cell| !cell.is_empty()).count() > 1 {
            whole = (rows.len(), at + 1);
        }
    }
    // What follows the last row of several cells is a short paragraph.
    rows.truncate(whole.0);
    holds_data(&rows, lines).then_some(Table { rows, lines: whole.1 })
}

/// Tells a table from other text that lines up.
fn holds_data(rows: &[Vec<Cell>], lines: &[Line]) -> bool {
    let text = |cell: &Cell| {
        let first = cell.first().and_then(|(line, bytes)| lines[*line].text.get(bytes.clone()));
        first.unwrap_or_default().trim_end()
    };
    let [header, _, ..] = rows else { return false };
    let full =
        rows.iter().filter(|row| row.iter().filter(|cell| !cell.is_empty()).count() > 1).count();
    // The lines of a listing, and the items of a list, may have numbers before them.
    let is_list = rows.iter().all(|row| !text(&row[0]).contains(char::is_alphabetic));
    // Texinfo sets the kind of a definition at the right margin, as in "[Function]".
    let is_definition =
        header.last().map(text).is_some_and(|it| it.starts_with('[') && it.ends_with(']'));
    full * header.len() >= MIN_CELLS && 4 * full > 3 * rows.len() && !is_list && !is_definition
}

/// The column and the bytes of each piece of a line, which widens the columns to hold it. `None` if
/// a piece reaches into two columns.
fn place(line: &Line, columns: &mut [Range<f64>]) -> Option<Vec<(usize, Range<usize>)>> {
    let whole = [Piece { start: 0, left: line.left, right: line.right }];
    let pieces = if line.pieces.is_empty() { &whole[..] } else { &line.pieces };
    let ends = pieces.iter().skip(1).map(|piece| piece.start).chain([line.text.len()]);
    let placed = pieces.iter().zip(ends).map(|(piece, end)| {
        // This is negative where the two overlap.
        let gap =
            |at: &usize| (columns[*at].start - piece.right).max(piece.left - columns[*at].end);
        let nearest = (0..columns.len()).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        if (0..columns.len()).any(|other| other != nearest && gap(&other) < 0.0) {
            return None;
        }
        let column = &mut columns[nearest];
        *column = column.start.min(piece.left)..column.end.max(piece.right);
        Some((nearest, piece.start..end))
    });
    placed.collect()
}
