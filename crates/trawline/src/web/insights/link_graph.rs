//! The link graph in a circular layout: pages on the two sides of a circle, and links across it.
//!
//! Each page of a side has a line of its own and its label points outwards, so labels meet neither
//! each other nor a link, whatever the graph. Nothing is random.

use std::ops::{Add, Mul, Sub};

use trawline_engine::HubLink;

use super::Ranked;
use super::titles::clipped;

/// The circle's centre is the origin.
const HALF_WIDTH: f64 = 150.0;
const LINE: f64 = 58.0;
const RADII: (f64, f64) = (10.0, 19.0);
const GAP: f64 = 3.0;
const LABEL_COLUMNS: usize = 21;

pub(super) struct LinkGraph {
    pub height: f64,
    /// In the order of the pages.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The radius of the page in the middle, if there is one.
    pub centre: Option<f64>,
}

pub(super) struct Node {
    pub at: Point,
    pub radius: f64,
    pub label: String,
}

/// The links between two pages.
pub(super) struct Edge {
    /// The places of its pages, but for one in the middle.
    pub ends: String,
    /// As the data of an SVG path.
    pub curve: String,
    /// Whether each page links to the other.
    pub is_mutual: bool,
    pub is_in_text: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl LinkGraph {
    /// The best ranked page is at the top left, the next at the top right, and so on down.
    pub fn of_hubs(pages: &[Ranked], ties: &[HubLink]) -> Self {
        let lines = pages.len().div_ceil(2);
        let mut graph = Self::new(pages, lines, |place| (place % 2 == 0, place / 2, lines));
        for tie in ties {
            let back = ties.iter().find(|other| (other.to, other.from) == (tie.from, tie.to));
            let (Some(from), Some(to)) = (graph.nodes.get(tie.from), graph.nodes.get(tie.to))
            else {
                continue;
            };
            if back.is_some() && tie.from > tie.to {
                continue;
            }
            // The nearer two pages are, the less their link bends towards the centre.
            let proximity = 1.0 - ((to.at - from.at).length() / (3.0 * HALF_WIDTH)).min(1.0);
            let bend = (from.at + to.at) * (0.5 * 0.7 * proximity);
            graph.edges.push(Edge {
                ends: format!("{} {}", tie.from, tie.to),
                curve: curve((from.at, from.radius), bend, (to.at, to.radius)),
                is_mutual: back.is_some(),
                is_in_text: tie.is_in_text || back.is_some_and(|back| back.is_in_text),
            });
        }
        graph.edges.sort_by_key(|edge| edge.is_in_text);
        graph
    }

    /// On the left, the first `sources` pages link to one in the middle, which links to the rest.
    pub fn around_page(pages: &[Ranked], sources: usize) -> Self {
        let targets = pages.len() - sources;
        let mut graph = Self::new(pages, sources.max(targets), |place| {
            place.checked_sub(sources).map_or((true, place, sources), |line| (false, line, targets))
        });
        let middle = (Point::default(), RADII.1 + 9.0);
        for (place, node) in graph.nodes.iter().enumerate() {
            let (own, bend) =
                ((node.at, node.radius), Point { x: node.at.x * 0.35, ..node.at * 0.75 });
            let (from, to) = if place < sources { (own, middle) } else { (middle, own) };
            let (ends, curve) = (place.to_string(), curve(from, bend, to));
            graph.edges.push(Edge { ends, curve, is_mutual: false, is_in_text: true });
        }
        Self { centre: Some(middle.1), ..graph }
    }

    /// `seat` says of a page whether it is on the left, and on which of how many lines.
    #[expect(clippy::cast_precision_loss, reason = "there are few lines")]
    fn new(pages: &[Ranked], lines: usize, seat: impl Fn(usize) -> (bool, usize, usize)) -> Self {
        let height = LINE * lines.max(2) as f64;
        let node = |(place, page): (usize, &Ranked)| {
            let (is_left, line, of) = seat(place);
            let y = LINE * (line as f64 + 0.5 - of as f64 / 2.0);
            let x = HALF_WIDTH * (1.0 - (2.0 * y / height).powi(2)).sqrt();
            Node {
                at: Point { x: if is_left { -x } else { x }, y },
                radius: RADII.0 + (RADII.1 - RADII.0) * page.share.sqrt(),
                label: clipped(&page.label, LABEL_COLUMNS),
            }
        };
        let nodes = pages.iter().enumerate().map(node).collect();
        Self { height, nodes, edges: Vec::new(), centre: None }
    }
}

impl Node {
    pub fn is_left(&self) -> bool {
        self.at.x < 0.0
    }

    /// Where its label meets it, from its own centre.
    pub fn label_offset(&self) -> f64 {
        (self.radius + 2.0 * GAP).copysign(self.at.x)
    }
}

/// A curve from the rim of one circle to that of another.
fn curve(from: (Point, f64), bend: Point, to: (Point, f64)) -> String {
    let [from, to] = [from, to].map(|(centre, radius)| {
        centre + (bend - centre) * ((radius + GAP) / (bend - centre).length().max(1.0))
    });
    format!("M{:.1} {:.1}Q{:.1} {:.1} {:.1} {:.1}", from.x, from.y, bend.x, bend.y, to.x, to.y)
}

impl Point {
    fn length(self) -> f64 {
        self.x.hypot(self.y)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}
