//! PageRank by Gauss-Seidel sweeps.
//!
//! A sweep updates ranks in place, so later pages already see the new ranks of earlier ones. That
//! about halves the sweeps that the power method needs on sites, whose links are mostly local.
//!
//! The usual form of the method fixes the rank that random jumps bring, and then spends most of its
//! sweeps getting the total right. Here the jumps follow the current total, which leaves the scale
//! free until one division at the end. Every page still hands `1 - DAMPING` of its rank evenly to
//! all, so the error shrinks at least as fast as the powers of `DAMPING` on any graph.

use std::io;

use crate::adjacency::Adjacency;

/// The chance that a reader follows a link rather than jumping to a random page.
const DAMPING: f64 = 0.85;

/// A sweep that moves less than this part of all rank is the last. What error remains is at most
/// `1 / (1 - DAMPING)` times as much.
const TOLERANCE: f64 = 1e-8;

/// The ranks of all pages, given the `sources` of each page's inlinks.
pub(crate) fn solve(sources: &Adjacency) -> io::Result<Vec<f64>> {
    if sources.pages() == 0 {
        return Ok(Vec::new());
    }
    let mut solver = Solver::new(sources)?;
    while solver.sweep()? > TOLERANCE {}
    solver.finish()
}

struct Solver<'a> {
    sources: &'a Adjacency,
    outlinks: Vec<u32>,
    /// Each page's rank over its number of links (or over 1, if it has none). Keeping ranks in this
    /// form makes a link cost one read and one addition.
    shares: Vec<f64>,
    mass: Mass,
}

impl<'a> Solver<'a> {
    /// Starts every page at a rank of 1.
    fn new(sources: &'a Adjacency) -> io::Result<Self> {
        let outlinks = sources.occurrences()?;
        let shares = outlinks.iter().map(|&links| 1.0 / f64::from(links.max(1))).collect();
        let mut mass = Mass::default();
        for &links in &outlinks {
            mass.add(1.0, links);
        }
        Ok(Self { sources, outlinks, shares, mass })
    }

    /// Updates every page once, and returns the part of all rank that moved.
    fn sweep(&mut self) -> io::Result<f64> {
        let jump = self.mass.jump(self.sources.pages());
        let mut mass = Mass::default();
        let mut moved = 0.0;
        self.sources.each_row(|page, sources| {
            let (rank, links) = (jump + self.inflow(sources), self.outlinks[page]);
            let ways = f64::from(links.max(1));
            moved += (rank - self.shares[page] * ways).abs();
            self.shares[page] = rank / ways;
            mass.add(rank, links);
        })?;
        self.mass = mass;
        Ok(moved / mass.total)
    }

    /// Computes all ranks from the same shares, so that a page's place in the sweep can't break a
    /// tie, and scales them to a sum of 1.
    fn finish(self) -> io::Result<Vec<f64>> {
        let jump = self.mass.jump(self.sources.pages());
        let mut ranks = Vec::with_capacity(self.sources.pages());
        self.sources
            .each_row(|_, sources| ranks.push((jump + self.inflow(sources)) / self.mass.total))?;
        Ok(ranks)
    }

    /// The rank that reaches a page through its inlinks.
    fn inflow(&self, sources: &[u32]) -> f64 {
        DAMPING * sources.iter().map(|&source| self.shares[source as usize]).sum::<f64>()
    }
}

/// Sums of rank over all pages.
#[derive(Clone, Copy, Default)]
struct Mass {
    total: f64,
    /// The rank of pages that have no links.
    dangling: f64,
}

impl Mass {
    fn add(&mut self, rank: f64, outlinks: u32) {
        self.total += rank;
        self.dangling += if outlinks == 0 { rank } else { 0.0 };
    }

    /// The rank that reaches each page without a link.
    #[expect(clippy::cast_precision_loss, reason = "page counts are far below 2^52")]
    fn jump(self, pages: usize) -> f64 {
        ((1.0 - DAMPING) * self.total + DAMPING * self.dangling) / pages as f64
    }
}
