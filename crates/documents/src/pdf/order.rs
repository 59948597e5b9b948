//! Puts a page's lines in reading order.
//!
//! Most programs draw text in reading order, which is a better guide to where a table's cell ends
//! than geometry is. So the drawing order is kept, unless the positions clearly contradict it.

use super::lines::{CELL_GAP, Line, Piece, is_right_to_left, steps};

/// The narrowest column of prose, in ems. What is narrower is a column of a table.
const COLUMN_WIDTH: f64 = 8.0;
/// The fewest lines of a column.
const COLUMN_LINES: usize = 3;
/// The most columns of a page.
const COLUMNS: usize = 8;

/// The lines in reading order, with those of one row joined.
pub(super) fn arrange(mut lines: Vec<Line>) -> Vec<Line> {
    lines.sort_by_key(|line| (line.rotation.unsigned_abs(), line.rotation));
    let mut ordered = Vec::with_capacity(lines.len());
    for turned in split(lines, |a, b| a.rotation != b.rotation) {
        ordered.extend(by_columns(from_the_top(turned), COLUMNS));
    }
    let rows = split(ordered, |a, b| !a.is_level_with(b));
    rows.into_iter().filter_map(join_row).collect()
}

/// Cuts a list between each two neighbours that `parts` holds for.
fn split(lines: Vec<Line>, parts: impl Fn(&Line, &Line) -> bool) -> Vec<Vec<Line>> {
    let mut groups: Vec<Vec<Line>> = Vec::new();
    for line in lines {
        match groups.last_mut() {
            Some(group) if group.last().is_some_and(|last| !parts(last, &line)) => group.push(line),
            _ => groups.push(vec![line]),
        }
    }
    groups
}

/// Moves text that was drawn late, but stands above all that was drawn before it, to the front.
fn from_the_top(lines: Vec<Line>) -> Vec<Line> {
    let downward_runs = split(lines, |a, b| b.baseline < a.baseline && !a.is_level_with(b));
    let mut downward_runs: Vec<_> = downward_runs.into_iter().enumerate().collect();
    downward_runs.sort_by(|a, b| a.1[0].baseline.total_cmp(&b.1[0].baseline));
    // Downward runs that overlap in height form a band, and keep their order within it.
    let (mut band, mut bottom) = (0, f64::MIN);
    let mut keyed = Vec::with_capacity(downward_runs.len());
    for (drawn, run) in downward_runs {
        band += usize::from(run[0].baseline - run[0].size / 2.0 > bottom);
        bottom = bottom.max(run[run.len() - 1].baseline);
        keyed.push(((band, drawn), run));
    }
    keyed.sort_by_key(|(key, _)| *key);
    keyed.into_iter().flat_map(|(_, run)| run).collect()
}

/// Untangles columns that were drawn row by row, or the right one first.
fn by_columns(lines: Vec<Line>, most: usize) -> Vec<Line> {
    let Some(gutter) = gutter(&lines).filter(|_| most > 1) else { return lines };
    let crosses = |line: &Line| line.left < gutter && line.right > gutter;
    let is_left = |line: &Line| line.left < gutter;
    let mut ordered = Vec::with_capacity(lines.len());
    for stretch in split(lines, |a, b| crosses(a) || crosses(b)) {
        let side = |left| stretch.iter().filter(move |line| is_left(line) == left);
        let changes = stretch.windows(2).filter(|two| is_left(&two[0]) != is_left(&two[1])).count();
        let middle = |left| side(left).nth(side(left).count() / 2);
        let is_backward = changes <= 2
            && stretch.last().is_some_and(is_left)
            && middle(false).is_some_and(|line| !line.text.contains(is_right_to_left))
            && middle(true)
                .zip(side(false).next_back())
                .is_some_and(|(a, b)| a.baseline <= b.baseline)
            && is_left(&stretch[stretch.len() - side(true).count().div_ceil(2)]);
        let is_interleaved = changes * 2 > 3 * side(true).count().min(side(false).count()).max(1);
        if (is_backward || is_interleaved) && is_prose(side(true)) && is_prose(side(false)) {
            let (left, right): (Vec<_>, Vec<_>) = stretch.into_iter().partition(is_left);
            ordered.extend(left.into_iter().chain(by_columns(right, most - 1)));
        } else {
            ordered.extend(stretch);
        }
    }
    ordered
}

fn is_wide(line: &Line) -> bool {
    line.width() > COLUMN_WIDTH * line.size && !line.is_code()
}

/// Just before the first edge at which wide lines start, right of where other wide lines end.
fn gutter(lines: &[Line]) -> Option<f64> {
    let edges = |edge: fn(&Line) -> f64| {
        let mut edges: Vec<f64> = lines.iter().filter(|line| is_wide(line)).map(edge).collect();
        edges.sort_unstable_by(f64::total_cmp);
        edges
    };
    let (starts, ends) = (edges(|line| line.left), edges(|line| line.right));
    let first_ends = *ends.get(COLUMN_LINES - 1)?;
    let mut edges = starts.chunk_by(|a, b| b - a < 1.0);
    edges.find(|edge| edge.len() >= COLUMN_LINES && edge[0] > first_ends).map(|edge| edge[0] - 1.0)
}

/// Whether most lines fill their column, as those of a table's cells or a list of terms do not.
fn is_prose<'a>(lines: impl Iterator<Item = &'a Line> + Clone) -> bool {
    let widest = lines.clone().map(Line::width).fold(0.0, f64::max);
    let is_full =
        |line: &&Line| is_wide(line) && line.width() > 0.7 * widest && line.text.contains(' ');
    let full = lines.clone().filter(is_full).count();
    full >= COLUMN_LINES && full * 5 >= lines.count() * 3
}

/// Joins the pieces of a row from left to right. Code keeps its alignment.
fn join_row(mut pieces: Vec<Line>) -> Option<Line> {
    pieces.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut pieces = pieces.into_iter();
    let mut row = pieces.next()?;
    let pitch = row.pitch();
    for piece in pieces {
        let gap = piece.left - row.right;
        if row.ends_in_code() && piece.is_code() {
            row.push_spaces(steps(gap, pitch, 80).max(1));
        } else if gap.abs() > 0.12 * row.size {
            row.push_spaces(1);
        }
        if gap > CELL_GAP * row.size {
            if row.pieces.is_empty() {
                row.pieces.push(Piece { start: 0, left: row.left, right: row.right });
            }
            row.pieces.push(Piece { start: row.text.len(), left: piece.left, right: piece.right });
        } else if let Some(last) = row.pieces.last_mut() {
            last.right = last.right.max(piece.right);
        }
        row.is_row |= gap > 2.0 * row.size;
        piece.spans().for_each(|(text, style)| row.push(text, style));
        row.right = row.right.max(piece.right);
    }
    row.undo_bidi();
    Some(row)
}
