//! The contours of a shaped word.

use read_fonts::model::glyph::outline::PathSink;
use zeno::{Command, Point, Transform};

/// Outlines are measured in thousandths of the font size, with y running down.
pub(crate) const EM: f32 = 1000.0;

/// Closed contours, filled by the non-zero rule.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outline(pub Vec<Command>);

impl Outline {
    /// Adds the contours of `other`, moved by `transform`.
    pub fn append(&mut self, other: &Self, transform: &Transform) {
        self.0.extend(other.0.iter().map(|command| command.transform(transform)));
    }

    /// Visits, for every line and curve, the corners of a box that holds it.
    pub fn boxes(&self, mut visit: impl FnMut(Point, Point)) {
        let (mut start, mut pen) = (Point::ZERO, Point::ZERO);
        for &command in &self.0 {
            let points = match command {
                Command::MoveTo(to) => {
                    (start, pen) = (to, to);
                    continue;
                }
                Command::LineTo(to) => [pen, pen, to, to],
                Command::QuadTo(control, to) => [pen, control, control, to],
                Command::CurveTo(first, second, to) => [pen, first, second, to],
                Command::Close => [pen, pen, start, start],
            };
            let corner = |pick: fn(f32, f32) -> f32| {
                points.iter().fold(pen, |a, b| Point::new(pick(a.x, b.x), pick(a.y, b.y)))
            };
            visit(corner(f32::min), corner(f32::max));
            pen = points[3];
        }
    }

    /// The top left and bottom right corners, unless there is nothing to draw.
    pub fn bounds(&self) -> Option<(Point, Point)> {
        let (mut min, mut max) = (Point::new(f32::MAX, f32::MAX), Point::new(f32::MIN, f32::MIN));
        self.boxes(|low, high| {
            min = Point::new(min.x.min(low.x), min.y.min(low.y));
            max = Point::new(max.x.max(high.x), max.y.max(high.y));
        });
        (min.x < max.x && min.y < max.y).then_some((min, max))
    }
}

impl PathSink for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.push(Command::MoveTo(Point::new(x, y)));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.push(Command::LineTo(Point::new(x, y)));
    }

    fn quad_to(&mut self, cx0: f32, cy0: f32, x: f32, y: f32) {
        self.0.push(Command::QuadTo(Point::new(cx0, cy0), Point::new(x, y)));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.0.push(Command::CurveTo(Point::new(cx0, cy0), Point::new(cx1, cy1), Point::new(x, y)));
    }

    fn close(&mut self) {
        self.0.push(Command::Close);
    }
}
