//! The link graph, through its public interface.

mod links;
mod pagerank;
mod spilling;

use trawline_graph::{Graph, GraphBuilder};

fn graph(pages: u32, links: impl IntoIterator<Item = (u32, u32)>) -> Graph {
    fill(GraphBuilder::new(pages as usize), links)
}

fn fill(mut builder: GraphBuilder, links: impl IntoIterator<Item = (u32, u32)>) -> Graph {
    for (from, to) in links {
        builder.link(from, to).unwrap();
    }
    builder.build().unwrap()
}
