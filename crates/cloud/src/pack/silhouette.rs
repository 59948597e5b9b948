//! The room that a word takes.
//!
//! A silhouette is the top and bottom of a word's ink in each of many thin slices. Other words can
//! tuck in between ascenders and under bowls, but never inside a letter or between the words of a
//! phrase. It is measured once, and gives a footprint at any size without rasterising again.

use zeno::Point;

use crate::text::{EM, ShapedText};

/// The width of a slice, in outline units.
const SLICE: f32 = EM / 40.0;

/// Clearance at each end of a word and above and below it, as shares of its font size. The ends
/// need more, or neighbours on one line would read as one word.
const CLEARANCE: Point = Point::new(0.085, 0.025);

/// A stretch of cells in one row of a footprint.
#[derive(Debug, Clone, Copy)]
pub(super) struct Span {
    pub row: usize,
    pub start: usize,
    pub len: usize,
}

/// The cells that a word takes at one size and orientation.
#[derive(Debug)]
pub(super) struct Footprint {
    pub width: usize,
    pub height: usize,
    /// Long spans from scattered rows come first, as they reject a position soonest.
    pub spans: Vec<Span>,
    /// Where the origin of the word's outline lies, in cells.
    pub origin: Point,
}

pub(crate) struct Silhouette {
    slices: Vec<(f32, f32)>,
    /// Width and height, as multiples of the font size.
    pub(super) extent: Point,
}

const EMPTY: (f32, f32) = (f32::MAX, f32::MIN);

fn hull(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
    (a.0.min(b.0), a.1.max(b.1))
}

impl Silhouette {
    pub fn new(shaped: &ShapedText) -> Self {
        let mut slices = vec![EMPTY; (shaped.extent.x / SLICE) as usize + 1];
        let last = slices.len() - 1;
        shaped.outline.boxes(|min, max| {
            let [from, to] = [min.x, max.x].map(|x| ((x / SLICE) as usize).min(last));
            for slice in &mut slices[from..=to] {
                *slice = hull(*slice, (min.y / EM, max.y / EM));
            }
        });
        // A gap between letters or words is bridged at the height of what stands before it.
        for next in 1..slices.len() {
            if slices[next] == EMPTY {
                slices[next] =
                    slices[next.saturating_sub(8)..next].iter().copied().fold(EMPTY, hull);
            }
        }
        Self { slices, extent: shaped.extent * (1.0 / EM) }
    }

    /// About how much room the word takes at a font size of 1.
    pub(super) fn area(&self) -> f32 {
        let heights: f32 = self
            .slices
            .iter()
            .map(|(top, bottom)| (bottom - top).max(0.0) + 2.0 * CLEARANCE.y)
            .sum();
        heights * SLICE / EM * (1.0 + 2.0 * CLEARANCE.x / self.extent.x).min(3.0)
    }

    /// The footprint at a font size of `size` cells, with `gap` cells more clearance all round.
    pub(super) fn footprint(&self, size: f32, gap: f32, upright: bool) -> Footprint {
        let margin = CLEARANCE * size + Point::new(gap, gap);
        let needed = self.extent * size + margin * 2.0;
        let (length, depth) = (needed.x.ceil() as usize, needed.y.ceil() as usize);
        // What rounding up to whole cells adds is shared between both sides.
        let inset = (Point::new(length as f32, depth as f32) - self.extent * size) * 0.5;

        let per_cell = EM / SLICE / size;
        let last = self.slices.len() - 1;
        let columns = (0..length).map(|column| {
            let left = column as f32 - inset.x;
            let [from, to] = [left - margin.x, left + 1.0 + margin.x]
                .map(|x| ((x * per_cell) as usize).min(last));
            let (top, bottom) = self.slices[from..=to].iter().copied().fold(EMPTY, hull);
            let end = ((inset.y + bottom * size + margin.y).ceil() as usize).clamp(1, depth);
            (((inset.y + top * size - margin.y) as usize).min(end - 1), end)
        });

        let (width, height, mut spans, origin) = if upright {
            let spans = (0..length).rev().zip(columns).map(|(row, (start, end))| Span {
                row,
                start,
                len: end - start,
            });
            (depth, length, spans.collect(), Point::new(inset.y, length as f32 - inset.x))
        } else {
            (length, depth, row_spans(columns, depth), inset)
        };
        spans.sort_unstable_by_key(|span| {
            (span.len * 2 < width, span.row.reverse_bits(), span.start)
        });
        Footprint { width, height, spans, origin }
    }
}

/// Turns each column's stretch of rows into stretches along the rows.
fn row_spans(columns: impl Iterator<Item = (usize, usize)>, depth: usize) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut starts = vec![0; depth];
    let mut before = (0, 0);
    let outside =
        |a: (usize, usize), b: (usize, usize)| (a.0..a.1.min(b.0)).chain(a.0.max(b.1)..a.1);
    for (column, now) in columns.chain([(0, 0)]).enumerate() {
        spans.extend(outside(before, now).map(|row| Span {
            row,
            start: starts[row],
            len: column - starts[row],
        }));
        outside(now, before).for_each(|row| starts[row] = column);
        before = now;
    }
    spans
}
