//! Fuzzy sets as chains of straight segments.
//!
//! Clipping, scaling, maxima and sums of such chains are again such chains, so their centroids
//! come from geometry, with no sampling.

use crate::operators::{Accumulation, Activation, Method};
use crate::shape::Kind;

/// How many chords stand in for a curved stretch.
const CHORDS: u32 = 512;

/// Heights or areas that differ by less than this share are equal but for rounding.
const ROUNDING: f64 = 1e-12;

/// A straight piece of a set. The pieces of one set cover the output's range from left to right.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Segment {
    x0: f64,
    x1: f64,
    y0: f64,
    y1: f64,
}

impl Segment {
    fn at(self, x: f64) -> f64 {
        if x >= self.x1 {
            self.y1
        } else if x <= self.x0 {
            self.y0
        } else {
            self.y0 + (self.y1 - self.y0) * (x - self.x0) / (self.x1 - self.x0)
        }
    }

    fn part(self, x0: f64, x1: f64) -> Self {
        Self { x0, x1, y0: self.at(x0), y1: self.at(x1) }
    }

    fn width(self) -> f64 {
        self.x1 - self.x0
    }

    fn area(self) -> f64 {
        self.width() * f64::midpoint(self.y0, self.y1)
    }

    fn moment(self) -> f64 {
        let Self { x0, x1, y0, y1 } = self;
        self.width() * (x0 * (2.0 * y0 + y1) + x1 * (y0 + 2.0 * y1)) / 6.0
    }

    /// Where a quantity that runs from `d0` to `d1` along this segment changes sign.
    fn crossing(self, d0: f64, d1: f64) -> Option<f64> {
        (d0 * d1 < 0.0).then(|| (self.x0 + self.width() * d0 / (d0 - d1)).min(self.x1))
    }

    /// Appends the segment, bent through the point `knee` if there is one.
    fn push(self, knee: Option<(f64, f64)>, out: &mut Vec<Self>) {
        match knee {
            Some((x, y)) => {
                out.extend([Self { x1: x, y1: y, ..self }, Self { x0: x, y0: y, ..self }]);
            }
            None => out.push(self),
        }
    }

    fn push_clipped(self, level: f64, out: &mut Vec<Self>) {
        let knee = self.crossing(self.y0 - level, self.y1 - level).map(|x| (x, level));
        Self { y0: self.y0.min(level), y1: self.y1.min(level), ..self }.push(knee, out);
    }
}

fn steps(from: f64, to: f64, count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |i| from + (to - from) * f64::from(i) / f64::from(count)).chain([to])
}

/// The segments of a membership function from `low` to `high`.
pub(crate) fn trace(kind: Kind, parameters: &[f64], (low, high): (f64, f64)) -> Vec<Segment> {
    let mut points = if kind == Kind::Points {
        parameters.as_chunks().0.to_vec()
    } else {
        // A narrow bump in a wide range needs chords of its own.
        let (from, to) = kind.span(parameters);
        let bump = steps(from.clamp(low, high), to.clamp(low, high), CHORDS);
        let mut xs: Vec<f64> = bump.chain(steps(low, high, CHORDS / 4)).collect();
        xs.sort_by(f64::total_cmp);
        xs.into_iter().map(|x| [x, kind.degree(parameters, x)]).collect()
    };
    let (first, last) = (points[0], points[points.len() - 1]);
    points.insert(0, [low.min(first[0]), first[1]]);
    points.push([high.max(last[0]), last[1]]);
    points
        .array_windows()
        .map(|&[[x0, y0], [x1, y1]]| Segment { x0, x1, y0, y1 }.part(x0.max(low), x1.min(high)))
        .filter(|segment| segment.width() > 0.0)
        .collect()
}

/// The union of the conclusions about one output, with the buffers to build it.
///
/// Terms are merged in pairs, then pairs of pairs. Merging each into the total would take time in
/// the square of their number.
#[derive(Debug, Clone, Default)]
pub(crate) struct Union {
    /// The first `depth` are the unions of ever fewer terms, one for each binary digit of `terms`.
    stack: Vec<Vec<Segment>>,
    depth: usize,
    terms: usize,
    merged: Vec<Segment>,
}

impl Union {
    pub fn clear(&mut self) {
        (self.depth, self.terms) = (0, 0);
    }

    /// Adds `term`, concluded with `strength`.
    pub fn add(&mut self, term: &[Segment], strength: f64, act: Activation, accu: Accumulation) {
        if self.stack.len() == self.depth {
            self.stack.push(Vec::new());
        }
        let activated = &mut self.stack[self.depth];
        activated.clear();
        for &s in term {
            match act {
                Activation::Clip => s.push_clipped(strength, activated),
                Activation::Scale => {
                    activated.push(Segment { y0: s.y0 * strength, y1: s.y1 * strength, ..s });
                }
            }
        }
        (self.depth, self.terms) = (self.depth + 1, self.terms + 1);
        for _ in 0..self.terms.trailing_zeros() {
            self.merge(accu);
        }
    }

    /// Walks the top two chains at once, combining them wherever both are straight.
    fn merge(&mut self, accu: Accumulation) {
        let [.., lower, upper] = &mut self.stack[..self.depth] else { return };
        let (mut left, mut right) = (&lower[..], &upper[..]);
        let range = left.first().zip(left.last()).map_or(0.0, |(first, last)| last.x1 - first.x0);
        self.merged.clear();
        while let ([a, more_left @ ..], [b, more_right @ ..]) = (left, right) {
            let (x0, x1) = (a.x0.max(b.x0), a.x1.min(b.x1));
            if x0 < x1 {
                combine(a.part(x0, x1), b.part(x0, x1), accu, range, &mut self.merged);
            }
            if a.x1 <= x1 {
                left = more_left;
            }
            if b.x1 <= x1 {
                right = more_right;
            }
        }
        std::mem::swap(lower, &mut self.merged);
        self.depth -= 1;
    }

    /// The one number that stands for the set, unless the set is empty.
    pub fn defuzzify(&mut self, method: Method, accu: Accumulation) -> Option<f64> {
        while self.depth > 1 {
            self.merge(accu);
        }
        let set = self.stack[..self.depth].first()?;
        let area: f64 = set.iter().map(|s| s.area()).sum();
        if area <= 0.0 {
            return None;
        }
        match method {
            Method::Centroid => Some(set.iter().map(|s| s.moment()).sum::<f64>() / area),
            Method::Bisector => {
                // From both sides, so that a gap between two equal halves gives its middle.
                let mirrored =
                    set.iter().rev().map(|s| Segment { x0: -s.x1, x1: -s.x0, y0: s.y1, y1: s.y0 });
                Some(f64::midpoint(
                    reach(set.iter().copied(), area / 2.0)?,
                    -reach(mirrored, area / 2.0)?,
                ))
            }
            _ => {
                let pieces = set.iter().flat_map(|s| {
                    [(s.x0, s.x0, s.y0), (s.x0, s.x1, s.y0.min(s.y1)), (s.x1, s.x1, s.y1)]
                });
                summit(pieces, method)
            }
        }
    }
}

/// Appends the accumulation of two segments that cover the same stretch of `range`.
fn combine(a: Segment, b: Segment, accu: Accumulation, range: f64, out: &mut Vec<Segment>) {
    let chord = |x0, x1, accu: Accumulation| Segment {
        x0,
        x1,
        y0: accu.apply(a.at(x0), b.at(x0)),
        y1: accu.apply(a.at(x1), b.at(x1)),
    };
    match accu {
        Accumulation::Max => {
            let knee = a.crossing(a.y0 - b.y0, a.y1 - b.y1).map(|x| (x, a.at(x)));
            chord(a.x0, a.x1, accu).push(knee, out);
        }
        Accumulation::Sum => out.push(chord(a.x0, a.x1, accu)),
        Accumulation::Bounded => chord(a.x0, a.x1, Accumulation::Sum).push_clipped(1.0, out),
        Accumulation::Algebraic => {
            // The product of two slopes is a parabola.
            let curved = (a.y1 - a.y0) * (b.y1 - b.y0) != 0.0;
            #[expect(
                clippy::cast_possible_truncation,
                clippy::cast_sign_loss,
                reason = "0 to CHORDS"
            )]
            let count = if curved { (a.width() / range * f64::from(CHORDS)) as u32 + 1 } else { 1 };
            let ends = steps(a.x0, a.x1, count).zip(steps(a.x0, a.x1, count).skip(1));
            out.extend(ends.map(|(x0, x1)| chord(x0, x1, accu)));
        }
    }
}

/// The first position that has `area` to its left.
fn reach(set: impl Iterator<Item = Segment>, mut area: f64) -> Option<f64> {
    let slack = area * ROUNDING;
    for s in set {
        if s.area() + slack >= area {
            let slope = (s.y1 - s.y0) / s.width();
            let height = (s.y0 * s.y0 + 2.0 * slope * area).max(0.0).sqrt();
            return Some((s.x0 + 2.0 * area / (s.y0 + height)).min(s.x1));
        }
        area -= s.area();
    }
    None
}

/// The left end, right end or mean of the highest `(from, to, height)` pieces.
pub(crate) fn summit(
    pieces: impl Iterator<Item = (f64, f64, f64)> + Clone,
    method: Method,
) -> Option<f64> {
    let top = pieces.clone().map(|piece| piece.2).fold(0.0, f64::max);
    let highest = pieces.filter(|piece| piece.2 > top * (1.0 - ROUNDING));
    match method {
        Method::LeftMax => highest.map(|piece| piece.0).reduce(f64::min),
        Method::RightMax => highest.map(|piece| piece.1).reduce(f64::max),
        _ => {
            let plateaus =
                highest.clone().map(|(from, to, _)| (f64::midpoint(from, to), to - from));
            // Lone peaks count only if there is no plateau; two segments that meet share one.
            let mut last = None;
            let peaks = highest.filter(|piece| last.replace(piece.0) != Some(piece.0));
            weighted_mean(plateaus).or_else(|| weighted_mean(peaks.map(|piece| (piece.0, 1.0))))
        }
    }
}

/// The mean of `(position, weight)` pairs, unless nothing has weight.
pub(crate) fn weighted_mean(pairs: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let (moment, mass) =
        pairs.fold((0.0, 0.0), |(moment, mass), (x, w)| (moment + x * w, mass + w));
    (mass > 0.0).then(|| moment / mass)
}
