//! The free cells of the canvas, and the search for room among them.
//!
//! Rows are bit sets, so one machine word tests 64 positions at once. Level `k` marks the cells at
//! which `2^k` free cells begin; a span of any length is then free where two lookups agree. Most
//! groups of 64 positions fail on their first span or two, which makes an exhaustive search cheap.

use super::silhouette::{Footprint, Span};

const BITS: usize = u64::BITS as usize;

#[derive(Clone)]
pub(super) struct OccupancyGrid {
    pub width: usize,
    pub height: usize,
    /// Words in a row. The last is always zero, so that a lookup may straddle two.
    stride: usize,
    levels: usize,
    /// Indexed by level, row and word.
    free: Vec<u64>,
}

/// One lookup of a footprint, relative to the position being tested.
struct Probe {
    word: usize,
    shift: usize,
}

/// The 64 bits that start `shift` bits into `words[word]`.
fn window(words: &[u64], word: usize, shift: usize) -> u64 {
    ((u128::from(words[word + 1]) << BITS | u128::from(words[word])) >> (shift % BITS)) as u64
}

/// The lowest `count` bits, or all of them.
fn low_bits(count: usize) -> u64 {
    if count >= BITS { u64::MAX } else { (1 << count) - 1 }
}

impl OccupancyGrid {
    pub fn new(width: usize, height: usize, is_free: impl Fn(usize, usize) -> bool) -> Self {
        let (stride, levels) = (width.div_ceil(BITS) + 1, width.ilog2() as usize + 1);
        let mut free = vec![0; levels * height * stride];
        for (y, row) in free.chunks_mut(stride).take(height).enumerate() {
            for x in 0..width {
                row[x / BITS] |= u64::from(is_free(x, y)) << (x % BITS);
            }
        }
        for row in height..levels * height {
            let (half, below) = (1 << (row / height - 1), (row - height) * stride);
            for word in 0..(stride - 1).saturating_sub(half / BITS) {
                free[row * stride + word] =
                    free[below + word] & window(&free, below + word + half / BITS, half);
            }
        }
        Self { width, height, stride, levels, free }
    }

    pub fn free_cells(&self) -> u32 {
        self.free[..self.height * self.stride].iter().map(|word| word.count_ones()).sum()
    }

    /// Takes the cells of `footprint`, with its top left corner at `(x, y)`.
    pub fn occupy(&mut self, footprint: &Footprint, (x, y): (usize, usize)) {
        for span in &footprint.spans {
            let end = x + span.start + span.len;
            for level in 0..self.levels {
                let start = (x + span.start).saturating_sub((1 << level) - 1);
                let row = (level * self.height + y + span.row) * self.stride;
                for word in start / BITS..end.div_ceil(BITS) {
                    let first = word * BITS;
                    self.free[row + word] &=
                        !low_bits(end - first) | low_bits(start.saturating_sub(first));
                }
            }
        }
    }

    /// The free position for `footprint` that brings its centre nearest to `target`. Distance is
    /// measured in shares of the grid's sides, so that a cloud takes the grid's proportions.
    pub fn nearest(&self, footprint: &Footprint, target: (f32, f32)) -> Option<(usize, usize)> {
        let (last_x, last_y) =
            (self.width.checked_sub(footprint.width)?, self.height.checked_sub(footprint.height)?);
        let ideal = |share: f32, side: usize, own: usize| {
            ((share * side as f32) as usize).saturating_sub(own / 2)
        };
        let ideal_x = ideal(target.0, self.width, footprint.width).min(last_x);
        let ideal_y = ideal(target.1, self.height, footprint.height).min(last_y);
        let aspect = self.width as f32 / self.height as f32;
        let probes: Vec<Probe> =
            footprint.spans.iter().flat_map(|span| self.probes(span)).collect();

        let (mut best, mut least) = (None, f32::MAX);
        for dy in 0..=ideal_y.max(last_y - ideal_y) {
            let rise = (dy as f32 * aspect).powi(2);
            if rise >= least {
                break;
            }
            let reach = ((least - rise).sqrt() as usize).min(self.width);
            let (from, to) = (ideal_x.saturating_sub(reach), (ideal_x + reach).min(last_x));
            let below = Some(ideal_y + dy).filter(|&y| dy > 0 && y <= last_y);
            for y in [ideal_y.checked_sub(dy), below].into_iter().flatten() {
                for word in from / BITS..=to / BITS {
                    let fits =
                        self.test(&probes, y * self.stride + word, low_bits(to + 1 - word * BITS));
                    if fits == 0 {
                        continue;
                    }
                    for x in closest(fits, word * BITS, ideal_x) {
                        let distance = rise + (x.abs_diff(ideal_x) as f32).powi(2);
                        if distance < least {
                            (best, least) = (Some((x, y)), distance);
                        }
                    }
                }
            }
        }
        best
    }

    fn probes(&self, span: &Span) -> [Probe; 2] {
        let level = span.len.ilog2() as usize;
        let row = (level * self.height + span.row) * self.stride;
        [span.start, span.start + span.len - (1 << level)]
            .map(|x| Probe { word: row + x / BITS, shift: x % BITS })
    }

    /// Those of the `candidates` in the word `at` that pass every probe.
    fn test(&self, probes: &[Probe], at: usize, mut candidates: u64) -> u64 {
        // Looking at the result only every few probes saves mispredicted branches.
        for batch in probes.chunks(4) {
            for probe in batch {
                candidates &= window(&self.free, at + probe.word, probe.shift);
            }
            if candidates == 0 {
                break;
            }
        }
        candidates
    }
}

/// The set bits nearest to `ideal` on either side, where bit 0 stands for the position `first`.
fn closest(bits: u64, first: usize, ideal: usize) -> impl Iterator<Item = usize> {
    let left = bits & low_bits(ideal.saturating_sub(first));
    let right = bits & !left;
    let sides = [left.checked_ilog2(), (right != 0).then(|| right.trailing_zeros())];
    sides.into_iter().flatten().map(move |bit| first + bit as usize)
}
