//! The link graph, through its public interface.

mod links;
mod pagerank;

use trawline_graph::{Graph, GraphBuilder};

fn graph(pages: u32, links: impl IntoIterator<Item = (u32, u32)>) -> Graph {
    let mut builder = GraphBuilder::new(pages as usize);
    for (from, to) in links {
        builder.link(from, to);
    }
    builder.build()
}
