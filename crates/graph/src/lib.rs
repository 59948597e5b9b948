//! The link graph of a set of pages: PageRank, inlink counts and click depth.
//!
//! Pages are numbered from zero. Feed links to a [`GraphBuilder`] and ask the [`Graph`] it builds.
//!
//! ```
//! use trawline_graph::GraphBuilder;
//!
//! let mut builder = GraphBuilder::new(3);
//! builder.link(0, 1);
//! builder.link(1, 2);
//! builder.link(0, 2);
//! let graph = builder.build();
//!
//! let ranks = graph.pagerank();
//! assert!(ranks[2] > ranks[1] && ranks[1] > ranks[0]);
//! assert_eq!(graph.inlinks(2), 2);
//! assert_eq!(graph.depths(&[1]), [None, Some(0), Some(1)]);
//! ```

mod adjacency;
mod depth;
mod pagerank;

use adjacency::Adjacency;

/// Collects links, at eight bytes each, until [`build`](Self::build) packs them into four.
#[derive(Debug, Clone)]
pub struct GraphBuilder {
    pages: usize,
    links: Vec<(u32, u32)>,
}

impl GraphBuilder {
    /// Starts a graph of the pages `0..pages`, with no links.
    #[must_use]
    pub fn new(pages: usize) -> Self {
        Self { pages, links: Vec::new() }
    }

    /// Adds a link. Order does not matter, and repeats and self-links are dropped.
    ///
    /// # Panics
    ///
    /// If either end is not a page of this graph.
    pub fn link(&mut self, from: u32, to: u32) {
        let pages = self.pages;
        assert!(
            (from.max(to) as usize) < pages,
            "link {from} -> {to} leaves a graph of {pages} pages"
        );
        if from != to {
            self.links.push((from, to));
        }
    }

    /// Packs the links into a graph.
    #[must_use]
    pub fn build(self) -> Graph {
        let backwards = self.links.iter().map(|&(from, to)| (to, from));
        let mut sources = Adjacency::group(self.pages, backwards);
        drop(self.links);
        sources.sort_and_deduplicate();
        Graph { sources }
    }
}

/// The distinct links between distinct pages.
#[derive(Debug, Clone)]
pub struct Graph {
    /// For each page, the pages that link to it, in ascending order.
    sources: Adjacency,
}

impl Graph {
    /// The classic PageRank of every page: damping 0.85, the rank of pages without links spread
    /// evenly, and a sum of 1.
    ///
    /// The errors of all pages add up to less than 1e-7. The same numbering and the same set of
    /// links give the same bits, and pages linked from the same pages tie exactly.
    #[must_use]
    pub fn pagerank(&self) -> Vec<f64> {
        pagerank::solve(&self.sources)
    }

    /// How many other pages link to `page`.
    ///
    /// # Panics
    ///
    /// If `page` is not a page of this graph.
    #[must_use]
    #[expect(clippy::cast_possible_truncation, reason = "sources are distinct `u32`s, less one")]
    pub fn inlinks(&self, page: u32) -> u32 {
        self.sources.row(page as usize).len() as u32
    }

    /// For each page, the fewest links that lead to it from one of `starts`, or `None` if none do.
    ///
    /// # Panics
    ///
    /// If a start is not a page of this graph.
    #[must_use]
    pub fn depths(&self, starts: &[u32]) -> Vec<Option<u32>> {
        depth::breadth_first(&self.sources.reversed(), starts)
    }
}
