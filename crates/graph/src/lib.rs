//! The link graph of a set of pages: PageRank, inlink counts and click depth.
//!
//! Pages are numbered from zero. Feed links to a [`GraphBuilder`] and ask the [`Graph`] it builds.
//!
//! Memory grows with the pages alone. Past a limit, links go to temporary files, and PageRank
//! streams them past its ranks. The results are the same to the bit.
//!
//! ```
//! use trawline_graph::GraphBuilder;
//!
//! let mut builder = GraphBuilder::new(3);
//! builder.link(0, 1)?;
//! builder.link(1, 2)?;
//! builder.link(0, 2)?;
//! let graph = builder.build()?;
//!
//! let ranks = graph.pagerank()?;
//! assert!(ranks[2] > ranks[1] && ranks[1] > ranks[0]);
//! assert_eq!(graph.inlinks(2), 2);
//! assert_eq!(graph.depths(&[1])?, [None, Some(0), Some(1)]);
//! # Ok::<(), std::io::Error>(())
//! ```
#![expect(clippy::missing_errors_doc, reason = "every method fails only if a temporary file does")]

mod adjacency;
mod depth;
mod pagerank;
mod sorter;
mod spill_buffer;

use std::io;

use adjacency::{Adjacency, Pairs};

/// The links that stay in memory, at four bytes each, or two for every page if that is more.
const LINKS_IN_MEMORY: usize = 12 << 20;

/// Collects links.
#[derive(Debug)]
pub struct GraphBuilder {
    /// Each link's target, then its source.
    backwards: Pairs,
}

impl GraphBuilder {
    /// Starts a graph of the pages `0..pages`, with no links.
    #[must_use]
    pub fn new(pages: usize) -> Self {
        Self::with_links_in_memory(pages, LINKS_IN_MEMORY.max(2 * pages))
    }

    /// The same, with another limit on the links that stay in memory.
    #[must_use]
    pub fn with_links_in_memory(pages: usize, links: usize) -> Self {
        Self { backwards: Pairs::new(pages, links) }
    }

    /// Adds a link. Order does not matter, and repeats and self-links are dropped.
    ///
    /// # Panics
    ///
    /// If either end is not a page of this graph.
    pub fn link(&mut self, from: u32, to: u32) -> io::Result<()> {
        let pages = self.backwards.pages();
        assert!(
            (from.max(to) as usize) < pages,
            "link {from} -> {to} leaves a graph of {pages} pages"
        );
        if from == to { Ok(()) } else { self.backwards.push(to, from) }
    }

    /// Packs the links into a graph.
    pub fn build(self) -> io::Result<Graph> {
        Ok(Graph { sources: self.backwards.group()? })
    }
}

/// The distinct links between distinct pages.
#[derive(Debug)]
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
    pub fn pagerank(&self) -> io::Result<Vec<f64>> {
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
        self.sources.row_len(page as usize) as u32
    }

    /// For each page, the fewest links that lead to it from one of `starts`, or `None` if none do.
    ///
    /// # Panics
    ///
    /// If a start is not a page of this graph.
    pub fn depths(&self, starts: &[u32]) -> io::Result<Vec<Option<u32>>> {
        if starts.is_empty() {
            return Ok(vec![None; self.sources.pages()]);
        }
        depth::breadth_first(&self.sources.reversed()?, starts)
    }
}
