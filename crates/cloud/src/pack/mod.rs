//! Finds the largest common scale at which all words fit, and their places at that scale.

mod grid;
mod silhouette;

use std::ops::RangeInclusive;

use fastrand::Rng;
use zeno::Point;

use grid::OccupancyGrid;
pub(crate) use silhouette::Silhouette;

use crate::Options;

/// The grid has about this many cells whatever the canvas, and more for many words.
const MIN_CELLS: usize = 300_000;
const CELLS_PER_WORD: usize = 600;

/// The share of the shorter side that stays empty along each edge.
const BORDER: f32 = 0.015;

/// Pixels around each word, beyond its clearance, so that no pixel is touched by two.
const GAP: f32 = 0.75;

/// The share of the free cells that silhouettes usually end up taking: the search's first guess.
const USUAL_FILL: f32 = 0.72;

/// The search ends when scales that fit and fail are within this ratio.
const PRECISION: f32 = 1.015;

/// So many of the heaviest words are not chosen for rotation, as they carry the message.
const HEADLINES: usize = 4;

/// The share of each side, around the centre, over which words aim.
const SPREAD: f32 = 0.5;

/// A few words pack well or badly by luck, and are quick to pack: arrangements are tried until
/// they add up to this many words.
const WORDS_TO_TRY: usize = 300;
const MAX_ARRANGEMENTS: usize = 12;

/// Where a word stands, in pixels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placement {
    /// Where the origin of its outline goes.
    pub origin: Point,
    pub font_size: f32,
    pub upright: bool,
}

/// The random target and rotation of a word, drawn once so that every scale is tried on the same arrangement.
struct Preference {
    target: (f32, f32),
    upright: bool,
}

pub(crate) struct Packer<'a> {
    silhouettes: &'a [Silhouette],
    options: &'a Options,
    empty: OccupancyGrid,
    /// The side of a cell, and the grid's top left corner, in pixels.
    cell: f32,
    corner: Point,
}

impl<'a> Packer<'a> {
    pub fn new(silhouettes: &'a [Silhouette], options: &'a Options) -> Self {
        let canvas = Point::new(options.size.width as f32, options.size.height as f32);
        let border = canvas.x.min(canvas.y) * BORDER;
        let room = canvas - Point::new(border, border) * 2.0;
        let cells = MIN_CELLS.max(silhouettes.len() * CELLS_PER_WORD);
        let cell = (room.x * room.y / cells as f32).sqrt().max(1.0);
        let (width, height) = ((room.x / cell) as usize, (room.y / cell) as usize);
        let empty = match &options.mask {
            Some(mask) => {
                OccupancyGrid::new(width, height, |x, y| mask.covers((x, y), (width, height)))
            }
            None => OccupancyGrid::new(width, height, |_, _| true),
        };
        Self {
            silhouettes,
            options,
            empty,
            cell,
            corner: (canvas - Point::new(width as f32, height as f32) * cell) * 0.5,
        }
    }

    /// Places one word for each of `sizes`, scaled alike and as far as they go. `None` if they do
    /// not all fit with the last at `min_size` pixels.
    pub fn pack(&self, sizes: &[f32], min_size: f32) -> Option<Vec<Placement>> {
        let mut floor = min_size / self.cell / sizes.last()?;
        let (mut guess, ceiling) = self.estimate(sizes);
        let mut rng = Rng::with_seed(self.options.seed);
        let mut best = None;
        for _ in 0..(WORDS_TO_TRY / sizes.len()).clamp(1, MAX_ARRANGEMENTS) {
            let preferences = preferences(sizes.len(), self.options.rotated, &mut rng);
            if let Some((scale, placements)) =
                largest(floor..=ceiling, guess, |scale| self.attempt(sizes, &preferences, scale))
            {
                best = Some(placements);
                // A later arrangement matters only if it does better, which one attempt shows.
                floor = scale * PRECISION;
                guess = floor;
            }
        }
        best
    }

    /// A likely scale, and one past which the words cannot fit.
    fn estimate(&self, sizes: &[f32]) -> (f32, f32) {
        let (width, height) = (self.empty.width as f32, self.empty.height as f32);
        let (mut area, mut ceiling) = (0.0, f32::MAX);
        for (silhouette, size) in self.silhouettes.iter().zip(sizes) {
            area += silhouette.area() * size * size;
            let length = silhouette.extent.x.max(silhouette.extent.y).max(1.0);
            ceiling = ceiling.min(width.max(height) / (length * size));
        }
        let full = (self.empty.free_cells() as f32 / area).sqrt();
        (full * USUAL_FILL.sqrt(), ceiling.min(full))
    }

    /// Places the words, heaviest first, each as near to its target as it can get.
    fn attempt(
        &self,
        sizes: &[f32],
        preferences: &[Preference],
        scale: f32,
    ) -> Option<Vec<Placement>> {
        let may_turn = self.options.rotated > 0.0 && self.options.rotated < 1.0;
        let mut grid = self.empty.clone();
        let words = self.silhouettes.iter().zip(sizes).zip(preferences).enumerate();
        words
            .map(|(rank, ((silhouette, size), preference))| {
                let size = size * scale;
                let other = (may_turn && rank >= HEADLINES).then_some(!preference.upright);
                [Some(preference.upright), other].into_iter().flatten().find_map(|upright| {
                    let footprint = silhouette.footprint(size, GAP / self.cell, upright);
                    let (x, y) = grid.nearest(&footprint, preference.target)?;
                    grid.occupy(&footprint, (x, y));
                    let origin = self.corner
                        + (Point::new(x as f32, y as f32) + footprint.origin) * self.cell;
                    Some(Placement { origin, font_size: size * self.cell, upright })
                })
            })
            .collect()
    }
}

/// The heaviest word aims at about the centre, and the others at points around it.
fn preferences(count: usize, rotated: f32, rng: &mut Rng) -> Vec<Preference> {
    // A handful of words looks best as a centred stack.
    let looseness = (count.saturating_sub(4) as f32 / 10.0).min(1.0);
    (0..count)
        .map(|rank| {
            let spread = looseness * if rank == 0 { SPREAD / 5.0 } else { SPREAD };
            let mut scatter = || 0.5 + (rng.f32() - 0.5) * spread;
            let target = (scatter(), scatter());
            let upright = rng.f32() < rotated && (rank >= HEADLINES || rotated >= 1.0);
            Preference { target, upright }
        })
        .collect()
}

/// About the largest of `scales` at which `attempt` succeeds. Strides away from `guess`, further
/// each time, until both outcomes are seen, then bisects.
fn largest<T>(
    scales: RangeInclusive<f32>,
    guess: f32,
    attempt: impl Fn(f32) -> Option<T>,
) -> Option<(f32, T)> {
    if scales.is_empty() {
        return None;
    }
    let (floor, ceiling) = scales.into_inner();
    let (mut fitted, mut failed) = (None, None);
    let (mut scale, mut stride) = (guess.clamp(floor, ceiling), PRECISION * PRECISION);
    loop {
        match attempt(scale) {
            Some(result) => fitted = Some((scale, result)),
            None => failed = Some(scale),
        }
        scale = match (&fitted, failed) {
            (Some((low, _)), Some(high)) if high / low > PRECISION * 1.001 => (low * high).sqrt(),
            (Some(_), None) if scale < ceiling => (scale * stride).min(ceiling),
            (None, _) if scale > floor => (scale / stride).max(floor),
            _ => return fitted,
        };
        stride *= stride;
    }
}
