use crate::graph;

#[test]
fn inlinks_count_other_pages_once_each() {
    let graph = graph(4, [(2, 1), (0, 1), (1, 1), (2, 1), (0, 3), (2, 3), (0, 3)]);
    assert_eq!([0, 1, 2, 3].map(|page| graph.inlinks(page)), [0, 2, 0, 2]);
}

#[test]
fn depth_takes_the_shortest_way_and_follows_links_forwards_only() {
    let graph = graph(5, [(0, 1), (1, 2), (2, 3), (0, 2), (3, 0), (4, 0)]);
    assert_eq!(graph.depths(&[0]).unwrap(), [Some(0), Some(1), Some(1), Some(2), None]);
}

#[test]
fn depth_counts_from_the_nearest_start() {
    let chain = graph(5, (0..4).map(|page| (page, page + 1)));
    assert_eq!(chain.depths(&[3, 0, 3]).unwrap(), [0, 1, 2, 0, 1].map(Some));
    assert_eq!(chain.depths(&[]).unwrap(), [None; 5]);
}

#[test]
#[should_panic(expected = "link 0 -> 2 leaves a graph of 2 pages")]
fn a_link_to_an_unknown_page_is_caught_where_it_is_added() {
    graph(2, [(0, 2)]);
}
