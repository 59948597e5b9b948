//! Membership functions.

use std::f64::consts::PI;

use crate::formula::Operand;

/// A family of membership functions. Parameters are in the order that FCL writes them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Pairs of position and degree, joined by lines.
    Points,
    /// Pairs of position and degree, with nothing between them.
    Singletons,
    /// Mean and deviation.
    Gauss,
    /// Mean and deviation of the left flank, then of the right.
    Gauss2,
    /// Half-width, steepness and centre.
    Bell,
    /// Gain and centre.
    Sigmoid,
    /// Gain and centre of one sigmoid, then of the one taken from it.
    SigmoidDifference,
    /// Half-width and centre.
    Cosine,
}

impl Kind {
    /// The degree to which `x` belongs to the function with the parameters `p`.
    pub fn degree(self, p: &[f64], x: f64) -> f64 {
        let gauss = |mean: f64, deviation: f64| (-0.5 * ((x - mean) / deviation).powi(2)).exp();
        let sigmoid = |gain: f64, centre: f64| 1.0 / (1.0 + (gain * (centre - x)).exp());
        let degree = match self {
            Self::Points => interpolate(p.as_chunks().0, x),
            Self::Singletons => height_at(p.as_chunks().0, x),
            Self::Gauss => gauss(p[0], p[1]),
            Self::Gauss2 => gauss(p[0].max(x), p[1]) * gauss(p[2].min(x), p[3]),
            Self::Bell => 1.0 / (1.0 + ((x - p[2]) / p[0]).abs().powf(2.0 * p[1])),
            Self::Sigmoid => sigmoid(p[0], p[1]),
            Self::SigmoidDifference => sigmoid(p[0], p[1]) - sigmoid(p[2], p[3]),
            Self::Cosine => f64::midpoint((((x - p[1]) / p[0]).clamp(-1.0, 1.0) * PI).cos(), 1.0),
        };
        // Parameters that come from inputs can make nonsense, which counts as no membership.
        if degree > 0.0 { degree.min(1.0) } else { 0.0 }
    }

    /// The stretch outside which the function is level, or within a thousandth of it.
    pub fn span(self, p: &[f64]) -> (f64, f64) {
        let around = |centre: f64, reach: f64| (centre - reach.abs(), centre + reach.abs());
        let hull = |a: (f64, f64), b: (f64, f64)| (a.0.min(b.0), a.1.max(b.1));
        match self {
            Self::Points | Self::Singletons => (p[0], p[p.len() - 2]),
            Self::Gauss => around(p[0], 4.0 * p[1]),
            Self::Gauss2 => hull(around(p[0], 4.0 * p[1]), around(p[2], 4.0 * p[3])),
            Self::Bell => around(p[2], p[0] * 999_f64.powf(0.5 / p[1])),
            Self::Sigmoid => around(p[1], 9.0 / p[0]),
            Self::SigmoidDifference => hull(around(p[1], 9.0 / p[0]), around(p[3], 9.0 / p[2])),
            Self::Cosine => around(p[1], p[0]),
        }
    }
}

/// The highest of the points that stand exactly at `x`.
#[expect(clippy::float_cmp, reason = "a singleton or an upright edge is at one exact position")]
fn height_at(points: &[[f64; 2]], x: f64) -> f64 {
    points.iter().filter(|point| point[0] == x).fold(0.0, |top, point| top.max(point[1]))
}

/// The line through `points` at `x`. It stays level beyond the ends, and an upright edge counts
/// with its top.
fn interpolate(points: &[[f64; 2]], x: f64) -> f64 {
    match points.iter().position(|point| point[0] >= x) {
        None => points[points.len() - 1][1],
        Some(next) if points[next][0] <= x => height_at(&points[next..], x),
        Some(0) => points[0][1],
        Some(next) => {
            let ([x0, y0], [x1, y1]) = (points[next - 1], points[next]);
            y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        }
    }
}

/// One membership function.
#[derive(Debug, Clone)]
pub(crate) struct Shape {
    pub kind: Kind,
    pub operands: Vec<Operand>,
    /// The operands as numbers, unless one of them is an input.
    pub fixed: Option<Vec<f64>>,
}

impl Shape {
    pub fn new(kind: Kind, operands: Vec<Operand>) -> Self {
        let fixed = operands.iter().map(|operand| operand.constant()).collect();
        Self { kind, operands, fixed }
    }

    /// The degree to which `x` belongs. `buffer` holds the parameters that move with `inputs`.
    pub fn degree(&self, x: f64, inputs: &[f64], buffer: &mut Vec<f64>) -> f64 {
        if let Some(parameters) = &self.fixed {
            return self.kind.degree(parameters, x);
        }
        buffer.clear();
        buffer.extend(self.operands.iter().map(|operand| operand.value(inputs)));
        self.kind.degree(buffer, x)
    }
}
