use fastrand::Rng;
use trawline_graph::{Graph, GraphBuilder};

use crate::{fill, graph};

#[test]
fn links_in_temporary_files_give_the_same_results_to_the_bit() {
    let rng = &mut Rng::with_seed(3);
    // The larger graph has runs, and one row, that are longer than what is read at a time.
    for (pages, links, limit) in [(1, 0, 0), (40, 100, 0), (40, 300, 7), (20_000, 30_000, 40_000)] {
        let mut links: Vec<_> = (0..links).map(|_| (rng.u32(..pages), rng.u32(..pages))).collect();
        links.extend((0..pages).map(|page| (page, pages / 2)));
        links.extend_from_within(..links.len() / 3);
        let results = |graph: Graph| {
            let inlinks: Vec<_> = (0..pages).map(|page| graph.inlinks(page)).collect();
            (graph.pagerank().unwrap(), graph.depths(&[0, pages - 1]).unwrap(), inlinks)
        };
        let spilled =
            fill(GraphBuilder::with_links_in_memory(pages as usize, limit), links.clone());
        assert!(results(spilled) == results(graph(pages, links)), "{pages} pages within {limit}");
    }
}
